"""`agentscore openclaw install` and `doctor`, against a fake `openclaw`. `make e2e-openclaw` has the real one."""

import json
import os
import shutil
import sys
import venv
from pathlib import Path

import pytest
from typer.testing import CliRunner

from agentscore_cli.app import app
from agentscore_core.support.home import home
from agentscore_openclaw import installer
from agentscore_openclaw.queues import FAILED, INBOX, REPORTS, UPLOADS, notify

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the fake is started by a shell script")

ID = "agentscore-openclaw"
KEY = "a-key-that-no-pattern-knows"


def run(command):
    return CliRunner().invoke(app, ["openclaw", command], catch_exceptions=False)


def script(file, text):
    file.write_text(f"#!/bin/sh\n{text}\n")
    file.chmod(0o755)
    return str(file)


def merged(old, new):
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return old | {key: merged(old.get(key), value) for key, value in new.items()}


def entry(**fields):
    return {"plugins": {"entries": {ID: fields}}}


class Host:
    def __init__(self, folder):
        self.folder, self.plugin = folder, folder / "extensions" / ID
        (folder / "openclaw.json").write_text("{}")

    @property
    def config(self):
        return json.loads((self.folder / "openclaw.json").read_text())

    def change(self, changes, file="openclaw.json"):
        (self.folder / file).write_text(json.dumps(merged(json.loads((self.folder / file).read_text()), changes)))

    def files(self):
        return {str(file.relative_to(self.plugin)) for file in self.plugin.rglob("*") if file.is_file()}


@pytest.fixture
def host(tmp_path, monkeypatch):
    (programs := tmp_path / "bin").mkdir()
    script(programs / "openclaw", f'exec "{sys.executable}" -IS "{Path(__file__).with_name("fake_openclaw.py")}" "$@"')
    monkeypatch.setenv("PATH", str(programs))
    monkeypatch.setenv("FAKE_OPENCLAW", str(tmp_path))
    return Host(tmp_path)


@pytest.fixture
def installed(host):
    assert run("install").exit_code == 0
    return host


def test_install_does_the_whole_job(host, root):
    result = run("install")

    settings = {"python": sys.executable, "home": str(home())}
    assert host.config == entry(enabled=True, hooks={"allowConversationAccess": True}, config=settings)
    library = {f"lib/{file.name}" for file in (root / "plugins/openclaw/lib").iterdir()}
    assert host.files() == {"index.js", "package.json", "openclaw.plugin.json", *library}
    assert "Installing the plugin" in result.stderr
    assert "openclaw gateway restart" in result.stdout
    assert (doctor := run("doctor")).exit_code == 0
    assert doctor.stdout.endswith("Runs will be scored.\n")


def test_a_second_install_changes_nothing(installed):
    before = installed.config, installed.files()

    assert run("install").exit_code == 0
    assert (installed.config, installed.files()) == before


def test_install_keeps_the_originals_settings_and_other_plugins(host, monkeypatch):
    monkeypatch.delenv("AGENTSCORE_HOME")
    old = {"apiKey": KEY, "threshold": 55, "analysisHooksUrl": "http://127.0.0.1:1", "analysisHooksToken": "dummy"}
    host.change(entry(enabled=False, config=old, hooks={"timeoutMs": 9}))
    host.change({"plugins": {"allow": ["discord"], "deny": [ID]}})

    result = run("install")

    hooks = {"timeoutMs": 9, "allowConversationAccess": True}
    expected = entry(enabled=True, config=old | {"python": sys.executable}, hooks=hooks)
    assert host.config == merged(expected, {"plugins": {"allow": ["discord", ID], "deny": []}})
    assert KEY not in result.output


def test_a_relative_home_is_recorded_in_full(host, monkeypatch):
    monkeypatch.chdir(host.folder)
    monkeypatch.setenv("AGENTSCORE_HOME", "scores")

    run("install")

    assert host.config["plugins"]["entries"][ID]["config"]["home"] == str(host.folder / "scores")


def test_install_finds_the_entry_where_a_wheel_has_it(installed, monkeypatch):
    package = installed.folder / "site-packages" / "agentscore_openclaw"
    shutil.copytree(installed.plugin, package / "entry")
    (package / "entry" / "index.js").write_text("// from the wheel")
    monkeypatch.setattr(installer, "__file__", str(package / "installer.py"))

    run("install")

    assert (installed.plugin / "index.js").read_text() == "// from the wheel"


def test_a_refused_install_gives_the_hosts_reason_and_grants_nothing(host):
    (host.folder / "refusal").write_text("\x1b[31mBlocked by security.installPolicy\x1b[39m")

    result = run("install")

    assert result.exit_code == 2
    assert "error: `openclaw plugins install` failed" in result.stderr
    assert "\nBlocked by security.installPolicy\n" in result.stderr
    assert (host.config, result.stdout) == ({}, "")


@pytest.mark.parametrize(("command", "code"), [("install", 2), ("doctor", 1)])
def test_without_openclaw(host, command, code):
    (host.folder / "bin" / "openclaw").unlink()

    result = run(command)

    assert result.exit_code == code
    assert "there is no `openclaw` on PATH" in result.output


