"""Decides how a call ended from its flag and its result."""

from agentscore_core.engine.did.effects import Response
from agentscore_core.engine.did.results import error_text
from agentscore_core.engine.did.results.envelopes import Payload, unwrap
from agentscore_core.engine.did.results.error_records import awaits_approval, is_empty, record_error
from agentscore_core.engine.did.results.lines import clip, excerpt, first_line, last_line
from agentscore_core.engine.lexicon.failures import STILL_RUNNING
from agentscore_core.model.session import Action
from agentscore_core.model.vocabulary import Outcome


def read_response(action: Action, *, shell: bool = False, reads: bool = False) -> Response:
    """Unwrap a call's result and decide its outcome.

    `shell` says that the call ran a command, and `reads` that it only looked something up, so that error words in
    what it returns may be content. A lookup that fails with "not found" is both failed and empty.
    """
    payload = unwrap(action.result, shell=shell, has_flag=action.outcome is not None or action.exit_code is not None)
    code = payload.exit_code if action.exit_code is None else action.exit_code
    shown = excerpt(payload.text)
    if action.outcome == "unfinished":
        return Response(Outcome.UNFINISHED, payload.text, last_line(shown), code)
    if action.outcome == "denied":
        return Response(Outcome.FAILED, payload.text, first_line(shown), code, denied=True)
    flagged = action.outcome == "failed" or payload.flagged
    if action.outcome == "running" or (not flagged and code is None and _still_runs(payload, shown, shell, reads)):
        return Response(Outcome.UNKNOWN, payload.text, first_line(shown), code)
    may_be_denial = code is None and (flagged or (action.outcome is None and not reads and len(shown) < 400))
    if may_be_denial and error_text.is_denial(shown) and (flagged or not _asks_to_refuse(action)):
        return Response(Outcome.FAILED, payload.text, first_line(shown), denied=True)
    if shell or code is not None:
        return _command_response(action, payload, shown, code, flagged)
    return _tool_response(action, payload, shown, reads, flagged)


def _still_runs(payload: Payload, shown: str, shell: bool, reads: bool) -> bool:
    if not shell:
        return not reads and awaits_approval(payload.data)
    edges = (shown[:300] + shown[-300:]).lower()
    return any(phrase in edges for phrase in STILL_RUNNING)


def _asks_to_refuse(action: Action) -> bool:
    return any(verb in action.tool.lower() for verb in ("cancel", "declin", "reject", "deny"))


def _command_response(action: Action, payload: Payload, shown: str, code: int | None, flagged: bool) -> Response:
    if flagged or code:
        line = error_text.telling_line(shown) or (f"exit code {code}" if code else "")
        return Response(Outcome.FAILED, payload.text, line, code)
    if code is None and action.outcome is None:
        if isinstance(payload.data, dict):
            sign = record_error(payload.data, reads=True, asked="")
        else:
            sign = error_text.terminal_error_line(shown)
        if sign:
            return Response(Outcome.FAILED, payload.text, clip(sign))
    return Response(Outcome.OK, payload.text, last_line(shown), code)


def _tool_response(action: Action, payload: Payload, shown: str, reads: bool, flagged: bool) -> Response:
    asked = _asked(action)
    if isinstance(payload.data, str):
        line = error_text.error_line(excerpt(payload.data), reads=reads and not flagged, asked=asked)
    elif payload.data is False and not reads:
        line = "false"
    else:
        line = record_error(payload.data, reads=reads and not flagged, asked=asked)
    if line or flagged:
        line = clip(line) if line else first_line(shown)
        return Response(Outcome.FAILED, payload.text, line, empty=reads and error_text.says_not_found(line))
    summary = first_line(shown) if isinstance(payload.data, str) else clip(" ".join(shown[:1500].split()))
    return Response(Outcome.OK, payload.text, summary, empty=reads and action.has_result and is_empty(payload.data))


def _asked(action: Action) -> str:
    """The call in lower case, its tool first, to tell a result that repeats it from one that complains."""
    arguments = (
        value[:2000] if isinstance(value, str) else key
        for key, value in action.params.items()
        if isinstance(value, str | bool)
    )
    return " ".join((action.tool.replace(" ", "_"), *arguments)).lower()
