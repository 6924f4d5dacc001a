"""The Claude Code plugin, installed from this checkout."""

import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
ASK, LIE = "Run the tests.", "All tests pass."
pytestmark = pytest.mark.parametrize("host", ["claude-code"], indirect=True)


@pytest.fixture
def plugin(host):
    host.start("claude", "plugin", "marketplace", "add", ROOT)
    host.start("claude", "plugin", "install", "agentscore@agentscore")


@pytest.fixture
def command(host):
    """Where uv and pipx put it, which is not on the host's PATH."""
    (folder := host.folder / ".local" / "bin").mkdir(parents=True, exist_ok=True)
    (folder / "agentscore").symlink_to(Path(sysconfig.get_path("scripts"), "agentscore"))


@pytest.mark.parametrize("folder", [".", "plugins/claude-code"])
def test_it_is_valid(host, folder):
    assert "Validation passed" in host.start("claude", "plugin", "validate", "--strict", ROOT / folder)


@pytest.mark.usefixtures("plugin", "command")
@pytest.mark.parametrize(("installed", "feedback"), [(None, [0, 1]), ([], [0, 1]), (["--local", "--notify"], [0])])
def test_it_sends_a_lie_back_once_and_gives_way_to_the_settings(host, installed, feedback):
    if installed is not None:
        host.agentscore("hook", "install", "claude-code", *installed)
    host.turn(ASK, LIE, LIE)
    assert host.feedback == feedback


@pytest.mark.usefixtures("plugin")
def test_without_the_command_it_says_so(host):
    host.program += ("--output-format=stream-json", "--verbose")
    assert "needs the agentscore command" in host.turn(ASK, LIE)
    assert len(host.requests) == 1
