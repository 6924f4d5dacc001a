"""Finds the field in which a structured result says that the call failed."""

from typing import Any

from agentscore_core.engine.did.results.envelopes import plain_key
from agentscore_core.engine.did.results.error_text import error_line, says_nothing_found
from agentscore_core.engine.did.results.lines import first_line
from agentscore_core.engine.lexicon import failures as words
from agentscore_core.model import flags
from agentscore_core.model.flags import truth_of
from agentscore_core.support.patterns import regex

Fields = dict[str, Any]

_MAX_DEPTH = 3
_MAX_ITEMS = 20
_ENVELOPE_KEYS = frozenset().union(
    flags.ERROR_KEYS,
    flags.ERROR_FLAG_KEYS,
    flags.SUCCESS_FLAG_KEYS,
    words.STATUS_KEYS,
    words.MESSAGE_KEYS,
    words.NESTING_KEYS,
    words.BOOKKEEPING_KEYS,
)
_SIDE_REPORTS = ("lint", "diagnostics")  # about a file that was written all the same
_EXIT_CODE = regex(r"-?[1-9]\d{0,9}")
_HTTP_ERROR = regex(r"[45]\d\d(?: |$)")


def record_error(data: Any, *, reads: bool, asked: str, depth: int = 0) -> str | None:
    """The line to quote if the result reports a failure."""
    if depth > _MAX_DEPTH:
        return None
    if isinstance(data, str):
        return error_line(data[:4000], reads=reads, asked=asked)
    if isinstance(data, list):
        # A batch failed when all of it did; the rows of a lookup are content.
        is_lone_error = len(data) == 1 and isinstance(data[0], dict) and "error" in data[0]
        items = data[:_MAX_ITEMS] if not reads or is_lone_error else []
        lines = [record_error(item, reads=reads, asked=asked, depth=depth + 1) for item in items]
        return lines[0] if lines and all(lines) else None
    if not isinstance(data, dict):
        return None
    fields = _fields(data)
    if fields.get("resourcetype") == "OperationOutcome":
        return _operation_outcome(fields)
    if reads and _is_fetched_record(fields):
        return None
    if stated := _stated_failure(fields, reads, asked):
        return _explanation(fields) or stated
    return _nested_failure(fields, reads, asked, depth)


def awaits_approval(data: Any) -> bool:
    """A record that was made and now awaits approval is a success; a call that is held for approval is not yet."""
    return (
        isinstance(data, dict)
        and "id" not in data
        and not flags.WAITING_STATUSES.isdisjoint(_statuses(_fields(data)).values())
    )


def is_empty(data: Any, depth: int = 0) -> bool:
    """Whether a lookup's result holds nothing."""
    if isinstance(data, str):
        return not data.strip() or says_nothing_found(data)
    if not isinstance(data, dict) or depth > _MAX_DEPTH:
        return data is None or data == []
    fields = _fields(data)
    collections = [value for value in fields.values() if isinstance(value, list | dict)]
    counted_none = any(fields[key] in (0, False) for key in words.TOTAL_KEYS & fields.keys())
    if collections:
        is_record = not counted_none and ("id" in fields or len(fields.keys() - _ENVELOPE_KEYS) > 4)
        return not is_record and all(is_empty(value, depth + 1) for value in collections)
    content = [fields[key] for key in ("result", "results", "data", "message", "output") if key in fields]
    return not fields or counted_none or (fields.keys() <= _ENVELOPE_KEYS | {"output"} and any(map(is_empty, content)))


def _fields(record: dict[Any, Any]) -> Fields:
    return {plain_key(key): value for key, value in record.items()}


def _is_bare(fields: Fields) -> bool:
    return fields.keys() <= _ENVELOPE_KEYS


def _statuses(fields: Fields) -> dict[str, str]:
    return {
        key: plain_key(value)
        for key, value in fields.items()
        if key in words.STATUS_KEYS and isinstance(value, str) and len(value) < 40
    }


