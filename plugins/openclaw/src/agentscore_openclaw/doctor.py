"""`agentscore openclaw doctor`: what stands between a run and its score."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from agentscore_core.secrets.masking import one_line
from agentscore_openclaw.checkup import Check, set_command
from agentscore_openclaw.program import OpenClaw, OpenClawError
from agentscore_openclaw.settings import PLUGIN_ID, VARIABLE

_INSTALL = ("Run `agentscore openclaw install`.",)
_TOOLS = ("score", "select")
_SEARCHED_FIRST = f"/usr/bin{os.pathsep}/bin"  # OpenClaw puts these before a virtual environment on PATH.
_PATIENCE = 120  # seconds


def examine() -> list[Check]:
    """It changes nothing, and contacts no dashboard or model."""
    try:
        return list(_checks(OpenClaw()))
    except OpenClawError as error:
        return [Check("problem", f"OpenClaw can't be asked: {error}.", error.details)]


def _checks(openclaw: OpenClaw) -> Iterator[Check]:
    with ThreadPoolExecutor(1) as pool:  # Each question takes seconds, and this one the longest.
        inspection = pool.submit(openclaw.plugin, PLUGIN_ID)
        plugins, tools = openclaw.config("plugins"), openclaw.config("tools")
    if not (plugin := inspection.result()):
        yield Check("problem", "The plugin is not installed.", _INSTALL)
        return
    if (schema := plugin.get("configJsonSchema")) and "python" not in schema.get("properties", {}):
        yield Check("problem", f"The installed plugin is the original one, version {plugin.get('version')}.", _INSTALL)
        return
    entry = plugins.get("entries", {}).get(PLUGIN_ID, {})
    config = entry.get("config", {})
    yield from list(_obstacles(plugin, plugins, entry)) or [Check("ok", "The plugin is installed and enabled.")]
    yield _access(entry)
    yield from _python(config, plugin.get("version"))
    yield _tools(tools)
    if channel := config.get("analysisDiscordChannelId"):
        yield _reports(channel, openclaw)


def _obstacles(plugin: dict[str, Any], plugins: dict[str, Any], entry: dict[str, Any]) -> Iterator[Check]:
    named = [
        (plugins.get("enabled") is False, "All plugins are off.", "Run `openclaw config set plugins.enabled true`."),
        (PLUGIN_ID in plugins.get("deny", []), "The plugin is in plugins.deny.", *_INSTALL),
        (PLUGIN_ID not in (plugins.get("allow") or [PLUGIN_ID]), "The plugin is not in plugins.allow.", *_INSTALL),
        (entry.get("enabled") is False, "The plugin is disabled.", f"Run `openclaw plugins enable {PLUGIN_ID}`."),
    ]
    found = [Check("problem", text, (advice,)) for applies, text, advice in named if applies]
    yield from found
    if not found and plugin.get("status") != "loaded":
        yield Check(
            "problem", f"OpenClaw doesn't load the plugin: {plugin.get('error') or plugin.get('status')}", _INSTALL
        )


def _access(entry: dict[str, Any]) -> Check:
    if entry.get("hooks", {}).get("allowConversationAccess") is True:
        return Check("ok", "It may read conversations.")
    advice = f"Run {set_command('hooks.allowConversationAccess', 'true')}."
    return Check("problem", "It may not read conversations.", (advice,))


def _python(config: dict[str, Any], entry_version: object) -> Iterator[Check]:
    python = config.get("python") or shutil.which("python3", path=_SEARCHED_FIRST) or "python3"
    try:
        answer = _ask_python(python, config)
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        cause = getattr(error, "strerror", None) or one_line(str(error), 300)
        yield Check("problem", f"{python} can't run AgentScore: {cause}", _INSTALL)
        return
    if answer["version"] != entry_version:
        text = f"The plugin is version {entry_version}, but {python} has AgentScore {answer['version']}."
        yield Check("problem", text, _INSTALL)
    elif config.get("python"):
        yield Check("ok", f"{python} has AgentScore {entry_version}.")
    else:
        yield Check(
            "note", f"No Python is recorded. {python} has AgentScore, but a gateway may find another.", _INSTALL
        )
    yield from (Check(level, text, tuple(advice)) for level, text, advice in answer["checks"])


def _ask_python(python: str, config: dict[str, Any]) -> dict[str, Any]:
    """It is started as the JavaScript entry starts it."""
    variables = {VARIABLE: json.dumps(config)} | ({"AGENTSCORE_HOME": config["home"]} if config.get("home") else {})
    done = subprocess.run(
        [python, "-P", "-m", "agentscore_openclaw", "checkup"],
        input=b"{}",
        env=os.environ | variables,
        cwd=Path.home(),
        capture_output=True,
        timeout=_PATIENCE,
        check=False,
    )
    if done.returncode or not done.stdout.startswith(b"{"):
        lines = done.stderr.decode(errors="replace").strip().splitlines() or ["it gave no answer"]
        raise ValueError("it is older than Python 3.11" if "-P" in lines[0].split() else lines[-1])
    answer: dict[str, Any] = json.loads(done.stdout)
    if "error" in answer:
        raise ValueError(answer["error"])
    return answer


def _tools(policy: dict[str, Any]) -> Check:
    """By the global policy. An agent, a provider or a sandbox may have a stricter one."""
    for tool in _TOOLS:
        if _is_listed(tool, policy.get("deny")):
            return Check("note", f"tools.deny hides the tool {tool}.", ("Take it out of that list.",))
        if policy.get("allow") and not _is_listed(tool, policy["allow"]):
            return Check("note", f"tools.allow hides the tool {tool}.", ("Add score and select to that list.",))
        if policy.get("profile", "full") != "full" and not _is_listed(tool, extra := policy.get("alsoAllow", [])):
            wanted = json.dumps(list(dict.fromkeys([*extra, *_TOOLS])))
            advice = f"Run `openclaw config set tools.alsoAllow '{wanted}'`."
            if policy.get("allow"):
                advice = "Use tools.alsoAllow in place of tools.allow, and list score and select in it."
            return Check("note", f"tools.profile is {policy['profile']}, which hides the tool {tool}.", (advice,))
    return Check("ok", "The tools score and select are allowed.")


def _is_listed(tool: str, patterns: list[str] | None) -> bool:
    return any(fnmatchcase(tool, each.lower()) or each in (PLUGIN_ID, "group:plugins") for each in patterns or [])


def _reports(channel: str, openclaw: OpenClaw) -> Check:
    discord = openclaw.config("channels").get("discord")
    if discord and discord.get("enabled") is not False and openclaw.plugin("discord").get("status") == "loaded":
        return Check("ok", f"Reports go to the Discord channel {channel}.")
    advice = "Run `openclaw channels add --channel discord`, or unset analysisDiscordChannelId."
    return Check("note", f"Reports for the channel {channel} wait, since Discord is not set up in OpenClaw.", (advice,))
