"""A process of the pool: it reads pickled calls from one pipe, and answers each on another."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, BinaryIO


def serve(calls: BinaryIO, answers: BinaryIO) -> None:
    waiting: SimpleQueue[Callable[[], Any]] = SimpleQueue()
    threading.Thread(target=_listen, args=(calls, waiting), daemon=True).start()
    with suppress(OSError):
        while True:
            pickle.dump(_answer(waiting.get()), answers)
            answers.flush()
    os._exit(0)


def _listen(calls: BinaryIO, waiting: SimpleQueue[Callable[[], Any]]) -> None:
    """The pipe closes when the parent ends, however it ends. The worker then ends too, even in the midst of a call."""
    try:
        while True:
            waiting.put(pickle.load(calls))
    finally:
        os._exit(0)


def _answer(call: Callable[[], Any]) -> tuple[Any, Exception | None]:
    try:
        return call(), None
    except Exception as error:
        return None, error


if __name__ == "__main__":
    # A service manager signals every process at once, and a server still has requests to finish.
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, signal.SIG_IGN)
    pipe, sys.stdout = sys.stdout.buffer, sys.stderr
    serve(sys.stdin.buffer, pipe)