@pytest.mark.parametrize("printed", ["", "[]", "{", "Node 24 is needed"])
def test_an_openclaw_that_answers_nonsense_is_a_problem(host, printed):
    script(host.folder / "bin" / "openclaw", f"echo '{printed}'")

    assert_problem("`openclaw config get` failed", printed)


def assert_problem(*words):
    result = run("doctor")
    assert result.exit_code == 1
    assert result.stdout.count("problem  ") == 1
    assert [each for each in words if each not in result.stdout] == []


def assert_note(*words):
    result = run("doctor")
    assert result.exit_code == 0
    assert [each for each in words if each not in result.stdout] == []
    assert KEY not in result.output


def test_the_plugin_is_absent(host):
    assert_problem("The plugin is not installed", "agentscore openclaw install")


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (entry(enabled=False), ["is disabled", f"openclaw plugins enable {ID}"]),
        ({"plugins": {"enabled": False}}, ["All plugins are off", "plugins.enabled true"]),
        ({"plugins": {"allow": ["discord"]}}, ["not in plugins.allow"]),
        ({"plugins": {"deny": [ID]}}, ["in plugins.deny"]),
        (entry(hooks={"allowConversationAccess": False}), ["may not read", "hooks.allowConversationAccess true"]),
        (entry(config={"python": "/absent/python"}), ["/absent/python can't run AgentScore: No such file"]),
        (entry(config={"home": f"{os.devnull}/scores"}), ["is not a writable folder"]),
        (entry(config={"treshold": 1}), ["config is invalid", '"treshold"']),
    ],
)
def test_what_keeps_runs_from_being_scored_is_named(installed, changes, words):
    installed.change(changes)

    assert_problem(*words)


def test_a_python_without_the_package(installed):
    venv.create(installed.folder / "bare", symlinks=True)
    installed.change(entry(config={"python": str(installed.folder / "bare/bin/python")}))

    assert_problem("No module named agentscore_openclaw", "agentscore openclaw install")


def test_a_python_that_is_too_old(installed):
    installed.change(entry(config={"python": script(installed.folder / "old", "echo Unknown option: -P >&2; exit 2")}))

    assert_problem("older than Python 3.11")


def test_an_entry_of_another_version(installed):
    installed.change({"version": "0.0.1"}, installed.plugin / "package.json")

    assert_problem("The plugin is version 0.0.1, but", "agentscore openclaw install")


def test_the_original_plugin_is_not_taken_for_this_one(host):
    host.plugin.mkdir(parents=True)
    (host.plugin / "package.json").write_text('{"version": "0.1.18"}')
    (host.plugin / "openclaw.plugin.json").write_text('{"configSchema": {"properties": {"apiKey": {}}}}')
    host.change(entry(hooks={"allowConversationAccess": True}))

    assert_problem("the original one, version 0.1.18", "agentscore openclaw install")


def test_what_is_half_set_up_is_named_but_does_not_fail(installed):
    installed.change(entry(config={"apiKey": KEY, "analysisDiscordChannelId": "12345"}))
    installed.change({"tools": {"profile": "coding", "alsoAllow": ["browser"]}})

    assert_note(
        "an apiKey but no dashboardUrl",
        "no verifierModel",
        "Discord is not set up",
        """tools.alsoAllow '["browser", "score", "select"]'""",
    )


@pytest.mark.parametrize(
    ("tools", "words"),
    [({"deny": ["sel*"]}, "tools.deny hides the tool select"), ({"allow": ["exec"]}, "tools.allow hides")],
)
def test_a_list_that_hides_the_tools(installed, tools, words):
    installed.change({"tools": tools})

    assert_note(words)


def test_a_whole_setup_has_no_notes(installed):
    url = "http://127.0.0.1:1"
    settings = {"apiKey": KEY, "dashboardUrl": url, "verifierModel": "openai:m", "verifierBaseUrl": url}
    installed.change(entry(config=settings | {"analysisDiscordChannelId": "12345"}))
    installed.change({"tools": {"profile": "coding", "alsoAllow": [ID]}, "channels": {"discord": {"token": KEY}}})
    shutil.copytree(installed.plugin, installed.plugin.with_name("discord"))

    result = run("doctor")

    assert [line.split()[0] for line in result.stdout.splitlines()] == [*["ok"] * 8, "Runs"]
    assert KEY not in result.output


def test_the_verifiers_sdk_is_looked_for_in_the_plugins_python(installed):
    code = "import runpy, sys; sys.modules['openai'] = None; runpy.run_module('agentscore_openclaw', None, '__main__')"
    python = script(installed.folder / "python", f'exec "{sys.executable}" -c "{code}" "$4"')
    installed.change(entry(config={"python": python, "verifierModel": "openai:m"}))

    assert_note("pip install openai")


def test_what_waits_in_the_plugins_home_is_shown_and_left_alone(installed, monkeypatch):
    for queue in (INBOX, UPLOADS, REPORTS, FAILED):
        queue.put("1", {})
    notify("warn", "the dashboard is down\x1b[2J")
    before = set((folder := home()).rglob("*"))
    monkeypatch.setenv("AGENTSCORE_HOME", str(installed.folder / "another"))

    assert_note("scored: 1 run", "uploaded: 1 run", "posted: 1 report", "unusable: 1 file", "- the dashboard is down")
    assert set(folder.rglob("*")) == before
