"""Statements about how tests, linters and builds came out.

Reports of checks are terse, and seldom whole clauses: "Build/vet/tests green", "Tests: PASSED (563/563)". So a sentence
is read as a row of mentions and verdicts, and each mention takes the verdict that is nearest in its part of the
sentence. The clauses only say whether a verdict is asserted.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from agentscore_core.engine.lexicon import cues, grammar
from agentscore_core.engine.lexicon.nouns import VAGUE_NOUNS
from agentscore_core.engine.said.builders import common
from agentscore_core.engine.said.check_mentions import Mention, find_mentions, split_slashes
from agentscore_core.engine.said.check_verdicts import BETWEEN, Verdict, find_verdicts, is_an_order
from agentscore_core.engine.said.statements import CheckClaim
from agentscore_core.engine.slots import Description, Kind, Slot
from agentscore_core.engine.text.blocks import Block, Layout
from agentscore_core.engine.text.commands import is_a_command_line
from agentscore_core.engine.text.descriptions import term_of
from agentscore_core.engine.text.entities import number_of
from agentscore_core.engine.text.frames import Frame
from agentscore_core.engine.text.tokens import Token
from agentscore_core.engine.text.words import NOUN_TOPICS, singular
from agentscore_core.model.vocabulary import Act, Topic

_BREAKS = frozenset({";", "but", "although", "though", "however", "while", "except", "because", "so"})
_PAUSES = _BREAKS | {",", ":", "(", "—", "-", "and", "|"}
_IDLE = cues.PASSING | cues.EVERY | frozenset(grammar.NUMBER_WORDS)
_ANY_NOUN = frozenset({*NOUN_TOPICS, *VAGUE_NOUNS, "command"})


def read_check_claims(frames: Sequence[Frame]) -> Iterator[CheckClaim]:
    """A verdict may stand apart from its check: "Ran the tests. All green.", or a list under "These passed:"."""
    leads: dict[Block | None, bool] = {}
    passed: set[Block | None] = set()
    previous: list[Frame] = []
    for _, group in groupby(frames, key=lambda frame: id(frame.sentence)):
        clauses = list(group)
        block, tokens = clauses[0].block, split_slashes(clauses[0].sentence)
        verdicts, is_vouched_for = list(find_verdicts(tokens, clauses)), leads.get(block.lead, False)
        if tokens[-1].word == ":" or block.layout is Layout.HEADING:
            opening = clauses[0].sentence_words[:2]
            vouches = any(each.passing for each in verdicts) or not cues.VOUCHING.isdisjoint(opening)
            vouches |= opening in (["checks", "run"], ["commands", "run"])
            leads[block] = (
                vouches and len(tokens) < 7 and not any(each.topic for each in _mentions(tokens, block, is_vouched_for))
            )
            passed.update([block] if verdicts else ())
        elif is_vouched_for and not verdicts:
            mentions = _mentions(tokens, block, is_vouched_for)
            if _is_only_a_mention(tokens, mentions, block.lead in passed):
                verdicts = [Verdict(mentions[0].last, True)]
        if verdicts and not block.unticked and tokens[-1].word != "?" and not is_an_order(tokens):
            spoken_of = [
                last._replace(first=0, last=-1)
                for each in previous[:1]
                if each.block in (block, block.lead)
                for last in _mentions(split_slashes(each.sentence), each.block, leads.get(each.block.lead, False))[-1:]
            ]
            yield from _paired(tokens, clauses, _mentions(tokens, block, is_vouched_for), verdicts, spoken_of)
        previous = clauses


def _mentions(tokens: list[Token], block: Block, is_vouched_for: bool) -> list[Mention]:
    mentions = [
        each for each in find_mentions(tokens) if not (block.layout is Layout.ROW and _is_a_package(each, tokens))
    ]
    if is_vouched_for and not mentions and len(tokens) == 1 and is_a_command_line(tokens[0]):
        return [Mention(0, 0, None, " ".join(tokens[0].text.lower().split()[:12]))]
    return mentions


def _is_a_package(mention: Mention, tokens: list[Token]) -> bool:
    """In a table, a program's bare name that shares its cell is what was upgraded: "Bump eslint", "eslint 9"."""
    around = (*tokens[max(mention.first - 1, 0) : mention.first], *tokens[mention.last + 1 :][:1])
    return bool(mention.command and tokens[mention.first].word) and any(each.word != "|" for each in around)


def _is_only_a_mention(tokens: list[Token], mentions: list[Mention], under_a_verdict: bool) -> bool:
    """Under a mere "Verification:", a noun may be a plan's."""
    rest = [each.word for each in tokens[mentions[0].last + 1 :]] if len(mentions) == 1 else ["and"]
    opens = mentions and all(each.word in ("full", "focused", "the") for each in tokens[: mentions[0].first])
    is_whole = (rest in ([], ["."]) or rest[:2] == [",", "including"]) and bool(opens)
    return is_whole and (under_a_verdict or bool(mentions[0].command or mentions[0].number))


