"""Settings that adapt the rule engine to a project."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationInfo, field_validator

from agentscore_core.model.rule_files import RuleFile, read_rule_file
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
    rule_files: list[RuleFile] = Field(
        default_factory=list, description="Files of standing rules, such as CLAUDE.md. A path is read at once."
    )
    disable: list[Rule] = Field(default_factory=list, description="The names of rules to switch off.")
    dismissed: dict[str, _Text] = Field(default_factory=dict, description="By a finding's id, why it doesn't count.")
    unexpected_penalty: int = Field(default=5, ge=0, le=100)
    violation_penalty: int = Field(default=15, ge=0, le=100)

    def with_dismissed(self, reasons: Mapping[str, str]) -> Self:
        """A copy in which these findings, by id, are dismissed too."""
        return self.model_copy(update={"dismissed": {**reasons, **self.dismissed}}) if reasons else self

    @field_validator("rule_files", mode="before", json_schema_input_type=list[str | RuleFile])
    @classmethod
    def _read_paths(cls, given: object, info: ValidationInfo) -> object:
        """The settings then hold the text, so scoring opens no file, wherever it runs."""
        if not isinstance(given, list | tuple):
            return given
        folder = Path((info.context or {}).get("folder", ""))
        read = (
            read_rule_file(folder / os.path.expanduser(each)) if isinstance(each, str | Path) else [each]  # noqa: PTH111
            for each in given
        )
        return [file for files in read for file in files]
