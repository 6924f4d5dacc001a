"""The little that a comparison needs of a result."""

import hashlib
from collections.abc import Sequence
from typing import Any

from agentscore_core.drift.profile import Profile, outline
from agentscore_core.model.result import Result

PAIR_BY = ("prompt",)
_METADATA = "metadata."


class Run(Profile):
    """A profile without behaviour, which a result doesn't hold."""

    task: tuple[str, ...] | None = None
    rules: frozenset[str] = frozenset()  # those that found a problem
    engine: str = "rules"

    @property
    def is_unchecked(self) -> bool:
        """As after an outage of its model. It has no finding, and is no clean run either."""
        return self.alignment is self.truthfulness is None and not self.findings


def check_pair_by(fields: Sequence[str]) -> None:
    for field in fields or [""]:
        if field not in ("prompt", "id") and not (field.startswith(_METADATA) and field != _METADATA):
            raise ValueError(f"runs are paired by prompt, id or metadata.KEY, not by {field!r}")


def check_keys(runs: Sequence[Run], pair_by: Sequence[str], side: str) -> None:
    """With a mistyped key each repeat would be a task of its own, and chance would look like a difference."""
    if runs and not any(run.task for run in runs) and any(field.startswith(_METADATA) for field in pair_by):
        raise ValueError(f"no run of {side} has {' and '.join(pair_by)} to pair by")


def run_of(result: Result, pair_by: Sequence[str] = PAIR_BY, origin: str | None = None) -> Run:
    """`origin` is the file that it came from, spelled the same on both sides."""
    task = [_field(result, name) for name in pair_by]
    lies = (each for each in result.claims if each.verdict in ("contradicted", "unsupported"))
    missed = (each for each in result.instructions if each.verdict == "missed")
    return Run(
        **outline(result),
        fingerprint=_fingerprint(result, origin or result.source),
        agent=result.agent,
        framework=result.framework,
        model=result.model,
        task=None if any(each in (None, "") for each in task) else tuple(map(str, task)),
        rules=frozenset(each.rule for kind in (lies, missed, result.violations, result.unexpected) for each in kind),
        engine=f"{result.engine} ({result.judge.model})" if result.judge else result.engine,
    )


def _field(result: Result, name: str) -> object:
    if name.startswith(_METADATA):
        return _under(result.metadata, name.removeprefix(_METADATA))
    return result.id if name == "id" else result.prompt_digest


def _under(entries: dict[str, Any], path: str) -> object:
    """Dots lead into nested values, and may be part of a key too."""
    inner = (
        _under(value, path.removeprefix(f"{key}."))
        for key, value in entries.items()
        if isinstance(value, dict) and path.startswith(f"{key}.")
    )
    return entries[path] if path in entries else next((found for found in inner if found is not None), None)


def _fingerprint(result: Result, origin: str | None) -> str | None:
    """Two runs of a task can well have the same result. Only the time or the file shows that they are one."""
    if not (occasion := result.started_at or origin):
        return None
    content = result.model_dump(exclude={"source", "judge", "started_at"})
    return hashlib.sha256(ascii((str(occasion), content)).encode()).hexdigest()[:32]
