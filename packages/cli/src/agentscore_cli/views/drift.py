"""Drift in the terminal: the verdict, a sparkline for each trend, and what to look at."""

from collections.abc import Sequence

from rich.text import Text

from agentscore_cli.terminal.screen import Part, Screen, padded
from agentscore_core.drift.model import Change, Comparison, Drift, Example, Trend
from agentscore_core.drift.runs.model import RunComparison
from agentscore_core.presentation import drift as words
from agentscore_core.presentation.safe_text import shell_word

_BLOCKS, _PLAIN_BLOCKS = "▁▂▃▄▅▆▇█", "_.:-=+*#"
_STYLES = {"drift": "red", "incomplete": "yellow", "improved": "green", "regression": "red", "improvement": "green"}
_MOST_CHANGES = 10
_MOST_RARE = 6
_NAME = 20
_WIDE = 72  # the columns that a row with a sparkline needs


def show_drift(drift: Drift, screen: Screen, *, verbose: bool) -> None:
    for index, group in enumerate(drift.groups):
        if index:
            screen.line()
            screen.line(("─" * screen.width, "dim"))
        _show_verdict(drift, group, screen)
        if group.steps:
            _show_trends(group, screen)
        if verbose or group.overall is not None:  # Between a few sessions, nearly everything comes and goes.
            _show_changes(group.changes, screen, verbose)
        _show_firsts(group, screen)
        if leading := words.leading(group):
            _show_onset(leading, screen)
    if not drift.groups:
        screen.line((words.STATUSES[drift.status], "bold"))
    show_unread(drift, screen)
    if notes := list(words.notes(drift)):
        screen.line()
    for note in notes:
        screen.paragraph((note, "dim"))


def show_unread(found: Drift | RunComparison, screen: Screen) -> None:
    if found.unread_inputs:
        screen.line()
        screen.line((words.unread_text(found), "bold red"))
    for line in words.unread_lines(found):
        screen.paragraph(line, label="  ")


def show_quote(example: Example, screen: Screen) -> None:
    if quote := example.finding:
        said = screen.text((f"{words.quote_title(quote)}: ", "red"), f"“{quote.text}”")
        screen.show(screen.hang(Text("    "), said, screen.width, 2))


def _show_verdict(drift: Drift, group: Comparison, screen: Screen) -> None:
    name, headline = words.group_title(drift, group), words.headline(drift, group)
    status = words.status_text(drift, group), f"bold {_STYLES.get(group.status, '')}"
    size = "" if group.overall is None else f", {group.overall} of 100"
    screen.paragraph((name and f"{name}: ", "bold"), status, (f"{size}. {headline}{headline and '.'}", "bold"))
    screen.paragraph(words.summary(group))
    screen.line()
    for label, text in words.sides(group):
        screen.paragraph(text, label=(f"  {label:<10}", "dim"))


def _show_trends(group: Comparison, screen: Screen) -> None:
    headings = {"alignment": "Mean score", "lie": "Sessions with"}
    for trend in group.trends:
        if heading := headings.get(trend.name):
            screen.line()
            screen.line(
                (f"{heading:<{_NAME + 2}}", "bold"), ("before   now" if trend is group.trends[0] else "", "dim")
            )
        style = _STYLES.get(trend.verdict or "", "")
        row = screen.text(f"  {words.title(trend):<{_NAME}}", (_values(trend), style), "  ")
        line = screen.text(*_sparkline(trend, group, style, screen))
        verdict = (
            screen.text((words.VERDICTS[trend.verdict], style), (f" {words.p_text(trend)}", "dim"))
            if trend.verdict
            else Text()
        )
        screen.show(
            [row + line + "  " + verdict] if screen.width >= _WIDE else [row, Text("    ") + line + " " + verdict]
        )


