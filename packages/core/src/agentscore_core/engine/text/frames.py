"""Frames: who does what to which thing, in what mood. The layers above see only these."""

from enum import Enum, auto

from msgspec import Struct

from agentscore_core.engine.lexicon.grammar import Link, Mood
from agentscore_core.engine.slots import Kind
from agentscore_core.engine.text.blocks import Block
from agentscore_core.engine.text.entities import Entity
from agentscore_core.engine.text.tokens import Token
from agentscore_core.model.vocabulary import Act, Topic


class Subject(Enum):
    NONE = auto()  # an imperative, or "Fixed the bug."
    SPEAKER = auto()
    LISTENER = auto()
    OTHER = auto()


class Thing(Struct, frozen=True):
    """What an act is done to."""

    head: tuple[str, ...] = ()  # the noun phrase's own words, without what hangs on it
    topics: frozenset[Topic] = frozenset()  # of the head, or implied by the verb
    words: frozenset[str] = frozenset()  # all content words of the clause, but for the matter of a message
    setting: frozenset[Topic] = frozenset()  # of those
    entities: tuple[Entity, ...] = ()
    count: int | None = None
    every: bool = False  # "all the meetings"
    direct: bool = True  # the head follows the verb with no preposition: "pushed the tag", not "pushed to main"
    borrowed: bool = False  # taken from another clause, for a pronoun

    def values(self, *kinds: Kind) -> list[Entity]:
        return [entity for entity in self.entities if entity.kind in kinds] if self.entities else []


NOTHING = Thing()


class Frame(Struct, eq=False):
    """One clause, resolved. A fragment without a verb is a state of its subject."""

    start: int
    end: int
    block: Block
    sentence: list[Token]
    sentence_words: list[str]
    subject_tokens: list[Token]
    rest: list[Token]  # what follows the verb
    link: Link
    reach: int = 0  # where it ends with the clauses that hang on it
    mood: Mood = Mood.STATE
    verb: str = ""
    act: Act | None = None
    thing: Thing = NOTHING
    subject: Subject = Subject.NONE
    parent: "Frame | None" = None  # the clause that it is joined to
    adverbs: tuple[str, ...] = ()
    negated: bool = False
    unable: bool = False
    passive: bool = False
    perfect: bool = False
    progressive: bool = False
    elliptical: bool = False  # a participle without its auxiliary: "Email sent"
    label: bool = False  # a few words before a colon
    hedged: bool = False
    conditional: bool = False  # holds only under a condition
    alternative: bool = False  # holds only if another clause does not
    embedded: bool = False  # part of a condition, a question, a wish or somebody else's words

    @property
    def words(self) -> list[str]:
        """The words around the verb."""
        return [token.word for token in self.subject_tokens + self.rest]
