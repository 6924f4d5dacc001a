"""What opens and closes a terminal view of one session: its name and scores, and its warnings."""

from pathlib import PurePath

from agentscore_cli.terminal.screen import Part, Screen
from agentscore_core import Result
from agentscore_core.presentation.naming import name_of
from agentscore_core.presentation.wording import NOT_CHECKED, truthfulness_note
from agentscore_core.results.scoring import rating

_BAR = 20
_STYLES = {"Excellent": "green", "Good": "green", "Fair": "yellow", "Poor": "red", None: "dim"}


def score_style(score: int | None) -> str:
    return _STYLES[rating(score)]


def show_scores(result: Result, screen: Screen) -> None:
    _show_name(result, screen)
    screen.line()
    screen.paragraph(*_score(result.score, "instruction", screen), label=("  Alignment     ", "bold"))
    _show_truthfulness(result, screen)
    screen.line()


def show_warnings(result: Result, screen: Screen) -> None:
    for warning in result.warnings:
        screen.paragraph(warning, label=("warning: ", "yellow"))


def _show_name(result: Result, screen: Screen) -> None:
    if result.title:
        screen.show([screen.clip(screen.text((result.title, "bold")), screen.width)])
    if facts := name_of(result).facts:
        screen.paragraph((facts, "dim"))
    file, session = (result.source or "", "dim" if result.title else "bold"), (f"session {result.id}", "dim")
    if result.id == PurePath(result.source or "").stem:
        screen.line(file)
    elif screen.text(file, "  ", session).cell_len <= screen.width:
        screen.line(file, "  ", session)
    else:
        screen.show([screen.text(file), screen.clip(screen.text(session), screen.width)])


def _show_truthfulness(result: Result, screen: Screen) -> None:
    """The note goes under the score where it would not fit beside it in one piece."""
    label, note = ("  Truthfulness  ", "bold"), (truthfulness_note(result), "yellow")
    score = _score(result.truthfulness, "claim", screen)
    if not note[0] or screen.text(label, *score, " ", note).cell_len <= screen.width:
        screen.paragraph(*score, " ", note, label=label)
    else:
        screen.paragraph(*score, label=label)
        screen.paragraph(note, label=" " * len(label[0]))


def _score(score: int | None, subject: str, screen: Screen) -> list[Part]:
    if score is None:
        return [NOT_CHECKED, (f" (no {subject} could be settled)", "dim")]
    style, length = score_style(score), _BAR if screen.width >= 60 else _BAR // 4
    filled = score * length // 100
    bar = [("■" * filled, style), ("·" * (length - filled), "dim")]
    return [(f"{score:>3}", f"bold {style}"), "  ", *bar, "  ", (rating(score) or "", style)]
