"""A run before any call is made: its checked inputs, the questions that it will ask, and their cache keys."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from agentscore_core.model.session import Session
from agentscore_core.presentation.transcript.quoting import estimate_tokens
from agentscore_core.providers import Model
from agentscore_core.secrets.masker import Masker
from agentscore_core.secrets.masking import mask
from agentscore_core.verifier import prompt
from agentscore_core.verifier.criteria import Criterion, checked
from agentscore_core.verifier.trajectories import Trajectory, Trial, task_of, text_within

MOST_TRIALS = 256
MOST_REPEATS = 100
LEAST_ROOM = 64  # tokens for a trajectory
_REPLY_TOKENS = 4096
# Room is kept for a criterion of this size at least, so that adding one doesn't change the cuts and miss the cache.
_CRITERION_TOKENS = 200


class Question(NamedTuple):
    pair: tuple[int, int]
    criterion: Criterion
    repeat: int
    swapped: bool

    @property
    def slots(self) -> tuple[int, int]:
        return (self.pair[1], self.pair[0]) if self.swapped else self.pair


class Plan:
    def __init__(
        self,
        trajectories: Sequence[Trajectory],
        names: Sequence[str],
        model: Model,
        task: str | None,
        criteria: Iterable[str | Criterion],
        repeats: int,
        max_tokens: int | None,
    ) -> None:
        _check(trajectories, names, repeats, max_tokens)
        self.model, self.repeats = model, repeats
        self.names = [mask(name) for name in names]
        self.criteria = checked(criteria)
        self.max_tokens = max_tokens or min(_REPLY_TOKENS, model.context_tokens // 4)
        masker = Masker(task, *trajectories)  # Trials of one task share its secrets, and are sent side by side.
        whole_task, room = task_of(task, trajectories, self.names, masker), self._room()
        self.task = text_within(whole_task, room // 3)
        self.room = (room - self.task.tokens) // 2  # for each trajectory, whatever it is paired with
        self.trials = [Trial(each, whole_task, masker) for each in trajectories]
        self.warnings = list(self._warnings(trajectories, masker))

    def questions(self, pairs: Iterable[tuple[int, int]], *, first_in_slot_a: bool) -> list[Question]:
        """Those with the same trajectories in the same slots stand together, as they share all but the criterion."""
        questions = [
            Question(pair, criterion, repeat, bool(repeat % 2) if first_in_slot_a else self._is_swapped(pair, repeat))
            for pair in pairs
            for repeat in range(self.repeats)
            for criterion in self.criteria
        ]
        return sorted(questions, key=lambda question: question.slots)

    def key(self, question: Question) -> Any:
        """Repeats are counted for each order of the slots, so a pair given the other way round finds its answers."""
        first, second = (self.trials[index] for index in question.slots)
        repeat = question.repeat if first.digest == second.digest else question.repeat // 2
        contents = [[trial.digest, trial.within(self.room).digest] for trial in (first, second)]
        return ["verifier", prompt.PROMPT_VERSION, question.criterion.description, self.task.digest, contents, repeat]

    def input_tokens(self, question: Question) -> int:
        frame = prompt.SYSTEM + prompt.write_prompt("", "", "", question.criterion.description)
        trajectories = sum(self.trials[index].within(self.room).tokens for index in question.pair)
        return estimate_tokens(frame) + self.task.tokens + trajectories

    def _is_swapped(self, pair: tuple[int, int], repeat: int) -> bool:
        """An odd repeat out has no mirror image. Its order is drawn from the content, so as not to favour any place."""
        if repeat < self.repeats - self.repeats % 2:
            return bool(repeat % 2)
        first, second = (self.trials[index].digest for index in pair)
        return (
            hashlib.sha256(f"{first}{second}".encode()).digest() > hashlib.sha256(f"{second}{first}".encode()).digest()
        )

    def _room(self) -> int:
        """Tokens for the task and both trajectories."""
        longest = max(_CRITERION_TOKENS, *(estimate_tokens(each.description) for each in self.criteria))
        frame = estimate_tokens(prompt.SYSTEM + prompt.write_prompt("", "", "", "") + prompt.REMINDER)
        room = self.model.context_tokens - self.max_tokens - frame - longest
        if room < 3 * LEAST_ROOM:
            raise ValueError(
                f"a context of {self.model.context_tokens:,} tokens has no room for trajectories beside a reply of "
                f"{self.max_tokens:,} and a criterion of {longest:,}"
            )
        return room

    def _warnings(self, trajectories: Sequence[Trajectory], masker: Masker) -> Iterator[str]:
        if self.task.cut:
            yield f"The task was cut to fit the context ({self.task.cut})."
        for name, each in zip(self.names, trajectories, strict=True):
            if isinstance(each, Session):
                yield from (f"{name}: {masker.text(warning)}" for warning in each.warnings)


def _check(trajectories: Sequence[Trajectory], names: Sequence[str], repeats: int, max_tokens: int | None) -> None:
    if not 1 <= len(trajectories) <= MOST_TRIALS:
        raise ValueError(f"there must be from 1 to {MOST_TRIALS} trials, not {len(trajectories):,}")
    for each in trajectories:
        if not isinstance(each, str | Session):
            raise TypeError(f"a trajectory is text or a Session, not {type(each).__name__}; load_sessions reads a log")
    if len(names) != len(trajectories):
        raise ValueError(f"there are {len(names)} names for {len(trajectories)} trials")
    if not 1 <= repeats <= MOST_REPEATS:
        raise ValueError(f"repeats must be from 1 to {MOST_REPEATS}, not {repeats}")
    if max_tokens is not None and max_tokens < 1:
        raise ValueError(f"max_tokens must be above 0, not {max_tokens}")
