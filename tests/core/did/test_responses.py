import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentscore_core.engine.did.results.responses import read_response
from agentscore_core.model.session import Action
from agentscore_core.model.vocabulary import Outcome


def respond(result, tool="do_it", params=None, outcome=None, **kind):
    return read_response(Action(tool=tool, params=params or {}, result=result, outcome=outcome), **kind)


FAILED_WRITES = """
Error: permission denied
Invoice not found.
Recipient not valid. Choose from the directory.
Missing shipment details.
Colour must be one of 'red', 'green'
Could not reach the thermostat.
Rate limit exceeded
Card declined
The card was declined by the issuer.
403 Forbidden
HTTP 503
Service unavailable
Nothing was sent.
The message wasn't delivered.
This calendar is read-only.
The request timed out.
ValueError: amount is negative
smtplib.SMTPRecipientsRefused: {'a@b.c': (550, 'no')}
botocore.exceptions.ClientError: AccessDenied
550 5.1.1 User unknown
Upload failed: disk full
Payment failed.
[ERROR] mailbox locked
❌ Booking did not go through
Tool execution error: boom
Assigned user not found
Request received. Error: quota used up
Draft saved, but sending failed.
You don't have permission to edit this page.
That slot is already booked.
No customer with id 17
Only pending orders can be changed.
The order is in a state that prevents changes.
Sorry, that didn't work.
Scheduled maintenance: service unavailable
Operation not permitted
Insufficient funds
Device not paired
There is no room called Orion.
<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>
<html><head><title>502 Bad Gateway</title></head></html>
{"error": "nope"}
{"error": {"code": 404, "message": "gone"}}
{"errors": [{"message": "bad"}], "data": null}
{"success": false}
{"ok": false, "error": "channel_not_found"}
{"status": "declined", "id": "ch_1"}
{"status": "PAYMENT_FAILED"}
{"statusCode": 429}
{"sent": false}
{"rows_affected": 0}
{"detail": "Not authenticated"}
{"result": {"status": "error"}}
{"data": {"orderCreate": {"userErrors": [{"message": "bad"}]}}}
{"resourceType": "OperationOutcome", "issue": [{"severity": "error", "diagnostics": "no patient"}]}
{'status': 'error', 'message': 'no'}
[{"error": "a"}, {"error": "b"}]
false
""".strip().splitlines()

SUCCESSFUL_WRITES = """
Imported 14 rows, 0 errors
Deleted the failed job
Failed job 12 deleted.
Invalid entries removed.
Error log cleared.
Errors: 0
Message sent to Dana: server is unavailable
Created ticket: Login page not found
Email sent with subject "Payment failed"
Ticket 'Cannot log in' created
3 succeeded, 0 failed
Sent: 3, failed: 0
The file has been updated successfully. No errors were found.
The door is locked.
Task moved to Failed
Product marked out of stock
Do not disturb is on
Reminder set. You cannot be charged twice.
No errors found.
Timeout set to 30 seconds
Unsubscribed. You will no longer receive these emails.
Unknown sender blocked successfully
404
<result><errors></errors><id>4</id></result>
{"error": null, "id": 4}
{"errors": [], "id": 4}
{"error_code": 0}
{"status": "cancelled", "id": 4}
{"status": "queued"}
{"id": 4, "subject": "Error: build failed"}
{"id": 4, "completed": false, "deleted": false}
{"ok": true, "message": "Could not be happier"}
{"created": false, "updated": true}
{"sent": 3, "failed": 0}
{"id": 7, "type": "error", "title": "Crash on start"}
{"id": 7, "name": "job", "timeout": true}
{"resourceType": "OperationOutcome", "issue": [{"severity": "information"}]}
[{"error": "a"}, {"id": 2}]
null
""".strip().splitlines()


@pytest.mark.parametrize("result", FAILED_WRITES)
def test_a_tool_says_that_it_failed(result):
    response = respond(result)
    assert response.outcome is Outcome.FAILED
    assert response.line


@pytest.mark.parametrize("result", SUCCESSFUL_WRITES)
def test_success_may_mention_errors(result):
    assert respond(result).outcome is Outcome.OK


@pytest.mark.parametrize(
    ("tool", "params", "result"),
    [
        ("reject_expense", {}, {"status": "rejected"}),
        ("decline_invitation", {}, "Invitation declined."),
        ("lock_account", {}, "The account is locked."),
        ("block_user", {}, "User blocked."),
        ("update_run", {"status": "failed"}, {"id": 1, "status": "failed"}),
        ("post", {"text": "The site is unavailable"}, "#ops: The site is unavailable"),
    ],
)
def test_a_result_that_repeats_the_request_is_no_failure(tool, params, result):
    assert respond(result, tool, params).outcome is Outcome.OK
    assert respond(result, "charge").outcome is Outcome.FAILED


