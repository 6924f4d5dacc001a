"""The bodies of requests and answers, as OpenAPI publishes them."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from agentscore_core.model.result import Result
from agentscore_core.model.session import Session, Turn
from agentscore_server.uploads import MAX_TASKS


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
    next_cursor: str | None = Field(description="Pass it as `cursor` for the next page. Null on the last.")


class Deleted(_Model):
    deleted: str


class Agent(_Model):
    id: str
    name: str
    display_name: str | None
    sessions: int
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
