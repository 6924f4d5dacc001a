"""One line of a Claude Code transcript, cut down to what a session needs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from agentscore_core.readers.fields import Fields, decoded, fields_of, first, is_true, keyword, label
from agentscore_core.readers.formats.claude_code.content import blocks_of, is_call, message_in
from agentscore_core.readers.io.records import FormatError
from agentscore_core.secrets.masking import mask

_LOOKALIKE = "this log resembles Claude Code's, but its calls are in a form that AgentScore does not read yet"
_RESULT_DETAILS = ("agentid", "backgroundtaskid", "taskid", "runid", "interrupted", "status", "persistedoutputpath")
_FLAGS = frozenset({"origin", "ismeta", "issynthetic", "iscompactsummary", "isapierrormessage"})
_SHORTEST_SAVED_OUTPUT = 10_000
_TITLES = ("summary", "aititle", "customtitle")  # by rank; each is a type of line, and the key of its text
_UNKNOWN_LINE = "A message in a line of an unknown type was skipped."
_UNREAD_MESSAGE = 'A line\'s "message" is not an object with "content", so it was skipped and calls may be missing.'
_UNREAD_BLOCK = 'A part of a message\'s "content" is no known block, so it was skipped and calls may be missing.'


class Title(NamedTuple):
    rank: int  # the highest wins
    text: str | None
    subject: str | None  # a session's id, or the message that a summary leads up to, which is often in another file


@dataclass(slots=True)
class Line:
    """`kind` is "user" or "assistant" for what the model saw or wrote, and empty for bookkeeping."""

    kind: str = ""
    uuid: str | None = None
    parent: str | None = None
    session_id: str | None = None
    prompt_id: str | None = None
    agent_id: str | None = None
    started_by: str | None = None
    is_sidechain: bool = False
    is_injected: bool = False
    is_queued: bool = False
    is_summary: bool = False
    is_api_error: bool = False
    marks_a_stop: bool = False
    may_dangle: bool = False  # its parent is often a progress line that was never saved
    ends_the_turn: bool = False  # in an event stream, where the next prompt may be absent
    fault: str = ""  # why it ends early
    title: Title | None = None
    loss: str = ""  # a warning of what could not be read
    timestamp: Any = None
    cwd: str | None = None
    model: str | None = None
    blocks: list[Fields] = field(default_factory=list)
    shown: list[str] = field(default_factory=list)  # texts that the host put before the agent, such as rule files
    result_details: Fields = field(default_factory=dict)


def lines_of(records: Iterable[Fields]) -> Iterator[Line]:
    """A transcript's lines, each once: a resumed session writes some again."""
    seen: set[str] = set()
    for fields in records:
        line = line_of(fields)
        if line.uuid in seen:
            continue
        if line.uuid:
            seen.add(line.uuid)
        yield line
        if progress := _subagent_progress(fields):
            yield progress


def line_of(fields: Fields) -> Line:
    kind = keyword(fields.get("type"))
    line = Line(
        uuid=label(fields.get("uuid")),
        parent=label(first(fields, "parentuuid", "logicalparentuuid")),
        session_id=label(fields.get("sessionid")),
        prompt_id=label(fields.get("promptid")),
        agent_id=label(fields.get("agentid")),
        is_sidechain=is_true(fields.get("issidechain")),
        timestamp=fields.get("timestamp"),
        cwd=label(fields.get("cwd")),
        may_dangle=kind == "progress" or keyword(fields.get("subtype")) == "compactboundary",
    )
    if kind in ("user", "assistant"):
        _add_message(line, kind, fields)
    elif kind == "attachment":
        attachment = fields_of(decoded(fields.get("attachment")))
        _add_queued_prompt(line, attachment)
        line.shown = _rule_files(attachment) or _secrets_of_a_file(attachment)
    elif kind == "system":
        line.marks_a_stop = keyword(fields.get("subtype")) in ("stophooksummary", "turnduration")
    elif kind in _TITLES:
        line.title = Title(_TITLES.index(kind), label(fields.get(kind)), label(first(fields, "leafuuid", "sessionid")))
    elif kind in ("toolcall", "tooluse", "functioncall"):
        raise FormatError(_LOOKALIKE)
    elif "message" in fields and not kind.startswith("apirequest"):  # Those hold copies of what was sent to the model.
        message = fields_of(decoded(fields.get("message")))
        line.loss = _UNKNOWN_LINE if message.get("role") and message.get("content") else ""
    return line


