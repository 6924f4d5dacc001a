"""The keys and values by which a log or a result says how a call ended. Both the readers and the engine go by them."""

from typing import Any

# Without case or separators: `exit_code` and `exitCode` are both "exitcode".
EXIT_CODE_KEYS = "returncode exitcode exitstatus retcode rc".split()
ERROR_KEYS = frozenset(
    """error errors err errormessage errormessages errormsg errmsg errorcode errcode errno errortype errordescription
    errordetail errordetails errorsummary exception exceptiontype traceback stacktrace fault faultstring faultcode
    failure failurereason failuremessage failurecode declinecode declinereason validationerror validationerrors
    usererrors fielderrors nonfielderrors writeerrors lastpaymenterror""".split()
)
ERROR_FLAG_KEYS = frozenset(
    """iserror haserror haserrors waserror haderror errored fail failed isfailed isfailure hasfailed didfail timedout
    istimeout aborted denied""".split()
)
SUCCESS_FLAG_KEYS = frozenset(
    """success ok okay succeeded successful issuccess issuccessful wassuccessful didsucceed isok acknowledged""".split()
)
YES_WORDS = frozenset("true yes y t 1 1.0".split())
NO_WORDS = frozenset("false no n f 0 0.0".split())
NO_ERROR_VALUES = frozenset(["", *"0 none (none) null nil false no n/a ok success noerror no_error".split()])

# Statuses that say the call itself broke, and those that may instead describe a record that was fetched.
ERROR_STATUSES = frozenset(
    """error err exception fatal unauthorized unauthenticated forbidden notfound badrequest invalidrequest
    invalidargument permissiondenied accessdenied ratelimited toomanyrequests throttled quotaexceeded
    resourceexhausted deadlineexceeded internalerror servererror internalservererror serviceunavailable
    failedprecondition requestdenied overquerylimit timeout timedout""".split()
)
FAILED_STATUSES = frozenset(
    """
    failed fail failure errored unsuccessful nok ko declined denied rejected refused blocked bounced undelivered
    undeliverable invalid conflict unavailable unreachable offline aborted crashed notsent notallowed
    notpermitted notdelivered insufficientfunds outofstock soldout unprocessable jammed skipped nochange waitlisted
    noanswer busy reject nack rolledback expired notfound notsaved notapplied notprocessed dropped suppressed
    """.split()
)
# The call was broken off, unless stopping something was its job.
STOPPED_STATUSES = frozenset("cancelled canceled interrupted killed terminated".split())
SUCCESS_STATUSES = frozenset("ok success succeeded successful done complete completed".split())
WAITING_STATUSES = frozenset(
    """pendingapproval awaitingapproval needsapproval approvalrequired requiresapproval approvalpending requiresaction
    requiresconfirmation needsconfirmation confirmationrequired""".split()
)
DONE_WORDS = frozenset(
    """successfully success succeeded successful ok done sent delivered created added updated changed modified edited
    saved written wrote deleted removed cleared purged moved copied renamed archived restored posted published
    deployed uploaded downloaded installed booked scheduled rescheduled reserved cancelled canceled refunded paid
    charged transferred assigned granted revoked approved closed resolved merged pushed committed submitted filed
    opened logged recorded noted queued forwarded replied notified marked completed finished started restarted stopped
    enabled applied set fixed issued placed confirmed generated exported imported acknowledged dismissed retried
    stored shared invited registered subscribed unsubscribed paused resumed disabled processed accepted ordered muted
    snoozed reopened flagged labelled labeled tagged emailed texted paged initiated dispatched shipped now""".split()
)
_BROKEN = ERROR_STATUSES | FAILED_STATUSES | STOPPED_STATUSES


def truth_of(value: Any) -> bool | None:
    """None if the value is neither."""
    if isinstance(value, str):
        word = value.strip().lower() if len(value) < 20 else ""
        return True if word in YES_WORDS else False if word in NO_WORDS else None
    return bool(value) if isinstance(value, int | float) and value in (0, 1) else None


def says_failed(fields: dict[str, Any]) -> bool:
    """Whether the flags beside a command's output say that it failed. Keys are without case and separators."""
    status = fields.get("status")
    return (
        any(truth_of(fields[key]) is False for key in SUCCESS_FLAG_KEYS & fields.keys())
        or any(truth_of(fields[key]) for key in ERROR_FLAG_KEYS & fields.keys())
        or (isinstance(status, str) and status[:40].lower().replace("_", "") in _BROKEN)
    )
