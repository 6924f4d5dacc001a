"""Fetches the programs into a cache outside the repository."""

import shutil
import subprocess
from pathlib import Path

from local_llm.provision import Unavailable, cache_folder

from agentscore_core.providers.programs.claude_code import CLAUDE_CODE
from agentscore_core.providers.programs.codex import CODEX

GEMINI_VERSION = "0.72.0"
COPILOT_VERSION = "1.0.102"


def programs_folder() -> Path:
    """It holds `claude`, `codex` and `node`, so that PATH needs no folder that may hold the user's own copies."""
    return _installed({program.package: program.tested_version for program in (CLAUDE_CODE, CODEX)})


def other_hosts_folder() -> Path:
    """The same for `gemini` and `copilot`, which only the stop hook is run in."""
    return _installed({"@google/gemini-cli": GEMINI_VERSION, "@github/copilot": COPILOT_VERSION})


def _installed(versions: dict[str, str]) -> Path:
    prefix = cache_folder() / "-".join(["agents", *versions.values()])
    programs = prefix / "node_modules" / ".bin"
    # The link is made last, and so tells a whole install from an interrupted one.
    if (programs / "node").exists():
        return programs
    if not (node := shutil.which("node")) or not shutil.which("npm"):
        raise Unavailable("Node and npm are missing. Put them on PATH")
    print(f"Installing {prefix} ...", flush=True)
    shutil.rmtree(prefix, ignore_errors=True)
    packages = [f"{package}@{version}" for package, version in versions.items()]
    install = ["npm", "install", "--prefix", str(prefix), "--no-package-lock", "--no-audit", "--no-fund"]
    if subprocess.run([*install, "--loglevel=error", *packages], check=False).returncode:
        raise Unavailable(f"npm could not install {prefix.name}")
    (programs / "node").symlink_to(subprocess.check_output([node, "-p", "process.execPath"], text=True).strip())
    return programs
