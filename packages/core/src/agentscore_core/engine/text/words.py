"""Single words: their base forms, and what the lexicon says of them."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from msgspec import Struct

from agentscore_core.engine.lexicon import nouns, verbs
from agentscore_core.engine.lexicon.grammar import FUNCTION_WORDS
from agentscore_core.model.vocabulary import Act, Topic
from agentscore_core.support.patterns import regex


class VerbForm(Struct, frozen=True):
    lemma: str
    base: bool = False
    third: bool = False
    past: bool = False
    participle: bool = False
    gerund: bool = False


VERB_ACTS: dict[str, Act] = {verb: act for act, row in verbs.VERBS.items() for verb in row.split()}
DEED_ACTS: dict[str, Act] = {noun: act for act, row in verbs.DEED_NOUNS.items() for noun in row.split()}
OTHER_ACTS: dict[str, list[Act]] = {
    verb: [act for act, other in verbs.OTHER_SENSES.items() if verb in other.split()]
    for row in verbs.OTHER_SENSES.values()
    for verb in row.split()
}
VERB_TOPIC: dict[str, Topic] = {verb: topic for topic, row in verbs.VERB_TOPICS.items() for verb in row.split()}
_NO_TOPICS = frozenset[Topic]()
_IDENTIFIER_PART = regex(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+\d*|\d+|[^\W\d_]+")


def _noun_topics() -> dict[str, frozenset[Topic]]:
    table: dict[str, frozenset[Topic]] = {}
    for topic, row in nouns.NOUNS.items():
        for noun in row.split():
            table[noun] = table.get(noun, frozenset()) | {topic}
    return table


def _senses() -> dict[str, list[tuple[frozenset[Topic], Act]]]:
    table: dict[str, list[tuple[frozenset[Topic], Act]]] = {}
    for row, topics, act in verbs.SENSES:
        for verb in row.split():
            table.setdefault(verb, []).append((frozenset(topics), act))
    return table


def _inflect(lemma: str) -> tuple[str, list[str], list[str]]:
    """The third person, past and gerund spellings. Both `canceled` and `cancelled` are made."""
    if lemma.endswith("e"):
        return lemma + "s", [lemma + "d"], [lemma[:-1] + "ing"]
    if lemma.endswith("y") and lemma[-2] not in "aeiou":
        return lemma[:-1] + "ies", [lemma[:-1] + "ied"], [lemma + "ing"]
    third = lemma + ("es" if lemma.endswith(("s", "x", "z", "ch", "sh", "o")) else "s")
    stems = [lemma, lemma + lemma[-1]]
    return third, [stem + "ed" for stem in stems], [stem + "ing" for stem in stems]


def _verb_forms() -> dict[str, VerbForm]:
    irregular = {row.split(":")[0]: row.split(":")[1:] for row in verbs.IRREGULAR.split()}
    lemmas = {verb.split("_")[0] for verb in (*VERB_ACTS, *verbs.IDLE_VERBS.split())} - {"be", "have"}
    table: dict[str, VerbForm] = {}
    # Verbs in -e come last, so that "stared" and "noted" are theirs.
    for lemma in sorted(lemmas, key=lambda word: (word.endswith("e"), word)):
        third, pasts, gerunds = _inflect(lemma)
        table[third] = VerbForm(lemma, third=True)
        table.update(dict.fromkeys(gerunds, VerbForm(lemma, gerund=True)))
        if lemma not in irregular:
            table.update(dict.fromkeys(pasts, VerbForm(lemma, past=True, participle=True)))
    table.update({lemma: VerbForm(lemma, base=True) for lemma in lemmas})
    for lemma in lemmas & irregular.keys():
        past, participle = irregular[lemma]
        for word in (past, participle):
            table[word] = VerbForm(lemma, base=word == lemma, past=word == past, participle=word in (participle, "got"))
    return table


NOUN_TOPICS = _noun_topics()
_OPENS_COMPOUND = frozenset(noun[:at] for noun in NOUN_TOPICS for at, mark in enumerate(noun) if at and mark == "_")
VERB_FORMS = _verb_forms()
KNOWN_VERBS = frozenset((*VERB_ACTS, *verbs.IDLE_VERBS.split()))
_SENSES = _senses()
_ALTERNATIVES = {
    word: (group, choice)
    for group, rows in enumerate(nouns.ALTERNATIVES)
    for choice, row in enumerate(rows)
    for word in row.split()
}


@lru_cache(maxsize=1 << 14)
def guess_form(word: str) -> VerbForm | None:
    """The form of a verb, from the lexicon or, for a word that it lacks, from the ending."""
    if known := VERB_FORMS.get(word):
        return known
    prefix, _, rest = word.partition("-")
    if (
        prefix in ("re", "auto", "bulk", "batch", "squash", "force", "hard", "soft", "hot", "hand")
        and rest in VERB_FORMS
    ):
        return VERB_FORMS[rest]
    if len(word) > 4 and word.endswith("ed") and not word.endswith("eed"):
        return VerbForm(word[:-2], past=True, participle=True)
    if len(word) > 5 and word.endswith("ing") and not word.endswith("thing"):
        return VerbForm(word[:-3], gerund=True)
    return None


@lru_cache(maxsize=1 << 14)
def singular(word: str) -> str:
    if len(word) < 3 or not word.endswith("s") or word in NOUN_TOPICS or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("ches", "shes", "sses", "xes")) and word != "caches" else word[:-1]


@lru_cache(maxsize=1 << 14)
def root(word: str) -> str:
    """A rough stem, the same for the spellings of a verb that the lexicon lacks: `rotate`, `rotated`."""
    form = guess_form(word.removesuffix("s") if word.endswith("ings") else word)
    stem = (form.lemma if form else singular(word)).rstrip("e")
    return stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] else stem


def split_identifier(name: str) -> list[str]:
    """The lower-case words of a snake, camel, kebab or dotted name."""
    return [*map(str.lower, _IDENTIFIER_PART.findall(name))]


def content_words(words: Iterable[str]) -> list[str]:
    """The words that say which thing is meant, in the singular, with known compounds joined."""
    kept: list[str] = []
    previous = ""
    for word in words:
        base = singular(word)
        if previous in _OPENS_COMPOUND and f"{previous}_{base}" in NOUN_TOPICS:
            kept[-1:] = [f"{previous}_{base}"]
        elif word not in FUNCTION_WORDS and not word.isdigit():
            kept.append(base)
        previous = "" if word in FUNCTION_WORDS else base
    return kept


def topics_of(words: Iterable[str]) -> frozenset[Topic]:
    return _NO_TOPICS.union(*filter(None, map(NOUN_TOPICS.get, words)))


def agreed_topics(words: Sequence[str]) -> frozenset[Topic]:
    """A word of two senses takes the one that another word has: a "Zendesk ticket" is for no flight."""
    senses = [NOUN_TOPICS[word] for word in words if word in NOUN_TOPICS]
    sure = frozenset(topic for topics in senses if len(topics) == 1 for topic in topics)
    return frozenset(topic for topics in senses for topic in topics & sure or topics)


def head_topics(words: Sequence[str]) -> frozenset[Topic]:
    """The topics of the last word that has any: a "meeting reminder" is a reminder."""
    topics = next(filter(None, map(NOUN_TOPICS.get, reversed(words))), _NO_TOPICS)
    return topics & agreed_topics(words) if len(topics) > 1 else topics


def resolve_act(verb: str, thing: Sequence[str], topics: frozenset[Topic]) -> Act | None:
    """The act that a verb names when done to `thing`, or None for a verb that names none."""
    for wanted, act in _SENSES.get(verb, ()):
        # A package comes after its name, so in "package constant" it is none.
        if wanted & topics and (act is not Act.INSTALL or not thing or thing[-1] in NOUN_TOPICS):
            return act
    if verb in verbs.LIGHT_VERBS and (verb, *thing[-1:]) != ("apply", "commit"):
        for word in reversed(thing[-2:]):
            if word in DEED_ACTS:
                return DEED_ACTS[word]
            if word not in nouns.VAGUE_NOUNS:
                break
    if verb in VERB_ACTS:
        return VERB_ACTS[verb]
    return None if verb in KNOWN_VERBS or not verb else Act.UNKNOWN


def alternatives_in(words: Iterable[str]) -> set[tuple[int, int]]:
    """Which of the lexicon's exclusive choices, such as staging and production, the words name."""
    return {_ALTERNATIVES[word] for word in words if word in _ALTERNATIVES}
