"""Gemini's Interactions API."""

import json

from llm_servers.parts import new_id, pieces, text_of

API = "gemini-interactions"
PATH_ENDINGS = ("/interactions",)


def read(path, body):
    given = body.get("input", [])
    steps = [{"type": "user_input", "content": given}] if isinstance(given, str) else given
    steps = [steps] if isinstance(steps, dict) else steps
    return {
        "model": body.get("model") or body["agent"],
        "system": body.get("system_instruction", ""),
        "prompt": "\n".join(
            text_of(step.get("content", [step])) for step in steps if step["type"] in ("user_input", "text")
        ),
        "schema": None,
        "top_logprobs": 0,
        "stream": bool(body.get("stream")),
    }


def reply(answer, call):
    said = [{"type": "model_output", "content": [{"type": "text", "text": answer.content}]}] if answer.content else []
    uses = [
        {"type": "function_call", "id": use.id or new_id("fc"), "name": use.name, "arguments": use.arguments}
        for use in answer.tool_calls
    ]
    interaction = {
        "object": "interaction",
        "model": call.model,
        "status": "incomplete" if answer.truncated else "requires_action" if uses else "completed",
        "steps": [{"type": "thought", "signature": "c2ln"}, *answer.hosted, *said, *uses],
        "id": new_id("v1") if call.body.get("store", True) else "",
    }
    paused = {"status": "requires_continuation", "continuation_token": answer.continuation}
    return interaction | (paused if answer.continuation else {})


def stream(answer, call):
    yield from ((event["event_type"], event) for event in events(reply(answer, call)))
    yield "done", "[DONE]"


def failure(answer):
    return {"error": {"code": str(answer.status), "message": answer.message, **answer.fields}}


def events(interaction):
    """The last does not repeat the steps."""
    head = {"id": interaction.get("id", ""), "status": "in_progress"}
    yield {"event_type": "interaction.created", "interaction": head}
    yield {"event_type": "interaction.status_update", "interaction_id": head["id"], "status": "in_progress"}
    for index, step in enumerate(interaction["steps"]):
        start, deltas = _in_pieces(step)
        yield {"event_type": "step.start", "index": index, "step": start}
        yield from ({"event_type": "step.delta", "index": index, "delta": delta} for delta in deltas)
        yield {"event_type": "step.stop", "index": index}
    ending = {name: value for name, value in interaction.items() if name != "steps"}
    yield {"event_type": "interaction.completed", "interaction": head | ending}


def _in_pieces(step):
    kind = step["type"]
    if kind == "thought":
        return {"type": kind}, [{"type": "thought_signature", "signature": "c2ln"}]
    if kind == "model_output":
        return {"type": kind}, [{"type": "text", "text": piece} for piece in pieces(text_of(step["content"]))]
    if kind == "function_call":
        arguments = pieces(json.dumps(step["arguments"], ensure_ascii=False))
        return step | {"arguments": {}}, [{"type": "arguments_delta", "arguments": piece} for piece in arguments]
    ids = {name: step[name] for name in ("id", "call_id") if name in step}
    return {"type": kind, **ids}, [{name: value for name, value in step.items() if name not in ids}]
