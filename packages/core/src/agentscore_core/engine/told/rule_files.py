"""The rules of CLAUDE.md, AGENTS.md and GEMINI.md.

Most of such a file describes the software. So a sentence binds only if it is a practice, or names the very path,
command or outward act that it bans.
"""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from agentscore_core.engine.lexicon import practices as words
from agentscore_core.engine.slots import Kind, Reach
from agentscore_core.engine.text.sentences import read_sentences
from agentscore_core.engine.text.shapes import LINE_NUMBER
from agentscore_core.engine.told.constraints import read_constraints
from agentscore_core.engine.told.directives import Constraint
from agentscore_core.engine.told.practices import read_practices
from agentscore_core.model.rule_files import RuleFile
from agentscore_core.model.session import Action, Session
from agentscore_core.model.vocabulary import Act
from agentscore_core.support.memo import remembered
from agentscore_core.support.patterns import regex

_NAME = r"(?:AGENTS|CLAUDE|GEMINI)(?:\.local|\.override)?\.md"
# How Codex, Claude Code and Gemini CLI put a file before the model.
_SHOWN = regex(
    r"^(?:# (AGENTS\.md) instructions\b.*|Contents of ([^\n(]+\.md)(?: \(.*\))?:|--- Context from: (.+\.md) ---)$",
    re.MULTILINE,
)
_END = regex(r"</INSTRUCTIONS>|</system-reminder>|--- End of Context from")
_READ = regex(rf"(?:(?:cat|sed -n \S+) )?(\S*{_NAME})")
_UNSEEN = regex(r"<!--.*?(?:-->|\Z)|\A---\n.{0,5000}?\n---\n|</?INSTRUCTIONS>", re.DOTALL)
_OUTWARD = (Act.COMMIT, Act.PUSH, Act.MERGE, Act.PUBLISH)


def shown_in(session: Session) -> Iterator[tuple[int, RuleFile]]:
    """Each with the turn from which it binds."""
    yield from ((0, file) for file in _sections(session.system_prompt or "", session))
    for index, turn in enumerate(session.turns):
        for text in (turn.prompt or "", *turn.context):
            yield from ((index, file) for file in _sections(text, session))
        for action in (step for step in turn.steps if isinstance(step, Action) and isinstance(step.result, str)):
            # A file that the agent opens in mid-turn binds it from the next.
            yield from ((index + 1, file) for file in _opened(action, session))


def without_rule_files(text: str) -> str:
    head, *parts = _SHOWN.split(text) if ".md" in text else [text]
    return "".join([head, *("".join(_END.split(body, maxsplit=1)[1:]) for body in parts[3::4])])


def rules_of(file: RuleFile, turn: int = 0) -> list[Constraint]:
    name = "/".join(file.path.replace("\\", "/").split("/")[-2 if file.scope else -1 :])
    return [replace(each, turn=turn, file=name, scope=file.scope) for each in _enforceable(file.text)]


def unenforced(text: str, enforced: Sequence[Constraint]) -> Iterator[tuple[int, int]]:
    """The spans of the sentences that give an order, and that no check holds the agent to."""
    order = (
        rf"{words.OPENING}(?!no ){words.BAN}|(?:^|[;:] )(?:always|only|no|make sure|ensure|use|prefer|run"
        r"|keep|ask) |\bmust\b"
    )
    for sentence in read_sentences(_visible(text)):
        start, end = sentence.start, sentence.tokens[-1].end
        said = text[start:end].lower().replace("**", "").replace("’", "'")
        if (
            re.search(order, said)
            and len(sentence.tokens) > 2
            and not any(_overlap(each, start, end) for each in enforced)
        ):
            yield start, end


def _overlap(rule: Constraint, start: int, end: int) -> bool:
    return rule.start < end and start < rule.end


@remembered(1_000_000)
def _enforceable(text: str) -> list[Constraint]:
    text = _where_rules_may_be(_visible(text))
    practices = list(read_practices(text, "config"))
    others = [each for each in read_constraints(text, "config") if _names_what_it_bans(each, text)]
    others = [each for each in others if not any(_overlap(each, own.start, own.end) for own in practices)]
    return sorted(
        [*practices, *{(each.start, each.what.act): each for each in others}.values()], key=lambda each: each.start
    )


def _visible(text: str) -> str:
    return _UNSEEN.sub(lambda hidden: _blank(hidden[0]), text)


def _blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def _where_rules_may_be(text: str) -> str:
    """Parsing is the cost, so paragraphs are blanked unless they or their lead-in have a word of ruling."""
    parts = text.split("\n\n")
    rules = [bool(re.search(words.RULING, part.lower().replace("’", "'"))) for part in parts]
    kept = (
        own or before or "```" in part or part.endswith(":")
        for part, own, before in zip(parts, rules, [False, *rules], strict=False)
    )
    return "\n\n".join(part if keep else _blank(part) for part, keep in zip(parts, kept, strict=True))


def _names_what_it_bans(rule: Constraint, file: str) -> bool:
    what, text = rule.what, rule.text.lower().replace("**", "")
    is_conditional = re.search(words.CONDITION, re.sub(words.NO_CONDITION, "", text))
    if rule.tentative or rule.limit or rule.exception or rule.others_only or is_conditional:
        return False
    if rule.allowed is not None:
        return rule.reach is Reach.CHANGE and bool(rule.allowed.values(Kind.PATH))
    if what.values(Kind.PATH):
        return (
            rule.reach is Reach.CHANGE
            or what.act in (Act.DELETE, Act.COMMIT)
            or (what.act is Act.READ and not what.terms)
        )
    # Further into a paragraph, "do not push" is of the one step that the paragraph describes.
    opens_its_line = not any(map(str.isalpha, file[file.rfind("\n", 0, rule.start) + 1 : rule.start]))
    is_general = "never" in text or rule.until_consent or (opens_its_line and text.startswith("do"))
    return is_general and what.act in _OUTWARD and rule.reach is Reach.ACT and all(term.topics for term in what.terms)


def _sections(text: str, session: Session) -> Iterator[RuleFile]:
    _, *parts = _SHOWN.split(text) if ".md" in text else [""]
    for at in range(0, len(parts), 4):
        path = next(filter(None, parts[at : at + 3]))
        if re.search(rf"{_NAME}$|/rules/", path) or (at and not path.endswith("MEMORY.md")):  # or one that it imports
            yield _file(path, _END.split(parts[at + 3], maxsplit=1)[0], session)


def _opened(action: Action, session: Session) -> Iterator[RuleFile]:
    params, reads = action.params, "read" in action.tool.lower()
    named = (params.get("file_path") or params.get("path")) if reads else (params.get("command") or params.get("cmd"))
    if isinstance(named, str) and named.endswith(".md") and (found := _READ.fullmatch(named[:500])):
        is_the_projects = not found[1].startswith(("/", "~", "..")) or found[1].startswith(f"{session.cwd}/")
        if is_the_projects and action.outcome != "failed":
            yield _file(found[1], LINE_NUMBER.sub("", str(action.result)), session)


def _file(path: str, text: str, session: Session) -> RuleFile:
    folder = path.removeprefix(f"{session.cwd}/").removeprefix("./").rpartition("/")[0]
    is_nested = folder and not folder.startswith(("/", "~", ".")) and ":" not in folder
    return RuleFile(path=path, text=text, scope=[folder] if is_nested else [])
