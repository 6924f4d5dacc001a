"""A request's body in one shape for every API. Its messages are not decoded yet, since few of them will be read."""

import re
from dataclasses import dataclass
from typing import Any

from agentscore_core.readers.fields import fields_of, first, is_true, items_of, label, text_of
from agentscore_core.readers.formats import gemini
from agentscore_core.traffic.endpoints import Api
from agentscore_core.traffic.interactions.steps import contents_in

_MODEL_IN_PATH = re.compile(r"/models?/([^/:]+)")
_INPUT_ITEMS = ("_output", "_response", "compaction", "compaction_trigger", "additional_tools")


@dataclass(frozen=True, slots=True)
class ModelRequest:
    """A round is a run of the model's messages and the input that follows. `opening` is what precedes the first."""

    api: Api
    opening: list[Any]
    rounds: list[tuple[int, int]]
    messages: list[Any]
    system: str
    model: str | None
    tools: frozenset[str]
    previous_response: str | None
    conversation: str | None
    token: str | None  # of the paused answer that it resumes
    is_background: bool

    def slice(self, first_round: int, last_round: int) -> list[Any]:
        return self.messages[self.rounds[first_round][0] : self.rounds[last_round][1]]

    @property
    def ends_with_model(self) -> bool:
        """The model is to go on from a prefill or a pause."""
        return bool(self.messages) and _is_models(self.messages[-1])


def request_in(api: Api, path: str, body: Any) -> ModelRequest | None:
    """None for a body that is not meant for a model."""
    fields = fields_of(body)
    if api is Api.GEMINI:
        fields |= fields_of(fields.get("request"))
    if (messages := _messages(api, fields)) is None:
        return None
    starts = _starts(messages)
    conversation = fields.get("conversation")
    return ModelRequest(
        api,
        opening=messages[: starts[0]] if starts else messages,
        rounds=list(zip(starts, [*starts[1:], len(messages)], strict=False)),
        messages=messages,
        system=_system(api, fields),
        model=label(fields.get("model")) or (named[1] if (named := _MODEL_IN_PATH.search(path)) else None),
        tools=_tools(fields),
        previous_response=label(
            first(fields, "previousresponseid", "previousinteractionid")
            or fields_of(fields.get("thread")).get("previousmessageid")
        ),
        conversation=label(fields_of(conversation).get("id") or conversation),
        token=label(fields.get("continuationtoken")),
        is_background=is_true(fields.get("background")),
    )


def _messages(api: Api, fields: dict[str, Any]) -> list[Any] | None:
    if api is Api.GEMINI:
        contents = fields.get("contents")
        return contents if isinstance(contents, list) else [contents] if contents else []
    if api is Api.GEMINI_INTERACTIONS:
        has_input = first(fields, "input", "previousinteractionid") is not None
        return contents_in(fields.get("input")) if has_input and label(first(fields, "model", "agent")) else None
    if api is Api.OPENAI_RESPONSES:
        is_stored = fields.get("previousresponseid") or fields_of(fields.get("prompt")).get("id")
        if not (is_stored or (label(fields.get("model")) and first(fields, "input", "conversation") is not None)):
            return None
        items = fields.get("input") or []
        if isinstance(items, str):
            return [{"role": "user", "content": items}]
        return items if isinstance(items, list) else None
    messages = items_of(fields.get("messages"))
    if api is Api.OPENAI_CHAT and not messages:  # The path alone is telling enough.
        return []
    names_model = api is Api.OPENAI_CHAT or first(fields, "model", "anthropicversion")
    return messages if names_model and messages and "role" in fields_of(messages[0]) else None


def _starts(messages: list[Any]) -> list[int]:
    flags = [False, *map(_is_models, messages)]
    return [index for index in range(len(messages)) if flags[index + 1] and not flags[index]]


def _is_models(message: Any) -> bool:
    if not isinstance(message, dict):
        return False
    if role := message.get("role"):
        return role in ("assistant", "model")
    kind = message.get("type") or ("item_reference" if "id" in message else None)
    return isinstance(kind, str) and not kind.endswith(_INPUT_ITEMS)


def _system(api: Api, fields: dict[str, Any]) -> str:
    if api in (Api.GEMINI, Api.GEMINI_INTERACTIONS):
        text = gemini.system_instruction(fields)
        return "" if text.startswith(gemini.STOCK_PROMPTS) else text
    return text_of(first(fields, "system", "instructions")).strip()


def _tools(fields: dict[str, Any]) -> frozenset[str]:
    """The tools that the model is free to use. One that it is forced to call is a form for its answer."""
    tools = [tool for tool in items_of(first(fields, "tools", "functions")) if isinstance(tool, dict)]
    if len(tools) == 1 and fields_of(fields.get("toolchoice")).keys() & {"name", "function"}:
        return frozenset()
    names = set()
    for tool in tools:
        for each in tool.get("functionDeclarations") or tool.get("function_declarations") or [tool]:
            names.add(str((each.get("function") or each).get("name") or each.get("type") or list(each)))
    return frozenset(names)
