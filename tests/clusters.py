"""A Dask cluster of real processes, each of which listens on loopback only."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress

_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    """Its processes run in `folder`, where a relative path leads to none of the client's files."""

    def __init__(self, folder, env=None, scheduler_options=(), python=sys.executable):
        self._folder, self._env, self._processes = folder, os.environ | (env or {}), []
        self._file = folder / "scheduler.json"
        self.scheduler = self._start(python, "dask_scheduler", ["--port", "0", *scheduler_options], {})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._processes:
            process.kill()
            process.wait()

    @property
    def address(self):
        while self.scheduler.poll() is None:
            with suppress(OSError, ValueError):
                return json.loads(self._file.read_text())["address"]
            time.sleep(0.05)
        raise RuntimeError((self._folder / "log").read_text())

    def add_worker(self, *options, env=None, python=sys.executable):
        """Nothing restarts it when it dies."""
        own = ["--no-nanny", "--nthreads", "1", "--memory-limit", "0", "--local-directory", str(self._folder)]
        return self._start(python, "dask_worker", [*own, *options], env or {})

    def wait_for_workers(self, number, **settings):
        from distributed import Client

        with Client(self.address, timeout=90, set_as_default=False, **settings) as client:
            client.wait_for_workers(number, timeout=90)

    def _start(self, python, program, options, env):
        command = [python, "-m", f"distributed.cli.{program}", "--scheduler-file", self._file, *_LOOPBACK, *options]
        with (self._folder / "log").open("ab") as log:
            process = subprocess.Popen(command, cwd=self._folder, env=self._env | env, stdout=log, stderr=log)
        self._processes.append(process)
        return process
