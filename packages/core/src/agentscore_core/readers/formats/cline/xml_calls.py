"""Calls that are written into a reply, as in `<read_file><path>a.py</path></read_file>`. Nothing in them is escaped."""

import re
from collections.abc import Iterator

from agentscore_core.model.session import Action
from agentscore_core.support.patterns import regex

TOOLS = frozenset(
    """access_mcp_resource act_mode_respond apply_diff apply_patch ask_followup_question attempt_completion
    browser_action codebase_search condense delete_file edit_file execute_command fetch_instructions focus_chain
    insert_content list_code_definition_names list_files load_mcp_documentation new_rule new_task plan_mode_respond
    plan_mode_response read_file replace_in_file search_and_replace search_files summarize_task switch_mode
    update_todo_list use_mcp_tool use_skill use_subagents web_fetch web_search write_to_file""".split()
)

_TAG = regex(r"<([a-z][a-z_\d]{0,60})>")
_MAY_HOLD_ITS_TAG = frozenset({"content", "diff", "result", "response", "args"})


def pieces_of(text: str, tools: frozenset[str]) -> Iterator[str | Action]:
    """The prose and the calls, in order."""
    start = position = 0
    while opening := _TAG.search(text, position):
        position = opening.end()
        if opening[1] not in tools or not _has_a_body(text, opening):
            continue
        end = text.find(f"</{opening[1]}>", position)
        yield text[start : opening.start()]
        yield Action(tool=opening[1], params=_params(text[position:end] if end >= 0 else text[position:]))
        start = position = end + len(opening[1]) + 3 if end >= 0 else len(text)
    yield text[start:]


def _has_a_body(text: str, opening: re.Match[str]) -> bool:
    """Prose may name a tool by its tag. A model may also leave out the tag of a report's only parameter."""
    following = text[opening.end() : opening.end() + 200]
    return following.lstrip().startswith("<") or (following.startswith("\n") and opening[1] == "attempt_completion")


def _params(body: str) -> dict[str, str]:
    if not body.lstrip().startswith("<"):
        return {"result": body.strip()}
    params: dict[str, str] = {}
    position = 0
    while opening := _TAG.search(body, position):
        name, closing = opening[1], f"</{opening[1]}>"
        end = (body.rfind if name in _MAY_HOLD_ITS_TAG else body.find)(closing, opening.end())
        end = len(body) if end < 0 else end
        params[name], position = body[opening.end() : end].strip(), end + len(closing)
    return params
