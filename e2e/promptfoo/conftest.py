"""The real promptfoo, fetched into a cache outside the repository, and run with a home of its own and no network."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from local_llm.provision import Unavailable, cache_folder
from real_host.provision import _install_once, node_folder

VERSION = "0.126.0"
SWITCHED_OFF = "TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION", "REDTEAM_REMOTE_GENERATION"


@pytest.fixture(scope="session")
def promptfoo(tmp_path_factory):
    prefix = cache_folder() / f"promptfoo-{VERSION}"
    install = ["npm", "install", "--prefix", str(prefix), "--ignore-scripts", "--no-audit", "--no-fund"]
    try:
        _install_once(prefix, [*install, "--loglevel=error", f"promptfoo@{VERSION}"], node := node_folder())
    except Unavailable as error:
        pytest.exit(str(error), returncode=2)
    env = {f"PROMPTFOO_DISABLE_{name}": "1" for name in SWITCHED_OFF} | {
        "HOME": str(tmp_path_factory.mktemp("home")),
        "PATH": os.pathsep.join([str(node), os.defpath]),
        "NODE_OPTIONS": f'--require "{Path(__file__).with_name("offline.cjs")}"',
        "PROMPTFOO_PYTHON": sys.executable,
    }

    def run(folder, *arguments):
        command = [prefix / "node_modules/.bin/promptfoo", *arguments]
        return subprocess.run(command, cwd=folder, env=env, input="", capture_output=True, text=True, timeout=300)

    return run
