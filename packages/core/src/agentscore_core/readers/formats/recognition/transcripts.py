"""Whether a record is a line of an agent's transcript."""

from agentscore_core.readers.fields import (
    Fields,
    decoded,
    fields_of,
    first,
    items_of,
    keyword,
    label,
    named,
    telling_messages,
)
from agentscore_core.support.patterns import regex

ITEM_EVENTS = ("item.started", "item.updated", "item.completed")
THREAD_OPENINGS = ("thread.started", "session.created", "sessionconfigured")
_CODEX_SETTINGS = frozenset({"workdir", "provider", "sandbox"})
_CODEX_WRAPPERS = frozenset({"sessionmeta", "responseitem", "eventmsg", "turncontext", "compacted"})
_BARE_HEADER_KEYS = frozenset({"id", "timestamp", "instructions", "git", "cwd", "model"})
_COPILOT_EVENTS = frozenset(
    "session.start session.resume user.message assistant.message tool.executionstart tool.executioncomplete".split()
)
OPENCODE_ID = regex(r"ses_\w{1,100}")

# A record that has a type is a line of one of these transcripts only if it has one of these types or keys.
_TELLING_TYPES = _COPILOT_EVENTS.union(
    ITEM_EVENTS, THREAD_OPENINGS, "user assistant system result session message messageend gemini".split()
)
_TELLING_KEYS = frozenset(
    "payload instructions git recordtype traceschema entries role projecthash part info projectid".split()
)


def is_bookkeeping(fields: Fields) -> bool:
    """A quick way to know that none of the tests below holds, as for half the lines of some logs."""
    kind = fields.get("type")
    return bool(kind) and keyword(kind) not in _TELLING_TYPES and _TELLING_KEYS.isdisjoint(fields)


def is_claude_code(fields: Fields) -> bool:
    """There is no header, and a file may open with any amount of bookkeeping."""
    return _is_conversation(fields) and not _is_streamed(fields)


def _is_conversation(fields: Fields) -> bool:
    """Every line of a file is asked, so the usual message is not folded."""
    if keyword(fields.get("type")) not in ("user", "assistant"):
        return False
    message = fields.get("message")
    return (isinstance(message, dict) and "content" in message) or "content" in fields_of(decoded(message))


def _is_streamed(fields: Fields) -> bool:
    """Whether a record is an event that `claude -p` prints. Those have no place in a chain, as saved lines do."""
    if "parentuuid" in fields or "issidechain" in fields:
        return False
    return "parenttooluseid" in fields or named(fields, "sessionid").lower() == '"session_id"'


def is_claude_stream(fields: Fields) -> bool:
    return is_claude_event(fields) or is_bare_message(fields)


def is_claude_event(fields: Fields) -> bool:
    kind = keyword(fields.get("type"))
    if kind in ("user", "assistant"):
        return _is_streamed(fields) and _is_conversation(fields)
    return is_claude_init(fields) or (kind == "result" and "subtype" in fields and "numturns" in fields)


def is_bare_message(fields: Fields) -> bool:
    """What a job sent to the program and saved among its events; or a line of a transcript that was pared down."""
    return len(fields) == 2 and keyword(fields.get("type")) in ("user", "assistant") and _is_conversation(fields)


def is_claude_init(fields: Fields) -> bool:
    return "subtype" in fields and (keyword(fields.get("type")), keyword(fields["subtype"])) == ("system", "init")


def is_codex_exec(fields: Fields) -> bool:
    if not fields.get("type"):
        return is_codex_settings(fields) or ("id" in fields and "type" in fields_of(fields.get("msg")))
    kind = keyword(fields["type"])
    return isinstance(fields.get("item"), dict) if kind in ITEM_EVENTS else bool(opened_thread(kind, fields))


def opened_thread(kind: str, event: Fields) -> str | None:
    return label(first(event, "threadid", "sessionid")) if kind in THREAD_OPENINGS else None


def is_codex_settings(fields: Fields) -> bool:
    """Early versions open with their settings and the prompt, and name no thread."""
    return fields.keys() >= _CODEX_SETTINGS and fields.keys().isdisjoint(("type", "prompt", "messages"))


def is_codex(fields: Fields) -> bool:
    if "payload" in fields:
        return keyword(fields.get("type")) in _CODEX_WRAPPERS
    return is_bare_header(fields) or keyword(fields.get("recordtype")) == "state"


def is_bare_header(fields: Fields) -> bool:
    if not ("id" in fields and "timestamp" in fields and ("instructions" in fields or "git" in fields)):
        return False
    return all(key in _BARE_HEADER_KEYS or value is None for key, value in fields.items())


def is_openclaw(fields: Fields) -> bool:
    if is_session_header(fields) and "messages" not in fields:
        return "cwd" in fields or fields.keys() >= {"id", "version", "timestamp"}
    if keyword(fields.get("type")) in ("message", "messageend") and "message" in fields:
        return _is_openclaw_message(fields_of(fields["message"]))
    if is_exported(fields) or is_branch_summary_file(fields) or _is_openclaw_message(fields):
        return True
    if "messages" not in (event := event_of(fields)) or fields.get("type"):
        return False
    return "sessionkey" in fields_of(fields.get("ctx")) or any(map(_is_openclaw_message, telling_messages(event)))


def _is_openclaw_message(message: Fields) -> bool:
    if "role" not in message:
        return False
    is_result = keyword(message["role"]) == "toolresult" and "toolcallid" in message
    return is_result or "openclaw" in message or ("api" in message and "stopreason" in message)


def is_session_header(fields: Fields) -> bool:
    return keyword(fields.get("type")) == "session"


def is_exported(fields: Fields) -> bool:
    return keyword(fields.get("traceschema")) == "openclawtrajectory"


def is_branch_summary_file(fields: Fields) -> bool:
    return "entries" in fields and is_session_header(fields_of(fields.get("header")))


def event_of(fields: Fields) -> Fields:
    """The object that holds `messages`: a saved hook call has it under `event`."""
    return fields_of(fields.get("event")) if "ctx" in fields else fields


def is_gemini_cli(fields: Fields) -> bool:
    has_header = "sessionid" in fields and "projecthash" in fields
    return has_header or (keyword(fields.get("type")) == "gemini" and "id" in fields and "content" in fields)


def is_copilot_cli(fields: Fields) -> bool:
    is_event = keyword(fields.get("type")) in _COPILOT_EVENTS and isinstance(fields.get("data"), dict)
    return is_event and "traceschema" not in fields  # OpenClaw's exports use the same names.


def is_opencode(fields: Fields) -> bool:
    if "part" in fields:
        return "sessionid" in fields and "messageid" in fields_of(fields["part"])
    if "info" in fields:
        first = fields_of(next(iter(items_of(fields.get("messages"))), fields))
        return "parts" in first and "role" in fields_of(first.get("info"))
    return is_opencode_session(fields)


def is_opencode_session(fields: Fields) -> bool:
    return "projectid" in fields and "time" in fields and bool(OPENCODE_ID.fullmatch(label(fields.get("id")) or ""))


def is_cursor(fields: Fields) -> bool:
    if "message" not in fields or keyword(fields.get("role")) not in ("user", "assistant") or "content" in fields:
        return False
    message = fields_of(fields["message"])
    return isinstance(message.get("content"), list | str) and "role" not in message
