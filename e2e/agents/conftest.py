import os
import shutil
import tempfile
from unittest.mock import patch

import pytest
from local_llm.provision import Unavailable
from real_agents.homes import ClaudeHome, CodexHome
from real_agents.provision import programs_folder

from llm_servers import LLMServer


@pytest.fixture(scope="session")
def programs():
    try:
        return programs_folder()
    except Unavailable as error:
        pytest.exit(str(error), returncode=2)


@pytest.fixture
def server():
    with LLMServer(lambda call: "Done.") as server:
        yield server


@pytest.fixture(params=["claude", "codex"])
def home(request, programs, server, tmp_path, monkeypatch):
    """Nothing is inherited, so that no login, key or program of the user's is in reach."""
    kinds = {"claude": ClaudeHome, "codex": CodexHome}
    home = kinds[request.param](tmp_path, programs, server)
    monkeypatch.setattr(tempfile, "tempdir", str(home.temporary))
    with patch.dict(os.environ, home.environment, clear=True):
        assert all(shutil.which(name) == str(programs / name) for name in kinds)
        yield home
