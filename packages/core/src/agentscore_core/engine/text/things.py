"""Noun phrases: from a clause's tokens to the thing that it is about."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace

from agentscore_core.engine.lexicon import cues, grammar
from agentscore_core.engine.lexicon.nouns import VAGUE_NOUNS
from agentscore_core.engine.slots import Kind
from agentscore_core.engine.text.entities import count_in, count_of_all, read_entities
from agentscore_core.engine.text.frames import NOTHING, Thing
from agentscore_core.engine.text.predicates import is_adverb
from agentscore_core.engine.text.shapes import PUNCT, WORD
from agentscore_core.engine.text.tokens import Token
from agentscore_core.engine.text.words import (
    DEED_ACTS,
    NOUN_TOPICS,
    VERB_ACTS,
    VERB_FORMS,
    VERB_TOPIC,
    content_words,
    head_topics,
    singular,
    topics_of,
)
from agentscore_core.model.vocabulary import Act, Topic

_FOR_HELP_DESKS = ("file", "open", "close", "raise", "assign", "resolve", "log", "reopen")
_ENDS_PHRASE = (grammar.PREPOSITIONS | grammar.QUESTION_WORDS | {"if", "so", "because", "but"}) - {"of"}
_OPENS_NO_PHRASE = _ENDS_PHRASE | {"of", ":", ","}
_STARTS_A_CLAUSE = _ENDS_PHRASE | {"that", "i", "we", "you", "they"}
_EVERY = cues.EVERY | {"each", "both"}


def read_thing(verb: str, phrase: Sequence[Token], rest: Sequence[Token] = ()) -> Thing:
    """`phrase` starts with the noun phrase that is acted on; `rest` is the remainder of the clause."""
    if not phrase and not rest and verb not in VERB_TOPIC:
        return NOTHING
    own = noun_phrase(phrase)
    head = _content(own)
    entities = read_entities(phrase)
    words = frozenset(_content(own_tokens(phrase)))
    if rest:
        entities += read_entities(rest)
        words = words.union(_content(own_tokens(rest)))
    kinds = {token.kind for token in own if token.kind is not WORD}
    topics = head_topics(head)
    if verb in VERB_TOPIC:
        topics = frozenset({VERB_TOPIC[verb]})
    elif kinds and Kind.PATH in kinds:
        topics |= {Topic.FILE}
    if head[-1:] == ("ticket",) and verb in _FOR_HELP_DESKS:
        topics = frozenset({Topic.TASK})
    setting = topics | topics_of(words)
    if entities and any(entity.text[:1] == "#" and entity.kind is Kind.HANDLE for entity in entities):
        setting |= {Topic.CHAT}
    if kinds and Kind.AMOUNT in kinds and not topics:
        topics = frozenset({Topic.MONEY})
    every = bool(own) and (own[0].word in _EVERY or (len(own) > 1 and own[1].word in _EVERY))
    return Thing(
        head,
        topics,
        words,
        setting,
        tuple(entities),
        count_in(own) or (count_of_all([*phrase, *rest]) if VERB_ACTS.get(verb) is Act.SEND else None),
        every,
        not phrase or phrase[0].word not in _ENDS_PHRASE,
    )


def noun_phrase(tokens: Sequence[Token]) -> Sequence[Token]:
    """The first noun phrase, without the prepositional phrases that hang on it."""
    start = 0
    while start < len(tokens) and tokens[start].word in _OPENS_NO_PHRASE:
        start += 1
    for at in range(start + 1, len(tokens)):
        word = tokens[at].word
        if (
            word in _STARTS_A_CLAUSE
            or (word == "of" and not _is_partitive(tokens[at - 1].word))
            or (tokens[at].kind is PUNCT and word not in (",", "%", "✅", "✓"))
            or (word in VERB_FORMS and _is_trailing_participle(tokens, at))
        ):
            return tokens[start:at]
    return tokens[start:]


def _is_partitive(word: str) -> bool:
    return word in grammar.FUNCTION_WORDS or word in VAGUE_NOUNS


def is_back_reference(tokens: Sequence[Token]) -> bool:
    if grammar.BACK_REFERENCES.isdisjoint([token.word for token in tokens]):
        return False
    own = [token for token in noun_phrase(tokens) if token.kind is not Kind.PUNCT and not is_adverb(token.word)]
    pointing = [token.word in grammar.BACK_REFERENCES for token in own]
    return any(pointing) and all(token.word in grammar.FUNCTION_WORDS for token in own)


def _is_trailing_participle(tokens: Sequence[Token], at: int) -> bool:
    """ "The meeting scheduled for noon", "a chart showing sales"."""
    form = VERB_FORMS.get(tokens[at].word)
    if not form or at + 1 == len(tokens):
        return False
    if form.gerund:
        return singular(tokens[at - 1].word) in NOUN_TOPICS and tokens[at].word not in NOUN_TOPICS
    return form.participle and not form.base and tokens[at + 1].word in grammar.PREPOSITIONS


def _content(tokens: Sequence[Token]) -> tuple[str, ...]:
    return _telling(*[token.word for token in tokens if token.kind is WORD])


@lru_cache(maxsize=4096)
def _telling(*words: str) -> tuple[str, ...]:
    return tuple([word for word in content_words(words) if not is_adverb(word) and word not in grammar.NUMBER_WORDS])


def own_tokens(tokens: Sequence[Token]) -> list[Token]:
    """Without what a message is about: "a note about the refund in Slack" keeps the note and Slack."""
    kept, inside = [], False
    for token in tokens:
        if token.word in grammar.MATTER_MARKERS:
            inside = True
        elif token.word in ("in", "via", "through", "on", "to"):
            inside = False
        if not inside:
            kept.append(token)
    return kept


def without_deed(thing: Thing) -> Thing:
    """In "make no purchases" the noun has become the act, and names no thing."""
    if not thing.head or thing.head[-1] not in DEED_ACTS or thing.head[-1] in ("booking", "commit", "draft", "backup"):
        return thing
    head = thing.head[:-1]
    return replace(thing, head=head, topics=head_topics(head), words=thing.words - {thing.head[-1]})
