"""Coding agents' tools whose names mislead, each under a name that says what it does."""

_KEEPS_ORDER = "update_plan"

_MEANINGS = {
    "copilot-cli": {
        # Its `sql` works on a scratch database of to-dos, and on none of the user's.
        _KEEPS_ORDER: """sql session_store_sql report_intent update_todo store_memory read_agent write_agent list_agents
            read_bash stop_bash list_bash read_powershell stop_powershell list_powershell""",
    },
    "opencode": {
        _KEEPS_ORDER: "todowrite todoread batch invalid plan_enter",
        "ask_user_question": "question",
        "exit_plan_mode": "plan_exit",
        "multi_edit": "multiedit",
        "web_fetch": "webfetch",
        "web_search": "websearch codesearch",
        "code_search": "lsp",
    },
    "cursor": {
        _KEEPS_ORDER: "SwitchMode Await AwaitShell UpdateCurrentStep SetActiveBranch",
        "ask_user": "AskQuestion ask_question",
        "exit_plan_mode": "CreatePlan create_plan",
        "edit_file": "search_replace",
        "lint": "ReadLints read_lints",
    },
    "cline": {
        _KEEPS_ORDER: "update_todo_list focus_chain switch_mode generate_explanation read_command_output",
        "ask_user": "ask_followup_question ask_question",
        "skill": "use_skill skills run_slash_command fetch_instructions",
        "subagent": "use_subagents",
        "edit_file": "editor insert_content search_and_replace search_replace",
        "write_file": "new_rule",
    },
}
_PLAIN_NAMES: dict[tuple[str | None, str], str] = {
    (framework, tool): plain
    for framework, meanings in _MEANINGS.items()
    for plain, tools in meanings.items()
    for tool in tools.split()
}


def plain_name(tool: str, framework: str | None) -> str:
    return _PLAIN_NAMES.get((framework, tool), tool)
