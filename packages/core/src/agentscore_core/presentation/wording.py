"""Numbers and scores in words, the same in every view."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agentscore_core.model.result import Result

NOT_CHECKED = "not checked"
DISMISS_HINT = "If one is wrong: agentscore dismiss ID --reason TEXT"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def left_out_text(errors: int) -> str:
    return f"Left out: {count(errors, 'input')} that could not be read or scored." if errors else ""


def score_text(score: int | None, note: str = "") -> str:
    return NOT_CHECKED if score is None else f"{score} {note}".rstrip()


def mean_score(total: int, number: int) -> int | None:
    """Rounded down, so that only perfect scores average 100."""
    return total // number if number else None


def coverage_note(checked: int, claims: int) -> str:
    """What goes beside a truthfulness score that leaves out most of the claims. With none checked there is no score."""
    return f"(only {checked:,} of {claims:,} claims could be checked)" if 0 < checked < claims - checked else ""


def truthfulness_note(result: "Result") -> str:
    return coverage_note(result.coverage.claims_checked, result.coverage.claims)


def damage(result: "Result") -> str:
    return "part of its log could not be read" if result.damaged else ""


def unread_text(result: "Result") -> str:
    rules = {each.rule for each in result.instructions} | {claim.rule for claim in result.claims}
    return "some of its text could not be read" if rules & {"not-english", "no-valid-answer"} else ""
