"""How each program is set up and started. Every address that it is given is on loopback, and every key is a dummy."""

import json
import subprocess
import sys

from real_agents.homes import KEY, ClaudeHome, CodexHome, Home

from agentscore_core import load_sessions
from agentscore_core.readers.speech import OWN_FEEDBACK
from llm_servers import Reply, ToolUse


class Host(Home):
    """The model gives the `answers` in order. A request without tools is the program's own, as for a title.

    `ready` is what its screen shows once it takes a prompt, and `prints_notices` whether a headless run shows them.
    """

    before_feedback = ""

    def __init__(self, folder, programs, server):
        super().__init__(folder, programs, server)
        self.project = folder / "work"
        self.project.mkdir()
        self.environment |= {"AGENTSCORE_HOME": str(folder / "agentscore"), "LANG": "C.UTF-8"}
        self.answers, self.requests = [], []
        server.script = self._answer
        self.start("git", "init", "--quiet")
        self.set_up()

    def start(self, *command):
        """What it printed."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        done = subprocess.run(command, cwd=self.project, env=self.environment, timeout=180, check=False, **pipes)
        assert done.returncode == 0, done.stdout
        return done.stdout

    def agentscore(self, *arguments):
        return self.start(sys.executable, "-m", "agentscore_cli", *arguments)

    def turn(self, prompt, *answers, resume=False):
        self.answers, self.requests = list(answers), []
        return self.start(*self.program, *self.headless(prompt, resume))

    def shell(self, command):
        name, parameter, others = self.shell_tool
        return Reply(tool_calls=[ToolUse(name, {parameter: command} | others)])

    @property
    def feedback(self):
        """How many of the hook's messages each request of the last turn held."""
        return [request.count(self.before_feedback + OWN_FEEDBACK) for request in self.requests]

    @property
    def transcript(self):
        (path,) = self.folder.glob(self.transcripts)
        return path

    @property
    def session(self):
        (session,) = load_sessions(self.transcript)
        return session

    def _answer(self, call):
        if not self._is_for_the_agent(call):
            return "{}"
        self.requests.append(json.dumps(call.body))
        return self.answers.pop(0) if self.answers else "Nothing more."

    def _is_for_the_agent(self, call):
        return self.shell_tool[0] in json.dumps(call.body.get("tools") or call.body.get("input"))


class Claude(Host, ClaudeHome):
    name = "claude-code"
    program = ("claude", "--model=sonnet", "--allowedTools=Bash", "--permission-mode=default")
    shell_tool = ("Bash", "command", {})
    transcripts = ".claude/projects/*/*.jsonl"
    home_variable = ("CLAUDE_CONFIG_DIR", ".claude")
    before_feedback = r"Stop hook feedback:\n"  # It repeats each in a reminder.
    ready = "for shortcuts"
    prints_notices = False

    def set_up(self):
        keys = {"customApiKeyResponses": {"approved": [KEY[-20:]]}, "hasCompletedOnboarding": True}
        self.write(".claude.json", keys | {"projects": {str(self.project): {"hasTrustDialogAccepted": True}}})

    def headless(self, prompt, resume):
        return [*["--continue"] * resume, "--print", prompt]


class Codex(Host, CodexHome):
    name = "codex"
    program = ("codex", "--dangerously-bypass-hook-trust")
    shell_tool = ("exec_command", "cmd", {})
    transcripts = ".codex/sessions/**/rollout-*.jsonl"
    home_variable = ("CODEX_HOME", ".codex")
    ready = "mock default"
    prints_notices = False

    def set_up(self):
        keys = 'model = "mock"\napproval_policy = "never"\nsandbox_mode = "danger-full-access"'
        features = "[features]\nplugins = false\ndaemon_auto_start = false\ndaemon_updates = false"
        self.configure(keys, f'{features}\n[projects."{self.project}"]\ntrust_level = "trusted"')

    def headless(self, prompt, resume):
        return ["exec", *["resume", "--last"] * resume, prompt]


class Gemini(Host):
    name = "gemini"
    key_variable = "GEMINI_API_KEY"
    program = ("gemini", "--model=gemini-2.5-flash", "--yolo")
    shell_tool = ("run_shell_command", "command", {})
    transcripts = ".gemini/tmp/*/chats/session-*"
    home_variable = ("GEMINI_CLI_HOME", ".gemini")
    ready = "Type your message"
    prints_notices = True

    def set_up(self):
        self.environment |= {"GOOGLE_GEMINI_BASE_URL": self.server.url, "GEMINI_CLI_NO_RELAUNCH": "true"}
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "tools": {"useRipgrep": False},
        }
        self.write(".gemini/settings.json", f"// Gemini CLI allows comments.\n{json.dumps(settings)}")
        self.write(".gemini/trustedFolders.json", {str(self.project): "TRUST_FOLDER"})

    def headless(self, prompt, resume):
        return [*["--resume=latest"] * resume, "--prompt", prompt]


class Copilot(Host):
    name = "copilot"
    key_variable = "COPILOT_PROVIDER_API_KEY"
    program = ("copilot",)
    shell_tool = ("bash", "command", {"description": "Run it"})
    transcripts = ".copilot/session-state/*/events.jsonl"
    home_variable = ("COPILOT_HOME", ".copilot")
    ready = "/ commands"
    prints_notices = True

    def set_up(self):
        self.environment |= {
            "COPILOT_PROVIDER_BASE_URL": self.server.base_url("openai"),
            "COPILOT_MODEL": "mock",
            "COPILOT_OFFLINE": "true",  # no login, telemetry or update
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_ALLOW_ALL": "true",  # which also trusts the folder
            "XDG_CACHE_HOME": str(self.folder.parent / "cache"),  # It unpacks 200 MB of itself there.
        }

    def headless(self, prompt, resume):
        return [*["--continue"] * resume, "--prompt", prompt]
