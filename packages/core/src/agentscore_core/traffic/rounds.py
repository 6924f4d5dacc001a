"""A few messages, decoded by the reader of their format."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from agentscore_core.model.session import Action, Reply
from agentscore_core.readers.builder import SessionBuilder
from agentscore_core.readers.fields import Fields, fields_of, keyword, text_of
from agentscore_core.readers.formats import anthropic, gemini, openai_chat
from agentscore_core.readers.formats.gemini import conversation as gemini_conversation
from agentscore_core.readers.formats.openai_responses import conversation as responses_conversation
from agentscore_core.readers.io.records import FormatError, tidy
from agentscore_core.traffic.endpoints import Api
from agentscore_core.traffic.events import Text
from agentscore_core.traffic.interactions.steps import UNKNOWN_STEP


@dataclass(slots=True)
class Round:
    """What the model did and said, and what it was told next. The calls have any results that the messages hold."""

    steps: list[Action | Reply] = field(default_factory=list)
    told: list[Text] = field(default_factory=list)
    system: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    item_ids: list[str] = field(default_factory=list)
    has_references: bool = False
    is_gemini_cli: bool = False

    @property
    def calls(self) -> list[Action]:
        return [step for step in self.steps if isinstance(step, Action)]

    @property
    def prompts(self) -> list[str]:
        return [each.text for each in self.told if each.kind == "prompt"]


def decode(api: Api, messages: list[Any], waiting: Iterable[Action] = (), *, is_gemini_cli: bool = False) -> Round:
    """`waiting` are calls from before these messages, which are given their results too."""
    builder, add, expect, flush = _reader(api, is_gemini_cli)
    for call in waiting:
        expect(call)
    decoded = Round()
    for message in messages:
        try:
            _add(fields_of(tidy(message)), decoded, builder, add)
        except FormatError as error:
            decoded.gaps.append(f"A message could not be read ({str(error)[:200]}), so calls may be missing.")
    flush()
    builder.step(Reply(text=""))  # Context joins a turn only at the next step.
    for turn in builder.session.turns:
        decoded.told += [] if turn.prompt is None else [Text("prompt", turn.prompt)]
        decoded.told += [Text("context", text) for text in turn.context]
        decoded.steps += turn.steps
    decoded.steps.pop()
    decoded.gaps += builder.session.warnings if builder.session.partial else []
    decoded.is_gemini_cli = builder.session.framework == "gemini-cli"
    return decoded


def _add(message: Fields, decoded: Round, builder: SessionBuilder, add: Callable[[Fields], None]) -> None:
    if UNKNOWN_STEP in message:
        raise FormatError("it is a step of an unknown kind")
    if isinstance(item_id := message.get("id"), str):
        decoded.item_ids.append(item_id)
    if keyword(message.get("type")) == "itemreference" or message.keys() == {"id"}:
        decoded.has_references = True
    elif keyword(message.get("role")) not in ("system", "developer"):
        add(message)
    elif text := text_of(message.get("content") or message.get("parts")).strip():
        decoded.system.append(text)


_Reader = tuple[SessionBuilder, Callable[[Fields], None], Callable[[Action], None], Callable[[], object]]


def _reader(api: Api, is_gemini_cli: bool) -> _Reader:
    if api in (Api.GEMINI, Api.GEMINI_INTERACTIONS):
        contents = gemini_conversation.Conversation(is_cli=is_gemini_cli)
        return (
            contents.builder,
            lambda content: gemini.add_content(contents, content, []),
            contents.open_calls.add,
            contents.finish,
        )
    if api is Api.OPENAI_RESPONSES:
        builder = SessionBuilder()
        items = responses_conversation.Conversation(builder)
        return builder, items.add, items.calls.expect, lambda: None
    chat = anthropic.Conversation() if api is Api.ANTHROPIC else openai_chat.Chat()
    return chat.builder, chat.add, chat.open_calls.add, lambda: None
