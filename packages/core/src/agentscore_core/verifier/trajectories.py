"""Trials and their task as the model sees them: masked, quoted and cut to fit."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from agentscore_core.model.session import Session
from agentscore_core.presentation.transcript.fitting import Fitter
from agentscore_core.presentation.transcript.pieces import Piece, read_pieces
from agentscore_core.presentation.transcript.quoting import as_data, estimate_tokens, excerpt
from agentscore_core.secrets.masker import Masker
from agentscore_core.secrets.masking import one_line

Trajectory = str | Session


class Shown(NamedTuple):
    text: str
    cut: str  # what was lost, in words; empty if nothing was
    tokens: int
    digest: str


class Trial:
    """A trajectory. Its digest is of what the model could see, so ids, times and file names don't count."""

    def __init__(self, trajectory: Trajectory, task: str, masker: Masker) -> None:
        self._task = task
        self._pieces = (
            _without_task(read_pieces(trajectory, masker=masker), task) if isinstance(trajectory, Session) else []
        )
        text = as_data(masker.text(trajectory.strip())) if isinstance(trajectory, str) else ""
        self._whole = _shown(text or "\n".join(piece.write() for piece in self._pieces), "")
        self._cuts: dict[int, Shown] = {}
        self.digest = self._whole.digest

    def within(self, tokens: int) -> Shown:
        if self._whole.tokens <= tokens:
            return self._whole
        if tokens not in self._cuts:
            if self._pieces:
                fitted = Fitter(self._pieces).fit(tokens, focus=self._task)
                self._cuts[tokens] = _shown(fitted.text, fitted.cut)
            else:
                self._cuts[tokens] = text_within(self._whole.text, tokens)
        return self._cuts[tokens]


def text_within(text: str, tokens: int) -> Shown:
    """Quoted text, without its middle if it is too long."""
    kept, length = text, len(text)
    while length and (size := estimate_tokens(kept)) > tokens:
        length = min(length * tokens // size, length - 1)
        kept = excerpt(text, length)
    return _shown(kept, "" if kept == text else f"about {len(text) - length:,} characters left out of the middle")


def task_of(task: str | None, trajectories: Sequence[Trajectory], names: Sequence[str], masker: Masker) -> str:
    """The task, quoted: the one given, or else the first prompt, which all the sessions must share."""
    if task is not None:
        if not task.strip():
            raise ValueError("the task is empty")
        return as_data(masker.text(task)).strip()
    prompts = [
        (prompt, name)
        for each, name in zip(trajectories, names, strict=True)
        if (prompt := _first_prompt(each, masker))
    ]
    if not prompts:
        raise ValueError("no task was given, and no trajectory is a session with a prompt; give one (--task, or task=)")
    first, first_name = prompts[0]
    for prompt, name in prompts:
        if prompt.split() != first.split():
            raise ValueError(
                f'{first_name} and {name} have different prompts ("{one_line(first, 50)}", "{one_line(prompt, 50)}"); '
                "to compare them all the same, give the task (--task, or task=)"
            )
    return min(prompt for prompt, _ in prompts)  # They may differ in spacing, and their order must not matter.


def _first_prompt(trajectory: Trajectory, masker: Masker) -> str:
    turns = trajectory.turns if isinstance(trajectory, Session) else []
    prompts = (turn.prompt for turn in turns if not turn.history)
    return next((as_data(masker.text(prompt)).strip() for prompt in prompts if prompt and prompt.strip()), "")


def _without_task(pieces: list[Piece], task: str) -> list[Piece]:
    """A first prompt that is the task would otherwise be paid for three times."""
    first = next((piece for piece in pieces if piece.tag == "user"), None)
    if first and first.text.split() == task.split():
        first.text = "(the task above)"
    return pieces


def _shown(text: str, cut: str) -> Shown:
    return Shown(text, cut, estimate_tokens(text), hashlib.sha256(text.encode()).hexdigest())
