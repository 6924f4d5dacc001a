"""A command line as the shell would run it: its steps, and how the status of one decides the next."""

from enum import IntEnum
from typing import NamedTuple, TypeAlias

from msgspec import Struct, field

from agentscore_core.engine.did.effects import Effect
from agentscore_core.engine.did.shell.catalog import Key
from agentscore_core.model.vocabulary import Act

UNREAD = "unread-command"  # stands for what is too deep or can't be parsed, and reads as an opaque run


class Sight(IntEnum):
    """How much of a stream reaches the log."""

    NONE = 0
    PART = 1
    END = 2
    ALL = 3


class Stream(NamedTuple):
    sight: Sight = Sight.ALL
    file: str | None = None  # that it is written to
    lines: int = 0  # the limit of the `head` that cuts it, so that a shorter output is whole


class Streams(NamedTuple):
    out: Stream = Stream()
    errors: Stream = Stream()


class Step(Struct, eq=False):
    """A simple command. Its effects are those it has if it works, the main one first."""

    key: Key
    effects: list[Effect]
    streams: Streams
    operands: list[str] = field(default_factory=list)
    prints: str | None = None  # the text of an `echo`
    head: str = ""  # its first word as written
    wrappers: tuple[str, ...] = ()
    complains: bool = False  # it never fails without saying so
    follows: bool = True  # its other effects stand or fall with the main one
    background: bool = False
    fallback: bool = False  # it comes after `||`

    @property
    def shows_files(self) -> bool:
        """Whether it may print what some earlier run left in a file."""
        return (
            self.key[0] in ("cat", "tail", "head", "grep", "sed", "rg")
            and bool(self.effects[0].paths)
            and (self.effects[0].act in (Act.READ, Act.SEARCH) and self.streams.out.sight is not Sight.NONE)
        )


class Link(NamedTuple):
    operator: str  # ";", "&&" or "||"
    flow: "Flow"
    exits: bool = False  # the shell ends if this fails: `set -e`, `exit 1`
    optional: bool = False  # a branch, so not running is no failure


class Chain(Struct, eq=False):
    links: list[Link]


class Pipe(Struct, eq=False):
    """Commands that all run, of which the last gives the status; with `pipefail`, any does."""

    members: list["Flow"]
    pipefail: bool = False


class Detached(Struct, eq=False):
    """Commands whose status is lost."""

    flow: "Flow"
    certain: bool = True  # whether they run at all
    status_varies: bool = False  # the construct's own status may be either


Flow: TypeAlias = Step | Chain | Pipe | Detached


class Plan(NamedTuple):
    flow: Flow
    steps: list[Step]
