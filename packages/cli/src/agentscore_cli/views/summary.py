"""Many sessions in the terminal: a table with the worst first, the totals, and how to look closer."""

from itertools import zip_longest
from pathlib import Path

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from agentscore_cli.inputs.sessions import STDIN
from agentscore_cli.terminal.screen import Part, Screen, padded
from agentscore_cli.views.scores import score_style
from agentscore_cli.views.tally import Tally
from agentscore_core import Result
from agentscore_core.presentation.findings import kinds_in, problem_counts, problems_of
from agentscore_core.presentation.naming import name_of
from agentscore_core.presentation.safe_text import shell_word
from agentscore_core.presentation.wording import score_text, truthfulness_note

_SCORES = 29  # the cells that the two scores take, with the gaps around them
_LEAST_FOR_PROBLEMS = 16
_LEAST_FOR_A_TITLE = 36


def show_summary(tally: Tally, screen: Screen, options: list[str]) -> None:
    results = tally.worst()
    places = [f"  {place}" for place in tally.places(results)]
    longest = max(screen.text(place).cell_len for place in [*places, "Mean of all"])
    width = min(longest, max((screen.width - _SCORES) * 3 // 5, 11))
    headings = [(heading, "bold") for heading in ("Session", "Alignment", "Truthfulness", "Problems")]
    screen.show(_row(screen, width, *headings))
    screen.line(("─" * screen.width, "dim"))
    for place, result in zip(places, results, strict=True):
        screen.show(_name(result, screen))
        scores = _score(result.score), _score(result.truthfulness)
        cells = (_cut(place, width, screen), "dim"), *scores, _problems(result)
        screen.show(_row(screen, width, *cells, note=truthfulness_note(result)))
    if more := tally.sessions - len(results):
        screen.paragraph((f"… and {more:,} more, none worse. -v lists them all.", "dim"))
    screen.line(("─" * screen.width, "dim"))
    means = _score(tally.alignment.value), _score(tally.truthfulness.value)
    screen.show(_row(screen, width, ("Mean of all", "bold"), *means, ""))
    screen.line()
    for sentence in tally.totals():
        screen.show(_wrapped(sentence, screen.width, screen))
    if tally.errors:
        screen.paragraph((tally.errors_text(), "red"))
    if problems_of(results[0]) or results[0].warnings:
        screen.line()
        screen.line(("To look at the first:", "dim"))
        screen.line("  ", (_command(results[0], tally, options), "cyan"))


def _name(result: Result, screen: Screen) -> list[Text]:
    """The title, with the project, agent and date at the end of its line, or below it where they leave it no room."""
    title, facts = screen.text(result.title or ""), screen.text((name_of(result).facts, "dim"))
    room = screen.width - facts.cell_len - 2 * bool(facts)
    if title and room >= min(title.cell_len, _LEAST_FOR_A_TITLE):
        return [padded(screen.clip(title, room), screen.width - facts.cell_len) + facts]
    return [screen.clip(line, screen.width) for line in (title, facts) if line]


def _row(
    screen: Screen, width: int, name: Part, alignment: Part, truthfulness: Part, problems: Part, *, note: str = ""
) -> list[Text]:
    """The note ends under the truthfulness score."""
    start = padded(screen.text(name), width)
    for score, cells in (screen.text(alignment), 13), (screen.text(truthfulness), 14):
        start += Text(" " * (cells - score.cell_len)) + score
    under = screen.wrap(screen.text((note, "yellow")), start.cell_len) if note else []
    left = [start, *(Text(" " * (start.cell_len - line.cell_len)) + line for line in under)]
    if screen.width - width - _SCORES < _LEAST_FOR_PROBLEMS:
        return [*left, *(Text("  ") + line for line in _wrapped(problems, screen.width - 2, screen) if line)]
    right = _wrapped(problems, screen.width - width - _SCORES, screen)
    return [padded(one, width + _SCORES) + other for one, other in zip_longest(left, right, fillvalue=Text())]


def _wrapped(counts: Part, width: int, screen: Screen) -> list[Text]:
    """Broken after a comma where it can be, so that a number stays with its noun."""
    first, *rest = screen.text(counts).split(", ", allow_blank=True)
    lines = [first]
    for phrase in rest:
        if lines[-1].cell_len + phrase.cell_len + 3 <= width:
            lines[-1] += Text(", ") + phrase
        else:
            lines[-1:] = [lines[-1] + ",", phrase]
    return [piece for line in lines for piece in screen.wrap(line, width)]


def _cut(name: str, width: int, screen: Screen) -> str:
    """Cut in the middle: names differ at the start (a hash) or at the end (a counter)."""
    whole = screen.text(name)
    if whole.cell_len <= width:
        return name
    end = set_cell_size(whole.plain[::-1], width // 2).rstrip()[::-1]
    return screen.clip(whole, width - cell_len(end)).plain + end


def _score(score: int | None) -> Part:
    return score_text(score), score_style(score)


def _problems(result: Result) -> Part:
    problems = ", ".join(problem_counts(kinds_in(result), brief=True))
    return problems or ("has warnings" if result.warnings else "", "dim")


def _command(result: Result, tally: Tally, options: list[str]) -> str:
    path = result.source or ""
    if path == STDIN and not Path(path).exists():
        path = "-"
    elif path.startswith("-"):
        path = f"./{path}"
    session = ["-s", result.id] if tally.shares_its_file(result) else []
    command = " ".join(map(shell_word, ["agentscore", "check", path, *session, *options]))
    return f"... | {command}" if path == "-" else command
