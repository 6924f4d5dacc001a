"""The table of formats, and the choice among them by a log's content. A reader is loaded when it is first needed."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from agentscore_core.model.session import Session
from agentscore_core.readers.builder import Transcript
from agentscore_core.readers.fields import CHAT_KEYS, Fields
from agentscore_core.readers.formats.recognition import spans, transcripts


class DocumentFormat(NamedTuple):
    """One JSON object holds whole sessions. A bare list of messages is offered as `{"messages": [...]}`."""

    name: str
    matches: Callable[[Fields], bool]
    read: Callable[[Fields, Path | None], Iterator[Session]]
    opens_files: bool = False  # beside the log


class TranscriptFormat(NamedTuple):
    """A session is spread over a file's lines, one of the first of which `matches`. A stream has no path."""

    name: str
    matches: Callable[[Fields], bool]
    read: Callable[[Transcript, Path | None], Iterator[Session]]


Format = DocumentFormat | TranscriptFormat


@cache
def _reader(module: str) -> ModuleType:
    return import_module(f"{__package__}.{module}")


def _read(module: str, takes_path: bool, log: Fields | Transcript, path: Path | None) -> Iterator[Session]:
    sessions: Iterator[Session] = _reader(module).read(log, path) if takes_path else _reader(module).read(log)
    return sessions


def _matches(module: str, may_match: Callable[[Fields], bool], fields: Fields) -> bool:
    return may_match(fields) and bool(_reader(module).matches(fields))


def _has_one_of(keys: frozenset[str], fields: Fields) -> bool:
    return not keys.isdisjoint(fields)


def _with(keys: str) -> Callable[[Fields], bool]:
    return partial(_has_one_of, frozenset(keys.split()))


def _transcript(name: str, module: str, matches: Callable[[Fields], bool]) -> TranscriptFormat:
    return TranscriptFormat(name, matches, partial(_read, module, True))


def _document(
    name: str, module: str, may_match: Callable[[Fields], bool] = bool, *, opens_files: bool = False
) -> DocumentFormat:
    """`may_match` holds for all that the module's `matches` does. It spares loading the module for other records."""
    return DocumentFormat(name, partial(_matches, module, may_match), partial(_read, module, opens_files), opens_files)


_BEDROCK_KEYS = frozenset("messages request response input output scope".split())
_RESPONSES_KEYS = frozenset(
    """messages request response body object responsescreateparams input originalinput inputitems items history output
    newitems generateditems""".split()
)
_PLAIN_KEYS = frozenset("messages id sessionid agent model framework cwd startedat endedat metadata tools".split())


def _may_be_bedrock(fields: Fields) -> bool:
    return _has_one_of(_BEDROCK_KEYS, fields) or all(isinstance(run, dict | None) for run in fields.values())


def _may_be_responses(fields: Fields) -> bool:
    return _has_one_of(_RESPONSES_KEYS, fields) or isinstance(fields.get("data"), list)


# The first match wins, so the formats with the most ordinary keys come last. The names are those of `--input-format`.
FORMATS: tuple[Format, ...] = (
    _document("native", "native", _with("formatversion")),
    _transcript("claude-stream", "claude_stream", transcripts.is_claude_stream),
    _transcript("codex-exec", "codex_exec", transcripts.is_codex_exec),
    _transcript("claude-code", "claude_code", transcripts.is_claude_code),
    _transcript("codex", "codex", transcripts.is_codex),
    _transcript("openclaw", "openclaw", transcripts.is_openclaw),
    _transcript("gemini-cli", "gemini_cli", transcripts.is_gemini_cli),
    _transcript("copilot-cli", "copilot_cli", transcripts.is_copilot_cli),
    _transcript("opencode", "opencode", transcripts.is_opencode),
    _transcript("cursor", "cursor", transcripts.is_cursor),
    _transcript("otel", "otel", spans.holds_spans),
    _document("atif", "atif", _with("schemaversion"), opens_files=True),
    _document("inspect", "inspect_ai", _with("messages eval")),
    _document("swe-agent", "swe_agent", _with("trajectory history attempts")),
    _document("mini-swe-agent", "mini_swe_agent", _with("messages trajectoryformat")),
    _document("cline", "cline", _with("messages"), opens_files=True),
    _document("langchain", "langchain", _with("messages values channelvalues checkpoint state outputs output")),
    _document("pydantic-ai", "pydantic_ai", _with("messages allmessages messagehistory newmessages")),
    _document("vercel-ai", "vercel_ai", _with("messages prompt responsemessages response")),
    _document("bedrock", "bedrock", _may_be_bedrock),
    _document("gemini", "gemini", _with("messages contents history request response candidates")),
    _document("anthropic", "anthropic", _with("messages request")),
    _document("openai-responses", "openai_responses", _may_be_responses),
    _document("simple", "simple"),
    _document("openai-chat", "openai_chat", _with("messages")),
)
_TRANSCRIPTS = tuple(each.matches for each in FORMATS if isinstance(each, TranscriptFormat))
# Two harnesses are told by their words alone. Every other format has more keys than a plain chat.
_OF_PLAIN_CHATS = tuple(each for each in FORMATS if each.name in ("mini-swe-agent", "cline", "openai-chat"))


def format_of(fields: Fields) -> Format | None:
    candidates = _OF_PLAIN_CHATS if _is_plain_chat(fields) else FORMATS
    return next((candidate for candidate in candidates if candidate.matches(fields)), None) if fields else None


def _is_plain_chat(fields: Fields) -> bool:
    messages = fields.get("messages")
    return type(messages) is list and _PLAIN_KEYS.issuperset(fields) and all(map(_is_plain, messages))


def _is_plain(message: Any) -> bool:
    if not (type(message) is dict and CHAT_KEYS.issuperset(message) and message.get("role")):
        return False
    content = message.get("content")
    # A text column may hold a list of parts, among them one with a `toolCallId` or a `toolUseId`.
    return content is None or (type(content) is str and not (content.startswith("[") and 'Id"' in content))


def is_ambiguous(fields: Fields) -> bool:
    """Whether only the lines that follow can tell a log's format."""
    return transcripts.is_bare_message(fields)


def format_by_sequel(sequel: Iterable[Fields]) -> Format | None:
    return format_named("claude-stream" if any(map(transcripts.is_claude_event, sequel)) else "claude-code")


def opens_a_transcript(fields: Fields, other_than: Format) -> bool:
    """Whether a record is a line of another agent's transcript, and no whole session."""
    if not fields or "messages" in fields or (isinstance(other_than, TranscriptFormat) and other_than.matches(fields)):
        return False
    if transcripts.is_bookkeeping(fields):
        return spans.holds_spans(fields)
    return any(matches(fields) for matches in _TRANSCRIPTS)


def format_named(name: str | None) -> Format | None:
    by_name = {each.name: each for each in FORMATS}
    by_name["pi"] = by_name["openclaw"]
    if name is not None and name.lower() not in by_name:
        raise ValueError(f"there is no input format {name!r}; choose one of {', '.join(sorted(by_name))}")
    return None if name is None else by_name[name.lower()]