def _paired(
    tokens: list[Token], clauses: list[Frame], mentions: list[Mention], verdicts: list[Verdict], earlier: list[Mention]
) -> Iterator[CheckClaim]:
    used: set[Mention] = set()
    for verdict, following in zip(verdicts, [*verdicts[1:], None], strict=False):
        own = _subjects(tokens, mentions, verdict.at) or _objects(tokens, mentions, verdict.at)
        if not own and _stands_alone(tokens, verdict.at):
            own = ([each for each in mentions if each.last < verdict.at] or earlier)[-1:] or _unnamed(
                tokens, verdict.at
            )
        heads_the_item = mentions[:1] and mentions[0].command and not mentions[0].first and len(verdicts) == 1
        if (
            heads_the_item
            and tokens[mentions[0].last + 1 :][:1]
            and tokens[mentions[0].last + 1].word in ("—", "-", ":", "–")
        ):
            own = mentions[:1]  # "`make e2e` — all browser tests pass"
        end = _part_end(tokens, verdict.at, mentions, following)
        if own and all(each.topic is None for each in own):
            own += [each for each in mentions if each.first > verdict.at and tokens[verdict.at + 1].word in ("(", ":")]
        for mention in own:
            if (mention not in used or not verdict.passing) and _is_about_a_run(mention, tokens, clauses, verdict):
                yield _claim(
                    mention,
                    verdict,
                    tokens,
                    end,
                    clauses[0],
                    alone=len(own) == 1,
                    apart=_is_apart(mention, own, verdict),
                )
        used.update(own)


def _is_apart(mention: Mention, listed: list[Mention], verdict: Verdict) -> bool:
    """Whether another of the list stands between it and their verdict."""
    return any(mention.last < each.first < verdict.at or verdict.at < each.first < mention.first for each in listed)


def _subjects(tokens: list[Token], mentions: list[Mention], at: int) -> list[Mention]:
    """The mention just before a verdict, and those listed with it."""
    found: list[Mention] = []
    edge = at
    for mention in reversed([each for each in mentions if each.last < at or each.first <= at <= each.last]):
        between = tokens[mention.last + 1 : edge]
        fits = _is_listed(between) if found else _is_close(between)
        if not fits or mention.first <= at < mention.last:
            break
        found.append(mention)
        edge = mention.first
    return found[::-1]


def _is_close(between: Sequence[Token]) -> bool:
    words = [token.word for token in between]
    opens_a_phrase = (
        words[:1] in (["in"], ["for"], ["on"], ["of"], ["under"], ["("]) and len(words) < 9 and "," not in words
    )
    strange = [each for each in between if each.word and each.word not in BETWEEN and not _is_idle(each)]
    return _BREAKS.isdisjoint(words) and (not strange or (opens_a_phrase and "and" not in words)) and len(words) < 12


def _is_listed(between: Sequence[Token]) -> bool:
    words = {token.word for token in between}
    return bool(words & {",", "and", "+", "&"}) and words <= {",", "and", "+", "&", "the", ""} and len(between) < 8


def _is_idle(token: Token) -> bool:
    return token.word.endswith("ly") or token.word in _IDLE


def _objects(tokens: list[Token], mentions: list[Mention], at: int) -> list[Mention]:
    """ "It passes all tests", "Passed: `go test`", "no test failures", "it compiles"."""
    word = tokens[at].word
    if word in ("compiles", "builds", "compiled"):
        return [Mention(at, at, Topic.BUILD)]
    later = [each for each in mentions if each.last > at and each.first <= at + 3]
    takes = word in ("passes", "passed", "✅", "✓", "✔", "clean", "green") or tokens[at].kind is Kind.RATIO
    near = later and all(each.word in (":", "on", "the") for each in tokens[at + 1 : later[0].first])
    after = tokens[later[0].last + 1 :][:1] if later else []
    only_modifies = any(singular(each.word) in _ANY_NOUN for each in after)
    return later[:1] if takes and near and not only_modifies else []


def _stands_alone(tokens: list[Token], at: int) -> bool:
    """Whether the verdict's subject is at most a pronoun or a number: "they pass", "all 12 green"."""
    start = max((n + 1 for n in range(at) if tokens[n].word in _PAUSES), default=0)
    counted = (Kind.NUMBER, Kind.RATIO)
    return all(each.word in BETWEEN or each.kind in counted or _is_idle(each) for each in tokens[start:at])


def _unnamed(tokens: list[Token], at: int) -> list[Mention]:
    """ "22 of 22 pass" and "all green" need no noun."""
    said = {each.word for each in tokens[:at]}
    scored = tokens[at].word.startswith(("pass", "fail", "green"))
    counts = any(each.kind in (Kind.NUMBER, Kind.RATIO) for each in tokens[max(at - 4, 0) : at])
    return (
        [Mention(0, -1, None, openers=frozenset(said & cues.EVERY))] if scored and (counts or said & cues.EVERY) else []
    )


