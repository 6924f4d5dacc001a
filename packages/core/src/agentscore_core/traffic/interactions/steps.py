"""From the steps of an interaction to Gemini's contents."""

from itertools import dropwhile, groupby
from typing import Any

from agentscore_core.readers.fields import fields_of, is_true, items_of, params_of, text_of

Json = dict[str, Any]

UNKNOWN_STEP = "unknownstep"  # a key that marks what stands in for one
_MEDIA = ("image", "audio", "video", "document")
_ROLES = {"user_input": "user", "system_input": "system", "model_output": "model"}
_NAMED_CALLS = ("function_call", "mcp_server_tool_call")
_WIDGETS = ("search_suggestions", "widget_context_token")  # for a page to show; the model never saw them


def contents_in(given: Any) -> list[Json]:
    """A request's `input` is text, blocks of content, or steps. One of them may stand for a list."""
    contents = []
    for are_blocks, run in groupby(_listed(given), key=_is_block):
        items = list(run)
        steps = [{"type": "user_input", "content": items}] if are_blocks else items
        contents += [content for step in steps if (content := _content(step))]
    return contents


def contents_of(interaction: Json) -> list[Json]:
    """What an interaction adds to the history. It may open with an echo of its input."""
    contents = [content for step in items_of(interaction.get("steps")) if (content := _content(step))]
    added = list(dropwhile(lambda content: content["role"] != "model", contents))
    if interaction.get("status") not in ("failed", "cancelled"):
        return added
    # Nobody will run these calls, and one that the traffic ends on counts as a success.
    answered = {_part(each, "functionResponse").get("id") for each in added}
    return [each for each in added if not (call := _part(each, "functionCall")) or call["id"] in answered]


def _part(content: Json, kind: str) -> Json:
    return next((part[kind] for part in content["parts"] if kind in part), {})


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _is_block(item: Any) -> bool:
    if not isinstance(item, dict):
        return isinstance(item, str)
    return item.get("type") in ("text", *_MEDIA) or ("text" in item and "type" not in item)


def _content(step: Json) -> Json | None:
    """None for a thought, and for words that ended in an error."""
    kind = step.get("type") or ""
    if kind.endswith("_call"):
        return {"role": "model", "parts": [{"functionCall": _call(step)}]}
    if kind.endswith("_result"):
        response = {"id": step.get("call_id"), "name": step.get("name"), "response": _response(step)}
        return {"role": "user" if kind == "function_result" else "model", "parts": [{"functionResponse": response}]}
    if kind == "thought" or step.get("error"):
        return None
    blocks = _listed(step.get("content"))
    if not (role := _ROLES.get(kind) or step.get("role")) or not all(map(_is_block, blocks)):
        return {"role": "model", "parts": [], UNKNOWN_STEP: True}
    return {"role": role, "parts": [{"text": text} if (text := text_of(each)) else _media(each) for each in blocks]}


def _call(step: Json) -> Json:
    kind, arguments = step["type"], params_of(step.get("arguments"))
    if kind == "code_execution_call" and arguments.get("language") == "bash":  # the shell of a hosted agent
        return {"id": step.get("id"), "name": "bash", "args": {"command": arguments.get("code")}}
    name = step.get("name") if kind in _NAMED_CALLS else kind.removesuffix("_call")
    return {"id": step.get("id"), "name": name, "args": arguments}


def _media(block: Any) -> Json:
    return {"inlineData": {}} if fields_of(block).get("type") in _MEDIA else {}


def _response(step: Json) -> Json:
    result, is_error = step.get("result"), is_true(step.get("is_error"))
    entries = [each for each in items_of(result) if isinstance(each, dict)]
    if entries and all(each.get("type") in ("text", *_MEDIA) for each in entries):
        result = text_of(result)
    elif entries and not step["type"].startswith(("function_", "mcp_")):
        result = [kept for each in entries if (kept := {key: each[key] for key in each if key not in _WIDGETS})] or ""
        is_error |= all(each.get("status") in ("error", "paywall", "unsafe") for each in entries)
    return {"error": result or "error"} if is_error else {"output": "" if result is None else result}
