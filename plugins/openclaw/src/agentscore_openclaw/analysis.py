"""The analysis agent: a subagent without tools suggests what to change, and the report goes to Discord."""

import re
from typing import Any
from uuid import uuid4

from agentscore_core import Session
from agentscore_core.presentation.safe_text import printable
from agentscore_openclaw.host import Host, HostError
from agentscore_openclaw.queues import REPORTS, notify, set_aside
from agentscore_openclaw.settings import Settings
from agentscore_openclaw.summary import Summary

_RECORD_TOKENS = 12_000
_PATIENCE = 120  # seconds
_MOST_LINES = 6
_QUESTION = """The findings come from a rule engine that compared the agent's last turn with its tool calls. Read them \
and the record, and give its operator at most three suggestions, each on one short line that starts with "- ". Say so \
if a finding looks mistaken. Write nothing else."""


def post_waiting(settings: Settings, host: Host) -> None:
    """Raises `HostError` if Discord can't be reached. The report then waits, with its suggestions."""
    if not REPORTS.files():
        return
    with REPORTS.lock():
        for file, entry in REPORTS.entries():
            if settings.analysis_discord_channel_id:
                try:
                    text = _text(file.stem, entry, host)
                except (KeyError, ValueError) as error:
                    set_aside(file, str(error))
                    continue
                channel = settings.analysis_discord_channel_id.removeprefix("channel:")
                host.ask("post", to=f"channel:{channel}", text=text)
            file.unlink(missing_ok=True)


def _text(name: str, entry: dict[str, Any], host: Host) -> str:
    if "text" not in entry:
        summary = Summary.model_validate(entry["summary"])
        entry = {"text": summary.message(_suggestions(summary, Session.model_validate(entry["session"]), host))}
        REPORTS.put(name, entry)
    return str(entry["text"])


def _suggestions(summary: Summary, session: Session, host: Host) -> str:
    from agentscore_openclaw.runs import ANALYSIS_MARK

    agent = re.sub(r"[^\w-]", "", summary.agent) or "main"
    request = {"sessionKey": f"agent:{agent}{ANALYSIS_MARK}{uuid4().hex}", "message": _prompt(summary, session)}
    try:
        reply = host.ask("analyse", _PATIENCE + 30, timeoutMs=_PATIENCE * 1000, **request)
    except HostError as error:
        notify("warn", f"the analysis agent failed, so the findings are posted without it: {printable(str(error))}")
        return ""
    lines = [printable(line.strip()) for line in str(reply or "").splitlines() if line.strip()]
    return "\n".join(lines[:_MOST_LINES])


def _prompt(summary: Summary, session: Session) -> str:
    from agentscore_core.presentation.transcript.fitting import Fitter
    from agentscore_core.presentation.transcript.pieces import read_pieces
    from agentscore_core.presentation.transcript.quoting import NOTICE, as_data

    findings, own = summary.log_line(in_full=True), {at for at, turn in enumerate(session.turns) if not turn.history}
    record = Fitter(read_pieces(session)).fit(_RECORD_TOKENS, findings, own).text
    return f"{NOTICE}\n\n<record>\n{record}\n</record>\n\n<findings>{as_data(findings)}</findings>\n\n{_QUESTION}"
