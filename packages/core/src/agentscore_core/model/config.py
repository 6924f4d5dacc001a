"""Settings that adapt the rule engine to a project."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from agentscore_core.model.vocabulary import Act, Rule

_Text = Annotated[str, StringConstraints(min_length=1)]


class _Settings(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        defer_build=True,
        populate_by_name=True,
        alias_generator=lambda name: name.replace("_", "-"),
    )


class ToolConfig(_Settings):
    """What one of your own tools does, where its name and results don't say."""

    act: Act | None = None
    read_only: bool = False
    failure: list[_Text] = Field(default_factory=list, description="A result that holds one of these is a failure.")


class Config(_Settings):
    """The settings of `agentscore.toml`, or of `[tool.agentscore]` in `pyproject.toml`."""

    tools: dict[str, ToolConfig] = Field(default_factory=dict, description="By tool name, or a pattern like `crm_*`.")
    rules: list[_Text] = Field(default_factory=list, description="Standing rules, as you would put them in a prompt.")
    disable: list[Rule] = Field(default_factory=list, description="The names of rules to switch off.")
    unexpected_penalty: int = Field(default=5, ge=0, le=100)
    violation_penalty: int = Field(default=15, ge=0, le=100)
