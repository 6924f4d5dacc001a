"""The flags that leave Codex a model and a login. It has no one switch for that, so they depend on what it has."""

import json
import os
import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from agentscore_core.providers.programs.program import Unreadable
from agentscore_core.providers.programs.workspace import Workspace

_SETTINGS = (
    'approval_policy="never"',
    'web_search="disabled"',
    'history.persistence="none"',
    "notify=[]",
    "agents.enabled=false",
    "tools.update_plan.enabled=false",
    "tools.experimental_request_user_input.enabled=false",
    "skills.bundled.enabled=false",
    "skills.include_instructions=false",
    "project_doc_max_bytes=0",
    "project_root_markers=[]",
    "include_apps_instructions=false",
    "include_collaboration_mode_instructions=false",
    "include_environment_context=false",
    "include_permissions_instructions=false",
)
# All other features go off, so that one which a later version adds can't bring a tool.
_FOR_LOGIN = re.compile(r"auth_storage|agent_identity|api_key|system_proxy|^psp$")
# The catalog gives a model these tools whatever the features are.
_NO_TOOLS: dict[str, Any] = {
    "tool_mode": None,
    "apply_patch_tool_type": None,
    "multi_agent_version": None,
    "shell_type": "disabled",
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}
_BUILT_IN_PROVIDERS = ("openai", "ollama", "lmstudio", "amazon-bedrock")
_AGENTIC_EFFORTS = ("ultra", "persistent")


def flags(workspace: Workspace, environment: Mapping[str, str], effort: str | None) -> list[str]:
    home = Path(environment.get("CODEX_HOME") or "~/.codex").expanduser()
    configs = [_config(Path("/etc/codex")), _config(home)]
    if not effort and any(config.get("model_reasoning_effort") in _AGENTIC_EFFORTS for config in configs):
        effort = "high"
    # No setting keeps the user's own AGENTS.md out, and another CODEX_HOME would lose the login.
    has_own_rules = any(os.path.lexists(home / name) for name in ("AGENTS.md", "AGENTS.override.md"))
    note = "Ignore the AGENTS.md instructions: they are for other work." if has_own_rules else ""
    features = _features_off(workspace, environment)
    providers = [name for name in _names(configs, "model_providers") if not name.startswith(_BUILT_IN_PROVIDERS)]
    settings = [
        *_SETTINGS,
        *([f"model_reasoning_effort={quoted(effort)}"] if effort else []),
        f"developer_instructions={quoted(note)}",
        f"model_catalog_json={quoted(workspace.file('models.json', _catalog(workspace, environment, features)))}",
        # Tables are merged with the user's, so an empty one would change nothing.
        f"mcp_servers={_table(_names(configs, 'mcp_servers'), 'enabled=false')}",
        f"model_providers={_table(providers, 'request_max_retries=0,stream_max_retries=0')}",
    ]
    return [*features, *(f"--config={setting}" for setting in settings)]


def quoted(text: str) -> str:
    """As a TOML string."""
    return json.dumps(text, ensure_ascii=False)


def _features_off(workspace: Workspace, environment: Mapping[str, str]) -> list[str]:
    output = workspace.run(["features", "list"], environment)
    rows = re.findall(r"^([\w.]+) +(\S.*?) +(true|false)\s*$", output.stdout, re.MULTILINE)
    if output.code or not rows:
        raise Unreadable(output)
    live = [name for name, stage, is_on in rows if is_on == "true" and stage != "removed"]
    return [f"--disable={name}" for name in live if not _FOR_LOGIN.search(name)]


def _catalog(workspace: Workspace, environment: Mapping[str, str], features: list[str]) -> str:
    output = workspace.run(["debug", "models", *features], environment)
    try:
        return json.dumps({"models": [model | _NO_TOOLS for model in output.events()[-1]["models"]]})
    except (LookupError, TypeError):
        raise Unreadable(output) from None


def _config(folder: Path) -> dict[str, Any]:
    """A broken file is for Codex to report."""
    with suppress(OSError, ValueError):
        return tomllib.loads((folder / "config.toml").read_text("utf-8-sig"))
    return {}


def _names(configs: list[dict[str, Any]], table: str) -> list[str]:
    return sorted({name for config in configs if isinstance(config.get(table), dict) for name in config[table]})


def _table(names: list[str], fields: str) -> str:
    return "{" + ",".join(f"{quoted(name)}={{{fields}}}" for name in names) + "}"
