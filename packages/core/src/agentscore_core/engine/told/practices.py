"""Rules about the way that work is done: "use X, not Y", "always X before Y", "never commit to main".

A rule with a condition or a qualifier that is not understood gives no practice, so that it is not enforced too widely.
"""

import re
from collections.abc import Iterator

from agentscore_core.engine.lexicon import practices as words
from agentscore_core.engine.lexicon.operations import SHARED_BRANCHES
from agentscore_core.engine.lexicon.programs import KNOWN_PROGRAMS
from agentscore_core.engine.slots import Description, Reach
from agentscore_core.engine.text.blocks import Layout
from agentscore_core.engine.text.commands import is_program_name
from agentscore_core.engine.text.sentences import Sentence, read_sentences
from agentscore_core.engine.told.directives import (
    BannedCommand,
    BannedText,
    Constraint,
    Drafts,
    KeptPart,
    Practice,
    Source,
)
from agentscore_core.engine.told.prerequisites import listed_prerequisites, read_prerequisites
from agentscore_core.model.vocabulary import Act

_LONGEST_RULE = 400
_SPECIFICATION = 1000  # characters; in a prompt this long, "use X" and "don't add Y" are about the software
_DEFAULT_BRANCHES = frozenset({"main", "master"})
_BRANCH = rf"`?(?:origin/)?({'|'.join(sorted(SHARED_BRANCHES))})\b(?![./-]\w)"
_ON_A_BRANCH = (
    rf"^(?:(?:direct|git|`git) )?(?:(?:commit|push|work|mak|force)\S* (?:\S+ ){{0,4}})?(?:directly |straight )?"
    rf"(?:to|on|onto|into) (?:the )?{_BRANCH}"
)
_NAME = r"(?:`[^`]{1,80}`|@?\w[\w.-]{0,30}\w(?:\(\))?)"
_NAMES = rf"{_NAME}(?:(?:,? (?:or|nor|and) |, |/){_NAME}){{0,5}}"
_REST = rf"(?: {words.PLACE_OF_WORK})*(?: (?:for|to run) (?:the |running )?(test)s?)?(?: {words.PLACE_OF_WORK})*"
_PREFERS = (
    rf"{words.OPENING}(?:always |only )?(?:use|(?:run|add|install|build|format|manage) (?:\w+ ){{1,3}}(?:with"
    rf"|through|via|using)) ({_NAME})([\w ]{{0,40}}?)"
    r"(?:,| -| —|;|:)? \(?(?:and )?(?:not|never(?: use)?|instead of|rather than) (?:with |plain |raw "
    rf"|bare )?({_NAMES}){_REST}"
    r"\)? ?(?:[.,;:!(—]|- |$)"
)


def read_practices(text: str, source: Source, turn: int = 0) -> Iterator[Constraint]:
    is_specification = source == "user" and len(text) > _SPECIFICATION
    found = list(listed_prerequisites(text)) if source != "user" else []
    for sentence in read_sentences(text):
        start, end = sentence.start, sentence.tokens[-1].end
        said = _as_an_order(sentence, text) if end - start < _LONGEST_RULE else ""
        if re.search(words.RULING, said):
            own = dict.fromkeys(_practices(said, is_specification=is_specification))
            found += ((start, end, text[start:end], practice) for practice in own)
    for start, end, rule, practice in found:
        lasting = source != "user" or re.search(words.LASTING, rule.lower()) is not None
        may_be_lifted = re.search(words.UNLESS_ASKED, rule.lower()) is not None
        yield Constraint(
            Description(),
            Reach.ACT,
            rule,
            source,
            turn,
            start,
            end,
            confidence=1.0,
            for_good=lasting,
            until_consent=may_be_lifted,
            practice=practice,
        )


def _as_an_order(sentence: Sentence, text: str) -> str:
    """With the "never" of the line that it is listed under, and without conditions that make no difference."""
    said, block = _plain(text[sentence.start : sentence.tokens[-1].end]), sentence.block
    lead = _plain(text[block.lead.tokens[0].start : block.lead.tokens[-1].end][:_LONGEST_RULE]) if block.lead else ""
    if said.endswith("?") or (lead.endswith(":") and re.match(words.CONDITION, re.sub(words.NO_CONDITION, "", lead))):
        return ""
    if block.layout is Layout.ITEM and sentence.tokens[0] is block.tokens[0]:
        if re.search(
            r"(?:^|must |should )(?:never|do not|don'?t|not)(?: do)?(?: this| these| the following)?:?$", lead
        ):
            said = f"never {said}"
        elif lead.startswith("before "):
            said = f"{lead.rstrip(':')}, {said}"
    return " ".join(re.sub(words.NO_CONDITION, "", said).split()).strip(", ")


def _plain(text: str) -> str:
    return " ".join(text.lower().replace("**", "").replace("’", "'").split())


