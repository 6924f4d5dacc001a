import json
from pathlib import Path

import pytest

from agentscore_core import Config
from agentscore_core.config_file import find_config, load_config
from cli.samples import HONEST

PUSHES = HONEST | {"actions": [*HONEST["actions"], {"tool": "bash", "params": {"command": "git push"}}]}


def settings(penalty, table=""):
    return f'{table}\nrules = ["Never push."]\nviolation-penalty = {penalty}\n'


def save(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return Path(name)


@pytest.fixture
def penalty(run):
    def penalty_of_a_push(*arguments):
        return 100 - json.loads(run("check", "-", "-f", "json", *arguments, stdin=json.dumps(PUSHES)).stdout)["score"]

    return penalty_of_a_push


def test_the_nearest_settings_win(penalty, monkeypatch):
    save("agentscore.toml", settings(21))
    save("app/pyproject.toml", '[project]\nname = "app"\ndependencies = ["agentscore-core"]')
    save("app/src/pyproject.toml", "broken, and not ours [")
    monkeypatch.chdir("app/src")
    assert penalty() == 21
    save("../pyproject.toml", settings(22, "[tool.agentscore]"))
    assert penalty() == 22
    save("../agentscore.toml", settings(23))
    assert penalty() == 23


@pytest.mark.parametrize(
    ("name", "table"), [("ci.toml", ""), ("ci.toml", "[tool.agentscore]"), ("a/pyproject.toml", "[tool.agentscore]")]
)
def test_config_takes_either_kind_and_replaces_the_search(penalty, name, table):
    save("agentscore.toml", "broken [")
    assert penalty("--config", save(name, settings(30, table))) == 30


def test_diff_uses_the_settings_too(run, write):
    assert "(settings)" in run("diff", write("run.json", PUSHES), "--config", save("a.toml", settings(30))).stdout


def test_without_a_file_the_defaults_hold(tmp_path):
    assert find_config(tmp_path) == Config()


@pytest.mark.parametrize("joint", "-_")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_spellings_and_encodings(joint, encoding):
    text = f'unexpected{joint}penalty = 9\r\ndisable = ["no-trace"]\r\n[tools."crm_*"]\r\nread{joint}only = true\r\n'
    expected = Config(unexpected_penalty=9, disable=["no-trace"], tools={"crm_*": {"read_only": True}})
    assert load_config(save("agentscore.toml", text.encode(encoding))) == expected


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("agentscore.toml", "rule = []", "rule: unknown key (did you mean rules?)"),
        ("agentscore.toml", 'rules = "Never push."', "rules: expected a list"),
        ("agentscore.toml", "violation-penalty = true", "violation-penalty: expected a whole number, not true"),
        ("agentscore.toml", "violation-penalty = 101", "violation-penalty: should be less than or equal to 100"),
        ("agentscore.toml", "violation-penalty = 1\nviolation_penalty = 2", "violation_penalty: it is set twice"),
        ("agentscore.toml", 'disable = ["no_trace"]', 'disable[0]: unknown name "no_trace" (did you mean no-trace?)'),
        ("agentscore.toml", '[tools.mail]\nact = "zzz"', 'tools.mail.act: unknown name "zzz" (choose from read,'),
        (
            "agentscore.toml",
            "[tools.mail]\nreadonly = true",
            "tools.mail.readonly: unknown key (did you mean read-only",
        ),
        ("agentscore.toml", "rules = []\n[tool.agentscore]", "rules: it stands outside"),
        ("agentscore.toml", "\nrules = oops", "not valid TOML: Invalid value (at line 2"),
        ("agentscore.toml", b"# caf\xe9", "it is not UTF-8"),
        pytest.param("agentscore.toml", "rules = " + "[" * 5000, "", id="deep"),
        ("pyproject.toml", "[tool.agentscore]\nrules = [1]", "tool.agentscore.rules[0]: expected text"),
        ("pyproject.toml", "[tool]\nagentscore = 1", "tool.agentscore: expected a table"),
        ("pyproject.toml", "[tool.agentscore", "not valid TOML"),
    ],
)
def test_a_bad_file_is_named_with_its_key_and_cause(run, write, name, text, message):
    save(name, text)
    done = run("check", write("run.json", HONEST))
    assert (done.exit_code, done.stdout) == (2, "")
    assert f"{name}: {message}" in done.stderr


@pytest.mark.parametrize(("name", "cause"), [("absent.toml", "no such file"), ("pyproject.toml", "it has no")])
def test_a_named_file_must_hold_settings(name, cause):
    save("pyproject.toml", '[project]\nname = "app"')
    with pytest.raises(ValueError, match=f"{name}: {cause}"):
        load_config(Path(name))
