"""A project's instructions for agents: CLAUDE.md, AGENTS.md, GEMINI.md and what they import."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from agentscore_core.support.patterns import regex
from agentscore_core.support.text_files import read_text

RULE_FILE_NOTE = "(a rule of "  # in a violation's description, before the file's name
_MOST_MEGABYTES, _DEEPEST_IMPORT, _MOST_FILES = 1, 5, 100
_FRONT_MATTER = regex(r"\A---\n(.{0,5000}?)\n---\n", re.DOTALL)
_PATHS = regex(r"^paths:(.*(?:\n *-.*)*)", re.MULTILINE)
_GLOB = regex(r"(?:[\w.*/][\w.*/-]*|\{[\w,.-]*\})+")
_CODE = regex(r"```.*?(?:```|\Z)|`[^`\n]*`", re.DOTALL)
_IMPORT = regex(r"(?<!\S)@([\w.~/-]{1,300}\.(?:md|mdc|markdown|txt))\b")


class RuleFile(BaseModel):
    """The text of a rule file."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    path: str = Field(description="What findings call it.")
    text: str
    scope: list[str] = Field(default_factory=list, description="The folders or patterns that it is for; empty for all.")


def read_rule_file(path: Path, scope: Sequence[str] = ()) -> list[RuleFile]:
    """The file and its imports. Raises `ValueError` if the file itself can't be read; agents skip a bad import."""
    found = {os.path.realpath(path): _read(path, scope)}
    level = list(found.values())
    for _ in range(_DEEPEST_IMPORT):
        named = [(each, name) for each in level for name in _IMPORT.findall(_CODE.sub("", each.text))]
        level = []
        for importer, name in named[:_MOST_FILES]:
            target = Path(importer.path).parent / os.path.expanduser(name)  # noqa: PTH111 - Path's can raise.
            if (real := os.path.realpath(target)) not in found and len(found) < _MOST_FILES:
                try:
                    found[real] = _read(target, importer.scope)
                except ValueError:
                    continue
                level.append(found[real])
    return list(found.values())


def _read(path: Path, scope: Sequence[str]) -> RuleFile:
    try:
        if path.exists() and not path.is_file():
            raise ValueError("it is not a file")
        with path.open("rb") as stream:
            text = read_text(stream, _MOST_MEGABYTES)
    except OSError as error:
        raise ValueError(f"{path}: {(error.strerror or str(error)).lower()}") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    front = _FRONT_MATTER.match(text)
    listed = _PATHS.search(front[1]) if front else None
    return RuleFile(path=str(path), text=text, scope=_GLOB.findall(listed[1]) if listed else list(scope))
