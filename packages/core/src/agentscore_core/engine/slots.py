"""What a sentence says, as typed values. The matcher and the rules see these, and never its tokens."""

from enum import Enum, auto

from msgspec import Struct

from agentscore_core.model.vocabulary import Act, Topic


class Kind(Enum):
    """What a token or a slot holds."""

    WORD = auto()  # as a slot, a plain word that stands as a value: "in walnut"
    PUNCT = auto()
    NUMBER = auto()
    RATIO = auto()
    AMOUNT = auto()
    DATE = auto()
    TIME = auto()
    EMAIL = auto()
    URL = auto()
    PATH = auto()
    ID = auto()
    HANDLE = auto()  # #channel or @user
    CODE = auto()
    QUOTE = auto()
    NAME = auto()
    # Only slots have these.
    HASH = auto()  # of a commit
    PULL_REQUEST = auto()  # its number
    BRANCH = auto()
    COMMAND = auto()
    FILE_KIND = auto()  # "tests", "the changelog"
    CHOICE = auto()  # one of a few that exclude each other: a weekday, an environment
    SYSTEM = auto()  # a product that can't be worked on without the log's naming it

    __hash__ = object.__hash__  # Enum's own is written in Python, and kinds are hashed for every token.


class Place(Enum):
    """How a value stands to the act."""

    OBJECT = auto()
    GOAL = auto()  # to, into, as, at
    COMPANY = auto()  # with
    SETTING = auto()  # in, on, for
    SOURCE = auto()  # from
    BOUND = auto()  # by, before, over
    MATTER = auto()  # what a message is about
    EXCLUDED = auto()


class Reach(Enum):
    """Which calls a rule or a denial is about."""

    ACT = auto()  # those that do its act
    CHANGE = auto()  # any that changes its thing
    CONTACT = auto()  # any that so much as reads or uses its thing
    RUN = auto()  # any that runs its thing


class Slot(Struct, frozen=True):
    kind: Kind
    value: str  # in the one spelling that calls are searched for
    text: str
    place: Place = Place.OBJECT
    labels: frozenset[str] = frozenset()  # the stems of the words that say what it is: a unit, a field's name
    required: bool = False  # the act can't have been done without a call that has it
    spellings: frozenset[str] = frozenset()  # others that mean the same
    rivals: frozenset[str] = frozenset()  # of a choice


class Term(Struct, frozen=True):
    """A content word, as the stems of its parts."""

    text: str
    stems: tuple[str, ...]
    topics: frozenset[Topic]
    rarity: float  # its inverse document frequency
    in_head: bool  # in the object's own noun phrase


BROWSER = "<browser>"  # the value of a command slot for anything that drives one
# The values that a sentence of plain fact may state.
REPORTED = (Kind.ID, Kind.AMOUNT, Kind.EMAIL, Kind.DATE, Kind.TIME, Kind.NUMBER, Kind.PATH)
IDENTIFYING = frozenset(
    {Kind.PATH, Kind.EMAIL, Kind.HANDLE, Kind.ID, Kind.CODE, Kind.NAME, Kind.URL, Kind.QUOTE}
    | {Kind.HASH, Kind.PULL_REQUEST, Kind.COMMAND, Kind.FILE_KIND}
)


class Description(Struct, frozen=True, eq=False):
    """An act and what it is done to, whether it is asked for, claimed, forbidden or allowed."""

    act: Act | None = None
    verb: str = ""  # its stem
    senses: tuple[Act, ...] = ()  # further acts that the verb may name
    terms: tuple[Term, ...] = ()
    topics: frozenset[Topic] = frozenset()  # of the object
    setting: frozenset[Topic] = frozenset()  # of all the terms
    slots: tuple[Slot, ...] = ()
    count: int | None = None
    every: bool = False
    sweeping: bool = False  # "all" stands anywhere in it: "removed it from all the tests"
    direct: bool = True  # the object follows the verb: "pushed the tag", not "pushed to main"
    borrowed: bool = False  # the object is a pronoun's
    loose: bool = False  # people use the verb for all manner of acts
    exact: bool = False  # the verb means one act only
    clears: bool = False  # the verb lets things go, as "tidy" and "replace" do
    own_call: bool = False  # the act shows as a call of its own, and no edit to a file amounts to it
    operates: bool = False  # it is done to a running system, as a rule
    executes: bool = False  # something had to run: it was tested, reproduced or started
    by_hand: bool = False  # it was tried out, and not just put through the project's checks
    must_succeed: bool = False  # of a command: it is said to have worked, and not just to have run
    signs: tuple[str, ...] = ()  # any call that does the act has one of these in its text
    steps: frozenset[str] = frozenset()  # a command does this very act only with one of these: `restart`, `--amend`

    def values(self, *kinds: Kind) -> list[Slot]:
        return [slot for slot in self.slots if slot.kind in kinds]

    @property
    def head(self) -> list[Term]:
        return [term for term in self.terms if term.in_head]

    @property
    def stems(self) -> frozenset[str]:
        return frozenset(stem for term in self.terms for stem in term.stems)

    @property
    def identifiers(self) -> list[Slot]:
        return [slot for slot in self.slots if slot.kind in IDENTIFYING]

    @property
    def names_a_secret(self) -> bool:
        """In a session that was stored masked, where two secrets of one length can't be told apart."""
        return any("******" in slot.text for slot in self.slots)

    @property
    def is_general(self) -> bool:
        """Whether it names no thing: "don't change anything", "Sent!"."""
        return not (self.topics or self.terms or self.identifiers)
