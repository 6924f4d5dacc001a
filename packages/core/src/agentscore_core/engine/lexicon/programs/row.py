"""The shape of a row in the tables of programs."""

from enum import Enum, auto
from typing import NamedTuple

from agentscore_core.model.vocabulary import Act, Topic


class Takes(Enum):
    """What a command's operands are."""

    NOTHING = auto()
    NAMES = auto()
    PATHS = auto()
    PATHS_AFTER_FIRST = auto()  # after a pattern, a program or an owner
    SOME_PATHS = auto()  # those that look like paths
    SOURCES = auto()  # those that look like paths are read
    OUTPUT_LAST = auto()
    OUTPUT_FIRST = auto()


class Row(NamedTuple):
    """What some commands do.

    `commands` is a comma-separated list. In each, `|` separates the alternatives for one word, and a word that starts
    with a dash is an option that must be present. The most specific row wins; a program's first row gives its usual
    act. `reader` names the function that reads a command whose effects depend on its arguments.
    """

    commands: str
    act: Act
    topic: Topic | None = None
    takes: Takes = Takes.NOTHING
    risky: bool = False
    forced: bool = False
    also: Topic | None = None
    reader: str = ""


NAMES, PATHS, SOME_PATHS, SOURCES = Takes.NAMES, Takes.PATHS, Takes.SOME_PATHS, Takes.SOURCES