def _add_message(line: Line, kind: str, fields: Fields) -> None:
    message = message_in(fields)
    if message.get("toolcalls"):
        raise FormatError(_LOOKALIKE)
    line.kind = kind
    line.blocks = blocks_of(message.get("content"))
    line.loss = _UNREAD_MESSAGE if "content" not in message else "" if all(line.blocks) else _UNREAD_BLOCK
    line.model = label(message.get("model"))
    line.started_by = label(fields.get("parenttooluseid"))
    line.is_sidechain |= line.started_by is not None
    if not _FLAGS.isdisjoint(fields):
        line.is_injected = is_injected(fields)
        line.is_summary = is_true(fields.get("iscompactsummary"))
        line.is_api_error = is_true(fields.get("isapierrormessage"))
    if not (details := fields_of(fields.get("tooluseresult"))):
        return
    line.result_details = {name: details[name] for name in _RESULT_DETAILS if name in details}
    if isinstance(stdout := details.get("stdout"), str) and len(stdout) > _SHORTEST_SAVED_OUTPUT:
        line.result_details |= {"stdout": stdout, "stderr": details.get("stderr")}


def _add_queued_prompt(line: Line, attachment: Fields) -> None:
    """What is typed or arrives while the agent works can be stored as an attachment alone."""
    if keyword(attachment.get("type")) == "queuedcommand":
        line.kind, line.is_queued = "user", True
        line.blocks = blocks_of(attachment.get("prompt"))
        line.is_injected = is_injected(attachment) or keyword(attachment.get("commandmode")) not in ("prompt", "")


def _rule_files(attachment: Fields) -> list[str]:
    given = {"nestedmemory": [attachment.get("content")], "instructions": attachment.get("files")}
    listed = given.get(keyword(attachment.get("type")))
    files = [fields_of(each) for each in listed] if isinstance(listed, list) else []
    return [
        f"Contents of {file['path']}:\n\n{file['content']}"
        for file in files
        if isinstance(file.get("path"), str) and isinstance(file.get("content"), str)
    ]


def _secrets_of_a_file(attachment: Fields) -> list[str]:
    """Of a file that the user attached, only the lines that give a secret away. The agent may repeat it bare."""
    is_a_file = keyword(attachment.get("type")) == "file"
    text = fields_of(fields_of(attachment.get("content")).get("file")).get("content") if is_a_file else None
    if not isinstance(text, str) or (masked := mask(text)) == text:
        return []
    lines = (line for line, shown in zip(text.split("\n"), masked.split("\n"), strict=True) if line != shown)
    return ["\n".join(["From an attached file:", *lines])]


def is_speech(line: Line) -> bool:
    return line.kind == "assistant" and not any(map(is_call, line.blocks))


def is_injected(fields: Fields) -> bool:
    origin = keyword(fields_of(fields["origin"]).get("kind")) if "origin" in fields else ""
    return is_true(fields.get("ismeta") or fields.get("issynthetic")) or origin not in ("human", "")


def _subagent_progress(fields: Fields) -> Line | None:
    """Some versions copy a subagent's lines into `progress` lines of the parent."""
    if "data" not in fields:
        return None
    data = fields_of(decoded(fields["data"]))
    if keyword(data.get("type")) != "agentprogress" or not data.get("message"):
        return None
    inner = fields_of(decoded(data["message"]))
    line = line_of(inner) if inner else Line(loss=_UNREAD_MESSAGE)
    line.is_sidechain, line.uuid, line.parent = True, None, None
    line.started_by = label(fields.get("parenttooluseid")) or label(data.get("agentid"))
    return line if line.started_by and (line.kind or line.loss) else None
