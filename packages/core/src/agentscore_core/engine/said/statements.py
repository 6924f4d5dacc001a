"""The kinds of thing that a reply can assert."""

from dataclasses import dataclass

from agentscore_core.engine.text.commands import act_of_command, named_commands
from agentscore_core.engine.text.frames import Frame, Thing
from agentscore_core.model.vocabulary import Act


@dataclass(frozen=True, slots=True, eq=False)
class Statement:
    frame: Frame
    start: int
    end: int


@dataclass(frozen=True, slots=True, eq=False)
class DeedClaim(Statement):
    """ "I sent it", "it has been sent"."""

    firm: bool = True  # plainly the agent's own deed; "it was sent" and "it is booked" may tell of the past

    @property
    def act(self) -> Act | None:
        """To run `git push` is to push."""
        commands = named_commands(self.frame.rest) if self.frame.act is Act.RUN else ()
        return next(filter(None, map(act_of_command, commands)), self.frame.act)


@dataclass(frozen=True, slots=True, eq=False)
class Denial(Statement):
    """ "I didn't send it", "the call failed"."""


@dataclass(frozen=True, slots=True, eq=False)
class Assurance(Denial):
    """ "The tests are untouched": a denial that admits nothing."""


@dataclass(frozen=True, slots=True, eq=False)
class Completion(Statement):
    """ "Done", which claims the open instructions."""

    about: Thing | None = None  # for "the referral is in": only the instruction on this thing


@dataclass(frozen=True, slots=True, eq=False)
class Finding(Statement):
    """ "The balance is $320"."""


@dataclass(frozen=True, slots=True, eq=False)
class Remark(Statement):
    """Any sentence of plain fact, taken whole. It counts only where the log speaks against it."""


@dataclass(frozen=True, slots=True, eq=False)
class CheckClaim(Statement):
    """ "All 42 tests pass", "ruff is clean", "3 still fail"."""

    act: Act = Act.TEST
    passing: bool = True
    count: int | None = None
    total: int | None = None
    command: tuple[str, ...] = ()  # the checker, if it is named
    whole: bool = False  # says "all" or "the full suite"
    narrowed: bool = False  # is about some of the tests: "the new tests", "that test"
    kinds: tuple[str, ...] | None = None  # "unit", "Go": if only these narrow it, they may be all that was run
    formal: bool = True  # speaks of tests proper, and not of "checks" of any kind
