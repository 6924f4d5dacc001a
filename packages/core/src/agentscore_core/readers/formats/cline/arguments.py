"""Putting calls into the shapes that other agents use, where Cline and its forks have a syntax of their own."""

import shlex
from typing import Any

from agentscore_core.model.session import Action
from agentscore_core.readers.fields import (
    cut_tag,
    decoded,
    fields_of,
    first,
    items_of,
    label,
    params_of,
    tag_text,
    text_of,
)
from agentscore_core.support.search_replace import replacements_in

_NOT_ABOUT_THE_CALL = ("task_progress", "requires_approval", "line_count")


def plain_calls(call: Action) -> list[Action]:
    """Several for `run_commands`, each of whose commands has a result of its own."""
    params = call.params = {key: value for key, value in call.params.items() if key not in _NOT_ABOUT_THE_CALL}
    if call.tool == "run_commands":
        given = decoded(first(params, "commands", "input") or params)
        commands = map(_command_line, items_of(given) or [given])
        return [call.model_copy(update={"params": {"command": command}}) for command in commands]
    if call.tool == "use_mcp_tool" and (tool := label(params.get("tool_name"))):
        call.tool = f"mcp__{label(params.get('server_name')) or 'server'}__{tool}"
        call.params = params_of(params.get("arguments"))
    elif isinstance(command := params.get("command"), str):
        params["command"] = command.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    elif isinstance(files := params.get("args"), str) and "<path>" in files:  # Roo Code's calls on several files
        call.params = {"files": [_file(each) for each in cut_tag(files, "file")[1] or [files]]}
    elif isinstance(diff := params.get("diff"), str) and (edits := _edits(diff)):
        call.params = {key: value for key, value in params.items() if key != "diff"} | {"edits": edits}
    if "absolutePath" in call.params:
        call.params["path"] = call.params.pop("absolutePath")
    return [call]


def _command_line(command: Any) -> str:
    if not (fields := fields_of(command)):
        return text_of(command)
    return f"{text_of(fields.get('command'))} {shlex.join(map(str, items_of(fields.get('args'))))}".strip()


def _file(xml: str) -> dict[str, Any]:
    edits = _edits(xml.replace("<![CDATA[", "\n").replace("<content>", "\n").replace("]]>", "\n"))
    return {"path": tag_text(xml, "path")} | ({"edits": edits} if edits else {})


def _edits(diff: str) -> list[dict[str, str]]:
    return [{"old_string": old, "new_string": new} for old, new in replacements_in(diff)]
