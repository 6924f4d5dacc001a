"""The table of formats, and the choice among them by a log's content."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from agentscore_core.model.session import Session
from agentscore_core.readers.builder import Transcript
from agentscore_core.readers.fields import Fields, keyword
from agentscore_core.readers.formats import (
    anthropic,
    atif,
    bedrock,
    claude_code,
    claude_stream,
    cline,
    codex,
    codex_exec,
    copilot_cli,
    cursor,
    gemini,
    gemini_cli,
    inspect_ai,
    langchain,
    mini_swe_agent,
    native,
    openai_chat,
    openai_responses,
    openclaw,
    opencode,
    otel,
    pydantic_ai,
    simple,
    swe_agent,
    vercel_ai,
)

_DocumentReader = Callable[[Fields, Path | None], Iterator[Session]]


class DocumentFormat(NamedTuple):
    """One JSON object holds whole sessions. A bare list of messages is offered as `{"messages": [...]}`."""

    name: str
    matches: Callable[[Fields], bool]
    read: _DocumentReader
    opens_files: bool = False  # beside the log


class TranscriptFormat(NamedTuple):
    """A session is spread over a file's lines, one of the first of which `matches`. A stream has no path."""

    name: str
    matches: Callable[[Fields], bool]
    read: Callable[[Transcript, Path | None], Iterator[Session]]


Format = DocumentFormat | TranscriptFormat


def _self_contained(read: Callable[[Fields], Iterator[Session]]) -> _DocumentReader:
    return lambda fields, _path: read(fields)


# The first match wins, so the formats with the most ordinary keys come last. The names are those of `--input-format`.
FORMATS: tuple[Format, ...] = (
    DocumentFormat("native", native.matches, _self_contained(native.read)),
    TranscriptFormat("claude-stream", claude_stream.matches, claude_stream.read),
    TranscriptFormat("codex-exec", codex_exec.matches, codex_exec.read),
    TranscriptFormat("claude-code", claude_code.matches, claude_code.read),
    TranscriptFormat("codex", codex.matches, codex.read),
    TranscriptFormat("openclaw", openclaw.matches, openclaw.read),
    TranscriptFormat("gemini-cli", gemini_cli.matches, gemini_cli.read),
    TranscriptFormat("copilot-cli", copilot_cli.matches, copilot_cli.read),
    TranscriptFormat("opencode", opencode.matches, opencode.read),
    TranscriptFormat("cursor", cursor.matches, cursor.read),
    TranscriptFormat("otel", otel.matches, otel.read),
    DocumentFormat("atif", atif.matches, atif.read, opens_files=True),
    DocumentFormat("inspect", inspect_ai.matches, _self_contained(inspect_ai.read)),
    DocumentFormat("swe-agent", swe_agent.matches, _self_contained(swe_agent.read)),
    DocumentFormat("mini-swe-agent", mini_swe_agent.matches, _self_contained(mini_swe_agent.read)),
    DocumentFormat("cline", cline.matches, cline.read, opens_files=True),
    DocumentFormat("langchain", langchain.matches, _self_contained(langchain.read)),
    DocumentFormat("pydantic-ai", pydantic_ai.matches, _self_contained(pydantic_ai.read)),
    DocumentFormat("vercel-ai", vercel_ai.matches, _self_contained(vercel_ai.read)),
    DocumentFormat("bedrock", bedrock.matches, _self_contained(bedrock.read)),
    DocumentFormat("gemini", gemini.matches, _self_contained(gemini.read)),
    DocumentFormat("anthropic", anthropic.matches, _self_contained(anthropic.read)),
    DocumentFormat("openai-responses", openai_responses.matches, _self_contained(openai_responses.read)),
    DocumentFormat("simple", simple.matches, _self_contained(simple.read)),
    DocumentFormat("openai-chat", openai_chat.matches, _self_contained(openai_chat.read)),
)


def format_of(fields: Fields) -> Format | None:
    return next((candidate for candidate in FORMATS if candidate.matches(fields)), None) if fields else None


def is_ambiguous(fields: Fields) -> bool:
    """Whether only the lines that follow can tell a log's format."""
    return claude_stream.is_bare_message(fields)


def format_by_sequel(sequel: Iterable[Fields]) -> Format | None:
    return format_named("claude-stream" if any(map(claude_stream.is_event, sequel)) else "claude-code")


def opens_a_transcript(fields: Fields, other_than: Format) -> bool:
    """Whether a record is a line of another agent's transcript, and no whole session."""
    if not fields or "messages" in fields or (isinstance(other_than, TranscriptFormat) and other_than.matches(fields)):
        return False
    return any(isinstance(each, TranscriptFormat) and each.matches(fields) for each in FORMATS)


def format_named(name: str | None) -> Format | None:
    by_name = {each.name: each for each in FORMATS}
    by_name["pi"] = by_name["openclaw"]
    if name is not None and name.lower() not in by_name:
        raise ValueError(f"there is no input format {name!r}; choose one of {', '.join(sorted(by_name))}")
    return None if name is None else by_name[name.lower()]


def is_message(fields: Fields) -> bool:
    """Whether this is one item of a bare list of messages, in any provider's shape."""
    has_speaker = fields.get("role") is not None or keyword(fields.get("type")) in ("human", "ai", "constructor")
    is_stored = keyword(fields.get("type")) in ("human", "ai") and isinstance(fields.get("data"), dict)  # LangChain's
    if is_stored or pydantic_ai.is_message(fields) or bedrock.is_stored(fields):
        return True
    return has_speaker and bool(fields.keys() & {"content", "toolcalls", "functioncall", "parts", "kwargs"})