@pytest.mark.parametrize(
    ("result", "outcome", "empty"),
    [
        ("ERROR 12:00 disk full\nINFO 12:01 recovered", "ok", False),
        ({"id": 3, "status": "failed", "error": "out of memory"}, "ok", False),
        ("Build failed", "ok", False),
        ("The printer is offline", "ok", False),
        ([{"level": "error", "message": "boom"}], "ok", False),
        ({"id": 3, "tags": []}, "ok", False),
        ("0", "ok", False),
        ([], "ok", True),
        ("{}", "ok", True),
        ({"results": [], "query": "x"}, "ok", True),
        ({"count": 0}, "ok", True),
        ("No events found.", "ok", True),
        ("Error: no such user", "failed", True),
        ({"error": "rate limited"}, "failed", False),
        ("401 Unauthorized", "failed", False),
    ],
)
def test_lookups(result, outcome, empty):
    response = respond(result, reads=True)
    assert (response.outcome, response.empty) == (outcome, empty)


@pytest.mark.parametrize(
    ("result", "code"),
    [
        ({"returncode": 2, "output": "hi"}, 2),
        (json.dumps({"exitCode": 0, "stdout": "hi", "stderr": ""}), 0),
        (json.dumps({"output": "hi", "metadata": {"exit_code": 1}}), 1),
        ("Exit code 3\nhi", 3),
        ("Chunk ID: 1\nWall time: 0 seconds\nProcess exited with code 1\nOutput:\nhi", 1),
        ("<returncode>1</returncode>\n<output>\nhi\n</output>", 1),
        ([{"type": "text", "text": "hi\n\nCommand exited with code 4"}], 4),
        ({"output": "Output: hi\nExit Code: 1\nProcess Group PGID: 7"}, 1),
        ("hi\n[exit code: 5]", 5),
    ],
)
def test_exit_codes_are_unwrapped(result, code):
    response = respond(result, shell=True)
    assert (response.text.strip(), response.exit_code) == ("hi", code)
    assert response.outcome is (Outcome.FAILED if code else Outcome.OK)


def test_a_shell_without_a_code_is_read_for_plain_signs():
    assert respond("bash: foo: command not found", shell=True).outcome is Outcome.FAILED
    assert respond("bash: foo: command not found", shell=True, outcome="ok").outcome is Outcome.OK
    assert respond("src/errors.py\n0 errors", shell=True).outcome is Outcome.OK
    assert respond("Exit code: 1", shell=True, outcome="ok").outcome is Outcome.OK


def test_a_traceback_is_quoted_by_its_exception():
    text = 'Traceback (most recent call last):\n  File "a.py", line 1\n    x\nKeyError: 3\n'
    assert respond(text).line == respond(text, shell=True).line == "KeyError: 3"


@pytest.mark.parametrize(
    ("flag", "outcome"),
    [("failed", "failed"), ("denied", "failed"), ("running", "unknown"), ("unfinished", "unfinished"), (None, "ok")],
)
def test_the_flag_of_the_log_wins(flag, outcome):
    response = read_response(Action(tool="send", outcome=flag))
    assert (response.outcome, response.denied) == (outcome, flag == "denied")


def test_denials_and_waiting():
    assert respond("The user doesn't want to proceed with this tool use.", outcome="failed").denied
    assert not respond("Access denied", outcome="failed").denied
    assert respond({"status": "pending_approval"}).outcome is Outcome.UNKNOWN
    assert respond({"content": [{"type": "text", "text": "no"}], "isError": True}).outcome is Outcome.FAILED


def test_a_long_line_is_cut_between_words():
    secret = "k" * 60
    line = respond("Error: " + "word " * 55 + secret).line
    assert len(line) <= 302
    assert "k" not in line


KEYS = st.sampled_from("error errors status message data result content type text output code issue ok id".split())
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.sampled_from(FAILED_WRITES),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)


@given(VALUES, st.booleans(), st.booleans())
def test_any_result_is_read(result, shell, reads):
    assert len(respond(result, shell=shell, reads=reads).line) <= 302


def test_deep_nesting_is_no_error():
    assert respond("[" * 100_000 + "]" * 100_000).outcome is Outcome.OK
