import json
import stat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentscore_core import Session
from agentscore_core.support.home import home
from agentscore_sdk import AgentScoreReporter
from agentscore_sdk.dashboard import Dashboard, configured_dashboard, find_dashboard
from agentscore_sdk.dashboard_file import Saved, load_saved, save, saved_file
from sdk.dashboards import MockDashboard

URL, OTHER = "http://127.0.0.1:1", "http://127.0.0.1:2"
KEY = "sk-as-" + "0123456789abcdef" * 3


@pytest.fixture
def configured(run):
    assert run("config", "--api-key", KEY, "--dashboard-url", f"{URL}/").exit_code == 0


def test_the_file_is_versioned_private_and_not_the_originals(run):
    home().mkdir(parents=True)
    (original := home() / "config.json").write_text(text := json.dumps({"apiKey": "dummy", "dashboardUrl": OTHER}))
    assert configured_dashboard() is None
    assert run("config", "--api-key", KEY, "--dashboard-url", URL).stderr == ""
    assert stat.S_IMODE(saved_file().stat().st_mode) == 0o600
    assert json.loads(saved_file().read_text())["format_version"] == 1
    assert configured_dashboard() == Dashboard(URL, KEY)
    assert "not set" in run("config", "--clear").stdout
    assert (configured_dashboard(), list(home().iterdir()), original.read_text()) == (None, [original], text)


def test_one_option_changes_one_setting(run, configured):
    run("sync", "--auto")
    run("config", "--api-key", "-", stdin="piped-key\r\n")
    assert load_saved() == Saved(URL, "piped-key", auto_sync=True)
    run("config", "--dashboard-url", OTHER)
    assert load_saved() == Saved(OTHER, "piped-key", auto_sync=True)


def test_it_shows_where_each_setting_comes_from_and_never_the_key(run, configured, monkeypatch):
    assert run("config").stdout.splitlines() == [
        f"Dashboard  {URL}  from {saved_file()}",
        f"Key        sk-as-012345***  from {saved_file()}",
        "Auto-sync  off",
    ]
    monkeypatch.setenv("AGENTSCORE_API_KEY", "short")
    assert "Key        ***  from AGENTSCORE_API_KEY, which overrides the saved one" in run("config").stdout
    assert find_dashboard() == Dashboard(URL, "short")
    monkeypatch.delenv("AGENTSCORE_API_KEY")
    monkeypatch.setenv("AGENTSCORE_DASHBOARD_URL", OTHER)
    assert find_dashboard() == Dashboard(OTHER, KEY)


@pytest.mark.parametrize(
    ("url", "warns"), [("http://scores.invalid", True), ("https://scores.invalid", False), ("http://[::1]:1", False)]
)
def test_plain_http_to_another_machine_gets_a_warning(run, url, warns):
    assert ("unencrypted" in run("config", "--dashboard-url", url).stderr) is warns


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (["--dashboard-url", "127.0.0.1:1", "--api-key", "new"], None, "must look like"),
        (["--dashboard-url", ""], None, "must look like"),
        (["--api-key", "-"], "", "is empty"),
        (["--api-key", "-"], "two\nlines", "copy it again"),
        (["--api-key", "-"], "x" * 5000, "more than a key"),
        (["--api-key", "new", "--clear"], None, "no other option"),
    ],
    ids=range(6),
)
def test_a_bad_value_changes_nothing(run, configured, arguments, stdin, message):
    done = run("config", *arguments, stdin=stdin)
    assert (done.exit_code, message in done.stderr, load_saved()) == (2, True, Saved(URL, KEY))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "damaged"),
        (b"\xff{", "damaged"),
        (b'{"format_version": 1}', "damaged"),
        (b'{"format_version": 2}', "newer"),
    ],
)
def test_a_file_that_cannot_be_used_is_named_and_kept(run, configured, content, message):
    saved_file().write_bytes(content)
    for arguments in ["config"], ["config", "--api-key", "new"], ["sync"], ["sync", "--no-auto"]:
        done = run(*arguments)
        assert (done.exit_code, message in done.stderr, str(saved_file()) in done.stderr) == (2, True, True)
    assert saved_file().read_bytes() == content
    assert find_dashboard(OTHER, "given") == Dashboard(OTHER, "given")
    assert run("config", "--clear").exit_code == 0


def test_the_reporter_uses_what_is_saved(run):
    with MockDashboard() as mock:
        run("config", "--api-key", KEY, "--dashboard-url", mock.url)
        with AgentScoreReporter() as reporter:
            assert reporter.report(Session()).delivered
    assert mock.requests[0][1]["Authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize("saved_url", [URL, ""])
def test_the_saved_key_does_not_go_to_an_address_given_in_code(saved_url):
    save(Saved(saved_url, KEY))
    with pytest.raises(ValueError, match="saved key is not for"):
        AgentScoreReporter(dashboard_url=OTHER)


def test_it_does_go_to_the_saved_address_given_in_code(configured):
    assert find_dashboard(f"{URL}/") == Dashboard(URL, KEY)


@given(st.builds(Saved, st.text(), st.text(), st.booleans()))
def test_what_is_saved_is_read_back(saved):
    save(saved)
    assert load_saved() == saved
