"""Mistakes in the options of `serve`."""

import socket

import pytest
from typer.testing import CliRunner

from agentscore_cli.app import app
from agentscore_server.running import reachable_url_of

HOOK = "http://127.0.0.1:1/hunter2"
SCORES = ["--scores-endpoint", HOOK]


def refusal(*options, **env):
    ended = CliRunner().invoke(app, ["serve", "--port", "0", *options], env=env, catch_exceptions=False)
    assert (ended.exit_code, ended.stdout, "hunter2" in ended.stderr) == (2, "", False)
    return " ".join(ended.stderr.split())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--trace-idle", "nan"], "--trace-idle"),
        (["--webhook", ""], "--webhook is empty"),
        (["--webhook", "127.0.0.1/hunter2"], "--webhook must start with https://"),
        (["--webhook", HOOK, "--webhook", "file:///hunter2"], "--webhook number 2 must start with"),
        (["--webhook", f"{HOOK}\r\nx: y"], "has a space"),
        (["--webhook", f"{HOOK},{HOOK}"], "must be one address"),
        *(
            (["--webhook", f"http://{host}/hunter2"], "no valid host")
            for host in ("", "[::1", "a..b", "localhost:99999")
        ),
        (["--webhook", HOOK, "--webhook-secret", ""], "secret for webhooks is empty"),
        (["--webhook", HOOK, "--webhook-secret", "whsec_hunter2!"], "base64 after whsec_"),
        (["--webhook-secret", "hunter2"], "but no --webhook"),
        (["--scores-endpoint", "localhost:4317"], "--scores-endpoint must start with"),
        (["--scores-endpoint", f"{HOOK}/v1/traces"], "end in /v1/logs"),
        ([*SCORES, "--scores-headers", "Authorization: Bearer hunter2"], "number 1 is not"),
        ([*SCORES, "--scores-headers", "a=b,c=hunter2%0D%0Ad"], "number 2 is not"),
        ([*SCORES, "--scores-headers", "Content-Type=hunter2"], "can't set Content-Type"),
        (["--scores-headers", "a=hunter2"], "needs a --scores-endpoint"),
        (["--webhook", f" {HOOK}\n", *SCORES, "--scores-headers", "a=Bearer hunter2,"], "a database URL looks like"),
    ],
)
def test_a_mistake_is_named_and_its_value_is_not(options, cause):
    assert cause in refusal("--database-url", "none", *options)


def test_the_variable_takes_several_addresses():
    assert "--webhook number 2" in refusal("--database-url", "none", AGENTSCORE_WEBHOOK=f"{HOOK} hunter2")


def test_a_link_never_leads_to_every_address(monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "scores")
    with socket.socket() as unbound:
        assert reachable_url_of(unbound) == "http://scores:0"
