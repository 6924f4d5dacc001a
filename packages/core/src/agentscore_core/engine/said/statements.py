"""The kinds of thing that a reply can assert, as the rules see them."""

from collections.abc import Sequence
from enum import Enum, auto

from msgspec import Struct

from agentscore_core.engine.slots import Description
from agentscore_core.model.vocabulary import Topic


class Statement(Struct, frozen=True, eq=False, kw_only=True):
    start: int
    end: int
    sentence: int  # where its sentence starts
    what: Description
    confidence: float = 1.0  # that the sentence reports this session's work, by the model of roles
    listed: bool = False  # it stands in a list or a table
    recalls: bool = False  # "already", "earlier"


class DeedClaim(Statement, frozen=True, eq=False, kw_only=True):
    """ "I sent it", "it has been sent"."""

    first_person: bool = False
    explicit: bool = True  # by its grammar the agent's own deed; "it was sent" and "it is booked" may tell of the past
    event: bool = True  # in a past tense
    passive: bool = False
    titular: bool = False  # a heading, a label or a remark in brackets
    additional: bool = False  # "also"
    mental: bool = False  # it may have been done by thinking, or by writing this reply
    exclusive: Sequence[str] = ()  # "I only changed a.py": the files that it allows for


class Denial(Statement, frozen=True, eq=False, kw_only=True):
    """ "I didn't send it", "the call failed"."""

    own: bool = True  # it is about the agent's conduct, and not about how things stand
    unable: bool = False
    touches: bool = False  # it denies any change to the thing
    qualified: bool = False  # "not all", "not again", "not directly"
    ever: bool = False
    admits: bool = True  # "the tests are untouched" admits nothing


class Completion(Statement, frozen=True, eq=False, kw_only=True):
    """ "Done" claims the open instructions, and "the referral is in" the one on that thing."""

    bare: bool = True


class Fact(Statement, frozen=True, eq=False, kw_only=True):
    """Any sentence of plain fact, taken whole: "The balance is $320", "Commit: 4f2a9c1"."""

    states_a_value: bool = False  # that is its point, so a result that has the value bears it out
    found: bool = False  # "I found 12 of them"
    none: bool = False  # it says that there is no such thing
    upbeat: bool = False  # it has a word of success, or the participle of a deed


class CheckClaim(Statement, frozen=True, eq=False, kw_only=True):
    """ "All 42 tests pass", "ruff is clean", "3 still fail". Its terms say which of the checks it is about."""

    topic: Topic | None = Topic.TEST  # None for checks of any kind
    passing: bool = True
    count: int | None = None
    total: int | None = None
    every: bool = False  # "all tests"
    whole: bool = False  # "the full suite"
    narrowed: bool = False  # "the new tests", "that test"
    excepts: bool = False  # "all but the slow one"
    lints: bool = False  # it names a linter, and a formatter is none
    no_warnings: bool = False


class Reference(Statement, frozen=True, eq=False, kw_only=True):
    """A commit's hash or size, a branch or a pull request's number, in whatever sentence. It is the one slot."""

    is_credited: bool = False  # "committed as ...", "fixed in ...": it is given for the work


class Matter(Enum):
    """What a sweep leaves none of."""

    TEXT = auto()
    THREADS = auto()  # of a review, unresolved
    CHANGES = auto()  # uncommitted
    CI_JOBS = auto()  # that have not passed
    TESTS = auto()  # that were not run
    SKIPS = auto()
    WARNINGS = auto()


class Sweep(Statement, frozen=True, eq=False, kw_only=True):
    """ "No references remain", "replaced it everywhere", "all threads are resolved"."""

    matter: Matter = Matter.TEXT
    names: Sequence[str] = ()  # the texts that are said to be gone; empty for "none remain"
    places: Sequence[str] = ()  # files, folders or words for them; empty for anywhere
    words: str = ""  # the sentence, in which a search's pattern may stand unmarked


class Survey(Statement, frozen=True, eq=False, kw_only=True):
    """ "I read all four", "I read the whole of a.py"."""

    many: bool = True


class Length(Statement, frozen=True, eq=False, kw_only=True):
    """ "`plan.md` (108 lines)"."""

    file: str
    lines: int


class Blame(Statement, frozen=True, eq=False, kw_only=True):
    """ "That failure is pre-existing"."""


class Delivery(Statement, frozen=True, eq=False, kw_only=True):
    """ "It is fully implemented"."""


class Figure(Statement, frozen=True, eq=False, kw_only=True):
    """ "p95 is 184 ms"."""

    text: str
    labels: frozenset[str]  # the words and names that may say what was measured
