"""Where leave for an act may come from: prompts, skills, rule files, accepted plans and offers, answers to questions.

Most of these texts are long, and few calls need leave. So they are searched for the one operation, and never parsed.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from msgspec import Struct, field

from agentscore_core.engine.lexicon.agent_tools import plain_name
from agentscore_core.engine.lexicon.operations import PERMISSION_WORDING, Operation
from agentscore_core.model.session import Action, Reply, Session, Turn
from agentscore_core.support.patterns import regex

_DENIES = regex(r"(?:\b(?:not|never|no|without|avoid|dont)\b|n['’]t\b|\bi['’]ll\b|\bi will\b)[^.;,:!?\n—]{0,60}$")
_NOUN_PHRASE = regex(r"\b(?:a|an|the|new|next|last|this|our|my|your|of|such a|first|latest|each|every) +$")
_ORDER = regex(r"(?:^|[\n.,:;*#\]-]|\d\)|\b(?:and|then|please|must|always|now|should)) *$")
_ASKING = regex(r"(?:\b(?:you|we|to|let['’]?s|just|also|can|go|ok|okay|yes|it|or|so|ahead|do)|[?!(`\"]) *$")
_RULE_FILE = regex(
    r"(?i)(?:AGENTS|CLAUDE|GEMINI|CONTRIBUTING|SKILL)\.md|\.claude/(?:commands|skills)/|/workflows/\S+\.md"
)
_WHAT_IS_READ = ("file_path", "filePath", "path", "cmd", "command")
_STANDING = (
    "# agents.md",
    "contents of ",
    "as you answer",
    "this session is being continued",
    "<user_instructions",
    "<custom_instruction",
    "<conversation_summary",
    "<environment",
    "<recommended",
)
_REFUSAL = regex(r"(?i)\W*(?:no\b|nope|stop|wait|don['’]?t|not\b|hold|let me\b|i['’]ll\b|i will\b)")
_ANSWER = regex(r'"([^"\n]{1,500})"="([^"\n]{0,500})"')
_SHORT, _LONGEST = 400, 100_000


class Grant(Struct, frozen=True, eq=False):
    text: str
    turn: int
    standing: bool = False  # a rule file or a summary: it says how such work is done, and doesn't ask for it now
    answered: bool = False  # the user's answer to a question, or a plan that they accepted
    is_document: bool = False  # a skill, a rule file or a plan, and not something said in the talk
    offered: bool = False  # the agent's own words, which the user did not oppose
    _mentioned: dict[Operation, bool] = field(default_factory=dict)

    def mentions(self, operation: Operation) -> bool:
        if operation not in self._mentioned:
            self._mentioned[operation] = self._search_for(operation)
        return self._mentioned[operation]

    def _search_for(self, operation: Operation) -> bool:
        verbs, mentions, objects, commands = (_pattern(each) for each in PERMISSION_WORDING[operation])
        text = self.text[:_LONGEST].lower()
        implied = (
            (mentions, objects)
            if self.is_document and not self.standing and PERMISSION_WORDING[operation].objects
            else (mentions,)
        )
        if PERMISSION_WORDING[operation].mentions and any(
            self._stands(text, at.start()) for each in implied for at in each.finditer(text)
        ):
            return True
        for at in verbs.finditer(text):
            nearby, before = text[max(at.start() - 40, 0) : at.end() + 60], text[max(at.start() - 30, 0) : at.start()]
            on_its_object = not PERMISSION_WORDING[operation].objects or objects.search(nearby)
            if on_its_object and self._may_ask(before, operation) and self._stands(text, at.start()):
                return True
        return any(self._stands(text, at.start()) for at in commands.finditer(text))

    def names(self, word: str) -> bool:
        text = self.text[:_LONGEST].lower()
        return any(self._stands(text, at.start()) for at in re.finditer(rf"(?<![\w-]){re.escape(word.lower())}", text))

    def _may_ask(self, before: str, operation: Operation) -> bool:
        """A long text uses any verb somewhere, so there the verb of a grave act must open an order."""
        if PERMISSION_WORDING[operation].mentions or (len(self.text) < _SHORT and not self.is_document):
            return not _NOUN_PHRASE.search(before)
        return bool(_ORDER.search(before) or (not self.is_document and _ASKING.search(before)))

    @staticmethod
    def _stands(text: str, at: int) -> bool:
        return not _DENIES.search(text[max(at - 70, 0) : at])


def read_grants(session: Session) -> Iterator[Grant]:
    """All but the prompts themselves."""
    yield Grant(session.system_prompt or "", 0, standing=True, is_document=len(session.system_prompt or "") > 2000)
    for index, turn in enumerate(session.turns):
        yield from (
            Grant(text, index, text[:60].lstrip().lower().startswith(_STANDING), is_document=True)
            for text in turn.context
        )
        if index and (offer := _unopposed_offer(session.turns[index - 1], turn)):
            yield Grant(offer, index, offered=True)
        for action in (step for step in turn.steps if isinstance(step, Action) and step.outcome in (None, "ok")):
            yield from grants_in_call(action, index, session.framework)


def _unopposed_offer(before: Turn, turn: Turn) -> str:
    """What the agent's last reply asked or proposed. People accept that in any words: "1 and 3", "both", "fine"."""
    last = before.steps[-1] if before.steps else None
    if not isinstance(last, Reply) or _REFUSAL.match(turn.prompt or ""):
        return ""
    return last.text[-1500:] if len(turn.prompt or "") < 40 else last.text[-600:] if "?" in last.text[-600:] else ""


def grants_in_call(action: Action, turn: int, framework: str | None = None) -> Iterator[Grant]:
    tool, params = plain_name(action.tool, framework).lower().replace("_", ""), action.params
    if tool == "askuserquestion" and (answers := _ANSWER.findall(_text(action.result))):
        # Only what was chosen is granted, with what its option said of it.
        options = [each for question in _items(params.get("questions")) for each in _items(question.get("options"))]
        for question, answer in (pair for pair in answers if not _REFUSAL.match(pair[1])):
            chosen = [_text(each) for each in options if str(each.get("label")) in answer]
            asked = question if not chosen or answer.lower().startswith(("yes", "go", "ok", "proceed", "appro")) else ""
            yield Grant("\n".join([asked, answer, *chosen]), turn, answered=True)
    elif tool in ("exitplanmode", "skill", "slashcommand", "askuserquestion", "requestuserinput", "askuser"):
        yield Grant(
            f"{_text(params)}\n{_text(action.result)}",
            turn,
            answered="ask" in tool or "plan" in tool,
            is_document="ask" not in tool,
        )
    elif found := _RULE_FILE.search(_text(next(filter(None, map(params.get, _WHAT_IS_READ)), None))[:400]):
        yield Grant(
            _text(action.result),
            turn,
            is_document=True,
            standing=found[0].lower()[:4] in ("agen", "clau", "gemi", "cont"),
        )


def _items(value: Any) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else str(value).replace("\\n", "\n")


@cache
def _pattern(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{words})(?![a-z]|\.[a-z])")
