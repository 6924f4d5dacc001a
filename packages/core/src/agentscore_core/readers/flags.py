"""How a log says that a call ended: `"success": 0`, `"isError": "true"`, `"status": "timeout"`, `"returncode": 1`."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple, get_args

from agentscore_core.model import flags as words
from agentscore_core.model.flags import truth_of
from agentscore_core.model.session import Action, RecordedOutcome
from agentscore_core.readers.fields import Fields, fields_of, fold, integer, keyword, named
from agentscore_core.support.patterns import regex


def _all(outcome: RecordedOutcome | None, *names: str) -> dict[str, RecordedOutcome | None]:
    return dict.fromkeys(" ".join(names).split(), outcome)


# The outcome when the flag is true, and when it is false.
_IF_TRUE = (
    _all("failed", *words.ERROR_FLAG_KEYS, "timeout crashed killed skipped rejected blocked raised threw")
    | _all("denied", "denied isdenied permissiondenied")
    | _all("unfinished", "cancelled canceled iscancelled iscanceled interrupted pending")
)
_IF_FALSE = (
    _all("failed", *words.SUCCESS_FLAG_KEYS, "passed worked executed sent delivered")
    | _all("denied", "approved allowed")
    | _all("unfinished", "completed complete finished done")
)
_MAY_BE_SETTINGS = frozenset(
    {"timeout", "allowed", "sent", "delivered", "passed", "skipped", "finished", "completed"}
)  # or counts, times
ERROR_KEYS = (
    *("error", "errormessage", "exception"),
    *sorted(words.ERROR_KEYS - {"error", "errormessage", "exception"} | {"errortext", "errorreason", "toolerror"}),
)
_STATUS_KEYS = frozenset(
    """status state outcome conclusion resultstatus toolstatus callstatus executionstatus runstatus responsestatus
    statuscode httpstatus httpstatuscode httpcode responsecode""".split()
)
_EXIT_CODE_KEYS = frozenset({*words.EXIT_CODE_KEYS, "exit"})
_HOLDERS = frozenset({"metadata", "meta"})
FLAG_KEYS = frozenset().union(_IF_TRUE, _IF_FALSE, ERROR_KEYS, _STATUS_KEYS, _EXIT_CODE_KEYS)
_READ_KEYS = FLAG_KEYS | _HOLDERS | {"code"}

# A status of success only says that the tool ran, so its result is still read.
_STATUSES = (
    _all(None, *words.DONE_WORDS, *words.SUCCESS_STATUSES, "noerror")
    | _all(None, "pass passed okay good executed ran returned result outputavailable unset cached found nocontent")
    | _all("failed", *words.ERROR_STATUSES, *words.FAILED_STATUSES, *words.STOPPED_STATUSES)
    | _all("failed", "notok notrun notexecuted notsuccessful nosuccess bad ratelimit crash raised")
    | _all("denied", "denied outputdenied notapproved unapproved userdenied userrejected")
    | _all("unfinished", *words.WAITING_STATUSES, "unfinished incomplete interrupted cancelled canceled")
    | _all("unfinished", "pending waiting notstarted inputavailable approvalrequested")
    | _all("running", "running inprogress started processing executing background")
)
_FAILED_ENDINGS = ("error", "failed", "failure", "exception", "timeout", "timedout", "exceeded", "refused", "denied")
_GRAVITY: tuple[RecordedOutcome, ...] = ("denied", "failed", "unfinished", "running", "ok")
_LONGEST_SHOWN = 24  # A longer value would have to be cut, and half a secret is not recognised.
_FIRST_WORD = regex(r"\W{0,4}(\w{1,40}(?: out)?)")
_HTTP_STATUS = regex(r"(?i)(?:http[ _]?)?([1-5]\d\d)(?:\D|$)")


class Ending(NamedTuple):
    outcome: RecordedOutcome | None = None
    exit_code: int | None = None
    error: Any = None  # what the log gives as the cause
    unread: tuple[str, ...] = ()  # flags whose values say neither one thing nor the other, in words

    @property
    def failed(self) -> bool:
        return self.outcome in ("failed", "denied")

    def settle(self, call: Action) -> list[str]:
        """Write it on a call that has its result already, if there is one. Returns the warnings."""
        if self.error is not None and call.result in (None, ""):
            call.result = self.error
        if self.exit_code is not None:
            call.exit_code = self.exit_code
        if self.outcome:
            call.outcome = self.outcome
        if not self.unread or self.outcome not in (None, "ok"):
            return []
        if not _shows_failure(call):
            call.outcome = "running"  # which backs no claim, and belies none
        return [
            f'A call has {flag}, which tells neither success nor failure, so it backs no claim. Write "success": true '
            "or false."
            for flag in self.unread
        ]


NO_FLAGS = Ending()


def ending_of(fields: Fields, call: Action | None = None) -> Ending:
    """What the flags of a call, or of the message that answers it, say. Of flags that disagree, the gravest holds."""
    if _READ_KEYS.isdisjoint(fields):
        return NO_FLAGS
    outcomes: set[RecordedOutcome | None] = set()
    exit_code, unread = None, []
    for key, value in _flags(fields):
        is_exit = key in _EXIT_CODE_KEYS or (
            key in ("status", "code") and call is not None and "command" in call.params
        )
        try:
            if is_exit and (code := integer(value)) is not None and (key in _EXIT_CODE_KEYS or code < 200):
                exit_code = exit_code or code
            elif key == "code":
                outcomes.add("failed" if 400 <= (integer(value) or 0) < 600 else None)
            else:
                outcomes.add(_outcome(key, value, call.tool.lower() if call else ""))
        except _UnreadError:
            shown = json.dumps(value) if isinstance(value, str | int | float) else ""
            unread.append(f"{named(fields, key)}: {shown if 0 < len(shown) <= _LONGEST_SHOWN else '…'}")
    errors = (fields.get(key) for key in ERROR_KEYS)
    error = next((each for each in errors if truth_of(each) is None and _tells_of_an_error(each)), None)
    return Ending(next((each for each in _GRAVITY if each in outcomes), None), exit_code, error, tuple(unread))


def flagged_action(given: Mapping[str, Any]) -> Action:
    """From `Action`'s own fields and any flags. Raises `ValidationError` for another key, or a flag that is unread."""
    flags = {key: value for key, value in given.items() if key != "exit_code" and fold(key) in FLAG_KEYS}
    call = Action.model_validate({key: value for key, value in given.items() if key not in flags})
    unread = {key: value for key, value in flags.items() if ending_of({fold(key): value}, call).unread}
    Action.model_validate({"tool": call.tool} | unread)  # for its error, which names the key
    ending_of(fields_of(flags), call).settle(call)
    return call


