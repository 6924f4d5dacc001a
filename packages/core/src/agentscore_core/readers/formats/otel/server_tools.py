"""Tools that the provider runs. Their parts hold its own record, under a key that repeats the part's type."""

from typing import Any

from agentscore_core.readers.fields import Fields, decoded, fields_of, first, integer, items_of, keyword, label, text_of

_CALL, _RESPONSE = "servertoolcall", "servertoolcallresponse"
_FAILURES = ("failed", "error", "outcomefailed", "outcomedeadlineexceeded")


def with_plain_tool_parts(message: Fields) -> Fields:
    """The message, with those parts written like any other call and result."""
    parts = [fields_of(part) for part in items_of(message.get("parts"))]
    if not any(_CALL in part or _RESPONSE in part for part in parts):
        return message
    answered = {label(part.get("id")) for part in parts if _RESPONSE in part}
    plain: list[Any] = []
    for written, part in zip(message["parts"], parts, strict=True):
        if _CALL in part:
            body = decoded(part[_CALL])
            name = part.get("name") or fields_of(body).get("type")
            plain.append({"type": "tool_call", "id": part.get("id"), "name": name, "arguments": _arguments(body)})
            # Some tools, such as a web search, show no result: the call's own record says how it went.
            status = keyword(fields_of(body).get("status"))
            if label(part.get("id")) not in answered and status in ("completed", *_FAILURES):
                plain.append(_response(part, {"status": status, "output": status}))
        else:
            plain.append(_response(part, decoded(part[_RESPONSE])) if _RESPONSE in part else written)
    return message | {"parts": plain}


def _arguments(body: Any) -> Any:
    own = first(fields_of(body), "arguments", "input")
    return _without(body, "type", "status") if own is None else own


def _response(part: Fields, body: Any) -> Fields:
    outer = fields_of(body)
    record = outer | fields_of(outer.get("content"))  # Anthropic's is one level down.
    endings = [keyword(record.get(name)) for name in ("status", "outcome")]
    has_failed = any(each in _FAILURES for each in endings) or keyword(record.get("type")).endswith("error")
    exit_code = integer(first(record, "returncode", "exitcode"))
    printed = text_of([record.get("stdout"), record.get("stderr")])
    result = printed or first(record, "output", "result") or outer.get("content") or _without(body, "type")
    is_error = has_failed or bool(exit_code) or record.get("iserror") or bool(record.get("error"))
    return {"type": "tool_call_response", "id": part.get("id"), "response": result, "is_error": bool(is_error)}


def _without(body: Any, *names: str) -> Any:
    return {key: value for key, value in body.items() if key not in names} if isinstance(body, dict) else body
