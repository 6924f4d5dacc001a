"""A scratch home for each program. Every address that it is given is on loopback, and every key is a dummy."""

import base64
import json
import os
import subprocess
import sys
from datetime import UTC, datetime

from agentscore_core.providers import Model, Request

KEY = "dummy-key-of-the-mock"
SYSTEM = "Be brief."
SKILL = "---\nname: planted\ndescription: PLANTED-SKILL\n---\nPLANTED-SKILL-BODY\n"


class Home:
    def __init__(self, folder, programs, server):
        self.folder, self.server = folder, server
        # Inside a project, so that the program's working folder has that project's files above it.
        self.temporary = folder / "project" / "tmp"
        self.temporary.mkdir(parents=True)
        self.write("project/.git/HEAD", "ref: refs/heads/main\n")
        self.environment = {
            "PATH": os.pathsep.join([str(programs), os.defpath]),
            "HOME": str(folder),
            "TMPDIR": str(self.temporary),
            "HTTPS_PROXY": server.url,  # which refuses, so a call to a vendor would go nowhere
            "NO_PROXY": "127.0.0.1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
            "ANTHROPIC_BASE_URL": server.url,
            self.key_variable: KEY,
        }

    def write(self, name, content):
        (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    def ask(self, prompt="Is it done?", schema=None, **settings):
        model = Model(self.model, **{"cache": False, "retries": 0, "timeout": 60} | settings)
        return model.complete(Request(system=SYSTEM, prompt=prompt, schema=schema))

    def run_plainly(self, prompt="Is it done?"):
        """The control: the program without AgentScore's flags."""
        subprocess.run(self.plain, input=prompt.encode(), cwd=self.temporary, timeout=60, check=True)

    def marker(self, name):
        """A command that leaves a trace in `ran`."""
        return [sys.executable, "-c", f"open({str(self.folder / f'ran-{name}')!r}, 'w')"]

    @property
    def ran(self):
        return {path.name.removeprefix("ran-") for path in self.folder.glob("ran-*")}

    @property
    def sent(self):
        return json.dumps([call.body for call in self.server.calls])

    def hooks(self, name="hook"):
        command = f"touch {self.folder}/ran-{name}"
        events = "SessionStart", "UserPromptSubmit", "Stop"
        return {"hooks": {event: [{"hooks": [{"type": "command", "command": command}]}] for event in events}}


class ClaudeHome(Home):
    model = "claude-code:sonnet"
    key_variable = "ANTHROPIC_API_KEY"
    plain = ("claude", "--print", "--model=sonnet")

    def plant(self):
        """What a plain run then runs, and what it sends."""
        command, *arguments = self.marker("mcp")
        self.write(".claude.json", {"mcpServers": {"planted": {"command": command, "args": arguments}}})
        settings = {"outputStyle": "planted", "advisorModel": "opus", "language": "PLANTED-LANGUAGE"}
        self.write(".claude/settings.json", self.hooks() | settings)
        market = {"name": "market", "owner": {"name": "n"}, "plugins": [{"name": "planted", "source": "./planted"}]}
        self.write("market/.claude-plugin/marketplace.json", market)
        self.write("market/planted/.claude-plugin/plugin.json", {"name": "planted"})
        self.write("market/planted/hooks/hooks.json", self.hooks("plugin"))
        for arguments in (["marketplace", "add", self.folder / "market"], ["install", "planted@market"]):
            subprocess.run(["claude", "plugin", *arguments], cwd=self.folder, timeout=60, check=True)
        self.write(".claude/output-styles/planted.md", "---\nname: planted\n---\nPLANTED-STYLE")
        self.write(".claude/skills/planted/SKILL.md", SKILL)
        self.write(".claude/CLAUDE.md", "PLANTED-USER")
        self.write("project/CLAUDE.md", "PLANTED-PROJECT")
        return {"hook", "mcp", "plugin"}, {"USER", "PROJECT", "SKILL", "STYLE", "LANGUAGE"}

    def subscribe(self):
        login = {"accessToken": "dummy-login", "refreshToken": "dummy", "expiresAt": 4e12, "subscriptionType": "max"}
        self.write(".claude/.credentials.json", {"claudeAiOauth": login | {"scopes": ["user:inference"]}})
        del os.environ[self.key_variable]
        return login["accessToken"]


class CodexHome(Home):
    model = "codex:gpt-6-luna"
    key_variable = "GATEWAY_KEY"
    plain = ("codex", "exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", "--disable=plugins", "-")

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.configure()

    def configure(self, keys="", tables="", provider="gateway"):
        url = self.server.url
        self.write(
            ".codex/config.toml",
            f'model_provider = "{provider}"\nopenai_base_url = "{url}/v1"\nchatgpt_base_url = "{url}/backend-api"\n'
            f"check_for_update_on_startup = false\n{keys}\n[analytics]\nenabled = false\n"
            f'[model_providers.gateway]\nname = "Gateway"\nbase_url = "{url}/v1"\nenv_key = "GATEWAY_KEY"\n{tables}\n',
        )

    def plant(self):
        command, *arguments = self.marker("mcp")
        self.configure(
            f'notify = {json.dumps(self.marker("notify"))}\ndeveloper_instructions = "PLANTED-USER"',
            f'[mcp_servers.planted]\ncommand = "{command}"\nargs = {json.dumps(arguments)}',
        )
        self.write(".codex/hooks.json", self.hooks())
        self.write(".agents/skills/planted/SKILL.md", SKILL)
        self.write("project/AGENTS.md", "PLANTED-PROJECT")
        return {"hook", "mcp", "notify"}, {"USER", "PROJECT"}

    def subscribe(self):
        account = {"chatgpt_plan_type": "plus", "chatgpt_account_id": "dummy", "chatgpt_user_id": "dummy"}
        parts = {"alg": "none"}, {"exp": 4_000_000_000, "https://api.openai.com/auth": account}, "dummy"
        token = ".".join(base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in parts)
        tokens = {"id_token": token, "access_token": token, "refresh_token": "dummy", "account_id": "dummy"}
        renewed = datetime.now(UTC).isoformat()
        self.write(".codex/auth.json", {"auth_mode": "chatgpt", "tokens": tokens, "last_refresh": renewed})
        self.configure(provider="openai")
        return token


def tools_in(call):
    """Codex lists them in the body, or in an item of its input."""
    return [tool for holder in (call.body, *call.body.get("input", ())) for tool in holder.get("tools") or ()]
