"""OpenTelemetry traces of an agent. Each trace is a session, unless a conversation id joins it to others."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from agentscore_core.model.session import Session
from agentscore_core.readers.builder import Transcript
from agentscore_core.readers.fields import Fields, label
from agentscore_core.readers.formats.otel.conversation import Conversation
from agentscore_core.readers.formats.otel.harnesses import is_stock_system_prompt
from agentscore_core.readers.formats.otel.spans import Span, holds_spans, spans_in
from agentscore_core.readers.formats.otel.trace import Trace
from agentscore_core.readers.io.records import FormatError

_CONVERSATION_IDS = (
    "gen_ai.conversation.id",
    "session.id",
    "gcp.vertex.agent.session_id",
    "langfuse.session.id",
    "traceloop.association.properties.session_id",
    "traceloop.association.properties.thread_id",
)
_MODELS = ("gen_ai.response.model", "llm.model_name", "gen_ai.request.model", "ai.model.id")


def matches(fields: Fields) -> bool:
    return holds_spans(fields)


def read(transcript: Transcript, path: Path | None) -> Iterator[Session]:
    by_trace: dict[str, list[Span]] = {}
    spans, has_lost_one = spans_in(transcript)
    for span in spans:
        by_trace.setdefault(span.trace_id, []).append(span)
    if not by_trace:
        raise FormatError("not a session: it holds no OpenTelemetry span")
    conversations: dict[str, list[Trace]] = {}
    for trace in sorted(map(Trace, by_trace.values()), key=lambda trace: trace.spans[0].period[0]):
        if trace.has_work:
            conversations.setdefault(_conversation_id(trace), []).append(trace)
    if not conversations:
        raise FormatError("not a session: none of its spans is a model call or a tool call")
    sessions = [_session(identifier, traces) for identifier, traces in conversations.items()]
    if not any(session.turns for session in sessions):
        raise FormatError("its spans hold no messages; turn on the tracer's capture of message content")
    for session in sessions:
        if has_lost_one:
            session.warnings.append("A span, or its attributes, is not an object, so calls may be missing.")
            session.partial = True
        yield session


def _conversation_id(trace: Trace) -> str:
    opening = trace.spans[0]
    return _earliest(trace.spans, *_CONVERSATION_IDS) or label(opening.resource.get("session.id")) or opening.trace_id


def _earliest(spans: Iterable[Span], *names: str) -> str | None:
    return next(filter(None, (label(span.get(name)) for span in spans for name in names)), None)


def _session(identifier: str, traces: list[Trace]) -> Session:
    session = Conversation().read(traces)
    spans = [span for trace in traces for span in trace.spans]
    leads = [each for trace in traces for each in trace.exchanges if trace.standings[each] == "lead"]
    # A guardrail or a router may see the request first. The agent is the one that calls tools.
    leads.sort(key=lambda each: not any(message.calls for message in each.outputs))
    if leads and not is_stock_system_prompt(leads[0].system):
        session.system_prompt = leads[0].system or None
    service = label(spans[0].resource.get("service.name")) or ""
    if identifier:
        session.id = identifier
    session.model = _earliest([each.span for each in leads] + spans, *_MODELS)
    session.agent = _earliest(spans, "gen_ai.agent.name", "agent.name", "graph.node.id")
    if not session.agent and not service.startswith("unknown_service"):
        session.agent = service or None
    session.framework = "opentelemetry"
    session.started_at = min((span.start for span in spans if span.start), default=None)
    session.ended_at = max((span.end for span in spans if span.end), default=None)
    return session
