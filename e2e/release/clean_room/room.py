"""A folder with its own home and environment, from which neither the checkout nor a package index is in reach."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from clean_room.checkout import ROOT

UV = Path(sys.executable).with_name("uv")
_PATIENCE = 600  # seconds
_INSTALLED = "import importlib.metadata as m, json; print(json.dumps([d.name.lower() for d in m.distributions()]))"


class Room:
    def __init__(self, folder, third_party):
        self.folder = folder
        self.bin = folder / "venv/bin"
        shutil.copytree(ROOT / "examples", folder / "examples")
        # Nothing is inherited. With no index, a sibling that an install fails to bring is an error, and never a
        # stranger's package of that name.
        self.environment = {
            "PATH": os.pathsep.join([str(self.bin), str(Path(shutil.which("git")).parent), os.defpath]),
            "HOME": str(folder),
            "PYTHONUTF8": "1",
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": str(third_party),
            "PIP_COMPILE": "0",  # Bytecode is most of an install's time.
            "UV_CONFIG_FILE": str(folder / "uv.toml"),
            "UV_PYTHON": sys.executable,
            "UV_TOOL_DIR": str(folder / "tools"),
            "UV_TOOL_BIN_DIR": str(self.bin),
            "OPENAI_API_KEY": "dummy",
        }
        (folder / "uv.toml").write_text(f"no-index = true\nfind-links = [{json.dumps(str(third_party))}]\n")

    def run(self, *command, code=0):
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=_PATIENCE,
            check=False,
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done

    def pip_install(self, *arguments, code=0):
        if not self.bin.exists():
            self.run(sys.executable, "-m", "venv", self.bin.parent)
        return self.run(self.bin / "pip", "install", *arguments, code=code)

    def python(self, *arguments, code=0):
        return self.run(self.bin / "python", *arguments, code=code)

    def agentscore(self, *arguments, code=0):
        return self.run(self.bin / "agentscore", *arguments, code=code)

    def installed(self):
        return set(json.loads(self.python("-c", _INSTALLED).stdout))
