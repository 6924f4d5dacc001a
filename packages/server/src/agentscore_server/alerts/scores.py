"""Scores, as OpenTelemetry's `gen_ai.evaluation.result` events."""

from collections.abc import Iterator, Mapping
from importlib.metadata import version
from typing import Any

from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest, ExportLogsServiceResponse
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, InstrumentationScope, KeyValue
from opentelemetry.proto.logs.v1.logs_pb2 import SEVERITY_NUMBER_INFO, LogRecord, ResourceLogs, ScopeLogs
from opentelemetry.proto.resource.v1.resource_pb2 import Resource
from sqlalchemy import Row

from agentscore_core.presentation.wording import count
from agentscore_core.results.scoring import rating
from agentscore_core.secrets.masking import one_line
from agentscore_server.alerts.addresses import Address
from agentscore_server.alerts.posting import Answer, Post
from agentscore_server.fingerprints import digest
from agentscore_server.settings import Settings
from agentscore_server.store.changes import Change
from agentscore_server.store.database import Database
from agentscore_server.store.outbox import Turn
from agentscore_server.store.outbox_contents import scores_in

_KINDS = {"alignment": ("violation", "missed", "unexpected"), "truthfulness": ("lie",)}
_PASSING = (429, 502, 503, 504)  # OTLP forbids a retry after any other.
_MOST_EXPLAINED = 3


class Scores:
    noun = "result"
    most = 256
    singly = False
    spacing = 2.0

    def __init__(self, address: Address, settings: Settings, database: Database) -> None:
        self.address = address
        self._dashboard = settings.dashboard_url
        self._database = database
        self._scope = InstrumentationScope(name="agentscore", version=version("agentscore-server"))

    def subjects(self, change: Change) -> list[tuple[str, str]]:
        """A log that grows is sent again only if a score moves, or it has a new trace."""
        scores = [change.row[metric] for metric in _KINDS]
        return [("-".join(change.record.trace or ()), str(scores))] if scores != [None, None] else []

    def post(self, turn: Turn) -> Post | None:
        if not (records := [event for each in scores_in(self._database, turn) for event in self._events(*each)]):
            return None
        logs = ResourceLogs(
            resource=Resource(attributes=_attributes({"service.name": "agentscore"})),
            scope_logs=[ScopeLogs(scope=self._scope, log_records=records)],
        )
        body = ExportLogsServiceRequest(resource_logs=[logs]).SerializeToString()
        return Post(body, {"content-type": "application/x-protobuf"})

    def is_final(self, status: int) -> bool:
        return status not in _PASSING

    def remark(self, answer: Answer) -> str:
        try:
            rejected = ExportLogsServiceResponse.FromString(answer.body).partial_success.rejected_log_records
        except Exception:  # It is cut short, or no protobuf at all.
            return ""
        return f"but it rejected {count(rejected, 'record')}" if rejected > 0 and answer.status == 200 else ""

    def _events(self, row: Row[Any], findings: list[Row[Any]]) -> Iterator[LogRecord]:
        trace, _, span = row.subject.partition("-")
        time = round(row.queued_at.timestamp() * 10**6) * 1000
        for metric in _KINDS:
            if (score := getattr(row, metric)) is None:
                continue
            attributes = {
                "gen_ai.evaluation.name": metric,
                "gen_ai.evaluation.score.value": float(score),
                "gen_ai.evaluation.score.label": str(rating(score)).lower(),
                "gen_ai.evaluation.explanation": _explanation(metric, row, findings),
                "gen_ai.agent.name": row.agent,
                "gen_ai.conversation.id": row.name,
                "gen_ai.request.model": row.model,
                "agentscore.session.url": f"{self._dashboard}/sessions/{row.session_id}",
                "agentscore.self_reported": row.self_reported,
                "log.record.uid": digest(f"{row.session_id} {row.subject} {metric} {time}")[:32],
            }
            yield LogRecord(
                event_name="gen_ai.evaluation.result",
                time_unix_nano=time,
                observed_time_unix_nano=time,
                severity_number=SEVERITY_NUMBER_INFO,
                trace_id=bytes.fromhex(trace),
                span_id=bytes.fromhex(span),
                attributes=_attributes(attributes),
            )


def _explanation(metric: str, row: Row[Any], findings: list[Row[Any]]) -> str:
    shown = [finding for finding in findings if finding.kind in _KINDS[metric]][:_MOST_EXPLAINED]
    lines = [
        f'{each.title}: "{one_line(each.quote or each.evidence, 300)}" ({one_line(each.reason, 300)})' for each in shown
    ] or ["Nothing wrong was found."]
    if (more := sum(getattr(row, kind) for kind in _KINDS[metric]) - len(shown)) > 0:
        lines.append(f"And {more:,} more.")
    if metric == "truthfulness":
        lines.append(f"{row.claims_checked:,} of {count(row.claims, 'claim')} could be checked.")
    return "\n".join(lines)


def _attributes(values: Mapping[str, Any]) -> list[KeyValue]:
    fields = {str: "string_value", float: "double_value", bool: "bool_value"}
    return [KeyValue(key=k, value=AnyValue(**{fields[type(v)]: v})) for k, v in values.items() if v is not None]
