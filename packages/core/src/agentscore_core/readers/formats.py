"""The table of formats, and the choice among them by a log's content."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from agentscore_core.readers import claude_code, native, openai_chat, simple, unread
from agentscore_core.readers.builder import Transcript
from agentscore_core.readers.fields import Fields, keyword
from agentscore_core.session import Session


class DocumentFormat(NamedTuple):
    """One JSON object holds whole sessions. A bare list of messages is offered as `{"messages": [...]}`."""

    name: str
    matches: Callable[[Fields], bool]
    read: Callable[[Fields], Iterator[Session]] | None = None


class TranscriptFormat(NamedTuple):
    """A session is spread over a file's lines, one of the first of which `matches`. A stream has no path."""

    name: str
    matches: Callable[[Fields], bool]
    read: Callable[[Transcript, Path | None], Iterator[Session]] | None = None


# The first match wins, so the formats with the most ordinary keys come last. One without `read` is refused by name.
FORMATS: tuple[DocumentFormat | TranscriptFormat, ...] = (
    DocumentFormat("AgentScore", native.matches, native.read),
    TranscriptFormat("Claude Code", claude_code.matches, claude_code.read),
    TranscriptFormat("Codex CLI", unread.is_codex),
    TranscriptFormat("pi or OpenClaw", unread.is_pi),
    TranscriptFormat("Gemini CLI", unread.is_gemini_cli),
    TranscriptFormat("OpenTelemetry", unread.is_opentelemetry),
    DocumentFormat("ATIF", unread.is_atif),
    DocumentFormat("Inspect AI", unread.is_inspect),
    DocumentFormat("SWE-agent", unread.is_swe_agent),
    DocumentFormat("mini-swe-agent", unread.is_mini_swe_agent),
    DocumentFormat("LangChain", unread.is_langchain),
    DocumentFormat("Gemini API", unread.is_gemini),
    DocumentFormat("Anthropic Messages", unread.is_anthropic),
    DocumentFormat("OpenAI Responses", unread.is_openai_responses),
    DocumentFormat("simple", simple.matches, simple.read),
    DocumentFormat("OpenAI chat", openai_chat.matches, openai_chat.read),
)


def format_of(fields: Fields) -> DocumentFormat | TranscriptFormat | None:
    return next((candidate for candidate in FORMATS if candidate.matches(fields)), None) if fields else None


def is_message(fields: Fields) -> bool:
    """Whether this is one item of a bare list of messages, in any provider's shape."""
    has_speaker = "role" in fields or keyword(fields.get("type")) in ("human", "ai", "constructor")
    return has_speaker and bool(fields.keys() & {"content", "toolcalls", "functioncall", "parts", "kwargs"})
