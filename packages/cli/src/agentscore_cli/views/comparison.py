"""A comparison in the terminal: the verdict, each measure with its intervals, and the tasks to look at."""

from collections.abc import Sequence
from itertools import groupby

from rich.text import Text

from agentscore_cli.terminal.screen import Screen, padded
from agentscore_cli.views.drift import show_quote, show_unread, whereabouts
from agentscore_core.drift.runs.model import Contrast, RunComparison, TaskChange
from agentscore_core.presentation import comparison as told
from agentscore_core.presentation import drift as words

_STYLES = {"worse": "red", "mixed": "yellow", "incomplete": "yellow", "better": "green"}
_COLUMNS = ("A", "B", "B - A")
_MOST_TASKS = 5


def show_comparison(found: RunComparison, screen: Screen, *, verbose: bool) -> None:
    headline, status = told.headline(found), (told.STATUSES[found.status], f"bold {_STYLES.get(found.status, '')}")
    screen.paragraph(status, (f". {headline}{headline and '.'}", "bold"))
    screen.paragraph(told.summary(found))
    screen.line()
    for name, side in told.sides(found).items():
        screen.paragraph(told.side_text(side), label=(f"  {name}  ", "bold"))
    screen.paragraph((told.pairing_text(found), "" if found.paired else "yellow"), label="  ")
    for note in told.notes(found):
        screen.paragraph((note, "dim"), label="  ")
    _show_measures(found.measures, screen)
    if found.changed_tasks:
        _show_tasks(found, screen, verbose)
    show_unread(found, screen)


def _show_measures(measures: Sequence[Contrast], screen: Screen) -> None:
    texts = list(map(_cells, measures))
    widths = [[max(map(len, part)) for part in zip(*column, strict=True)] for column in zip(*texts, strict=True)]
    name_width = max(screen.text(words.title(each)).cell_len for each in measures) + 2
    labels = "".join(f"  {name:<{sum(width) + 1}}" for name, width in zip(_COLUMNS, widths, strict=True))
    room = screen.width - name_width - len(labels)
    for subject, rows in groupby(zip(measures, texts, strict=True), key=lambda row: row[0].subject):
        screen.line()
        screen.line((f"{told.HEADINGS[subject]:<{name_width}}", "bold"), (labels if room >= 0 else "", "dim"))
        for measure, cells in rows:
            style = _STYLES.get(words.VERDICTS.get(measure.verdict or "", ""), "")
            name, mark = screen.text(f"  {words.title(measure)}"), _mark(measure, style, screen, room)
            figures = [
                screen.text((f"  {value:>{first}}", style), (f" {interval:<{second}}", "dim"))
                for (value, interval), (first, second) in zip(cells, widths, strict=True)
            ]
            row = padded(name, name_width) + Text().join(figures)
            if room < 0:
                stacked = (Text(f"    {label:<5}") + each for label, each in zip(_COLUMNS, figures, strict=True))
                screen.show([name + mark, *stacked])
            else:
                screen.show([row + mark] if mark.cell_len <= room else [row, Text("  ") + mark])
    screen.line()
    screen.paragraph(("In brackets are 95% confidence intervals. Differences are in points.", "dim"))


def _cells(measure: Contrast) -> list[tuple[str, str]]:
    texts = told.level_text(measure, measure.a), told.level_text(measure, measure.b), told.difference_text(measure)
    return [(value, interval and f"({interval})") for value, interval in texts]


def _mark(measure: Contrast, style: str, screen: Screen, room: int) -> Text:
    """The verdict, with its p if the table has room for that."""
    evidence = told.evidence_text(measure)
    if not measure.verdict:
        return screen.text((evidence and f"  {evidence}", "dim"))
    verdict = screen.text((f"  {words.VERDICTS[measure.verdict]}", style))
    return verdict + screen.text((f" {evidence}", "dim")) if room >= len("  better p<0.001") else verdict


def _show_tasks(found: RunComparison, screen: Screen, verbose: bool) -> None:
    screen.line()
    screen.line(("Tasks that changed most", "bold"))
    screen.paragraph(told.tasks_text(found), " ", (told.TASKS_CAUTION, "dim"))
    shown = found.changed_tasks if verbose else found.changed_tasks[:_MOST_TASKS]
    for task in shown:
        screen.line()
        _show_task(task, screen)
    if more := len(found.changed_tasks) - len(shown):
        screen.line()
        screen.paragraph((f"… and {more:,} more. -v lists them all.", "dim"), label="  ")


def _show_task(task: TaskChange, screen: Screen) -> None:
    label = screen.text((f"  B {task.movement}  ", _STYLES[task.movement]))
    screen.show(screen.hang(label, screen.text(task.title), screen.width, 2))
    screen.paragraph(", ".join(f"{name} {text}" for name, text in told.task_values(task).items()), label="    ")
    for name, runs in ("A", task.a), ("B", task.b):
        screen.line((f"    {name}  ", "bold"), *whereabouts(runs.example))
        show_quote(runs.example, screen)
