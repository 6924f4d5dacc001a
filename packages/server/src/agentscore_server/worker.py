"""A worker process: it takes pickled calls on standard input, and answers each on standard output."""

import gc
import os
import pickle
import signal
import sys
import threading
import traceback
from queue import SimpleQueue
from typing import Any, BinaryIO

from agentscore_core.readers.io.records import FormatError


def main() -> None:
    # A service manager signals every process at once, and the server still has requests to finish.
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, signal.SIG_IGN)
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    calls: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(calls,), daemon=True).start()
    import agentscore_server.uploads  # noqa: F401

    gc.freeze()
    _send(answers, "ready")
    while True:
        _send(answers, _outcome(*calls.get()))


def _listen(calls: SimpleQueue[Any]) -> None:
    """The pipe closes when the server ends, however it ends. The worker then ends too, even in the midst of a call."""
    try:
        while True:
            calls.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _outcome(function: Any, arguments: tuple[Any, ...]) -> tuple[str, Any]:
    try:
        return "value", function(*arguments)
    except FormatError as error:
        return "refusal", error
    except Exception as error:
        return "failure", describe(error)


def describe(error: BaseException) -> str:
    """Its type and where it arose. Its message is left out, since that may quote a session."""
    places = [f"{frame.filename}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)[-3:]]
    return " at ".join([type(error).__name__, ", from ".join(reversed(places))])


def _send(answers: BinaryIO, value: Any) -> None:
    try:
        pickle.dump(value, answers)
        answers.flush()
    except OSError:
        os._exit(0)


if __name__ == "__main__":
    main()
