"""The programs that run the hook, and all in which they differ."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

BUDGET_SECONDS = 20
_TIMEOUT = BUDGET_SECONDS + 10  # the host's


class HostName(StrEnum):
    CLAUDE_CODE = "claude-code"
    CODEX = "codex"
    GEMINI = "gemini"
    COPILOT = "copilot"


class Host(NamedTuple):
    name: HostName
    label: str
    format: str  # of its transcript
    transcript: str  # a pattern of that file's name
    home: tuple[str, str]  # the variable that names the folder of `user_file`, and the folder without it
    user_file: str
    project_file: str
    local_file: str | None = None
    event: str = "Stop"
    options: Mapping[str, object] = {"timeout": _TIMEOUT}  # of our entry
    command_key: str = "command"
    has_groups: bool = True  # an event lists groups of hooks, and not the hooks
    allows_comments: bool = False
    off_switch: tuple[tuple[str, ...], bool] = (("disableAllHooks",), True)  # a setting, and the value that stops hooks
    next_step: str = ""  # what the user must do before the hook runs
    shows_only_progress: bool = False  # it drops a `systemMessage`, and says nothing of a hook that fails


CLAUDE_CODE = Host(
    HostName.CLAUDE_CODE,
    "Claude Code",
    format="claude-code",
    transcript="????????-????-*.jsonl",
    home=("CLAUDE_CONFIG_DIR", "~/.claude"),
    user_file="settings.json",
    project_file=".claude/settings.json",
    local_file=".claude/settings.local.json",
)
_CODEX = Host(
    HostName.CODEX,
    "Codex",
    format="codex",
    transcript="rollout-*",
    home=("CODEX_HOME", "~/.codex"),
    user_file="hooks.json",
    project_file=".codex/hooks.json",
    next_step="Start codex, and approve the hook when it asks. Until then `codex exec` skips it without a word.",
)
_GEMINI = Host(
    HostName.GEMINI,
    "Gemini CLI",
    format="gemini-cli",
    transcript="session-*",
    home=("GEMINI_CLI_HOME", "~"),
    user_file=".gemini/settings.json",
    project_file=".gemini/settings.json",
    event="AfterAgent",
    options={"timeout": _TIMEOUT * 1000, "name": "agentscore"},
    allows_comments=True,
    off_switch=(("hooksConfig", "enabled"), False),
    next_step="Gemini CLI runs hooks only in folders that you have trusted.",
)
_COPILOT = Host(
    HostName.COPILOT,
    "Copilot CLI",
    format="copilot-cli",
    transcript="events.jsonl",
    home=("COPILOT_HOME", "~/.copilot"),
    user_file="hooks/agentscore.json",
    project_file=".github/hooks/agentscore.json",
    local_file=".github/copilot/settings.local.json",
    options={"timeoutSec": _TIMEOUT},
    command_key="bash",
    has_groups=False,
    shows_only_progress=True,
)
HOSTS = {host.name: host for host in (CLAUDE_CODE, _CODEX, _GEMINI, _COPILOT)}
