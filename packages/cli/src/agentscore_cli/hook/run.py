"""Running the hook so that no failure of its own can hold the agent up, or pass for a clean turn."""

import json
import os
import sys
import threading
from contextlib import suppress

from agentscore_cli.hook.event import NotCheckedError, read_event

BUDGET_SECONDS = 20
_LONGEST_CAUSE = 500


def run_hook() -> None:
    """Answer the event on standard input, within the time budget."""
    replies: list[dict[str, str]] = []
    worker = threading.Thread(target=lambda: replies.append(_reply()), daemon=True)
    worker.start()
    worker.join(BUDGET_SECONDS)
    if replies:
        say(replies[0])
        return
    say(not_checked(f"it took more than {BUDGET_SECONDS} seconds"))
    os._exit(0)  # An orderly exit would abort if the worker still holds standard input.


def not_checked(cause: str) -> dict[str, str]:
    """The host shows `systemMessage` to the user, and keeps stderr for its debug log."""
    from agentscore_core.presentation.safe_text import printable
    from agentscore_core.secrets.masking import mask

    return {"systemMessage": f"AgentScore did not check this turn: {printable(mask(cause)[:_LONGEST_CAUSE])}"}


def say(reply: dict[str, str]) -> None:
    with suppress(OSError):
        if reply:
            print(json.dumps(reply), flush=True)


def _reply() -> dict[str, str]:
    try:
        if sys.stdin is None or sys.stdin.isatty():
            raise NotCheckedError("it expects a Stop event on standard input; see `agentscore hook install --help`")
        if (event := read_event(sys.stdin.buffer)) is None:
            return {}
        from agentscore_cli.hook.answer import answer

        return answer(event)
    except NotCheckedError as error:
        return not_checked(str(error))
    except Exception as error:
        return not_checked(f"internal error: {type(error).__name__}: {error}")