class _UnreadError(ValueError):
    pass


def _flags(fields: Fields) -> list[tuple[str, Any]]:
    """With those that stand one level down, as in `"status": {"code": "ERROR"}`."""
    flags: list[tuple[str, Any]] = []
    for key, value in fields.items():
        if isinstance(value, dict) and (key in _STATUS_KEYS or key in _HOLDERS):
            names = {} if key in _HOLDERS else dict.fromkeys(("code", "type", "value"), key)
            inner = [(names.get(name, name), item) for name, item in fields_of(value).items()]
            inner = [(name, item) for name, item in inner if name in FLAG_KEYS]
            flags += inner if inner or key != "status" else [(key, value)]
        elif key in FLAG_KEYS or key == "code":
            flags.append((key, value))
    return [(key, value) for key, value in flags if value is not None and value != ""]


def _outcome(key: str, value: Any, tool: str) -> RecordedOutcome | None:
    if key in ERROR_KEYS:
        return "failed" if _tells_of_an_error(value) else None
    if key == "outcome" and keyword(value) in get_args(RecordedOutcome):
        return next(each for each in _GRAVITY if each == keyword(value))
    if key not in _IF_TRUE and key not in _IF_FALSE:
        return _of_status(value, tool)
    truth = truth_of(value)
    if truth is None and key in _MAY_BE_SETTINGS:
        return None
    if truth is None and key in _IF_FALSE and isinstance(value, str):  # "success": "failed"
        return _of_status(value, tool)
    if truth is None:
        raise _UnreadError
    if key in _IF_FALSE:
        return None if truth else _IF_FALSE[key]
    is_setting = key == "timeout" and integer(value) is not None
    return _IF_TRUE[key] if truth and not is_setting and not _is_the_point(key.removeprefix("is"), tool) else None


def _tells_of_an_error(value: Any) -> bool:
    if isinstance(value, str):
        return value.strip().lower() not in words.NO_ERROR_VALUES and keyword(value) not in ("noerror", "noerrors")
    return any(value.values()) if isinstance(value, dict) else bool(value)


def _of_status(value: Any, tool: str) -> RecordedOutcome | None:
    if isinstance(value, str | int | float) and (code := _HTTP_STATUS.match(str(value).strip())):
        return "failed" if int(code[1]) >= 400 else None
    if integer(value) is None and (truth := truth_of(value)) is not None:  # 0 and 1 may as well be exit codes.
        return None if truth else "failed"
    if isinstance(value, str) and integer(value) is None:
        whole = keyword(value.rpartition(".")[2] or value.rstrip("."))  # An enum prints as `Status.FAILED`.
        opening = keyword(word[1]) if (word := _FIRST_WORD.match(value)) else ""
        for status in (whole, whole.removeprefix("statuscode"), opening):
            if status in _STATUSES and (status != opening or status == whole or _STATUSES[status]):
                return None if _is_the_point(status, tool) else _STATUSES[status]
        if whole.endswith(_FAILED_ENDINGS) and not any(word in whole for word in ("without", "withno")):
            return "failed"
        if whole.endswith("successfully") and not any(word in whole for word in ("not", "unsuccess")):
            return None
    raise _UnreadError


def _is_the_point(status: str, tool: str) -> bool:
    """`cancel_order` leaves "cancelled", and `deny_request` leaves "denied"."""
    verb = "deny" if status == "denied" else status[:-3] if len(status) > 6 else status[:-2]
    return status.endswith("ed") and not status.startswith(("fail", "err", "timed")) and verb in tool


def _shows_failure(call: Action) -> bool:
    from agentscore_core.engine.did.results.responses import read_response
    from agentscore_core.model.vocabulary import Outcome

    return read_response(call).outcome is Outcome.FAILED
