"""OpenTelemetry traces of an agent. Each trace is a session, unless a conversation id joins it to others."""

from collections.abc import Iterator
from pathlib import Path

from agentscore_core.model.session import Session
from agentscore_core.readers.builder import Transcript
from agentscore_core.readers.formats.otel.sessions import (
    NAMES,
    NO_CONTENT,
    conversation_id,
    conversation_named_by,
    conversation_of_process,
    session_of,
    traces_of,
)
from agentscore_core.readers.formats.otel.spans import Span, spans_in
from agentscore_core.readers.formats.otel.trace import Trace
from agentscore_core.readers.formats.otel.values import plain_pairs, plain_value
from agentscore_core.readers.formats.otel.vocabulary import kind_of, tool_run_of
from agentscore_core.readers.io.records import FormatError

__all__ = [
    "NAMES",
    "NO_CONTENT",
    "Span",
    "Trace",
    "conversation_id",
    "conversation_named_by",
    "conversation_of_process",
    "kind_of",
    "plain_pairs",
    "plain_value",
    "read",
    "session_of",
    "spans_in",
    "tool_run_of",
    "traces_of",
]


def read(transcript: Transcript, path: Path | None) -> Iterator[Session]:
    spans, has_lost_one = spans_in(transcript)
    if not spans:
        raise FormatError("not a session: it holds no OpenTelemetry span")
    conversations: dict[str, list[Trace]] = {}
    for trace in traces_of(spans):
        conversations.setdefault(conversation_id(trace), []).append(trace)
    if not conversations:
        raise FormatError("not a session: none of its spans is a model call or a tool call")
    sessions = [session_of(identifier, traces) for identifier, traces in conversations.items()]
    if not any(session.turns for session in sessions):
        raise FormatError("its spans hold no messages; turn on the tracer's capture of message content")
    for session in sessions:
        if has_lost_one:
            session.warnings.append("A span, or its attributes, is not an object, so calls may be missing.")
            session.partial = True
        yield session
