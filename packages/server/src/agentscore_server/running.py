"""Listening on a port until a signal says to stop."""

import gc
import logging
import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn
from fastapi import FastAPI

from agentscore_server.settings import is_plain_origin

_SECONDS_TO_FINISH = 20


def listen(host: str, port: int) -> socket.socket:
    """Raises `OSError`, or `UnicodeError` for a name that no host can have."""
    family, kind, protocol, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
    bound = socket.create_server(address[:2], family=family, backlog=1024)
    # asyncio turns Nagle's algorithm off only on a socket that names its protocol. With it on, answers wait 40 ms.
    return socket.socket(family, kind, protocol, bound.detach())


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def reachable_url_of(listener: socket.socket) -> str:
    """No browser goes to "every address", so that becomes this machine's name."""
    host, port = listener.getsockname()[:2]
    if host not in ("0.0.0.0", "::"):
        return url_of(listener)
    return named if is_plain_origin(named := f"http://{socket.gethostname()}:{port}") else f"http://localhost:{port}"


def run(app: FastAPI, listener: socket.socket, announce: Callable[[], None]) -> None:
    """Returns after SIGINT or SIGTERM, once the requests in hand are answered."""
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    # There is no access log, since an address may hold a key by mistake.
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        lifespan="on",
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    server = uvicorn.Server(config)
    gc.freeze()  # What is loaded by now stays, so the collector need not look at it again.
    with _stopped_by_signals(server):
        announce()
        server.run([listener])


@contextmanager
def _stopped_by_signals(server: uvicorn.Server) -> Iterator[None]:
    """Uvicorn raises the signal again when it has stopped, which by default would make that look like a failure."""
    before = {number: signal.signal(number, server.handle_exit) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
