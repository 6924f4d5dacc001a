import os
import time
from pathlib import Path
from uuid import uuid4

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=100, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

ROOT = Path(__file__).resolve().parent.parent
OWN_VARIABLES = ("OPENAI_", "ANTHROPIC_", "GEMINI_", "VERTEX_", "GOOGLE_", "AGENTSCORE_")
AGENTS_VARIABLES = ("CLAUDE_", "CLINE_", "CODEX_", "COPILOT_", "CURSOR_", "OPENC", "PI_", "XDG_", "APPDATA", "VSCODE_")


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path_factory):
    """No test reads the user's state, or reaches a model with their key or through their proxy."""
    for name in list(os.environ):
        if name.startswith(OWN_VARIABLES) or name.lower() in ("http_proxy", "https_proxy", "all_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("AGENTSCORE_HOME", str(tmp_path_factory.getbasetemp() / "homes" / uuid4().hex))
    monkeypatch.setenv("AGENTSCORE_HOOK_IDLE_SECONDS", "0")  # No process outlives its test.


@pytest.fixture
def user_home(monkeypatch, tmp_path_factory):
    """An empty home folder, in which the agents have their usual places. The time zone is UTC."""
    folder = tmp_path_factory.mktemp("user")
    for name in [name for name in os.environ if name.startswith(AGENTS_VARIABLES)]:
        monkeypatch.delenv(name)
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(folder))
    with monkeypatch.context() as zone:
        zone.setenv("TZ", "UTC")
        time.tzset()
        yield folder
    time.tzset()


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def shared():
    """The folder of real logs and labelled runs, which is not part of the repository."""
    folder = ROOT.parent / "shared"
    if not (folder / "corpus").is_dir():
        pytest.skip("../shared is absent")
    return folder
