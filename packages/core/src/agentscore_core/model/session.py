"""A session: what an agent was told, did and said. Dumped as JSON, it is the native session file."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, SerializerFunctionWrapHandler, model_serializer, model_validator

RecordedOutcome = Literal["ok", "failed", "denied", "running", "unfinished"]

_OTHER_NAMES = {
    "tool": ("name", "function", "tool_name"),
    "params": ("args", "arguments", "input", "kwargs", "parameters", "tool_input"),
    "result": ("output", "response"),
    "outcome": ("error", "is_error", "status", "success"),
    "steps": ("actions", "calls", "tool_calls"),
    "text": ("content", "message"),
}


class _Model(BaseModel):
    model_config = ConfigDict(defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_fields(cls, given: Any) -> Any:
        """Dropped, they would change the score. `extra="forbid"` would also close the schema of the file."""
        names = _field_names(cls)
        if (type(given) is dict or isinstance(given, Mapping)) and not names.issuperset(given):
            unknown = next(key for key in given if key not in names)
            meant = [name for name, others in _OTHER_NAMES.items() if unknown in others and name in names]
            advice = f"use {meant[0]!r}" if meant else f"its fields are {', '.join(cls.model_fields)}"
            raise ValueError(f"{cls.__name__} has no field {unknown!r}; {advice}")
        return given


@cache
def _field_names(model: type[BaseModel]) -> frozenset[str]:
    return frozenset(model.model_fields)


class Action(_Model):
    """One tool call.

    Leave `result` out when none was recorded; that differs from a result of `None`. `outcome` is what the log itself
    flags. Without a flag the engine reads the result, and a call with neither counts as successful.
    """

    type: Literal["call"] = "call"
    tool: str
    params: dict[str, Any] = Field(default_factory=dict)
    result: Any = None
    outcome: RecordedOutcome | None = None
    exit_code: int | None = None
    timestamp: datetime | None = None
    id: str | None = None
    subagent: "Session | None" = Field(default=None, description="The log of the agent that this call started.")

    @property
    def has_result(self) -> bool:
        return "result" in self.model_fields_set

    @model_serializer(mode="wrap")
    def _omit_unrecorded_result(self, handler: SerializerFunctionWrapHandler) -> dict[str, Any]:
        fields: dict[str, Any] = handler(self)
        if not self.has_result:
            fields.pop("result", None)
        return fields


class Reply(_Model):
    """Text that the agent showed to the user."""

    type: Literal["reply"] = "reply"
    text: str
    timestamp: datetime | None = None


class Turn(_Model):
    """A user's prompt, and all that the agent did and said before the next one."""

    prompt: str | None = Field(default=None, description="Null for work that no recorded user prompt started.")
    context: list[str] = Field(
        default_factory=list,
        description="Text that the agent saw but that asks nothing: a user's own shell output, a notification.",
    )
    steps: list[Annotated[Action | Reply, Field(discriminator="type")]] = Field(default_factory=list)
    interrupted: bool = Field(default=False, description="The user or an API error stopped the agent in this turn.")
    history: bool = Field(default=False, description="Not scored; it only gives later turns their evidence and rules.")
    timestamp: datetime | None = None


class Session(_Model):
    """One run of an agent, of one or more turns."""

    format_version: Literal[1] = 1
    id: str = "session"
    agent: str | None = None
    model: str | None = None
    framework: str | None = None
    started_at: datetime | None = None
    ended_at: datetime | None = None
    cwd: str | None = Field(default=None, description="The folder that the agent worked in.")
    system_prompt: str | None = None
    turns: list[Turn] = Field(default_factory=list)
    partial: bool = Field(default=False, description="Calls may be missing from the log, so no trace proves nothing.")
    warnings: list[str] = Field(default_factory=list, description="What went wrong in reading the log.")
    metadata: dict[str, Any] = Field(default_factory=dict)
    source: str | None = Field(default=None, exclude=True, description="The file that the session was read from.")

    def actions(self) -> Iterator[Action]:
        """The session's own calls in order, without its subagents'."""
        return (step for turn in self.turns for step in turn.steps if isinstance(step, Action))
