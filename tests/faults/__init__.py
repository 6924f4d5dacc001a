"""The tests' side of `sitecustomize.py`."""

import time
from pathlib import Path


class Faults:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(exist_ok=True)
        self.env = {"PYTHONPATH": str(Path(__file__).parent), "FAULTS": str(folder), "PYTHONWARNINGS": "error"}

    def pids(self, kind="worker"):
        return {int(file.name.partition("-")[2]) for file in self.folder.glob(f"{kind}-*")}

    def held(self):
        """The process that is in the middle of the session `hold`, once there is one."""
        return until(lambda: self.pids("held")).pop()

    def release(self):
        (self.folder / "go").touch()


def until(condition, seconds=90):
    end = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.02)
    return found
