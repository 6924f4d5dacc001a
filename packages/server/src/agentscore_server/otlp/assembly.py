"""From a conversation's stored spans to its scored session. Workers run this."""

from typing import Any

from agentscore_core import Config, Session
from agentscore_core.readers.fields import fields_of
from agentscore_core.readers.formats.otel import NO_CONTENT, Trace, conversation_id, session_of, spans_in, traces_of
from agentscore_core.secrets.printed import printed_secret
from agentscore_server.otlp.masking import Contents
from agentscore_server.otlp.parts import Assembly, Material, key_of
from agentscore_server.packing import pack, unpack
from agentscore_server.records import name_of, prepare

_STILL_RUNNING = "The agent may still be working: a span has not ended, so the replies inside it are not checked yet."
_FULL = "The conversation grew past the server's limit, and its later spans were refused."
_LEFT_OUT = "A trace could not be scored and was left out. The server's log says why."


def assemble(material: Material, config: Config) -> Assembly:
    assembly, documents = Assembly(), [unpack(item.body) for item in material.items]
    session = _session(documents, material, assembly)
    printed = [printed_secret(call.tool, call.params, call.result) for call in session.actions()]
    # A span that repeats a secret may have come before the one that gave it away.
    if material.hashes or any(printed):
        contents = Contents(documents, material.owner)
        if secrets := [*contents.repeats_of(material.hashes), *filter(None, printed)]:
            masked = contents.masked(*secrets)
            changes = zip(material.items, documents, masked, strict=True)
            assembly = Assembly(masked_anew=[item._replace(body=pack(new)) for item, old, new in changes if new != old])
            session = _session(masked, material, assembly)
    if assembly.used or material.left_out:
        _annotate(session, material, assembly)
        assembly.record = prepare(session, name_of(session.agent or "") or material.owner, config)
    return assembly


def _session(documents: list[dict[str, Any]], material: Material, assembly: Assembly) -> Session:
    received = {(item.trace, item.id): item.received_at for item in material.items}
    keys = {trace_id: key_of(material.owner, trace_id) for trace_id in {each["trace_id"] for each in documents}}
    spans = spans_in(map(fields_of, documents))[0]
    arrivals = {span: received[keys[span.trace_id], span.id or ""] for span in spans}
    for span in spans:
        span.is_recent = arrivals[span] > material.recent_after
    if not (traces := traces_of(spans)):
        return Session(framework="opentelemetry")
    for trace in traces:
        assembly.used.add(key := keys[trace.spans[0].trace_id])
        work = [each.span for each in trace.exchanges] + [run.span for run in trace.runs]
        if held := [arrivals[span] for span in work if trace.is_held(span)]:
            assembly.held_since[key] = max(held)
    # A retold turn has a trace of its own, or had one. To score it here too would report its lies at every later turn.
    session = session_of(conversation_id(traces[0]), traces, scores_retold_turns=False)
    session.metadata |= _ids(traces[-1])
    return session


def _ids(trace: Trace) -> dict[str, Any]:
    span = trace.main_span
    return {"trace_id": span.trace_id, "span_id": span.id}


def _annotate(session: Session, material: Material, assembly: Assembly) -> None:
    assembly.lacks_content = NO_CONTENT in session.warnings
    if assembly.lacks_content:
        session.metadata["title"] = "No messages: the tracer's capture of content is off"
    elif not assembly.used:
        session.metadata["title"] = "A trace that could not be scored"
    notes = {_STILL_RUNNING: assembly.held_since, _FULL: material.is_full, _LEFT_OUT: material.left_out}
    session.warnings += [warning for warning, applies in notes.items() if applies]
    session.partial |= bool(material.left_out)
