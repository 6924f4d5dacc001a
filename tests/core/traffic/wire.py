"""One conversation written as each API writes it, and a recorder that keeps what it hears."""

import io
import json
from typing import NamedTuple

from agentscore_core.model.session import Action
from agentscore_core.readers import read_stream
from agentscore_core.traffic.endpoints import Api
from agentscore_core.traffic.events import Answered, Called
from agentscore_core.traffic.recorder import Recorder
from llm_servers import gemini_interactions


class Use(NamedTuple):
    tool: str
    params: dict
    result: str = "ok"
    id: str | None = None


def pieces(text):
    return [text[start : start + 5] for start in range(0, len(text), 5)]


def sse(events):
    return "".join(
        f"data: {e if isinstance(e, str) else json.dumps(e, ensure_ascii=False)}\n\n" for e in events
    ).encode()


class Chat:
    api, format = Api.OPENAI_CHAT, "openai-chat"

    def user(self, text):
        return [{"role": "user", "content": text}]

    def model(self, text, uses=()):
        calls = [{"id": u.id, "function": {"name": u.tool, "arguments": json.dumps(u.params)}} for u in uses]
        return [{"role": "assistant", "content": text, "tool_calls": calls}]

    def results(self, uses):
        return [{"role": "tool", "tool_call_id": u.id, "content": u.result} for u in uses]

    def request(self, history, system, tools):
        opening = [{"role": "system", "content": system}] if system else []
        return {"model": "m", "messages": opening + history, "tools": [{"function": {"name": t}} for t in tools]}

    def response(self, said):
        return {"choices": [{"index": 0, "message": said[0], "finish_reason": "stop"}]}

    def stream(self, said):
        deltas = [{"reasoning_content": "Hmm."}, *({"content": piece} for piece in pieces(said[0]["content"]))]
        for index, call in enumerate(said[0]["tool_calls"]):
            parts = [{"id": call["id"], "function": {"name": call["function"]["name"], "arguments": ""}}]
            parts += [{"function": {"arguments": piece}} for piece in pieces(call["function"]["arguments"])]
            deltas += [{"tool_calls": [part | {"index": index}]} for part in parts]
        choices = [*({"index": 0, "delta": d} for d in deltas), {"index": 1, "delta": {"content": "Other."}}]
        choices.append({"index": 0, "delta": {}, "finish_reason": "stop"})
        return sse([*({"choices": [choice]} for choice in choices), {"choices": [], "usage": {}}, "[DONE]"])


class Responses(Chat):
    api, format = Api.OPENAI_RESPONSES, "openai-responses"

    def model(self, text, uses=()):
        message = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
        calls = [
            {"type": "function_call", "call_id": u.id, "name": u.tool, "arguments": json.dumps(u.params)} for u in uses
        ]
        return [{"type": "reasoning", "summary": [{"text": "Hmm."}]}, *([message] if text else []), *calls]

    def results(self, uses):
        return [{"type": "function_call_output", "call_id": u.id, "output": u.result} for u in uses]

    def request(self, history, system, tools):
        return {"model": "m", "instructions": system, "input": history, "tools": [{"name": t} for t in tools]}

    def response(self, said):
        return {"status": "completed", "output": said}

    def stream(self, said):
        events = [{"type": "response.created", "response": {"status": "in_progress", "output": []}}]
        for item in said:
            events += [
                {"type": "response.output_text.delta", "delta": piece} for piece in pieces(str(item.get("content")))
            ]
            events.append({"type": "response.output_item.done", "item": item})
        return sse([*events, {"type": "response.completed", "response": self.response(said)}])


class Anthropic(Chat):
    api, format = Api.ANTHROPIC, "anthropic"

    def model(self, text, uses=()):
        blocks = [{"type": "thinking", "thinking": "Hmm."}, *([{"type": "text", "text": text}] if text else [])]
        blocks += [{"type": "tool_use", "id": u.id, "name": u.tool, "input": u.params} for u in uses]
        return [{"role": "assistant", "content": blocks}]

    def results(self, uses):
        blocks = [
            {"type": "tool_result", "tool_use_id": u.id, "content": u.result, "is_error": u.result == "boom"}
            for u in uses
        ]
        return [{"role": "user", "content": blocks}]

    def request(self, history, system, tools):
        return {"model": "m", "system": system, "messages": history, "tools": [{"name": t} for t in tools]}

    def response(self, said):
        return {"type": "message", **said[0]}

    def events(self, said):
        yield {"type": "message_start", "message": {"content": []}}
        for index, block in enumerate(said[0]["content"]):
            start, deltas = block, []
            if block["type"] == "text":
                start, deltas = block | {"text": ""}, [{"text": piece} for piece in pieces(block["text"])]
            elif "input" in block:
                start, deltas = block | {"input": {}}, [{"partial_json": p} for p in pieces(json.dumps(block["input"]))]
            yield {"type": "content_block_start", "index": index, "content_block": start}
            yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
            yield {"type": "content_block_stop", "index": index}
        yield {"type": "message_stop"}

    def stream(self, said):
        return b"".join(f"event: {event['type']}\n".encode() + sse([event]) for event in self.events(said))


