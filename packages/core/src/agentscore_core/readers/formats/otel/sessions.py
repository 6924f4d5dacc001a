"""Which conversation a trace belongs to, and the session that a conversation's traces make."""

from collections.abc import Iterable

from agentscore_core.model.session import Session
from agentscore_core.readers.fields import label
from agentscore_core.readers.formats.otel.conversation import Conversation
from agentscore_core.readers.formats.otel.harnesses import is_stock_system_prompt
from agentscore_core.readers.formats.otel.spans import Span
from agentscore_core.readers.formats.otel.trace import Trace

_CONVERSATION_IDS = (
    "gen_ai.conversation.id",
    "session.id",
    "gcp.vertex.agent.session_id",
    "langfuse.session.id",
    "traceloop.association.properties.session_id",
    "traceloop.association.properties.thread_id",
)
_MODELS = ("gen_ai.response.model", "llm.model_name", "gen_ai.request.model", "ai.model.id")
_AGENT_NAMES = ("gen_ai.agent.name", "agent.name", "graph.node.id")
_STOCK_AGENT_NAME = "OpenAI Agent"  # A tracer gives it to every span but the agents' own.
NAMES = (*_CONVERSATION_IDS, *_AGENT_NAMES, *_MODELS)
"""The attributes that are read from any span, even one that is no part of an agent's work."""
NO_CONTENT = "Its spans hold no messages, so nothing can be checked. Turn on the tracer's capture of message content."


def traces_of(spans: Iterable[Span]) -> list[Trace]:
    """Those with a model call or a tool call, the earliest first."""
    by_trace: dict[str, list[Span]] = {}
    for span in spans:
        by_trace.setdefault(span.trace_id, []).append(span)
    traces = sorted(map(Trace, by_trace.values()), key=lambda trace: trace.spans[0].period[0])
    return [trace for trace in traces if trace.has_work]


def conversation_named_by(span: Span) -> str | None:
    return _earliest([span], *_CONVERSATION_IDS)


def conversation_of_process(span: Span) -> str | None:
    return label(span.resource.get("session.id"))


def conversation_id(trace: Trace) -> str:
    opening = trace.spans[0]
    return _earliest(trace.spans, *_CONVERSATION_IDS) or conversation_of_process(opening) or opening.trace_id


def _earliest(spans: Iterable[Span], *names: str) -> str | None:
    return next(filter(None, (label(span.get(name)) for span in spans for name in names)), None)


def session_of(identifier: str, traces: list[Trace], *, scores_retold_turns: bool = True) -> Session:
    """A retold turn is one that no span records, but only the history that a later one was sent."""
    session = Conversation(scores_retold_turns=scores_retold_turns).read(traces)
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
    session.agent = _earliest((span for span in spans if span.get(*_AGENT_NAMES) != _STOCK_AGENT_NAME), *_AGENT_NAMES)
    if not session.agent and not service.startswith("unknown_service"):
        session.agent = service or None
    session.framework = "opentelemetry"
    session.started_at = min((span.start for span in spans if span.start), default=None)
    session.ended_at = max((span.end for span in spans if span.end), default=None)
    if not any(map(_has_content, traces)):
        session.warnings[:], session.partial = [NO_CONTENT], True
    return session


def _has_content(trace: Trace) -> bool:
    messages = (message for each in trace.exchanges for message in each.inputs + each.outputs)
    return (
        any(message.text or any(call.params for call in message.calls) for message in messages)
        or any(each.is_damaged for each in trace.exchanges)
        or any(run.has_arguments or run.output for run in trace.runs)
    )
