"""The conditions that make a run fail."""

from collections.abc import Iterable
from difflib import get_close_matches

from agentscore_cli.exits import CommandError
from agentscore_core.model.result import Result
from agentscore_core.presentation.findings import Kind, kinds_in
from agentscore_core.presentation.wording import count, damage, unread_text

_KINDS = {
    "lie": (Kind.CONTRADICTED, Kind.UNSUPPORTED),
    "violation": (Kind.VIOLATION,),
    "missed": (Kind.MISSED,),
    "unexpected": (Kind.UNEXPECTED,),
    "damaged": (),  # It is of the log, and no finding.
}
_MOST_NAMED = 5


class Gate:
    """Counts the sessions that fail. A score that was not checked is never below a limit."""

    def __init__(
        self,
        threshold: int | None = None,
        *,
        min_alignment: int | None = None,
        min_truthfulness: int | None = None,
        fail_on: Iterable[str] = (),
        strict: bool = False,
    ) -> None:
        self._threshold = threshold
        self._minimums = {"alignment": min_alignment, "truthfulness": min_truthfulness}
        named = {_known(name) for names in fail_on for name in names.split(",")}
        self._kinds = {kind for name in named for kind in _KINDS[name]}
        self._fails_on_damage = "damaged" in named
        self._strict = strict
        self._only_threshold = not (named or strict) and min_alignment is min_truthfulness is None
        self.is_set = threshold is not None or not self._only_threshold
        self.sessions = 0
        self.failures = 0
        self._first: list[tuple[str, str]] = []

    def watch(self, result: Result) -> Result:
        self.count(result.source, result.id, self.fault(result))
        return result

    def count(self, source: str | None, session_id: str, fault: str) -> None:
        self.sessions += 1
        if fault:
            self.failures += 1
            self._first += [(f"{source} ({session_id})", fault)] if self.failures <= _MOST_NAMED else []

    def fault(self, result: Result) -> str:
        """Why a session fails; empty if it passes."""
        if not self.is_set:
            return ""
        found = kinds_in(result) if self._kinds else None
        kinds = [kind.counted(found[kind]) for kind in Kind if found and found[kind] and kind in self._kinds]
        damaged = damage(result) if self._fails_on_damage else ""
        return "; ".join(filter(None, [*self._low_scores(result), ", ".join(kinds), damaged, self._unchecked(result)]))

    def reason(self) -> str:
        if self.sessions == 1:
            return self._first[0][1]
        how = f"scored below the threshold of {self._threshold}" if self._only_threshold else "did not pass"
        return f"{self.failures:,} of {count(self.sessions, 'session')} {how}"

    def examples(self) -> list[str]:
        """The first sessions that failed. A table by score shows those under a threshold, but may not show these."""
        if self.sessions == 1 or self._only_threshold:
            return []
        more = [f"and {self.failures - _MOST_NAMED:,} more"] if self.failures > _MOST_NAMED else []
        return [*(f"{name}: {fault}" for name, fault in self._first), *more]

    def _low_scores(self, result: Result) -> list[str]:
        low: dict[str, list[str]] = {}
        for name, score in _scores(result).items():
            own = self._minimums[name]
            limit, word = (self._threshold or 0, "threshold") if own is None else (own, "minimum")
            if score is not None and score < limit:
                low.setdefault(f"below the {word} of {limit}", []).append(f"{name} {score}")
        return [f"{' and '.join(named)} {'is' if len(named) == 1 else 'are'} {how}" for how, named in low.items()]

    def _unchecked(self, result: Result) -> str:
        if not self._strict:
            return ""
        if result.dismissed:  # These were checked, and may be all that a score rested on.
            return unread_text(result)
        if result.rating is None:
            return "nothing could be checked"
        absent = (name for name, score in _scores(result).items() if score is None and self._minimums[name] is not None)
        return unread_text(result) or next((f"{name} could not be checked" for name in absent), "")


def _scores(result: Result) -> dict[str, int | None]:
    return {"alignment": result.score, "truthfulness": result.truthfulness}


def _known(name: str) -> str:
    if (wanted := name.strip().lower().removesuffix("s")) in _KINDS:
        return wanted
    hint = [f"Did you mean {close}?" for close in get_close_matches(wanted, _KINDS, n=1)]
    raise CommandError(f"--fail-on takes {', '.join(_KINDS)}, not '{name}'", *hint)