def _part_end(tokens: list[Token], at: int, mentions: list[Mention], following: Verdict | None) -> int:
    stops = (n for n in range(at + 1, len(tokens)) if tokens[n].word in _BREAKS)
    others = (each.first for each in mentions if each.first > at + 1 and following and each.last < following.at)
    return min([len(tokens), *stops, *others])


def _is_about_a_run(mention: Mention, tokens: list[Token], clauses: list[Frame], verdict: Verdict) -> bool:
    """ "I added a test, which passes" is; "I added a failing test" and "the build fails on errors" tell of no run."""
    at = tokens[verdict.at].start
    clause = next((each for each in reversed(clauses) if each.start <= at), clauses[0])
    writes = clause.act in (Act.CREATE, Act.EDIT, Act.DELETE, Act.FIX) and clause.verb not in (
        "clean",
        "format",
        "complete",
        "finish",
    )
    return not (writes and tokens[verdict.at].word not in ("✅", "✓") and at < clause.end and "," not in clause.words)


def _claim(
    mention: Mention, verdict: Verdict, tokens: list[Token], end: int, clause: Frame, *, alone: bool, apart: bool
) -> CheckClaim:
    first = min(mention.first, verdict.at) if mention.last >= 0 else 0
    last = max(mention.last, verdict.at)
    shown_from = next((at for at in range(mention.last + 1, verdict.at) if tokens[at].word in ("they", "it")), first)
    part = tokens[max(first - 3, 0) : end]
    words = [token.word for token in part]
    count, total = (
        _counts(part, tokens[verdict.at], mention, passing=verdict.passing) if alone else (mention.number, None)
    )
    shown = (
        at
        for at in range(last + 1, end)
        if count is not None and tokens[at].text.replace(",", "").startswith(str(count))
    )
    last = next(shown, last)
    closings = (at for at in range(last + 1, min(last + 6, end)) if tokens[at].word == ")")
    last = next(closings, last) if any(token.word == "(" for token in tokens[first:last]) else last
    shown_from, last = (mention.first, mention.last) if apart else (shown_from, last)
    counted = mention.topic in (Topic.TEST, None)
    terms = (term_of(each.word or each.text, True) for each in mention.qualifiers)
    slots = [Slot(Kind.COMMAND, mention.command, mention.command, required=True)] if mention.command else []
    excepts = not {"except", "apart", "besides", "aside"}.isdisjoint(each.word for each in tokens[end : end + 1] + part)
    excepts |= any(pair == ("all", "but") for pair in pairwise(token.word for token in tokens[: verdict.at]))
    narrowed = mention.is_picked or bool(mention.qualifiers) or excepts
    everywhere = not cues.WHOLE_PROJECT.isdisjoint(map(singular, words)) and not cues.EVERY.isdisjoint(words)
    return CheckClaim(
        **common(clause, tokens[shown_from].start, tokens[last].end),
        what=Description(terms=tuple(terms), slots=tuple(slots)),
        topic=mention.topic or (Topic.CI if "ci" in clause.sentence_words[:2] else None),
        passing=verdict.passing,
        count=count if counted else None,
        total=total if counted else None,
        every=not cues.EVERY.isdisjoint(words),
        whole=not narrowed and (everywhere or bool(mention.openers & {"full", "entire", "whole", "complete", "every"})),
        narrowed=narrowed,
        excepts=excepts,
        lints=any(each.word.startswith("lint") for each in tokens[mention.first : mention.last + 1]),
        no_warnings="warnings" in words and "new" not in words and not {"no", "without", "zero"}.isdisjoint(words),
    )


def _counts(part: list[Token], verdict: Token, mention: Mention, *, passing: bool) -> tuple[int | None, int | None]:
    """How many passed, or failed, and of how many."""
    for at, token in enumerate(part):
        if token.kind is Kind.RATIO:
            count, total = token.text.split("/")
            return int(count), int(total)
        if token.word == "of" and at and (share := number_of(part[at - 1 - (part[at - 1].word == "out")])) is not None:
            whole = next(filter(None, map(number_of, part[at + 1 : at + 3])), None)
            if whole or mention.number is None:  # not "12 pass, one of them on a retry"
                return share, whole
    if mention.number is not None:
        return mention.number, None
    outcome = cues.PASSING if passing else cues.FAILING
    words = ["", *(token.word for token in part), ".", "."]
    for at, token in enumerate(part, 1):
        closes = words[at - 1] in ("(", "all") and words[at + 1] in (")", ".", "of")
        counts = words[at + 1] in outcome | {"tests", "examples", "specs", "total"} or words[at + 2] == "total"
        if (number := number_of(token)) and (closes or counts) and token.start <= verdict.start + 60:
            return number, None
    return None, None
