"""What a span stands for and what it records, in the attributes of GenAI, OpenInference and their relatives."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from agentscore_core.model.session import Action
from agentscore_core.readers.fields import Fields, fields_of, first, fold, integer, items_of, keyword, label, params_of
from agentscore_core.readers.formats.otel import encodings
from agentscore_core.readers.formats.otel.server_tools import with_plain_tool_parts
from agentscore_core.readers.formats.otel.spans import Event, Span
from agentscore_core.readers.formats.provider_messages import Message, Output, decoded, message_of, output_of, unwrapped

Kind = Literal["model", "tool", "agent", "other"]

_KIND_NAMES = (
    "openinference.span.kind",
    "gen_ai.operation.name",
    "llm.request.type",
    "traceloop.span.kind",
    "ai.operationId",
    "mcp.method.name",
)
_KINDS: dict[Kind, str] = {
    "model": "llm chat completion textcompletion generatecontent ai.generatetext.dogenerate ai.streamtext.dostream",
    "tool": "tool executetool ai.toolcall tools/call",
    "agent": "agent chain invokeagent invokeworkflow workflow ai.generatetext ai.streamtext",
}
_KIND_OF = {word: kind for kind, words in _KINDS.items() for word in words.split()}
_INPUTS = ("gen_ai.input.messages", "llm.input_messages", "gen_ai.prompt", "ai.prompt.messages")
_OUTPUTS = ("gen_ai.output.messages", "llm.output_messages", "gen_ai.completion")
_RAW_INPUTS = ("gcp.vertex.agent.llm_request", "input.value")
_RAW_OUTPUTS = ("gcp.vertex.agent.llm_response", "output.value")
_TOOL_NAMES = ("gen_ai.tool.name", "tool.name", "ai.toolCall.name", "traceloop.entity.name")
_CALL_IDS = ("gen_ai.tool.call.id", "tool.id", "tool_call.id", "ai.toolCall.id")
_ARGUMENTS = ("gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "tool_arguments", "ai.toolCall.args")
_RESULTS = ("gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "tool_response", "ai.toolCall.result")
_MESSAGE_EVENTS = {f"genai.{role}.message": role for role in ("system", "user", "assistant", "tool")}
_HIDDEN = ("__REDACTED__", "<not specified>", "<not serializable>", "N/A")
_MAX_DEPTH = 12


@dataclass(eq=False)
class Exchange:
    """What a model or an agent was sent, and what it answered."""

    span: Span
    inputs: list[Message]
    outputs: list[Message]
    is_damaged: bool = False

    @property
    def system(self) -> str:
        opening = next((at for at, each in enumerate(self.inputs) if each.role != "system"), len(self.inputs))
        return "\n\n".join(dict.fromkeys(filter(None, (each.text for each in self.inputs[:opening]))))


@dataclass(eq=False)
class ToolRun:
    span: Span
    call: Action
    output: Output | None
    has_arguments: bool


def kind_of(span: Span) -> Kind:
    words = [word for name in _KIND_NAMES if (word := keyword(span.get(name))) and word != "unknown"]
    kind = next((_KIND_OF[word] for word in words if word in _KIND_OF), None)
    if kind is None and not words:
        if span.get("gen_ai.tool.name", "gcp.vertex.agent.tool_call_args"):
            kind = "tool"
        elif span.get(*_INPUTS, _RAW_INPUTS[0], "gen_ai.request.model", "gen_ai.prompt.0.content"):
            kind = "model"
    # These only sum up, or follow, calls that are recorded on their own.
    is_note = "(merged" in span.name or (span.name.startswith("handoff") and not span.get(*_TOOL_NAMES))
    return "other" if kind is None or is_note else kind


def exchange_of(span: Span) -> Exchange:
    sent, answered = _from_events(span)
    recorded = [_recorded(span, names) for names in (_INPUTS, _OUTPUTS)]
    is_cut = list(map(encodings.is_cut, recorded))
    raw_input, raw_output = (decoded(_shown(span, *names)) for names in (_RAW_INPUTS, _RAW_OUTPUTS))
    inputs = ([] if is_cut[0] else _messages(recorded[0], "user")) or sent
    if not any(each.role == "user" and each.text for each in inputs):  # Limits on attributes drop the oldest first.
        inputs = (not (inputs and isinstance(raw_input, str)) and _messages(raw_input, "user")) or inputs
    outputs = ([] if is_cut[1] else _messages(recorded[1], "assistant")) or answered
    if not any(each.parts for each in outputs):
        response = {"content": span.get("ai.response.text"), "toolcalls": span.get("ai.response.toolCalls")}
        outputs = _messages(response if any(response.values()) else raw_output, "assistant")
    request = fields_of(raw_input)
    system = span.get("gen_ai.system_instructions") or fields_of(request.get("config")).get("systeminstruction")
    if system := decoded(system):
        inputs = [message_of(fields_of(system) or {"content": system}, "system"), *inputs]
        inputs[0].role = "system"
    is_damaged = (
        any(is_cut)
        or not all(map(encodings.is_readable, recorded))
        or any(each.has_nameless_call for each in inputs + outputs)
    )
    return Exchange(span, inputs, [each for each in outputs if each.parts], is_damaged)


def tool_run_of(span: Span) -> ToolRun:
    name = label(span.get(*_TOOL_NAMES)) or span.name.removeprefix("execute_tool ").removesuffix(".tool") or "tool"
    arguments = _shown(span, *_ARGUMENTS, "input.value", "traceloop.entity.input")
    result = _shown(span, *_RESULTS, "output.value", "traceloop.entity.output")
    for event in span.events:
        if event.name == "genai.tool.message" and arguments is None:
            arguments = event.attributes.get("content")
        elif event.name == "genai.choice" and result is None:
            result = event.attributes.get("message")
    if (wrapper := fields_of(decoded(result))).keys() == {"output", "kwargs"}:
        result = wrapper["output"]
    output = None if result is None else output_of(result)
    for message in _messages(_recorded(span, _INPUTS[:1]), "") + _messages(_recorded(span, _OUTPUTS[:1]), ""):
        for part in message.parts:
            if isinstance(part, Action) and arguments is None:
                arguments = part.params
            elif isinstance(part, Output):
                output = output or part
    call_id = label(_shown(span, *_CALL_IDS)) or (output.call_id if output else None)
    call = Action(tool=name, params=_own_arguments(params_of(arguments)), id=call_id, timestamp=span.start)
    return ToolRun(span, call, output, arguments is not None)


def _own_arguments(params: dict[str, Any]) -> dict[str, Any]:
    """Tracers that wrap a Python function record its whole signature."""
    if "input_str" in params:
        return params_of(params.get("inputs") or params["input_str"])
    positional, named = params.get("args"), params.get("kwargs")
    if isinstance(positional, list) and isinstance(named, dict):
        return (params_of(positional[0] if len(positional) == 1 else positional) if positional else {}) | named
    return params


def _shown(span: Span, *names: str) -> Any:
    return next((value for name in names if (value := span.get(name)) is not None and value not in _HIDDEN), None)


def _recorded(span: Span, names: tuple[str, ...]) -> Any:
    """A list of messages, written as one attribute or spread over many with an index in their names."""
    for name in names:
        prefix = fold(name) + "."
        spread = {key.removeprefix(prefix): value for key, value in span.attributes.items() if key.startswith(prefix)}
        if indexed := {key: value for key, value in spread.items() if key[:1].isdigit()}:
            return _nested(indexed)
        if value := encodings.messages_in(_shown(span, name)):
            return [_nested(fields_of(item)) or item for item in value] if isinstance(value, list) else value
    return None


def _nested(flat: Fields, depth: int = 0) -> Any:
    """`{"0.role": "user"}` as `[{"role": "user"}]`."""
    tree: Fields = {}
    branches: dict[str, Fields] = {}
    for key, value in flat.items():
        head, dot, rest = key.partition(".")
        if dot and depth < _MAX_DEPTH:
            branches.setdefault(head, {})[rest] = value
        elif value not in (None, _HIDDEN[0]):
            tree[key] = value
    tree |= {head: _nested(branch, depth + 1) for head, branch in branches.items()}
    if tree and all(integer(key) is not None for key in tree):
        return [tree[key] for key in sorted(tree, key=lambda key: integer(key) or 0)]
    return tree


def _messages(value: Any, default_role: str) -> list[Message]:
    """The messages of a list, of a request or response of a provider, or of a bare text."""
    for _ in range(_MAX_DEPTH):
        fields = fields_of(value)
        if choices := items_of(first(fields, "choices", "candidates", "generations")):
            value = choices[0]
        elif isinstance(value, list) and len(value) == 1 and isinstance(value[0], list) and not unwrapped(value[0]):
            value = value[0]
        elif inner := first(fields, "messages", "contents", "input", "output", "task"):
            value = inner
        elif isinstance(fields.get("content"), dict) and "parts" in fields_of(fields["content"]):
            value = fields["content"]
        else:
            break
    items = value if isinstance(value, list) else [value]
    found = ({"content": item} if isinstance(item, str) else unwrapped(item) for item in items)
    messages = (
        message_of(with_plain_tool_parts(fields), default_role)
        for fields in found
        if keyword(fields.get("type")) != "reasoning"
    )
    return [message for message in messages if message.parts or message.has_nameless_call]


def _from_events(span: Span) -> tuple[list[Message], list[Message]]:
    sent: list[Message] = []
    answered: list[Message] = []
    for name, attributes in _events(span):
        fields = attributes | fields_of(decoded(attributes.get("genai.event.content")))
        if role := _MESSAGE_EVENTS.get(name):
            sent.append(message_of(fields | ({"toolcallid": fields.get("id")} if role == "tool" else {}), role))
        elif name == "genai.choice" and not integer(fields.get("index")):
            body = fields_of(decoded(fields.get("message")))
            is_message = not body.keys().isdisjoint(("role", "content", "toolcalls"))
            answered.append(
                message_of(fields | (body if is_message else {"content": fields.get("message")}), "assistant")
            )
    return sent, answered


def _events(span: Span) -> Iterator[Event]:
    yield from span.events
    for fields in map(fields_of, items_of(decoded(span.get("events")))):  # Pydantic AI lists them in an attribute.
        yield Event(keyword(fields.get("event.name")), fields)
