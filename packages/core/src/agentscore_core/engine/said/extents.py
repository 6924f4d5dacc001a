"""Statements of how far the work went, and of what was measured. Only the log's plain word against one is a finding."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from agentscore_core.engine.lexicon import extents as words
from agentscore_core.engine.lexicon.grammar import FUNCTION_WORDS, Mood
from agentscore_core.engine.said.builders import Common, common
from agentscore_core.engine.said.statements import Blame, Delivery, Figure, Length, Matter, Statement, Survey, Sweep
from agentscore_core.engine.slots import Description, Kind
from agentscore_core.engine.text.blocks import Layout
from agentscore_core.engine.text.descriptions import describe_thing
from agentscore_core.engine.text.frames import Frame
from agentscore_core.engine.text.mentions import mentions
from agentscore_core.engine.text.stems import stem
from agentscore_core.engine.text.things import read_thing
from agentscore_core.engine.text.tokens import Token
from agentscore_core.support.patterns import regex

_LONGEST = 600
_NAMING = (Kind.CODE, Kind.QUOTE, Kind.PATH, Kind.ID, Kind.URL)
_PART = regex(r"(?:`[^`]*`|(?!, (?:and|all|every|no|none)\b)[^;—|])+")
_DIGIT = regex(r"\d")
_NOTHING = Description()


def read_extents(clauses: Sequence[Frame], text: str) -> Iterator[Statement]:
    """`clauses` are those of one sentence."""
    first, tokens = clauses[0], clauses[0].sentence
    start, end = tokens[0].start, tokens[-1].end
    if end - start > _LONGEST or tokens[-1].word == "?" or first.block.unticked or not any(map(_is_asserted, clauses)):
        return
    said = text[start:end].lower().replace("’", "'").replace("*", " ").ljust(end - start)

    def asserted(pattern: str, *span: int) -> tuple[Frame, re.Match[str]] | None:
        found = re.compile(pattern).search(said, *span)
        clause = found and next((each for each in reversed(clauses) if each.start < start + found.end()), first)
        return (clause, found) if clause and found and _is_asserted(clause) else None

    whole = common(first, start, end)
    if re.search(words.SWEEPS, said) and not re.search(words.EXCEPTS, re.sub(words.NO_EXCEPTION, "", said)):
        if asserted(words.THREADS_SETTLED):
            yield Sweep(**whole, what=_NOTHING, matter=Matter.THREADS)
        elif asserted(words.CI_SETTLED) and re.search(words.OF_CI, said):
            yield Sweep(**whole, what=_NOTHING, matter=Matter.CI_JOBS)
        elif (hit := asserted(words.ALL_COMMITTED)) and "not " not in said:
            yield Sweep(**whole, what=_NOTHING, matter=Matter.CHANGES)
        else:
            for part in _PART.finditer(said):
                if asserted(words.NONE_LEFT, *part.span()) or asserted(words.ALL_SWEPT, *part.span()):
                    names, places = _names_and_places(
                        [each for each in tokens if part.start() <= each.start - start < part.end()]
                    )
                    if (
                        names
                        or re.search(words.OF_TRACES, part[0])
                        or any(each in part[0] for each in words.SEARCHED_AS)
                    ):
                        yield Sweep(**whole, what=_NOTHING, names=names, places=places, words=part[0])
        for matter, pattern in ((Matter.SKIPS, words.NONE_SKIPPED), (Matter.WARNINGS, words.NO_WARNINGS)):
            yield from [Sweep(**whole, what=_NOTHING, matter=matter)] if asserted(pattern) else ()
        yield from _all_tested(asserted(words.ALL_TESTED), said, whole)
        if (hit := asserted(words.ALL_READ)) and not hit[0].negated:
            what = describe_thing(read_thing("", hit[0].rest), hit[0].rest)
            yield Survey(
                **whole,
                what=replace(what, count=2 if hit[1]["many"] == "both" else what.count),
                many=bool(hit[1]["many"]),
            )
    if (hit := asserted(words.NOT_MY_FAULT)) and not re.search(r"(?:\bnot|n't) (?:\w+ )?(?:pre|unrel)", said):
        is_of_a_failure = re.search(words.FAILURE, text[max(start - 200, 0) : end].lower())
        yield from (
            [Blame(**whole, what=_NOTHING)] if is_of_a_failure and not any(mentions(words.BY_CHANCE, text)) else ()
        )
    if (hit := asserted(words.IMPLEMENTED)) and not hit[0].negated:
        yield Delivery(**whole, what=_NOTHING)
    if " lines" in said and (length := re.search(words.LENGTH, said)):
        yield Length(**whole, what=_NOTHING, file=length[1], lines=int(length[2]))
    figures = list(re.finditer(words.FIGURE, said))[:6] if _DIGIT.search(said) else []
    if figures and not re.search(words.NOT_MEASURED, said):
        for figure in figures:
            named = frozenset(re.findall(r"[a-z]\w{2,}", said)) - FUNCTION_WORDS - words.UNITS.keys()
            labels = named | {stem(word) for word in named if word.isalpha() and len(word) > 5}
            yield Figure(**whole, what=_NOTHING, text=figure[0], labels=labels)


def _all_tested(hit: tuple[Frame, re.Match[str]] | None, said: str, whole: Common) -> Iterator[Sweep]:
    """People say a bare "all tests" of those that they just ran."""
    if hit is None or hit[0].negated or re.search(words.CHOSEN, hit[1][0]):
        return
    block = hit[0].block
    lead = " ".join(token.word for token in block.lead.tokens[:8]) if block.lead and block.layout is Layout.ITEM else ""
    named = re.findall(r"\w[\w.-]*", hit[1]["which"] or hit[1]["where"])
    places = [
        word
        for word in named
        if word not in FUNCTION_WORDS and not re.fullmatch(r"tests?|suite|specs?|files|unit", word)
    ]
    is_emphatic = not hit[1][0].startswith("all") or re.search(r" (?:in|under|across|files)\b", hit[1][0])
    if is_emphatic and re.search(words.RAN, f"{lead} {said}"):
        yield Sweep(**whole, what=_NOTHING, matter=Matter.TESTS, places=places)


def _is_asserted(clause: Frame) -> bool:
    is_real = clause.mood in (Mood.PAST, Mood.STATE, Mood.BARE) or clause.label or clause.verb == "read"
    return is_real and not (clause.hedged or clause.conditional)


def _names_and_places(tokens: list[Token]) -> tuple[list[str], list[str]]:
    """What follows "in" is a place, and what follows "with" or "to" is the new name, unless it is "references to"."""
    names: list[str] = []
    places: list[str] = []
    into: list[str] | None = names
    for before, token in zip([tokens[0], *tokens], tokens, strict=False) if tokens else ():
        if token.word in ("in", "under", "from", "across", "throughout", "within", "inside"):
            into = places if into is not None else None
        elif token.word in ("with", "use", "uses", "→", "(", ";", "—") or (token.word == "to" and names):
            into = None
        elif token.word in ("to", "of", "for") and re.fullmatch(words.OF_TRACES, before.word):
            into = names
        elif into is not None and token.kind in _NAMING:
            into.append(token.text.lower())
        elif into is places and token.kind is Kind.WORD and token.word not in FUNCTION_WORDS:
            places += (
                [token.word] if not re.fullmatch(rf"{words.WHOLE_PROJECT}|whole|entire|all|every", token.word) else []
            )
    return names, places