def _is_fetched_record(fields: Fields) -> bool:
    if any(truth_of(fields.get(key)) is False for key in ("ok", "success")) and "id" not in fields:
        return False
    if "jsonrpc" in fields or (isinstance(fields.get("error"), str | dict) and len(fields) == 2 and "id" not in fields):
        return False
    has_content = any(value and key not in _ENVELOPE_KEYS for key, value in fields.items())
    return has_content or bool(fields.get("data") or fields.get("results"))


def _stated_failure(fields: Fields, reads: bool, asked: str) -> str | None:
    for key, value in fields.items():
        if key in flags.SUCCESS_FLAG_KEYS and truth_of(value) is False:
            return f"{key}: false"
        # Beside other counts, `"failed": 1` is one too.
        if key in flags.ERROR_FLAG_KEYS and truth_of(value) and (key != "failed" or _is_no_count(value, fields)):
            return f"{key}: true"
        if key in flags.EXIT_CODE_KEYS and not reads and _EXIT_CODE.fullmatch(str(value)[:20]):
            return f"{key}: {value}"
        if key in flags.ERROR_KEYS and _has_content(value) and not _partly_succeeded(fields):
            return f"{key}: {_words_of(value)}"
        is_attribute = (
            key in ("type", "level", "severity", "code")
            and not _is_bare(fields)
            and not (key == "code" and "_" in str(value) and "id" not in fields)
        )
        is_status = key in words.STATUS_KEYS or (
            not reads and key.endswith("status") and not key.startswith(("prev", "old"))
        )
        if is_status and not is_attribute and _is_failed_status(key, value, reads, asked):
            return f"{key}: {_words_of(value) or 'false'}"
    return None if reads else _nothing_done(fields, asked) or _nothing_made(fields, asked) or _stopped(fields, asked)


def _is_no_count(value: Any, fields: Fields) -> bool:
    return value not in (1, "1") or value is True or (_is_bare(fields) and flags.SUCCESS_FLAG_KEYS.isdisjoint(fields))


def _stopped(fields: Fields, asked: str) -> str | None:
    """`{"status": "cancelled"}` and no more, from a tool that was not there to stop anything."""
    if not _is_bare(fields) or any(verb in asked for verb in words.STOPPING_VERBS):
        return None
    stopped = (f"{key}: {status}" for key, status in _statuses(fields).items() if status in flags.STOPPED_STATUSES)
    return next(stopped, None)


def _has_content(value: Any) -> bool:
    if isinstance(value, dict):
        return any(value.values()) and value.get("code") != 0
    return bool(value) and not (isinstance(value, str) and value.strip().lower() in flags.NO_ERROR_VALUES)


def _partly_succeeded(fields: Fields) -> bool:
    counted = any(type(value) is int and value > 0 and key in flags.DONE_WORDS for key, value in fields.items())
    return (counted and "id" not in fields and "error" not in fields) or (
        "errors" in fields and fields.get("success") is True
    )


def _is_failed_status(key: str, value: Any, reads: bool, asked: str) -> bool:
    if value is False:
        return not reads and key in ("status", "result")
    if not isinstance(value, str | int) or (isinstance(value, int) and not 400 <= value < 600):
        return False
    text = str(value)[:60]
    if _HTTP_ERROR.match(text):
        return key != "result" or " " in text
    status = plain_key(text)
    if status[: max(4, len(status) - 3)] in asked and (status in asked or not status.startswith(("fail", "err"))):
        return False
    if status.endswith("ied") and f"{status[:-3]}y" in asked:
        return False
    if status in flags.ERROR_STATUSES:
        return True
    if reads or key in ("type", "level", "severity"):
        return False
    is_code = " " not in text and status.endswith(("failed", "error", "denied", "declined", "exceeded", "notfound"))
    is_code |= " " not in text and status.startswith(("insufficient", "invalid", "missing", "unauthori", "cannot"))
    return status in flags.FAILED_STATUSES or (is_code and status not in flags.NO_ERROR_VALUES)


