"""Running the hook so that no failure of its own can hold the agent up, or pass for a clean turn."""

import json
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from agentscore_cli.hook.event import Event, NotCheckedError, read_event
from agentscore_cli.hook.handover import NoResidentError, hand_over, idle_seconds
from agentscore_cli.hook.hosts import BUDGET_SECONDS, CLAUDE_CODE, Host

_LONGEST_CAUSE = 500
_AS_A_PLUGIN = "AGENTSCORE_AS_PLUGIN"  # Not an option, which an earlier release would refuse.


def run_hook(host: Host = CLAUDE_CODE, *, notify: bool = False, owns_the_process: bool = False) -> None:
    """Answer the event on standard input, within the time budget. A process of its own may become the resident."""
    check, began = _Check(host, notify, owns_the_process), time.time()
    worker = threading.Thread(target=check.run, daemon=True)
    worker.start()
    worker.join(BUDGET_SECONDS)
    if check.reply is None:
        say(not_checked(f"it took more than {BUDGET_SECONDS} seconds"), check.host)
        os._exit(0)  # An orderly exit would abort if the worker still holds standard input.
    say(check.reply, check.host)
    if check.stays_for:
        from agentscore_cli.hook.resident import stay

        stay(_reply_to, check.stays_for, began)


def not_checked(cause: str) -> dict[str, str]:
    """The host shows `systemMessage` to the user, and keeps stderr for its debug log."""
    from agentscore_core.presentation.safe_text import printable
    from agentscore_core.secrets.masking import mask

    return {"systemMessage": f"AgentScore did not check this turn: {printable(mask(cause)[:_LONGEST_CAUSE])}"}


def say(reply: dict[str, str], host: Host) -> None:
    if host.shows_only_progress and "systemMessage" in reply:
        reply = {"type": "progress", "message": reply["systemMessage"]}
    with suppress(OSError):
        if reply:
            print(json.dumps(reply), flush=True)


class _Check:
    def __init__(self, host: Host, notify: bool, uses_a_resident: bool) -> None:
        self.host = host  # the one that the command names, until the event tells
        self.reply: dict[str, str] | None = None
        self.stays_for = 0  # idle seconds, if this process is to become the resident
        self._notify, self._uses_a_resident = notify, uses_a_resident

    def run(self) -> None:
        self.reply = _failing_openly(self._answer)

    def _answer(self) -> dict[str, str]:
        if sys.stdin is None or sys.stdin.isatty():
            raise NotCheckedError("it expects a Stop event on standard input; see `agentscore hook install --help`")
        if (event := read_event(sys.stdin.buffer, self.host)) is None:
            return {}
        self.host = event.host
        if os.environ.get(_AS_A_PLUGIN) and _runs_from_the_settings_too(event):
            return {}
        idle = idle_seconds() if self._uses_a_resident else 0
        try:
            if idle and (reply := hand_over(event, notify=self._notify)) is not None:
                return reply
        except NoResidentError:
            self.stays_for = idle
        return _reply_to(event, self._notify)


def _reply_to(event: Event, notify: bool) -> dict[str, str]:
    from agentscore_cli.hook.answer import answer

    return _failing_openly(lambda: answer(event, notify=notify))


def _failing_openly(find_reply: Callable[[], dict[str, str]]) -> dict[str, str]:
    try:
        return find_reply()
    except NotCheckedError as error:
        return not_checked(str(error))
    except Exception as error:
        return not_checked(f"internal error: {type(error).__name__}: {error}")


def _runs_from_the_settings_too(event: Event) -> bool:
    from agentscore_cli.hook.install import files_with_the_hook

    return any(files_with_the_hook(event.host, Path(os.environ.get("CLAUDE_PROJECT_DIR") or event.cwd)))
