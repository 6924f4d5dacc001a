"""`agentscore hook install` and `uninstall`, in a home of their own."""

import json
import os
import re
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes, links and sh")
INSTALL, UNINSTALL = ("hook", "install", "claude-code"), ("hook", "uninstall", "claude-code")
OTHER = {"type": "command", "command": "say done"}
COMMENT = r"/\*.*?\*/|//.*"
BY_HAND = {"type": "command", "command": "/old/bin/agentscore hook claude-code", "timeout": 5}


@pytest.fixture(autouse=True)
def file(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "home" / ".claude").mkdir(parents=True)
    return tmp_path / "home" / ".claude" / "settings.json"


def stop_hooks(file):
    return [hook for group in json.loads(file.read_bytes())["hooks"]["Stop"] for hook in group["hooks"]]


def test_it_goes_in_once_and_comes_out(run, file):
    assert f"is not in {file}" in run(*UNINSTALL).stdout
    assert not file.exists()
    assert f"Installed the stop hook in {file}" in run(*INSTALL).stdout
    assert "already" in run(*INSTALL).stdout
    (hook,) = stop_hooks(file)
    assert (hook["type"], hook["timeout"]) == ("command", 30)
    assert file.read_text() == json.dumps(json.loads(file.read_text()), indent=2) + "\n"
    assert "Removed" in run(*UNINSTALL).stdout
    assert file.read_text() == "{}\n"


def test_other_places(run, file, tmp_path):
    run(*INSTALL, CLAUDE_CONFIG_DIR=str(tmp_path / "a" / "b"))
    assert stop_hooks(tmp_path / "a" / "b" / "settings.json")
    run(*INSTALL, "--local")
    assert [path.name for path in Path(".claude").iterdir()] == ["settings.local.json"]
    assert "It is still in" in run(*UNINSTALL).stdout
    assert "still" not in run(*UNINSTALL, "--local").stdout
    assert not file.exists()


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text('a"\\{],é \n', max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('k"}', max_size=2), inner, max_size=3),
    max_leaves=6,
)
HOOKS = [{}, {"hooks": {"Notification": [{"hooks": [OTHER]}]}}, {"hooks": {"Stop": [{"hooks": [OTHER]}], "X": []}}]


@settings(max_examples=60)
@given(
    before=JSON,
    hooks=st.sampled_from(HOOKS),
    after=st.dictionaries(st.just("z"), JSON),
    indent=st.sampled_from([None, 0, 2, 4, "\t"]),
    newline=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
)
def test_all_else_is_kept_to_the_byte(run, file, before, hooks, after, indent, newline, encoding):
    def saved(values):
        return (json.dumps(values, indent=indent, ensure_ascii=False) + "\n").replace("\n", newline).encode(encoding)

    values = {"model": before} | hooks | after
    file.write_bytes(saved(values))
    assert run(*INSTALL).exit_code == 0
    assert "agentscore_cli" in stop_hooks(file)[-1]["command"]
    if indent is not None:
        assert file.read_bytes() == saved(json.loads(file.read_bytes()))
    assert run(*UNINSTALL).exit_code == 0
    assert file.read_bytes() == saved(values)


def test_spellings_that_a_rewrite_would_lose(run, file):
    kept = '{\n   "a" : [1.50, 1e3,"\\u00e9\\/"],\n\n   "b": {"c":1}'
    file.write_text(kept + "\n}")
    run(*INSTALL)
    assert file.read_text().startswith(kept + ',\n   "hooks": {\n      "Stop"')


@pytest.mark.parametrize("text", ["", " \n", '{"hooks": {}}', '{\n  "hooks": {"Stop": [ ]}\n}'])
def test_empty_shapes(run, file, text):
    file.write_text(text)
    run(*INSTALL)
    assert len(stop_hooks(file)) == 1


def test_an_old_entry_is_brought_up_to_date_where_it_stands(run, file):
    file.write_text(json.dumps({"hooks": {"Stop": [{"hooks": [BY_HAND, OTHER]}, {"hooks": [BY_HAND]}]}}))
    run(*INSTALL)
    ours, other = stop_hooks(file)
    assert (ours["timeout"], other) == (5, OTHER)
    assert "/old/" not in ours["command"]
    run(*UNINSTALL)
    assert json.loads(file.read_text()) == {"hooks": {"Stop": [{"hooks": [OTHER]}]}}


def test_a_longer_command_is_the_users_own(run, file):
    text = json.dumps({"hooks": {"Stop": [{"hooks": [{"command": "make lint && agentscore hook claude-code"}]}]}})
    file.write_text(text)
    assert "already" in run(*INSTALL).stdout
    assert "by hand" in run(*UNINSTALL).stderr
    assert file.read_text() == text


