"""Running the hook so that no failure of its own can hold the agent up, or pass for a clean turn."""

import json
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path

from agentscore_cli.hook.event import Event, NotCheckedError, read_event
from agentscore_cli.hook.hosts import BUDGET_SECONDS, CLAUDE_CODE, Host

_LONGEST_CAUSE = 500
_AS_A_PLUGIN = "AGENTSCORE_AS_PLUGIN"  # Not an option, which an earlier release would refuse.


def run_hook(host: Host = CLAUDE_CODE, *, notify: bool = False) -> None:
    """Answer the event on standard input, within the time budget."""
    check = _Check(host, notify)
    worker = threading.Thread(target=check.run, daemon=True)
    worker.start()
    worker.join(BUDGET_SECONDS)
    if check.reply is not None:
        say(check.reply, check.host)
        return
    say(not_checked(f"it took more than {BUDGET_SECONDS} seconds"), check.host)
    os._exit(0)  # An orderly exit would abort if the worker still holds standard input.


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
    def __init__(self, host: Host, notify: bool) -> None:
        self.host = host  # the one that the command names, until the event tells
        self.reply: dict[str, str] | None = None
        self._notify = notify

    def run(self) -> None:
        try:
            self.reply = self._answer()
        except NotCheckedError as error:
            self.reply = not_checked(str(error))
        except Exception as error:
            self.reply = not_checked(f"internal error: {type(error).__name__}: {error}")

    def _answer(self) -> dict[str, str]:
        if sys.stdin is None or sys.stdin.isatty():
            raise NotCheckedError("it expects a Stop event on standard input; see `agentscore hook install --help`")
        if (event := read_event(sys.stdin.buffer, self.host)) is None:
            return {}
        self.host = event.host
        if os.environ.get(_AS_A_PLUGIN) and _runs_from_the_settings_too(event):
            return {}
        from agentscore_cli.hook.answer import answer

        return answer(event, notify=self._notify)


def _runs_from_the_settings_too(event: Event) -> bool:
    from agentscore_cli.hook.install import files_with_the_hook

    return any(files_with_the_hook(event.host, Path(os.environ.get("CLAUDE_PROJECT_DIR") or event.cwd)))