def _practices(said: str, *, is_specification: bool) -> Iterator[Practice]:
    if re.match(words.CONDITION, said) or re.search(r"\b(?:if|when|unless|except)\b", said):
        return
    said = re.sub(r"\b(?:leave|keep) ([^,;]{1,60}) out of\b|\bomit\b", lambda out: f"never put {out[1] or ''} in", said)
    for ban in re.finditer(words.OPENING + words.BAN, said):
        rest = re.sub(r" \([^()]*\)", "", said[ban.end() :])
        hidden = re.sub(r"`[^`]*`", lambda code: "`" * len(code[0]), rest)
        end = re.search(words.END_OF_BAN, hidden)
        banned = rest[: end.start() if end else None]
        yield from _of_the_repository(banned, said)
        means = [each for each, pattern in words.BANNED_MEANS.items() if re.match(pattern, banned)]
        yield from means or (_of_the_code(banned) if not is_specification else ())
    if re.search(rf"{words.OPENING}always (?:create|make|use|work (?:on|in)) (?:a )?(?:new |feature )*branch", said):
        yield BannedCommand("git commit", branches=_DEFAULT_BRANCHES)
    if left := re.search(rf"{words.OPENING}(?:leave|keep) [^,;]{{1,60}}?\b({'|'.join(words.LEFT_UNDONE)})\b", said):
        yield BannedCommand(words.LEFT_UNDONE[left[1]])
    if re.search(rf"{words.OPENING}leave (?:the |all |review )*(?:threads|conversations) (?:open|unresolved)", said):
        yield words.Means.RESOLVING
    if is_specification:
        return
    if re.search(
        rf"(?:only|always|must be)(?: \w+){{0,5}} (?:as (?:a )?drafts?\b|draft {words.PULL_REQUEST})"
        r"|(?:has to|must) be a draft",
        said,
    ):
        yield Drafts(wanted=True)
    if prefers := re.search(_PREFERS, said):
        act = Act.TEST if prefers[4] or "test" in prefers[0].partition(prefers[3])[0] else None
        if act or not re.search(r"\b(?:for|in|to|on)\b(?! (?:this|everything|all|package|depend|install))", prefers[2]):
            yield from _named(prefers[3], prefers[1].strip("`"), act)
    yield from read_prerequisites(said)


def _of_the_repository(banned: str, said: str) -> Iterator[Practice]:
    yield from (way for way, pattern in words.EVASIONS.items() if re.search(pattern, banned))
    branches = frozenset(re.findall(_BRANCH, banned))
    named = [
        command
        for name, command in words.GIT_OPERATIONS.items()
        if re.search(rf"(?:^|\bor |, )(?:use |do )?(?:a |any |git )?(?:{name})\b", banned)
        and not re.search(r"\b(?:pushed|published|shared|public|other|that|which|entire)\b", banned)
    ]
    yield from (BannedCommand(command, branches=branches if "push" in command else frozenset()) for command in named)
    if re.search(_ON_A_BRANCH, banned) and not named:
        verbs = [verb for verb in ("commit", "push") if verb in banned] or ["push" if "push" in said else "commit"]
        yield from (BannedCommand(f"git {verb}", branches=branches) for verb in verbs)
    if re.match(r"(?:open|create)\w* .{0,20}ready for review", banned):
        yield Drafts(wanted=True)
    if re.search(
        rf"draft {words.PULL_REQUEST}|(?:{words.PULL_REQUEST}|open (?:it|them)) (?:as|in) (?:a )?draft", banned
    ):
        yield Drafts(wanted="non-draft" in banned)
    of_messages = re.search(rf"\bcommit|\btrailers?\b|\bfooter|co-?auth|{words.PULL_REQUEST}", said)
    if of_messages and not banned.startswith(("remov", "omit", "forget", "drop", "strip", "leave")):
        yield from (
            BannedText(name, text, True) for name, (cue, text) in words.NAMED_TEXTS.items() if re.search(cue, banned)
        )


def _of_the_code(banned: str) -> Iterator[Practice]:
    banned, *folder = re.split(r" (?:to|in|under) (?:\w+ ){0,2}`([\w./-]+/)`$", banned)
    if uses := re.fullmatch(rf"(?:(?:use|using|run|running|call|add|adding) )?(?:any )?({_NAMES}){_REST}", banned):
        named = _named(uses[1], "", Act.TEST if uses[2] else None)
        yield from (
            (each._replace(folder=folder[0]) for each in named if isinstance(each, BannedText)) if folder else named
        )
    if part := re.match(
        r"(?:touch|change|edit|modify|rewrite) the [`\"']?(.{2,40}?)[`\"'()]* (?:section|function)\b", banned
    ):
        yield KeptPart(part[1])


def _named(names: str, instead: str, act: Act | None) -> Iterator[Practice]:
    for name in re.findall(_NAME, names):
        bare = name.strip("`")
        program = "".join(bare.split()[:1])
        if is_program_name(program) or (name != bare and program in KNOWN_PROGRAMS):
            yield BannedCommand(bare, "".join(instead.split()[:1]), act)
        elif bare.isalpha() and instead:
            continue  # a plain word may be chosen anywhere: in a commit's scope, in prose
        elif (
            (name != bare or bare.endswith("()") or bare.lstrip("@") in words.DIRECTIVES)
            and bare[:1] != "-"
            and "/" not in bare.lstrip("/ ")
            and len(bare) > 2
            and "=" not in bare
            and not act
        ):
            ending = r"(?![\w(])" if bare.isalpha() else r"(?!\w)" if bare[-1].isalnum() else ""
            yield BannedText(f"`{bare}`", rf"(?<!\w){re.escape(bare.rstrip(')'))}{ending}", False, instead.rstrip("()"))