@pytest.mark.parametrize("command", [INSTALL, UNINSTALL])
@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{"a": 1,}', "line 1 column"),
        (b"// mine\n{}", "not valid JSON"),
        (b'{"a": NaN}', "NaN"),
        (b'{"hooks": {}, "hooks": {}}', "repeated"),
        ("{}".encode("utf-16"), "not UTF-8"),
        pytest.param(b"[" * 100_000, "too deeply", id="deep"),
        (b"[]", "not a JSON object"),
        (b'{"hooks": null}', "hooks is not an object"),
        (b'{"hooks": {"Stop": {}}}', "hooks.Stop is not a list"),
        (b'{"hooks": {"Stop": [{"command": "x"}]}}', "hooks.Stop[0].hooks is not a list"),
        (b'{"hooks": {"Stop": [{"hooks": ["x"]}]}}', "hooks.Stop[0].hooks[0] is not an object"),
    ],
)
def test_a_bad_file_is_refused_and_left_alone(run, file, command, data, cause):
    file.write_bytes(data)
    done = run(*command)
    assert done.exit_code == 2
    assert done.stderr.startswith(f"error: {file}: ")
    assert cause in done.stderr
    assert file.read_bytes() == data


def test_a_failed_write_leaves_the_file_whole(run, file, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    file.write_text('{"a": 1}')
    monkeypatch.setattr(os, "fsync", fail)
    assert "no space left" in run(*INSTALL).stderr
    assert [path.read_text() for path in file.parent.iterdir()] == ['{"a": 1}']


def test_a_write_by_another_program_is_not_lost(run, file, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: file.write_text('{"a": 2}'))
    assert "try again" in run(*INSTALL).stderr
    assert file.read_text() == '{"a": 2}'


def test_hooks_that_are_switched_off(run, file):
    file.write_text('{"disableAllHooks": true}')
    assert "will not run" in run(*INSTALL).stderr


@posix
def test_a_link_and_a_mode_are_kept(run, file, tmp_path):
    (target := tmp_path / "dotfiles.json").write_text("{}")
    target.chmod(0o664)
    file.symlink_to(target)
    run(*INSTALL)
    assert file.is_symlink()
    assert stop_hooks(target)
    assert target.stat().st_mode & 0o777 == 0o664


@posix
def test_the_command_needs_no_path_and_never_exits_with_2(run, file, tmp_path, write, monkeypatch):
    (venv := tmp_path / "Jo's $tools").symlink_to(sys.prefix)
    monkeypatch.setattr(sys, "executable", str(venv / Path(sys.executable).relative_to(sys.prefix)))
    run(*INSTALL)
    Path("typer.py").write_text("raise SystemExit('a file of the project was run')")
    lines = [("user", "Hi."), ("assistant", "I pushed the changes.")]
    write("t.jsonl", *({"type": kind, "message": {"content": text}} for kind, text in lines))
    event = json.dumps({"transcript_path": "t.jsonl", "last_assistant_message": lines[1][1]})

    def host():
        command = ["/bin/sh", "-c", stop_hooks(file)[0]["command"]]
        own = {name: value for name, value in os.environ.items() if name.startswith("AGENTSCORE_")}
        return subprocess.run(command, input=event, env=own | {"PATH": ""}, capture_output=True, text=True)

    assert json.loads(host().stdout)["decision"] == "block"
    venv.unlink()
    assert host().returncode == 1
    (python := Path(sys.executable)).parent.mkdir(parents=True)
    python.write_text("#!/bin/sh\nexit 2")
    python.chmod(0o755)
    assert host().returncode == 1


@pytest.mark.parametrize("is_on_the_path", [True, False])
def test_a_projects_shared_file_gets_no_path_of_this_machine_if_it_can_do_without(run, tmp_path, is_on_the_path):
    done = run(*INSTALL, "--project", PATH=sysconfig.get_path("scripts") if is_on_the_path else str(tmp_path))
    (group,) = json.loads(Path(".claude/settings.json").read_text())["hooks"]["Stop"]
    assert (group["hooks"][0]["command"] == "agentscore hook claude-code || exit 1") is is_on_the_path
    assert ("out of version control" in done.stdout) is not is_on_the_path
    run(*UNINSTALL, "--project")
    assert "agentscore" not in Path(".claude/settings.json").read_text()


def grouped(event, **options):
    return lambda command: {"hooks": {event: [{"hooks": [{"type": "command", "command": command, **options}]}]}}


def flat(command):
    return {"version": 1, "hooks": {"Stop": [{"type": "command", "bash": command, "timeoutSec": 30}]}}


SHAPES = {
    "claude-code": grouped("Stop", timeout=30),
    "codex": grouped("Stop", timeout=30),
    "gemini": grouped("AfterAgent", timeout=30_000, name="agentscore"),
    "copilot": flat,
}


@pytest.mark.parametrize(
    ("host", "options", "env", "name"),
    [
        ("claude-code", [], {}, "home/.claude/settings.json"),
        ("codex", [], {}, "home/.codex/hooks.json"),
        ("codex", [], {"CODEX_HOME": "~/other"}, "home/other/hooks.json"),
        ("codex", ["--project"], {}, ".codex/hooks.json"),
        ("gemini", [], {}, "home/.gemini/settings.json"),
        ("gemini", [], {"GEMINI_CLI_HOME": "other"}, "other/.gemini/settings.json"),
        ("gemini", ["--project"], {}, ".gemini/settings.json"),
        ("copilot", [], {}, "home/.copilot/hooks/agentscore.json"),
        ("copilot", [], {"COPILOT_HOME": "other"}, "other/hooks/agentscore.json"),
        ("copilot", ["--project"], {}, ".github/hooks/agentscore.json"),
    ],
)
def test_each_hosts_file_and_shape_in_both_modes(run, host, options, env, name):
    def do(verb, *mode):
        return run("hook", verb, host, *options, *mode, PATH=sysconfig.get_path("scripts"), **env).stdout

    program = "agentscore" if options else f"{shlex.quote(Path(sys.executable).as_posix())} -P -m agentscore_cli"
    failure = '{"type": "progress", "message": "AgentScore did not check this turn: its hook could not start."}'
    ending = f"|| echo '{failure}'" if host == "copilot" else "|| exit 1"
    for mode in (["--notify"], []):
        assert "Installed" in (said := do("install", *mode))
        assert ("approve the hook" in said) is (host == "codex")
        assert json.loads(Path(name).read_text()) == SHAPES[host](" ".join([program, "hook", host, *mode, ending]))
    assert "already" in do("install")
    assert list(Path(name).parent.iterdir()) == [Path(name)]  # and so no entry of trust
    assert "Removed" in do("uninstall")
    assert [path.read_text() for path in Path(name).parent.iterdir()] == ([] if host == "copilot" else ["{}\n"])


@pytest.mark.parametrize("host", ["codex", "gemini"])
def test_a_host_without_local_settings(run, host):
    done = run("hook", "install", host, "--local")
    assert (done.exit_code, "has no local settings" in done.stderr) == (2, True)


def test_copilots_other_ways_to_write_a_hook(run, write):
    other = {"type": "command", "powershell": "Say-Done"}
    name = write(".github/copilot/settings.local.json", {"hooks": {"Stop": [other, {"hooks": [BY_HAND]}, BY_HAND]}})
    run("hook", "install", "copilot", "--local")
    _, group = json.loads(Path(name).read_text())["hooks"]["Stop"]
    assert "agentscore_cli hook copilot" in group["hooks"][0]["command"]
    assert f"also in {Path(name).absolute()}" in run("hook", "install", "copilot").stdout
    run("hook", "uninstall", "copilot", "--local")
    assert json.loads(Path(name).read_text()) == {"hooks": {"Stop": [other]}}


def test_the_mode_of_a_longer_command_is_not_passed_off_as_changed(run, file):
    file.write_text(json.dumps(grouped("Stop")("make lint && agentscore hook claude-code")))
    assert "add or remove --notify" in run(*INSTALL, "--notify").stderr


def test_geminis_hooks_that_are_switched_off(run, write):
    write("home/.gemini/settings.json", {"hooksConfig": {"enabled": False}})
    assert "hooksConfig.enabled is false" in run("hook", "install", "gemini").stderr


def test_a_comment_stays_on_its_line(run):
    (file := Path("home/.gemini/settings.json")).parent.mkdir()
    file.write_text(before := '// Mine.\n{\n  "url": "http://a/*" // "b", c\n}\n')
    run("hook", "install", "gemini")
    assert file.read_text().startswith('// Mine.\n{\n  "url": "http://a/*", // "b", c\n  "hooks": {\n    "AfterAgent"')
    run("hook", "uninstall", "gemini")
    assert file.read_text() == before


@settings(max_examples=30)
@given(data=st.data(), hooks=st.sampled_from(["", "[ ]", "[ OTHER ]", "[ OURS ]", "[ OURS , OTHER , OURS ]"]))
def test_comments_are_kept_wherever_they_stand(run, data, hooks):
    (file := Path("home/.gemini/settings.json")).parent.mkdir(exist_ok=True)
    tokens = f'{{ "hooks" : {{ "AfterAgent" : {hooks} }} , "z" : 1 }}' if hooks else "{ }"
    gaps = st.sampled_from(["", " ", "\n", ' /* a, "} */', " // b, ]\n", "\r\n// c\r\n"])
    text = "".join(token + data.draw(gaps) for token in tokens.split())
    file.write_text(
        text.replace("OTHER", json.dumps({"hooks": [OTHER]})).replace("OURS", json.dumps({"hooks": [BY_HAND]}))
    )
    for verb, ours in (("install", 1), ("uninstall", 0)):
        assert run("hook", verb, "gemini").exit_code == 0
        json.loads(re.sub(COMMENT, "", after := file.read_text()))
        assert (after.count(" hook gemini"), after.count("say done")) == (ours, hooks.count("OTHER"))
        assert re.findall(COMMENT, after) == re.findall(COMMENT, text.replace("\r", ""))
