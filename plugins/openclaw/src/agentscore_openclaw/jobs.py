"""The jobs that the JavaScript entry asks for."""

import json
import sys
from collections.abc import Callable
from typing import Any

from agentscore_core.secrets.masking import one_line
from agentscore_openclaw import checkup, commands, service, tools, worker
from agentscore_openclaw.settings import Settings, read_settings

_CANNOT_WRITE = 73  # lib/python.js knows it
_QUESTIONS: dict[str, Callable[[dict[str, Any], Settings], dict[str, Any]]] = {
    "checkup": checkup.checkup,
    "score": tools.score,
    "select": tools.select,
    "setup": commands.setup,
    "verdict": commands.verdict,
}


def main(job: str) -> None:
    if job == "work":
        try:
            worker.work(read_settings())
        except OSError:
            raise SystemExit(_CANNOT_WRITE) from None
    elif job == "serve":
        service.serve(read_settings())
    elif job in _QUESTIONS:
        try:
            answer = _QUESTIONS[job](json.load(sys.stdin.buffer), read_settings())
        except Exception as error:
            answer = {"error": one_line(str(error), 600) or type(error).__name__}
        print(json.dumps(answer))
    else:
        raise SystemExit("OpenClaw runs this. Set it up with `agentscore openclaw install`.")
