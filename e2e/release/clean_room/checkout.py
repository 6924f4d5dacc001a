"""The checkout's packages, and what `make dist` made of them."""

import subprocess
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
DIST = ROOT / "dist"
PLUGIN = ROOT / "plugins/openclaw"
FOLDERS = sorted(file.parent for file in ROOT.glob("p*/*/pyproject.toml"))


def project(folder):
    return tomllib.loads((folder / "pyproject.toml").read_text())["project"]


NAMES = {project(folder)["name"] for folder in FOLDERS}
VERSION = project(PLUGIN)["version"]
TARBALL = DIST / f"agentscore-openclaw-{VERSION}.tgz"


def stem(name):
    return f"{name.replace('-', '_')}-{VERSION}"


def wheel(name):
    return DIST / f"{stem(name)}-py3-none-any.whl"


def sdist(name):
    return DIST / f"{stem(name)}.tar.gz"


def files(folder):
    """What git has there, or would add, by its path from that folder."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(listing, cwd=folder, text=True).split("\0")
    return {name for name in names if (folder / name).is_file()}
