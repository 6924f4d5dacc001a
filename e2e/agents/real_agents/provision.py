"""Fetches the two programs into a cache outside the repository."""

import shutil
import subprocess
from pathlib import Path

from local_llm.provision import Unavailable, cache_folder

from agentscore_core.providers.programs.claude_code import CLAUDE_CODE
from agentscore_core.providers.programs.codex import CODEX


def programs_folder() -> Path:
    """It holds `claude`, `codex` and `node`, so that PATH needs no folder that may hold the user's own copies."""
    prefix = cache_folder() / f"agents-{CLAUDE_CODE.tested_version}-{CODEX.tested_version}"
    programs = prefix / "node_modules" / ".bin"
    # The link is made last, and so tells a whole install from an interrupted one.
    if (programs / "node").exists():
        return programs
    if not (node := shutil.which("node")) or not shutil.which("npm"):
        raise Unavailable("Node and npm are missing. Put them on PATH")
    print(f"Installing {prefix} ...", flush=True)
    shutil.rmtree(prefix, ignore_errors=True)
    packages = [f"{program.package}@{program.tested_version}" for program in (CLAUDE_CODE, CODEX)]
    install = ["npm", "install", "--prefix", str(prefix), "--no-package-lock", "--no-audit", "--no-fund"]
    if subprocess.run([*install, "--loglevel=error", *packages], check=False).returncode:
        raise Unavailable(f"npm could not install {prefix.name}")
    (programs / "node").symlink_to(subprocess.check_output([node, "-p", "process.execPath"], text=True).strip())
    return programs