class Gemini:
    api, format = Api.GEMINI, "gemini"

    def user(self, text):
        return [{"role": "user", "parts": [{"text": text}]}]

    def model(self, text, uses=()):
        parts = [{"text": "Hmm.", "thought": True}, *([{"text": text}] if text else [])]
        parts += [{"functionCall": {"id": u.id, "name": u.tool, "args": u.params}} for u in uses]
        return [{"role": "model", "parts": parts}]

    def results(self, uses):
        bodies = [{"error" if u.result == "boom" else "output": u.result} for u in uses]
        responses = [{"id": u.id, "name": u.tool, "response": body} for u, body in zip(uses, bodies, strict=True)]
        return [{"role": "user", "parts": [{"functionResponse": response} for response in responses]}]

    def request(self, history, system, tools):
        declared = [{"functionDeclarations": [{"name": tool} for tool in tools]}] if tools else []
        return {"contents": history, "systemInstruction": {"parts": [{"text": system}]}, "tools": declared}

    def response(self, said):
        return {"candidates": [{"content": said[0], "finishReason": "STOP"}]}

    def chunks(self, said):
        parts = []
        for part in said[0]["parts"]:
            parts += [part | {"text": piece} for piece in pieces(part["text"])] if "text" in part else [part]
        return [
            *({"candidates": [{"content": {"parts": [p]}}]} for p in parts),
            {"candidates": [{"finishReason": "STOP"}]},
        ]

    def stream(self, said):
        return sse(self.chunks(said)).replace(b"\n", b"\r\n")


class GeminiArray(Gemini):
    def stream(self, said):
        return json.dumps(self.chunks(said), indent=1).encode()


class Interactions:
    api = Api.GEMINI_INTERACTIONS

    def user(self, text):
        return [{"type": "user_input", "content": [{"type": "text", "text": text}]}]

    def model(self, text, uses=()):
        said = [{"type": "model_output", "content": [{"type": "text", "text": text}]}] if text else []
        calls = [{"type": "function_call", "id": u.id, "name": u.tool, "arguments": u.params} for u in uses]
        return [{"type": "thought", "summary": [{"type": "text", "text": "Hmm."}]}, *said, *calls]

    def results(self, uses):
        return [{"type": "function_result", "call_id": u.id, "name": u.tool, "result": u.result} for u in uses]

    def request(self, history, system, tools):
        declared = [{"type": "function", "name": tool} for tool in tools]
        return {"model": "m", "system_instruction": system, "input": history, "tools": declared}

    def response(self, said):
        return {"status": "completed", "steps": said}

    def stream(self, said):
        return sse([*gemini_interactions.events(self.response(said)), "[DONE]"])


DIALECTS = [Chat(), Responses(), Anthropic(), Gemini(), GeminiArray()]  # those that a log can be written in too
APIS = [*DIALECTS[:4], Interactions()]


class Tap:
    """`story` has a row for each prompt, reply and call, in order. A call's row gains its result."""

    def __init__(self, dialect):
        self.dialect, self.events, self.recorder = dialect, [], Recorder(self._hear)
        self._rows, self._calls, self.announced_with_result = [], {}, False

    def _hear(self, event):
        self.events.append(event)
        if isinstance(event, Called):
            self.announced_with_result |= event.call.has_result or event.call.outcome is not None
            self._calls[event.key] = event.call
            self._rows.append(event.call)
        elif not isinstance(event, Answered) and event.kind in ("prompt", "reply"):
            self._rows.append((event.kind, event.text))

    def post(self, body, response=b"", status=200, encoding="", cuts=()):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        exchange = self.recorder.request(self.dialect.api, "/models/m:x", data)
        exchange.begin(status, encoding)
        response = response if isinstance(response, bytes) else json.dumps(response).encode()
        for start, end in zip([0, *cuts], [*cuts, len(response)], strict=True):
            exchange.feed(response[start:end])
        exchange.finish()

    def send(self, history, said=None, *, system="", tools=("run",), stream=False, status=200, **more):
        response = b"" if said is None else self.dialect.stream(said) if stream else self.dialect.response(said)
        self.post(self.dialect.request(history, system, tools) | more, response, status)

    def texts(self, kind):
        return [event.text for event in self.events if getattr(event, "kind", None) == kind]

    @property
    def story(self):
        answered = [event for event in self.events if isinstance(event, Answered)]
        assert not self.announced_with_result
        assert len({event.key for event in answered}) == len(answered)
        assert all(event.call is self._calls[event.key] for event in answered)
        assert len(answered) == sum(call.has_result or bool(call.outcome) for call in self._calls.values())
        return [row(each) if isinstance(each, Action) else each for each in self._rows]


def row(call):
    return call.tool, call.params, call.result, call.outcome


def story_read(dialect, body):
    (session,) = read_stream(io.BytesIO(json.dumps(body).encode()), "log.json", dialect.format)
    rows = []
    for turn in session.turns:
        rows += [] if turn.prompt is None else [("prompt", turn.prompt)]
        rows += [row(step) if isinstance(step, Action) else ("reply", step.text) for step in turn.steps]
    return rows
