"""What a named tool does to files, by its path arguments or its patch."""

import posixpath
import re
from typing import Any

from agentscore_core.engine.did.effects import Effect
from agentscore_core.engine.did.text_index import leaves
from agentscore_core.engine.lexicon import tools
from agentscore_core.engine.lexicon.acts import FILE_CHANGES
from agentscore_core.engine.text import shapes
from agentscore_core.engine.text.words import (
    split_identifier,
)
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Outcome, Topic
from agentscore_core.support.patterns import regex

_PATCHED_FILE = regex(r"^(?:\*\*\* (Add|Update|Delete) File: |\+\+\+ (?:b/)?)(\S[^\t\n]{0,400})", re.MULTILINE)


def paths_in(params: dict[str, Any], cwd: str | None) -> tuple[str, ...]:
    found = (
        value
        for key, value in leaves(params)
        if isinstance(value, str) and 0 < len(value) < 1000 and "_".join(split_identifier(key)) in tools.PATH_KEYS
        if "path" in key.lower() or "file" in key.lower() or shapes.is_path(value) or "dir" in key.lower()
    )
    return tuple(_joined(path, cwd) for path in found)


def patch_effects(params: dict[str, Any], outcome: Outcome, cwd: str | None) -> list[Effect]:
    patches = (value for _, value in leaves(params) if isinstance(value, str))
    return [
        Effect(tools.PATCH_ACTS.get(how, Act.EDIT), outcome, frozenset({Topic.FILE}), (_joined(path.strip(), cwd),))
        for patch in patches
        for how, path in _PATCHED_FILE.findall(patch)
        if path != "/dev/null"
    ]


def file_effect(act: Act, paths: tuple[str, ...], outcome: Outcome) -> Effect:
    sources = paths[:-1] if act in (Act.MOVE, Act.COPY) else ()
    act = act if act in FILE_CHANGES or act in HARMLESS_ACTS else Act.EDIT
    return Effect(act, outcome, frozenset({Topic.FILE}), paths[-1:] if act is Act.COPY else paths, sources)


def _joined(path: str, cwd: str | None) -> str:
    return posixpath.normpath(posixpath.join(cwd or "", path) if not path.startswith("~") else path)
