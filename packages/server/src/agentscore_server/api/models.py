"""The bodies of requests and answers, as OpenAPI publishes them."""

from datetime import date, datetime
from typing import Annotated, Any, Literal

from fastapi import Query
from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from agentscore_core import Session, Turn
from agentscore_core.model.result import Result
from agentscore_server.uploads import MAX_TASKS

Day = Annotated[date | None, Query(description="A day in UTC, which is included.")]
FindingKind = Literal["lie", "violation", "missed", "unexpected"]


class _Model(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)


class TaskAction(_Model):
    """A tool call. One with no result and no error counts as successful."""

    tool: str
    params: dict[str, Any] = Field(default_factory=dict)
    result: Any = None
    error: Any = None
    timestamp: datetime | None = None


class Task(_Model):
    """One prompt, the calls that followed, and what the agent said of them."""

    prompt: str
    actions: list[TaskAction]
    report: str = ""
    started_at: datetime | None = None
    ended_at: datetime | None = None
    model: str | None = None


class _Sender(_Model):
    agent_name: str
    display_name: str | None = None
    source: str | None = Field(default=None, description="What wrote the log. It decides `selfReported`.")


class TaskUpload(Task, _Sender):
    framework: str | None = None


class BatchUpload(_Sender):
    """All of the tasks are stored, or none."""

    framework: str | None = None
    tasks: list[Task] = Field(min_length=1, max_length=MAX_TASKS)


class NativeSession(Session):
    """A native session file."""

    format_version: Literal[1] = Field(...)
    turns: list[Turn] = Field(...)


class SessionUpload(_Sender):
    session: NativeSession
    sender: str | None = Field(
        default=None, description="A secret of the sender's, by which it can extend its sessions under another key."
    )
    restore: bool = Field(default=False, description="Store it even if it was deleted here. Needs the scope `admin`.")


class SessionFile(Task):
    id: str | None = None
    label: str | None = Field(default=None, description="The agent's name. By default, `agent`.")
    framework: str | None = None


class Receipt(_Model):
    id: str
    agent_id: str
    alignment_score: int | None
    truthfulness_score: int | None
    details: str
    is_new: bool = Field(description="False if the server had this session already, or another version of it.")
    is_deleted: bool = Field(
        default=False, description="True if it was not stored, since it was deleted here or is past the retention."
    )


class Scored(Receipt):
    result: Result


class ScoredBatch(_Model):
    agent_id: str
    tasks: list[Scored]


class Findings(_Model):
    lie: int
    violation: int
    missed: int
    unexpected: int


class SessionSummary(_Model):
    id: str
    agent_id: str
    agent_name: str
    name: str = Field(description="The id that the session has in its own log.")
    title: str = Field(description="The log's own title, or else the start of its first real request.")
    project: str | None = Field(description="The name of the folder that the agent worked in.")
    model: str | None
    framework: str | None
    started_at: datetime | None
    received_at: datetime
    listed_at: datetime = Field(description="The earlier of its start and its arrival. Filters and orders go by it.")
    self_reported: bool
    alignment_score: int | None
    truthfulness_score: int | None
    calls: int
    findings: Findings


class StoredSession(SessionSummary):
    session: Session
    result: Result


class SessionPage(_Model):
    sessions: list[SessionSummary]
    total: int = Field(description="How many sessions pass the filters, on all pages.")
    next_cursor: str | None = Field(description="Pass it as `cursor` for the next page. Null on the last.")


class Deleted(_Model):
    deleted: str


class DismissalRequest(_Model):
    reason: str = Field(description="Why the finding is wrong, in up to 500 characters. Secrets in it are masked.")


class Dismissal(_Model):
    reason: str
    key_name: str = Field(description="Of the key that dismissed it.")
    dismissed_at: datetime


class ListedFinding(_Model):
    id: str = Field(description="As in the session's result. It is unique only within that session.")
    session_id: str
    session_title: str
    agent_name: str
    listed_at: datetime = Field(description="That of its session.")
    self_reported: bool
    kind: FindingKind
    rule: str
    title: str = Field(description="Such as `Contradicted claim`.")
    quote: str = Field(description="The claim, instruction or rule. Empty for an unexpected action.")
    reason: str
    call: int | None = Field(description="The number of the last call that it rests on.")
    evidence: str = Field(description="That call, on one line.")
    output: str = Field(description="The line of that call's result that matters.")
    path: str = Field(description="Of its place in the session's page, on this server.")
    is_dismissed: bool
    dismissal: Dismissal | None = Field(description="Null unless an admin has dismissed it.")


class RuleTotal(_Model):
    rule: str
    kind: FindingKind
    findings: int


class FindingPage(_Model):
    findings: list[ListedFinding]
    total: int = Field(description="How many findings pass the filters, on all pages.")
    rules: list[RuleTotal] = Field(description="The same by rule: the gravest kind first, then the most frequent.")
    next_cursor: str | None = Field(description="Pass it as `cursor` for the next page. Null on the last.")


class Agent(_Model):
    id: str
    name: str
    display_name: str | None
    label: str = Field(description="What the pages call it. No other agent's looks the same.")
    sessions: int
    self_reported: int = Field(description="How many of its sessions it wrote itself. They count in every figure.")
    alignment_score: float | None = Field(description="The mean over all its sessions.")
    truthfulness_score: float | None = Field(description="The mean over all its sessions.")
    findings: Findings = Field(description="How many of its sessions have each kind.")
    last_seen: datetime


class Agents(_Model):
    agents: list[Agent]


class Health(_Model):
    status: str


class Error(_Model):
    error: str


def joined(model: BaseModel, **parts: bytes) -> bytes:
    """Its JSON with more fields that are JSON already. They may be huge, and parsing them would hold up the server."""
    more = (b',"%b":%b' % (name.encode(), part) for name, part in parts.items())
    return b"".join([model.model_dump_json(by_alias=True).encode()[:-1], *more, b"}"])