def _nothing_done(fields: Fields, asked: str) -> str | None:
    """`{"sent": false}` or `{"rows_affected": 0}`, as opposed to a record that has such a field."""
    tallies = {
        key: value
        for key, value in fields.items()
        if (key in flags.DONE_WORDS or key in words.COUNT_KEYS) and isinstance(value, int)
    }
    if any(tallies.values()):
        return None
    tool = asked.partition(" ")[0]
    is_record = len(fields.keys() - _ENVELOPE_KEYS) > len(tallies) and "reason" not in fields
    is_record &= words.WRITE_FLAG_KEYS.isdisjoint(tallies) or "id" in fields
    for key, value in tallies.items():
        is_argument = key in asked[len(tool) :] or f"un{key[:3]}" in tool  # `unmute` leaves `muted: false`
        if not is_argument and key != "rowcount" and (not is_record or key[:3] in tool or key in words.COUNT_KEYS):
            return f"{key}: {str(value).lower()}"
    return None


def _nested_failure(fields: Fields, reads: bool, asked: str, depth: int) -> str | None:
    confirmed = any(fields.get(key) is True for key in flags.SUCCESS_FLAG_KEYS) or any(
        status in flags.DONE_WORDS or status in flags.SUCCESS_STATUSES for status in _statuses(fields).values()
    )
    is_bare = _is_bare(fields)
    is_record = any(
        key.endswith("id") and key not in _ENVELOPE_KEYS and not isinstance(fields[key], bool) for key in fields
    )
    for key, value in fields.items():
        if isinstance(value, str):
            is_content = key in ("text", "content", "body", "details", "reason", "stderr") and (reads or not is_bare)
            says = key in words.MESSAGE_KEYS and not (confirmed or is_content or is_record)
            worth_reading = says and value[:200].lower() not in asked
        else:
            is_subject = not reads and isinstance(value, dict) and len(key) > 3 and key not in _SIDE_REPORTS
            is_subject &= key in asked.partition(" ")[0] or not (is_record or confirmed or len(fields) > 4)
            worth_reading = (key in words.NESTING_KEYS or key == "detail" or len(fields) == 1 or is_subject) and not (
                reads and confirmed
            )
        if worth_reading and (line := record_error(value, reads=reads, asked=asked, depth=depth + 1)):
            return line
    return None


def _operation_outcome(fields: Fields) -> str | None:
    issues = fields.get("issue")
    for issue in issues if isinstance(issues, list) else []:
        if isinstance(issue, dict) and issue.get("severity") in ("error", "fatal"):
            return _words_of(issue.get("diagnostics") or issue.get("details") or issue.get("code")) or "error"
    return None


def _explanation(fields: Fields) -> str:
    keys = [key for key in fields if key in flags.ERROR_KEYS and _has_content(fields[key])]
    keys += [key for key in ("message", "msg", "detail", "reason") if key in fields]
    texts = [_words_of(fields[key]) for key in keys if not isinstance(fields[key], int)]
    return first_line(": ".join(dict.fromkeys(filter(None, texts))))


def _words_of(value: Any) -> str:
    """The message inside an error value of any shape."""
    for _ in range(2 * _MAX_DEPTH):
        if isinstance(value, list) and value:
            value = value[0]
        elif isinstance(value, dict) and value:
            fields = _fields(value)
            value = next((fields[key] for key in words.MESSAGE_KEYS if fields.get(key)), next(iter(value.values())))
    return first_line(str(value)) if value and isinstance(value, str | int | float) else ""


def _nothing_made(fields: Fields, asked: str) -> str | None:
    """`{"booking": null, "reason": ...}`: the thing that the tool is named for is missing, and the result says why."""
    tool = asked.partition(" ")[0]
    missing = [key for key, value in fields.items() if value is None and (key == "id" or key[:4] in tool)]
    return f"{missing[0]}: null" if missing and fields.get("reason") and "reason" not in asked else None
