"""A real PostgreSQL server of our own, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4


def find_programs():
    """Debian keeps them off the PATH."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running_postgres():
    """Gives a function that makes an empty database, and returns its URL. It has `restart_as_standby` and `promote`."""
    import psycopg

    programs, port, password = find_programs(), free_port(), uuid4().hex
    user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
    url = f"postgresql://tester:{password}@127.0.0.1:{port}"

    def new_database():
        name = f"t{uuid4().hex}"
        with psycopg.connect(f"{url}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{url}/{name}"

    with tempfile.TemporaryDirectory() as folder:

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, capture_output=True)

        def restart_as_standby():
            Path(folder, "data/standby.signal").touch()
            run("pg_ctl", "restart", "-w", "-l", "log")

        new_database.restart_as_standby = restart_as_standby
        new_database.promote = lambda: run("pg_ctl", "promote", "-w")
        Path(folder, "password").write_text(password)
        if user:
            shutil.chown(folder, user)
        run("initdb", "-U", "tester", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-sync")
        run("pg_ctl", "start", "-w", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k ''")
        try:
            yield new_database
        finally:
            run("pg_ctl", "stop", "-m", "immediate")
