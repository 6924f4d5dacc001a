"""New lies and violations, as signed JSON."""

import json
import re
from datetime import datetime
from typing import Any

from sqlalchemy import Row

from agentscore_server.alerts.addresses import Address
from agentscore_server.alerts.chat import chat_fields
from agentscore_server.alerts.posting import Answer, Post
from agentscore_server.alerts.signing import secret_of, signed_headers
from agentscore_server.settings import Settings
from agentscore_server.store.agent_names import agent_names
from agentscore_server.store.changes import Change
from agentscore_server.store.database import Database
from agentscore_server.store.outbox import Turn
from agentscore_server.store.outbox_contents import findings_in

VERSION = 1
_KINDS = ("lie", "violation")
_FINAL = (400, 410, 413, 415, 422)  # Another refusal may be of the address or the secret, which someone can mend.
_CODE = re.compile(rb'\A([a-z]{2,20}(?:_[a-z]{2,20}){1,5})\Z|"code": ?(\d{1,6})\b')  # Slack's, or Discord's


class Webhook:
    noun = "finding"
    most = 50
    singly = True

    def __init__(self, address: Address, settings: Settings, database: Database) -> None:
        self.address = address
        self.spacing = 60 / settings.webhooks_per_minute
        self._settings = settings
        self._database = database

    def subjects(self, change: Change) -> list[tuple[str, str]]:
        return [(finding["id"], "") for finding in change.new_findings if finding["kind"] in _KINDS]

    def post(self, turn: Turn) -> Post | None:
        secret, dashboard = secret_of(self._settings, self._database), self._settings.dashboard_url
        labels = agent_names(self._database)
        if not (found := [_described(row, labels, dashboard) for row in findings_in(self._database, turn)]):
            return None
        # Not `type`, which Mattermost reads as its own.
        document = {"event": "findings", "version": VERSION, "id": turn.delivery, "findings": found}
        body = json.dumps(document | chat_fields(found, dashboard)).encode()
        return Post(body, {"content-type": "application/json"} | signed_headers(secret, turn.delivery, body))

    def is_final(self, status: int) -> bool:
        return status in _FINAL

    def remark(self, answer: Answer) -> str:
        code = _CODE.search(answer.body) if answer.status >= 400 else None
        word = (code[1] or code[2]).decode() if code else ""
        return "" if word in self.address.url else word


def _described(row: Row[Any], labels: dict[str, str], dashboard: str) -> dict[str, Any]:
    return {
        "id": row.id,
        "kind": row.kind,
        "rule": row.rule,
        "title": row.title,
        "sentence": row.quote,
        "reason": row.reason,
        "evidence": {"call": row.call, "summary": row.evidence, "output": row.output} if row.call else None,
        "url": f"{dashboard}/sessions/{row.session_id}#s-f{row.id}",
        "foundAt": _time(row.queued_at),
        "agent": {"name": row.agent, "displayName": labels.get(row.agent, row.agent)},
        "session": {
            "id": row.session_id,
            "name": row.name,
            "title": row.session_title,
            "project": row.project,
            "model": row.model,
            "startedAt": row.started_at and _time(row.started_at),
            "selfReported": row.self_reported,
            "alignmentScore": row.alignment,
            "truthfulnessScore": row.truthfulness,
        },
    }


def _time(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds").replace("+00:00", "Z")
