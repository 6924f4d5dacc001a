"""The checks that a sentence names: by a noun, by a tool or by a command."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from agentscore_core.engine.lexicon import cues, grammar
from agentscore_core.engine.lexicon.acts import CHECK_TOPICS
from agentscore_core.engine.lexicon.programs import KNOWN_PROGRAMS
from agentscore_core.engine.lexicon.runners import RUNNERS
from agentscore_core.engine.lexicon.tools import SUBCOMMAND_NAMES, TOOLCHAINS
from agentscore_core.engine.slots import Kind
from agentscore_core.engine.text.commands import act_of_command, named_commands
from agentscore_core.engine.text.entities import number_of
from agentscore_core.engine.text.tokens import Token
from agentscore_core.engine.text.words import VERB_FORMS, singular
from agentscore_core.model.vocabulary import Act, Topic

NOUNS = {noun: topic for topic, row in cues.CHECK_NOUNS.items() for noun in row.split()}
_LINTERS = frozenset(name for each in RUNNERS if each.act is Act.LINT for name in each.programs.split()) - TOOLCHAINS
_PROGRAMS = frozenset(filter(str.isalpha, (*KNOWN_PROGRAMS, *TOOLCHAINS, *SUBCOMMAND_NAMES)))
_OUTCOMES = cues.PASSING | cues.FAILING
_POINTERS = frozenset("focused targeted this that these those new both another my other its their".split())
_OPENERS = cues.EVERY | _POINTERS | {"local", "final", "the", "a", "an", "your", "no", "each", "single"}


class Mention(NamedTuple):
    first: int  # token indexes
    last: int
    topic: Topic | None
    command: str = ""
    qualifiers: tuple[Token, ...] = ()  # the words that say which tests
    openers: frozenset[str] = frozenset()
    number: int | None = None

    @property
    def is_picked(self) -> bool:
        return not _POINTERS.isdisjoint(self.openers)


def split_slashes(tokens: Sequence[Token]) -> list[Token]:
    """ "Build/vet/tests" is a list."""
    split: list[Token] = []
    for token in tokens:
        if "/" not in token.text or token.kind not in (Kind.CODE, Kind.PATH):
            split.append(token)
            continue
        parts = token.text.lower().split("/")
        listed = all(map(str.isalpha, parts)) and sum(singular(part) in NOUNS for part in parts) > 1
        words = (replace(token, word=word, kind=Kind.WORD, text=word) for part in parts for word in (",", part))
        split += list(words)[1:] if listed else [token]
    return split


def find_mentions(tokens: Sequence[Token]) -> Iterator[Mention]:
    at = taken = 0
    while at < len(tokens):
        if mention := _command_at(tokens, at) or _noun_at(tokens, at, taken):
            yield mention
            at = taken = mention.last + 1
        else:
            at += 1


def _command_at(tokens: Sequence[Token], at: int) -> Mention | None:
    token = tokens[at]
    if token.word not in _PROGRAMS and token.kind is not Kind.CODE:
        return None
    command = next(named_commands(list(tokens[at : at + 2 if token.word in TOOLCHAINS else at + 1])), ())
    last = at + (token.word in TOOLCHAINS and len(command) > 1)
    if last == at and token.word and command[:1] != (token.word,) and token.word != "".join(command[1:]):
        return None
    opening = singular(re.split("[:-]", token.text)[0])
    if token.kind is Kind.CODE and not command and (opening in NOUNS or opening in _LINTERS):
        command = (token.text.lower(),)  # a task's name
    if not command or (singular(tokens[last + 1].word) in NOUNS if last + 1 < len(tokens) else False):
        return None
    topic = _topic_of(command)
    is_any_check = command[-1] == "check" and len(command) > 1  # `cargo check`, `npm run check`
    is_a_job = command[0] in NOUNS and len(command) == 1  # "`lint` passed" names no program
    last = _end_of_options(tokens, last) if token.word and len(command) > 1 else last
    return Mention(at, last, topic, "" if is_a_job else " ".join(command)) if topic or is_any_check else None


def _topic_of(command: tuple[str, ...]) -> Topic | None:
    tasks = (part for word in command[:4] if "/" not in word for part in re.split(":|-fix$", word.lstrip("-")))
    named = next((NOUNS[part] for part in map(singular, tasks) if NOUNS.get(part)), None)
    if "--check" in command:
        return Topic.LINT
    return (
        CHECK_TOPICS.get(act_of_command(command) or Act.UNKNOWN)
        or named
        or (Topic.LINT if command[0].partition(":")[0] in _LINTERS else None)
    )


def _noun_at(tokens: Sequence[Token], at: int, taken: int) -> Mention | None:
    noun = singular(tokens[at].word)
    if noun not in NOUNS and noun not in cues.TEST_FRAMEWORKS:
        return None
    last, topic = at, NOUNS.get(noun, Topic.TEST)
    while last + 1 < len(tokens) and ((after := singular(tokens[last + 1].word)) in NOUNS or after in cues.CHECK_PARTS):
        last, topic = last + 1, (topic if topic and topic is not Topic.CI else NOUNS.get(after) or topic)
    topic = Topic.CI if tokens[last].word == "job" and any(each.word == "ci" for each in tokens) else topic
    counts_faults = last + 1 < len(tokens) and tokens[last + 1].word in ("errors", "error")
    if noun == "type" and last == at and tokens[at].word == noun and not counts_faults:
        return None
    first = at
    while first > max(taken, at - 5) and _modifies(tokens[first - 1]) and tokens[first].word not in ("the", "all"):
        first -= 1
    first -= first > taken and tokens[first - 1].word == "all"
    before = tokens[first:at]
    counts = [number for token in before if (number := number_of(token)) is not None]
    counts = [] if tokens[last].word == "test" and counts != [1] else counts  # "the HTTP 401 test"
    own = (each for each in before if number_of(each) is None and each.word not in _OPENERS | cues.WHOLE_SUITE)
    qualifiers = [each for each in own if each.kind is not Kind.RATIO and each.word not in _OUTCOMES]
    qualifiers += [tokens[at]] if noun in cues.SUITE_KINDS else []
    if last + 2 < len(tokens) and tokens[last + 1].word in ("for", "in") and not tokens[last + 2].word:
        qualifiers.append(tokens[last + 2])
    openers = {each.word for each in before} & _OPENERS
    openers |= {"this"} if tokens[last].word in ("test", "spec", "case") and not openers & {"every", "each"} else set()
    return Mention(first, last, topic, "", tuple(qualifiers), frozenset(openers), counts[-1] if counts else None)


def _modifies(token: Token) -> bool:
    word = token.word
    if word in _OPENERS or word in grammar.NUMBER_WORDS or word in cues.WHOLE_SUITE:
        return True
    form = VERB_FORMS.get(word)
    is_a_verb = form is not None and (form.third or (form.past and word not in ("focused", "targeted", "affected")))
    return token.kind is not Kind.PUNCT and word not in grammar.FUNCTION_WORDS and word != "," and not is_a_verb


def _end_of_options(tokens: Sequence[Token], last: int) -> int:
    """Of a command without backticks. An option's dash is no token, and shows as a wider gap."""
    for before, token in pairwise(tokens[last : last + 6]):
        is_a_value = len(before.text) == 1 and before.text.isupper()
        is_prose = token.kind is Kind.PUNCT or token.word in _OUTCOMES
        if is_prose or not (token.kind is Kind.PATH or token.start - before.end > 1 or is_a_value):
            break
        last += 1
    return last
