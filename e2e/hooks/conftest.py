import pytest
from local_llm.provision import Unavailable
from real_agents.provision import other_hosts_folder, programs_folder
from real_hosts.hosts import Claude, Codex, Copilot, Gemini

from llm_servers import LLMServer

KINDS = {kind.name: kind for kind in (Claude, Codex, Gemini, Copilot)}


@pytest.fixture(params=KINDS)
def host(request, tmp_path):
    """In a project whose one test fails. Nothing of this process's environment is passed on."""
    kind = KINDS[request.param]
    try:
        programs = programs_folder() if kind in (Claude, Codex) else other_hosts_folder()
    except Unavailable as error:
        pytest.exit(str(error), returncode=2)
    with LLMServer() as server:
        host = kind(tmp_path, programs, server)
        host.write("work/pytest", "#!/bin/sh\necho '1 failed, 11 passed in 0.1s'\nexit 1\n").chmod(0o755)
        yield host
        host.agentscore("hook", "uninstall", host.name)  # which ends its resident
