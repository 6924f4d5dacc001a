"""`agentscore openclaw install`. It sets single values, so that all other settings stay as they are."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from agentscore_core.support.home import home
from agentscore_openclaw.program import OpenClaw
from agentscore_openclaw.settings import PLUGIN_ID

ENTRY = f"plugins.entries.{PLUGIN_ID}"
_ENTRY_FILES = ("package.json", "openclaw.plugin.json", "index.js", "lib/*.js")


def install(tell: Callable[[str], None]) -> None:
    """`tell` is given each step as it starts. Raises `OpenClawError`."""
    openclaw = OpenClaw()
    tell("Installing the plugin in OpenClaw, which can take a minute ...")
    with tempfile.TemporaryDirectory() as scratch:
        _copy_entry(folder := Path(scratch, PLUGIN_ID))
        # OpenClaw adds it to `plugins.allow` and takes it out of `plugins.deny`, but doesn't enable it again.
        openclaw.do("plugins", "install", str(folder), "--force", "--accept-capabilities")
    tell(f"Letting it read conversations, and run {sys.executable} ...")
    openclaw.set(_values())


def _values() -> dict[str, Any]:
    return {
        f"{ENTRY}.enabled": True,
        f"{ENTRY}.hooks.allowConversationAccess": True,
        f"{ENTRY}.config.python": sys.executable,  # Resolving its link would lead out of a virtual environment.
        **({f"{ENTRY}.config.home": str(home().absolute())} if os.environ.get("AGENTSCORE_HOME") else {}),
    }


def _copy_entry(target: Path) -> None:
    """A wheel has the files inside the package, and a checkout has them above it."""
    package = Path(__file__).parent
    source = package / "entry" if (package / "entry").is_dir() else package.parents[1]
    (target / "lib").mkdir(parents=True)
    for pattern in _ENTRY_FILES:
        for file in source.glob(pattern):
            shutil.copyfile(file, target / file.relative_to(source))
