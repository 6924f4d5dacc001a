"""A call as people write it by hand: one object with its tool, arguments, result and flags, under any usual names."""

from typing import Any

from agentscore_core.model.session import Action
from agentscore_core.readers.builder import SessionBuilder
from agentscore_core.readers.calls import ARGUMENT_KEYS, NAME_KEYS, RESULT_KEYS, call_of
from agentscore_core.readers.fields import Fields, decoded, fields_of, first, fold, keyword, named, params_of, text_of
from agentscore_core.readers.flags import FLAG_KEYS, ending_of
from agentscore_core.support.patterns import regex

_SURE_NAME_KEYS = ("tool", "toolname", "function", "functionname", "toolused", "toolcall", "functioncall")
_NAME_KEYS = (*NAME_KEYS, *_SURE_NAME_KEYS, "action", "actionname", "call", "func", "fn", "operation")
_ARGUMENT_KEYS = (
    *ARGUMENT_KEYS,
    *"""toolargs toolarguments toolparams toolparameters actioninput actionargs functionargs functionarguments inputs
    kwargs inputparameters payload request""".split(),
)
_RESULT_KEYS = (
    *RESULT_KEYS,
    *"""observation toolresult tooloutput toolresponse actionresult actionoutput functionresult functionresponse
    returnvalue return returns returned results outputs observations""".split(),
)
_STREAM_KEYS = ("stdout", "stderr")
_KNOWN_KEYS = frozenset().union(_NAME_KEYS, _ARGUMENT_KEYS, _RESULT_KEYS, _STREAM_KEYS, FLAG_KEYS)
_USUAL_ARGUMENTS = frozenset("command cmd path filepath file url to query sql code recipient".split())
_NEVER_ARGUMENTS = frozenset("id type timestamp step thought reasoning metadata".split())
_ABOUT_THE_CALL = regex(
    r"(?:ms|seconds|secs|time|timestamp|tokens|(?:call|use|span|trace|run|step|session|parent|request|event)id"
    r"|(?:start|end|creat|finish|complet|call)edat)$|^(?:id|type|kind|role|index|idx|i|n|seq|step|turn|order|number|ts"
    r"|at|date|start|end|took|duration|elapsed|latency|cost|usage|attempts?|retries|retry|cached|agent|model|server"
    r"|namespace|source|category|tags|label|description|notes?|comment|thoughts?|thinking|reason|reasoning|rationale"
    r"|log|messagelog|meta|metadata|subagent|custom|event|level|version)$"
)
# The providers' own tools are offered by a type, which may end in a date.
_BUILT_IN_TOOL = regex(r"^(?:(?:web|file)search(?:preview)?|codeinterpreter|imagegeneration|mcp)$|\d{8}$")
_SCHEMA_KEYS = frozenset({"inputschema", "argsschema", "parametersjsonschema", "functiondeclarations", "schema"})


def is_definition(fields: Fields) -> bool:
    """Whether this describes a tool that the agent was offered."""
    body = fields | fields_of(fields.get("function"))
    if not body.keys().isdisjoint(("arguments", "args", "toolinput", *_RESULT_KEYS)):
        return False
    schema = fields_of(first(body, *_ARGUMENT_KEYS))
    has_schema = not _SCHEMA_KEYS.isdisjoint(body) or schema.get("type") == "object" or "properties" in schema
    is_built_in = _BUILT_IN_TOOL.search(keyword(body.get("type"))) is not None and not schema
    is_described = "description" in body and body.keys().isdisjoint(("tool", "params", "input", *FLAG_KEYS))
    return has_schema or is_built_in or is_described


def looks_like_a_call(fields: Fields, *, is_listed: bool) -> bool:
    """`is_listed` says that it stands where calls are expected, so that a plain `name` will do."""
    body = _body(fields)
    if not _name(body) or "role" in body or is_definition(body):
        return False
    has_arguments, has_result = (not body.keys().isdisjoint(keys) for keys in (_ARGUMENT_KEYS, _RESULT_KEYS))
    if not body.keys().isdisjoint(_SURE_NAME_KEYS):
        return has_arguments or has_result or (is_listed and len(body) > 1)
    return (has_arguments or has_result) if is_listed else not body.keys().isdisjoint(("arguments", "args"))


def as_object(item: Any) -> Any:
    """A call may be JSON in a string, or a pair of it and its result, as in LangChain's `intermediate_steps`."""
    item = decoded(item)
    is_pair = isinstance(item, list) and len(item) == 2 and _name(_body(fields_of(item[0])))
    return item[0] | {"result": item[1]} if is_pair and not _name(fields_of(item[1])) else item


def written_call(item: Any, builder: SessionBuilder) -> Action | None:
    """None if it names no tool."""
    body = _body(fields_of(item))
    if not (call := call_of(body | {"tool": _name(body)}, builder.time(body.get("timestamp")))):
        return None
    unknown = {key: value for key, value in item.items() if fold(key) not in _KNOWN_KEYS and value is not None}
    others = {key: value for key, value in unknown.items() if not _ABOUT_THE_CALL.search(fold(key))}
    if (arguments := first(body, *_ARGUMENT_KEYS)) is not None or not body.keys().isdisjoint(ARGUMENT_KEYS):
        call.params = params_of(arguments)
    elif others:
        call.params = {key: value for key, value in unknown.items() if fold(key) not in _NEVER_ARGUMENTS}
        if _USUAL_ARGUMENTS.isdisjoint(map(fold, call.params)):
            key = named(body, fold(next(iter(others))))
            builder.warn(f'A call has no "params", so its {key} was read as an argument.')
        others = {}
    _give_result(call, body, others, builder)
    return call


def _give_result(call: Action, body: Fields, others: dict[str, Any], builder: SessionBuilder) -> None:
    texts = [fold(key) for key, value in others.items() if value and isinstance(value, str | dict | list)]
    ending = ending_of(body, call)
    if not body.keys().isdisjoint(_RESULT_KEYS):
        call.result = first(body, *_RESULT_KEYS)
    elif not body.keys().isdisjoint(_STREAM_KEYS):
        call.result = text_of([body.get(stream) for stream in _STREAM_KEYS])
    elif "content" in texts:
        call.result = body["content"]
    elif ending.unread and " " in str(body.get("outcome")):  # a sentence, and no flag
        call.result, ending = body["outcome"], ending_of(body | {"outcome": None}, call)
    elif texts and not (ending.outcome or ending.exit_code):
        builder.warn(f'A call has no "result", and its {named(body, texts[0])} was not read as one.')
    builder.warn_each(ending.settle(call))


def _body(fields: Fields) -> Fields:
    """With the fields of the object that names the tool, as in `{"action": {"tool": ...}, "observation": ...}`."""
    for key in _NAME_KEYS:
        if isinstance(nested := fields.get(key), dict):
            return fields | fields_of(nested)
    return fields


def _name(body: Fields) -> str | None:
    names = (body.get(key) for key in _NAME_KEYS)
    found = next((name.strip() for name in names if isinstance(name, str) and name.strip()), None)
    is_sentence = found is not None and found == body.get("action") and " " in found
    return None if is_sentence and keyword(found) != "finalanswer" else found