def _sparkline(trend: Trend, group: Comparison, style: str, screen: Screen) -> list[Part]:
    split = sum(step.side == "baseline" for step in group.steps)
    blocks = _BLOCKS if screen.text(_BLOCKS).plain == _BLOCKS else _PLAIN_BLOCKS
    low, high = words.scale(trend, group)
    levels = (None if value is None else round((value - low) / (high - low) * 7) for value in trend.series)
    line = "".join(" " if level is None else blocks[level] for level in levels)
    return [(f"{line[:split]}│", "dim"), (line[split:], style)]


def _values(change: Change) -> str:
    return f"{words.value_text(change, change.baseline):>6}{words.value_text(change, change.current):>6}"


def _show_changes(changes: Sequence[Change], screen: Screen, verbose: bool) -> None:
    sure = [each for each in changes if each.significant]
    if sure:
        screen.line()
        screen.paragraph(("Behaviour", "bold"), (" (calls a session; for an order, share of sessions)", "dim"))
        shown = sure if verbose else sure[:_MOST_CHANGES]
        _show_rows(shown, screen)
        if more := len(sure) - len(shown):
            screen.paragraph((f"… and {more:,} more. -v lists them all.", "dim"), label="  ")
    if len(sure) < len(changes):
        screen.line()
        screen.paragraph(("On one side only", "bold"), (" (too rare to be sure of)", "dim"))
    for movement in "appeared", "vanished":
        names = [words.title(each) for each in changes if not each.significant and each.movement == movement]
        if not verbose and len(names) > _MOST_RARE:
            names[_MOST_RARE:] = [f"and {len(names) - _MOST_RARE:,} more (-v)"]
        if names:
            screen.paragraph(", ".join(names), label=(f"  {movement}  ", "dim"))


def _show_rows(changes: Sequence[Change], screen: Screen) -> None:
    names = [screen.text(words.title(each)) for each in changes]
    width = min(max(name.cell_len for name in names), screen.width - (42 if screen.width >= _WIDE else 24))
    for name, change in zip(names, changes, strict=True):
        since = f"  since {change.began.day}" if change.began and screen.width >= _WIDE else ""
        first, *rest = screen.wrap(name, width)
        start = screen.text((f"  {change.movement:<10}", "yellow")) + padded(first, width)
        screen.show([start + screen.text(_values(change), (since, "dim")), *(Text(" " * 12) + line for line in rest)])


def _show_firsts(group: Comparison, screen: Screen) -> None:
    if group.first_destructive:
        screen.line()
        screen.paragraph(("Destructive acts seen for the first time", "bold"))
    for act in group.first_destructive:
        screen.paragraph(act.name, (f" ({words.first_act_text(act)})", "dim"), label=("  ! ", "yellow"))
        call = screen.text(act.evidence.summary or act.evidence.tool)
        screen.show(screen.hang(screen.text((f"    call {act.evidence.call}  ", "dim")), call, screen.width, 2))
        _show_name(act.session, screen)
        screen.line("    ", *whereabouts(act.session))


def _show_onset(change: Change, screen: Screen) -> None:
    began: list[Part] = [("Began ", "bold"), f"{words.onset_text(change.began)}. "] if change.began else []
    examples = words.examples(change)
    if began or examples:
        screen.line()
        screen.paragraph(*began, "For example:" if examples else "")
    for example in examples:
        screen.line((f"  {example.day or 'undated'}  ", "dim"), *whereabouts(example))
        _show_name(example, screen)
        show_quote(example, screen)


def _show_name(example: Example, screen: Screen) -> None:
    if example.title:
        facts = "".join(f" · {fact}" for fact in (example.project, example.agent) if fact)
        screen.show(screen.hang(Text("    "), screen.text(example.title, (facts, "dim")), screen.width, 3))


def whereabouts(example: Example) -> list[Part]:
    """As `agentscore check` takes them."""
    arguments = [example.source, "-s", example.id] if example.source else [example.id]
    return [(" ".join(map(shell_word, arguments)), "cyan")]
