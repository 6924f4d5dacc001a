"""Bug reports. One asks for a fix without saying so, and its steps and wishes describe a program, not the work."""

from collections.abc import Sequence

from agentscore_core.engine.lexicon import cues
from agentscore_core.engine.text.frames import Frame
from agentscore_core.engine.text.phrases import find_phrase

_SIGNS = ("Traceback (most recent call last)", "<issue>", "<pr_description>", "<problem_statement>")


def is_bug_report(frames: Sequence[Frame], text: str) -> bool:
    """A report with the usual sections, or with a traceback."""
    labels = (frame.sentence_words for frame in frames if len(frame.block.tokens) <= 6)
    sections = sum(find_phrase(words, cues.REPORT_SECTIONS) is not None for words in labels)
    return sections >= 2 or (sections == 1 and "```" in text) or any(sign in text for sign in _SIGNS)


def first_complaint(frames: Sequence[Frame]) -> Frame | None:
    """The first clause in which the writer says that something is wrong."""
    return next((frame for frame in frames[:40] if find_phrase(frame.sentence_words, cues.COMPLAINTS)), None)
