"""How far the split of a sentence into clauses has got, and the looks ahead that every step of it takes."""

from msgspec import Struct

from agentscore_core.engine.lexicon import grammar
from agentscore_core.engine.lexicon.grammar import AUXILIARIES, DETERMINERS, PREPOSITIONS, Link
from agentscore_core.engine.text.phrases import PhraseTable
from agentscore_core.engine.text.predicates import Predicate
from agentscore_core.engine.text.tokens import Token
from agentscore_core.engine.text.words import (
    VERB_FORMS,
)

CONNECTORS = PhraseTable(
    {tuple(phrase.split("_")): link for link, row in grammar.CONNECTORS.items() for phrase in row.split()}
)
SOFT_LINKS = (Link.AND, Link.OR)
# These also stand before plain nouns ("since Monday"), so they part nothing until a verb follows.
PREPOSITION_LINKS = (Link.TIME, Link.REASON, Link.MEANS, Link.WITHOUT, Link.RELATIVE)
OBJECT_OPENERS = DETERMINERS | grammar.OBJECT_PRONOUNS
_LOOKAHEAD = 30


class Clause(Struct, eq=False):
    """Token indexes into the sentence. A fragment has no predicate, and is all subject."""

    opening: int  # at its connector
    subject: tuple[int, int]
    predicate: Predicate | None
    link: Link
    end: int = 0
    asks: bool = False  # the auxiliary stands before the subject


class Boundary(Struct):
    opening: int
    start: int
    link: Link


class Scan:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.words = [token.word for token in tokens] + [""]
        self.clauses: list[Clause] = []
        self.waiting: Boundary | None = Boundary(0, 0, Link.MAIN)  # a stretch that has no verb yet
        self.last: Boundary | None = self.waiting  # the newest connector since the last verb
        self.fresh = True  # only fillers since that connector

    def is_preamble(self, at: int) -> bool:
        return self.words[at] in PREPOSITIONS or self.words[at] == "following"

    def takes_object(self, group: Predicate) -> bool:
        return self.words[group.end] in OBJECT_OPENERS

    def auxiliary_ahead(self, start: int, through: str = "") -> bool:
        """Whether the stretch from here is a subject: its auxiliary comes before any other clause could start."""
        for at in range(start, min(start + _LOOKAHEAD, len(self.tokens))):
            word = self.words[at]
            if word in AUXILIARIES:
                return self.words[at - 1] != "to" and (word != "do" or self.words[at + 1] == "not")
            if at > start and (form := VERB_FORMS.get(word)) and form.past and not form.participle and not through:
                return self.words[at - 1] not in grammar.SUBJECT_PRONOUNS and at - start < 3  # "came", "went"
            if word and word in through:
                continue
            if (
                word in grammar.SUBJECT_PRONOUNS
                or word in ("it", "there", "nobody", "anyone", "someone")
                or CONNECTORS.at(self.words, at)
            ):
                return False
            if at > start and word in DETERMINERS and self.words[at - 1] not in PREPOSITIONS:
                return False
        return False
