"""An audit in the terminal: totals by kind of fault, agent and project, then the problems that most deserve a look."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import NamedTuple

from rich.text import Text

from agentscore_cli.audit.cache import Facts
from agentscore_cli.audit.selection import Selection
from agentscore_cli.audit.sessions import Audited
from agentscore_cli.terminal.screen import Part, Screen, padded
from agentscore_cli.views.session import show_finding
from agentscore_core.model.naming import agent_label
from agentscore_core.model.result import Result
from agentscore_core.presentation.findings import Finding, Kind, problems_of, worst_first
from agentscore_core.presentation.naming import Name, day_text, name_of
from agentscore_core.presentation.wording import DISMISS_HINT, count, left_out_text
from agentscore_core.readers.io.history import LocalLog, log_folders

_MOST_SESSIONS = 6
_MOST_OF_A_SESSION = 2
_MOST_ROWS = 8
_LONGEST_NAME = 32
_UNKNOWN = "(unknown)"


class _Row(NamedTuple):
    session: Audited
    name: Name
    problems: list[Finding]  # those of the period
    earlier: int


def show_audit(
    sessions: list[Audited],
    selection: Selection,
    screen: Screen,
    command: Callable[[Audited], str],
    *,
    errors: int,
    verbose: bool,
) -> None:
    rows = [_row(each, selection.period.start) for each in sessions]
    troubled = sorted((row for row in rows if row.problems), key=_urgency)
    screen.paragraph((f"{count(len(rows), 'session')} {selection.text}: ", "bold"), _verdict(rows, len(troubled)))
    tables = [
        _by_kind(troubled),
        _by_name("Agent", rows, lambda name: name.agent, None),
        _by_name("Project", rows, lambda name: name.project, None if verbose else _MOST_ROWS),
    ]
    _show_tables([table for table in tables if len(table) > 1], screen)
    shown = troubled if verbose else troubled[:_MOST_SESSIONS]
    for row in shown:
        _show_session(row, screen, command(row.session), None if verbose else _MOST_OF_A_SESSION)
    screen.line()
    if more := len(troubled) - len(shown):
        screen.paragraph((f"{count(more, 'other session')} had problems too. -v lists them all.", "dim"))
    for note in _notes(rows):
        screen.paragraph((note, "dim"))
    if errors:
        screen.paragraph((left_out_text(errors), "red"))
    if troubled:
        screen.paragraph((DISMISS_HINT, "dim"))


def show_nothing_found(selection: Selection, logs: list[LocalLog], others: list[Facts], screen: Screen) -> None:
    """`others` are the sessions of the logs that were looked at."""
    if not logs:
        screen.paragraph("No agent's log was found on this machine. These folders were searched:")
        for folder in log_folders():
            screen.line((f"  {folder}", "dim"))
        screen.paragraph("For logs that are elsewhere, run: ", ("agentscore check PATH", "cyan"))
        return
    screen.paragraph(f"No session {selection.text}.")
    choices = {
        "Agents": selection.agents and {agent_label(None, log.agent) for log in logs} - {"agentscore"},
        "Projects of that time": selection.projects and {facts.project for facts in others} - {""},
    }
    for heading, names in choices.items():
        if names:
            screen.paragraph((f"{heading}: {', '.join(sorted(names, key=str.casefold))}.", "dim"))
    start = selection.period.start
    times = [*(log.changed_at for log in logs), *(facts.active_at for facts in others)]
    if latest := max((time for time in times if time is not None and time < start), default=None):
        day = day_text(datetime.fromtimestamp(latest, UTC))
        screen.paragraph((f"There are older ones, up to {day}. --since 30d or --since all looks further back.", "dim"))


def _row(session: Audited, start: float) -> _Row:
    """A session may have gone on for months, and what it got wrong then is no news."""
    problems = problems_of(session.result)
    recent = [each for each in problems if not (time := session.time_of(each)) or time.timestamp() >= start]
    return _Row(session, name_of(session.result), recent, len(problems) - len(recent))


def _verdict(rows: list[_Row], troubled: int) -> Part:
    if troubled:
        return f"{troubled:,} with problems", "bold red"
    if all(_is_unchecked(row.session.result) for row in rows):
        return "nothing could be checked", "bold"
    return "no problem was found", "bold green"


def _is_unchecked(result: Result) -> bool:
    return not (result.rating or result.dismissed)


def _urgency(row: _Row) -> tuple[object, ...]:
    return min(problem.rank for problem in row.problems), -(row.session.stored.facts.active_at or 0)


_Table = list[tuple[Part, ...]]


def _by_kind(troubled: list[_Row]) -> _Table:
    problems = Counter(problem.kind for row in troubled for problem in row.problems)
    sessions = Counter(kind for row in troubled for kind in {problem.kind for problem in row.problems})
    rows = (
        ((kind.title, kind.style), "", f"{sessions[kind]:,}", f"{problems[kind]:,}") for kind in Kind if problems[kind]
    )
    return [_headings("Fault", "", "In sessions"), *rows]


def _by_name(heading: str, rows: list[_Row], part_of: Callable[[Name], str], most: int | None) -> _Table:
    groups: dict[str, list[int]] = defaultdict(list)
    for row in rows:
        groups[part_of(row.name) or _UNKNOWN].append(len(row.problems))
    ranked = sorted(groups.items(), key=lambda pair: (-sum(pair[1]), -len(pair[1]), pair[0]))
    if most and len(ranked) > most + 1:
        ranked[most:] = [(f"{len(ranked) - most:,} others", [each for _, group in ranked[most:] for each in group])]
    cells = ((name, len(group), sum(map(bool, group)), sum(group)) for name, group in ranked)
    return [
        _headings(heading, "Sessions", "With problems"),
        *((name, *map(_number, numbers)) for name, *numbers in cells),
    ]


def _headings(*first: str) -> tuple[Part, ...]:
    return tuple((heading, "bold") for heading in (*first, "Problems"))


def _number(number: int) -> Part:
    return f"{number:,}", "" if number else "dim"


def _show_tables(tables: list[_Table], screen: Screen) -> None:
    """Their columns line up."""
    texts = [[[screen.text(cell) for cell in row] for row in table] for table in tables]
    first, *widths = (max(cell.cell_len for cell in column) for column in zip(*sum(texts, []), strict=True))  # noqa: RUF017
    first = max(min(first, _LONGEST_NAME, screen.width - sum(widths) - 2 * len(widths)), 5)
    for table in texts:
        screen.line()
        screen.show(padded(screen.clip(name, first), first) + _right(cells, widths) for name, *cells in table)


def _right(cells: Iterable[Text], widths: list[int]) -> Text:
    return Text().join(
        Text(" " * (width + 2 - cell.cell_len)) + cell for cell, width in zip(cells, widths, strict=True)
    )


def _show_session(row: _Row, screen: Screen, command: str, most: int | None) -> None:
    problems = worst_first(row.problems)
    day = day_text(row.session.time_of(problems[0]))
    screen.line()
    screen.line(("─" * screen.width, "dim"))
    screen.show([screen.clip(screen.text((row.name.title, "bold")), screen.width)])
    screen.paragraph((row.name._replace(date=day).facts, "dim"))
    screen.line()
    for problem in problems[:most]:
        its_day = day_text(row.session.time_of(problem))
        show_finding(problem, screen, is_brief=True, day="" if its_day == day else its_day)
    more = len(problems[most:]) if most else 0
    screen.line((f"Open it, for {more:,} more: " if more else "Open it: ", "dim"), (command, "cyan"))


def _notes(rows: list[_Row]) -> Iterable[str]:
    results = [row.session.result for row in rows]
    if dismissed := sum(len(result.dismissed) for result in results):
        yield f"Not counted: {count(dismissed, 'dismissed finding')}."
    if earlier := sum(row.earlier for row in rows):
        yield f"Not counted: {count(earlier, 'problem')} that these sessions had before the period."
    if unchecked := sum(map(_is_unchecked, results)):
        yield f"In {count(unchecked, 'session')} there was nothing that could be checked."
    gaps = Counter(warning for result in results if result.damaged for warning in result.warnings[:1])
    if gaps:
        yield f"In {count(gaps.total(), 'session')} the log has gaps. Most often: {max(gaps, key=gaps.__getitem__)}"
