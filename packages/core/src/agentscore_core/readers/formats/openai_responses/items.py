"""The items of the Responses API that are calls or results. Codex stores the same items."""

from datetime import datetime
from typing import Any

from agentscore_core.model.session import Action
from agentscore_core.readers.builder import SessionBuilder
from agentscore_core.readers.calls import OpenCalls
from agentscore_core.readers.fields import Fields, first, is_true, keyword, label, params_of, text_of
from agentscore_core.readers.flags import ending_of
from agentscore_core.readers.formats.openai_responses.outputs import Output, hosted_output, output_of

_NAMED_CALLS = frozenset({"functioncall", "customtoolcall", "mcpcall", "mcpapprovalrequest", "hostedtoolcall"})
_BUILT_IN_TOOLS = {
    "applypatchcall": "apply_patch",
    "codeinterpretercall": "code_interpreter",
    "computercall": "computer",
    "filesearchcall": "file_search",
    "imagegenerationcall": "image_generation",
    "localshellcall": "local_shell",
    "shellcall": "shell",
    "toolsearchcall": "tool_search",
    "websearchcall": "web_search",
}
_HOSTED_CALLS = frozenset(
    "codeinterpretercall filesearchcall hostedtoolcall imagegenerationcall mcpcall websearchcall".split()
)
CALL_TYPES = _NAMED_CALLS | _BUILT_IN_TOOLS.keys()
RESULT_TYPES = frozenset({"functioncallresult", "toolsearchoutput", *(f"{kind}output" for kind in CALL_TYPES)})
# Some servers number the calls of each response afresh, so only a long id is sure to name one call.
UNIQUE_ID_LENGTH = 20


class Calls:
    """Adds calls to a session and gives them their results."""

    def __init__(self, builder: SessionBuilder) -> None:
        self.builder = builder
        self.by_id: dict[str, Action] = {}
        self._open = OpenCalls()

    def add(self, item: Fields, timestamp: datetime | None = None) -> bool:
        """False if the item is neither a call nor a result."""
        kind = keyword(item.get("type"))
        if kind == "mcpapprovalresponse":
            self._add_approval(item)
        elif kind in RESULT_TYPES or kind.endswith("calloutput"):
            self._add_result(item)
        elif kind in CALL_TYPES or kind.endswith("call"):
            self._add_call(kind, item, timestamp)
        else:
            return False
        return True

    def expect(self, call: Action) -> None:
        """The call waits for its result."""
        if call.id:
            self.by_id[call.id] = call
        self._open.add(call)

    def started(self, call: Action, item: Fields) -> None:
        self.builder.step(call)

    def answered(self, call: Action, output: Output, item: Fields) -> None:
        output.give_to(call)

    def _add_call(self, kind: str, item: Fields, timestamp: datetime | None) -> None:
        tool = _BUILT_IN_TOOLS.get(kind) or _tool_name(kind, item)
        if not tool:
            self.builder.warn("A call that names no tool was skipped.", partial=True)
            return
        call_id = label(first(item, "approvalrequestid", "callid", "id"))
        call = Action(tool=tool, params=_params(kind, item), id=call_id, timestamp=timestamp)
        earlier = self.by_id.get(call_id or "")
        if earlier and ((kind == "mcpcall" and not earlier.has_result) or _repeats(call, earlier)):
            call = earlier
        else:
            self.expect(call)
            self.started(call, item)
        if kind in _HOSTED_CALLS:
            self.answered(call, hosted_output(item), item)

    def _add_result(self, item: Fields) -> None:
        call_id, output = label(first(item, "callid", "toolcallid", "id")), output_of(item)
        if call := self._open.find(call_id, label(item.get("name"))):
            self.answered(call, output, item)
            if call.outcome is None:
                self.builder.warn_each(ending_of(item, call).settle(call))
        elif (call := self.by_id.get(call_id or "")) is None:
            self.builder.context(output.text)
            self.builder.note_stray_result()
        elif call.outcome is None and output.outcome:  # What came first was a note on its progress.
            self.answered(call, output, item)

    def _add_approval(self, item: Fields) -> None:
        call = self.by_id.get(label(item.get("approvalrequestid")) or "")
        if call and not is_true(item.get("approve")):
            Output(text_of(item.get("reason")), "denied").give_to(call)


def _repeats(call: Action, earlier: Action) -> bool:
    is_same = (call.tool, call.params) == (earlier.tool, earlier.params)
    return is_same and (not earlier.has_result or len(call.id or "") >= UNIQUE_ID_LENGTH)


def _tool_name(kind: str, item: Fields) -> str | None:
    name, namespace = label(item.get("name")), label(item.get("namespace")) or ""
    if name and namespace.startswith("mcp__"):
        return f"{namespace.rstrip('_')}__{name.lstrip('_')}"
    return name if name or kind in _NAMED_CALLS else item["type"].removesuffix("_call")


def _params(kind: str, item: Fields) -> dict[str, Any]:
    if kind == "customtoolcall" and isinstance(text := item.get("input"), str):
        return {"input": text}
    if (arguments := first(item, "arguments", "input")) is not None:
        return params_of(arguments)
    if (action := first(item, "action", "operation")) is not None:  # Its keys are the API's, not a tool's own.
        return {key.lower(): value for key, value in params_of(action).items()}
    names = {"queries": "queries", "code": "code", "actions": "actions", "revisedprompt": "prompt"}
    return {name: item[key] for key, name in names.items() if item.get(key)}
