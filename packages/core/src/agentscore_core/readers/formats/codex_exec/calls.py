"""The items and events that are calls. They get the names that their tools have in a rollout."""

from agentscore_core.model.session import Action
from agentscore_core.readers.fields import Fields, fields_of, first, is_true, items_of, keyword, label, text_of
from agentscore_core.readers.formats.codex.endings import COMMAND_EVENTS, MCP_EVENTS, PATCH_EVENTS, call_in, ending_in
from agentscore_core.readers.formats.openai_responses.outputs import Output

_SEARCHES = frozenset({"websearch", "websearchend"})
_COLLAB = "collabtoolcall"
CALL_KINDS = COMMAND_EVENTS | PATCH_EVENTS | MCP_EVENTS | _SEARCHES | {_COLLAB}


def call_of(kind: str, item: Fields) -> Action | None:
    """None if the event doesn't say what was called."""
    if kind in _SEARCHES:
        given = fields_of(item.get("action")) | {"query": item.get("query")}
        params = {key: given[key] for key in ("query", "queries", "url", "pattern") if given.get(key)}
        return Action(tool="web_search", params=params)
    if not first(item, "command", "changes", "invocation", "tool"):
        return None
    if kind != _COLLAB:
        return call_in(kind, item)
    tool = label(item.get("tool")) or "collab"
    params = {"message": item.get("prompt"), "targets": tool != "spawn_agent" and item.get("receiverthreadids")}
    return Action(tool="wait_agent" if tool == "wait" else tool, params={k: v for k, v in params.items() if v})


def ending_of(kind: str, item: Fields) -> Output:
    if kind in _SEARCHES:
        return Output("", "ok")
    if kind == _COLLAB:
        agents = item.get("agentsstates")
        states = map(fields_of, agents.values()) if isinstance(agents, dict) else ()
        reports = [text_of(first(state, "message", "status")) for state in states]
        return Output(text_of(reports), "failed" if keyword(item.get("status")) == "failed" else "ok")
    ending = ending_in(kind, item)
    if kind in COMMAND_EVENTS and ending.outcome == "ok" and ending.exit_code is None:
        return ending._replace(outcome="running")  # The end of a turn "completes" the commands that still run.
    return ending


def plan_in(item: Fields) -> list[dict[str, str]]:
    steps = map(fields_of, items_of(first(item, "items", "plan")))
    return [{"step": text_of(first(step, "text", "step")), "status": _status(step)} for step in steps]


def _status(step: Fields) -> str:
    return label(step.get("status")) or ("completed" if is_true(step.get("completed")) else "pending")
