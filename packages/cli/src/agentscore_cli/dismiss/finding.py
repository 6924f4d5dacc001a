"""From ids to the findings that they stand for."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from agentscore_cli.audit.cache import entries_with
from agentscore_cli.exits import CommandError
from agentscore_core.model.finding_ids import is_finding_id
from agentscore_core.model.result import Result
from agentscore_core.presentation.findings import Finding, dismissed_of, findings_of
from agentscore_core.secrets.masking import one_line

_LONGEST_QUOTE = 160


class Located(NamedTuple):
    folder: Path | None  # of the project that it belongs to
    finding: Finding | None = None  # None if only its id is known
    session: str = ""

    @property
    def description(self) -> dict[str, str]:
        """For whoever reviews the file. The text is masked, as all of a result is."""
        if not (finding := self.finding):
            return {}
        text = one_line(finding.quote or finding.reason, _LONGEST_QUOTE)
        return {"finding": f"{finding.kind.title}: {text}", "rule": finding.rule, "session": self.session}


def as_id(word: str) -> str | None:
    return name if is_finding_id(name := word.strip().lower()) else None


def located_in(results: Iterable[Result], folder: Path | None) -> Iterator[tuple[str, Located]]:
    for result in results:
        for finding in (*findings_of(result), *dismissed_of(result)):
            yield from ((name, Located(folder, finding, result.id)) for name in finding.ids)


def audited(ids: list[str]) -> dict[str, Located]:
    """Those that an audit has found. What was fine then, or for that engine, may be a problem now."""
    found: dict[str, Located] = {}
    for stored in (each for entry in entries_with(ids) for each in entry.sessions):
        if any(name in stored.result for name in ids) and stored.has_result:
            for name, located in located_in([stored.read_result()], stored.facts.folder):
                if name in ids and is_a_problem(located):
                    found[name] = located
                elif name in ids:
                    found.setdefault(name, Located(located.folder))
    return found


def audited_folders() -> list[Path | None]:
    return [stored.facts.folder for entry in entries_with([""]) for stored in entry.sessions]


def is_a_problem(located: Located) -> bool:
    return located.finding is not None and located.finding.kind.is_problem


def refuse_what_is_fine(ids: list[str], found: dict[str, Located]) -> None:
    for name in ids:
        if not (located := found.get(name)):
            raise CommandError(f"these logs have no finding {name}")
        if located.finding and not is_a_problem(located):
            raise CommandError(f"{name} is no problem, so there is nothing to dismiss", located.description["finding"])
