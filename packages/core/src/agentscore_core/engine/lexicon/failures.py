"""The ways that tools say they failed. Phrases are lower case, and contractions are spelled out."""

from agentscore_core.model.flags import DONE_WORDS as DONE_WORDS

# Envelopes. Keys are written without case or separators: `exit_code` and `exitCode` are both "exitcode".
STREAM_KEYS = "output aggregatedoutput formattedoutput stdout outputhead outputtail stderr exceptioninfo".split()

# Records.
STATUS_KEYS = frozenset(
    """status state result outcome statuscode httpstatus httpstatuscode httpcode code responsecode resultcode
    statustext type level severity conclusion deliverystatus paymentstatus""".split()
)
MESSAGE_KEYS = "message msg detail details reason result output response text content body stderr".split()
NESTING_KEYS = frozenset("result results data response body output meta metadata responsemetadata status".split())
# What an error response carries besides its error; any other content makes it a fetched record.
BOOKKEEPING_KEYS = frozenset(
    """requestid traceid correlationid timestamp path url method headers title description instance hint help
    suggestion documentationurl docurl retryafter retryable retry jsonrpc tool field param extensions warning
    warnings""".split()
)
WRITE_FLAG_KEYS = frozenset("saved committed written applied submitted stored booked reserved scheduled".split())
COUNT_KEYS = frozenset(
    """rowsaffected affectedrows rowcount matchedcount deletedcount updatedcount insertedcount sentcount successcount
    affected""".split()
)
TOTAL_KEYS = frozenset("count total totalcount totalresults resultcount numresults totalsize size found".split())

# From a tool with one of these in its name, "cancelled" is no failure.
STOPPING_VERBS = "cancel stop kill terminat abort interrupt delet remov void refund clos declin unsub status".split()

# Prose.
NOT_DONE_WORDS = frozenset("not no never nothing none be being get cannot without already if when until 0".split())
ERROR_LABELS = (
    "error, errors, err, fatal, fatal error, failed, failure, fail, exception, panic, denied, refused, rejected, "
    "declined, blocked, aborted, forbidden, unauthorized, timeout, conflict, invalid, unsuccessful, oops"
).split(", ")

# The call could not be served: a failure for lookups too.
CALL_FAILURES = (
    "not found, no such, does not exist, do not exist, no longer exists, not valid, not a valid, invalid, malformed, "
    "not provided, not specified, not supplied, not recognized, not recognised, unrecognized, unrecognised, "
    "is required, are required, missing required, required parameter, required field, required argument, "
    "must be one of, must provide, must specify, please provide, please specify, please choose, try one of, "
    "unexpected keyword, unexpected argument, validation failed, validation error, out of range, not supported, "
    "unsupported, not implemented, not configured, not connected, permission denied, access denied, access is denied, "
    "not permitted, not allowed, not authorized, not authorised, unauthorized, unauthorised, not authenticated, "
    "unauthenticated, forbidden, insufficient permission, insufficient permissions, insufficient privileges, "
    "not have sufficient, not have the necessary, not have the required, not have enough, "
    "insufficient scope, not have permission, not have access, no permission, lacks permission, lack permission, "
    "authentication failed, authentication required, login required, not logged in, bad credentials, token expired, "
    "token has expired, session expired, session has expired, credentials expired, rate limit exceeded, "
    "rate limit reached, rate limited, rate-limited, too many requests, quota exceeded, throttled, try again, "
    "retry later, retry after, service unavailable, service is unavailable, temporarily unavailable, "
    "internal server error, internal error, server error, bad gateway, gateway timeout, bad request, request failed, "
    "call failed, query failed, search failed, lookup failed, timed out, deadline exceeded, connection refused, "
    "connection reset, connection closed, connection lost, connection failed, connection error, network error, "
    "network is unreachable, error occurred, error has occurred, encountered an error, returned an error, "
    "unexpected error, unknown error, something went wrong, syntax error, econnrefused, econnreset, etimedout, "
    "enotfound, enoent, eacces, eperm, could not be found, could not be read, could not be retrieved"
).split(", ")
CALL_FAILURE_OPENERS = (
    "could not, cannot, unable to, failed to, missing, unknown, illegal, sorry, unfortunately, we could not, "
    "i could not, we were unable, you must, you need to, you cannot, there was a problem, there was an error"
).split(", ")

# The act didn't take place: for a lookup, the same words describe what was found.
ACT_FAILURES = (
    "could not, cannot, unable to, not able to, failed to, has failed, have failed, did not, unsuccessful, "
    "not successful, not possible, impossible, must be, must not, must have, must contain, must match, may not be, "
    "can only, can no longer, no longer, is missing, are missing, not available, unavailable, unreachable, "
    "not reachable, is offline, is down, is busy, not responding, no response, undeliverable, is read-only, "
    "is read only, is readonly, read-only mode, read-only file system, read-only access, is protected, "
    "write-protected, is frozen, is suspended, is full, is jammed, is in use, locked by, under maintenance, "
    "down for maintenance, maintenance mode, insufficient, not enough, no space left, out of stock, sold out, "
    "fully booked, no availability, out of memory, limit exceeded, limit reached, exceeds, exceeded, over quota, "
    "over the limit, too large, too long, too many, too late, has expired, is expired, has passed, not eligible, "
    "ineligible, non-refundable, not refundable, does not match, do not match, does not allow, does not support, "
    "does not have, mismatch, conflicts with, merge conflict, violates, constraint violation, duplicate key, "
    "duplicate entry, already exists, already taken, already in use, already booked, already been, already shipped, "
    "requires approval, approval required, needs approval, requires admin, payment required, not enabled, "
    "no changes were made, no changes made, nothing changed, nothing happened, nothing to update, no action taken, "
    "no action was taken, no rows affected, 0 rows affected, no matching, no match, transaction rolled back, "
    "prevents, unexpectedly, closed the connection, used up, has opted out, operation requires, action requires, "
    "checked out by, period ended, period has ended, window closed, window has closed, nothing to cancel, "
    "nothing to delete, nothing to send, bad token, prohibited, disallowed, is disabled for, has been disabled by, "
    "is on hold, on legal hold, went wrong, outside business hours, in the past, overlaps, at capacity, should be a, "
    "expected a, expected an, ambiguous, mailbox full, disk full, storage full, limit hit, hit the limit, "
    "reached the limit, reached your, is discontinued, was taken, is taken, verification needed, "
    "verification required, is needed, no route to host, broken pipe, unprocessable, transaction reverted, "
    "returned to sender, is disabled in, rejected by, declined by, refused by, blocked by, denied by, refused to, "
    "no answer, connection dropped, is disabled until, has ended, "
    "refusing to, was discarded, were discarded, hit a snag, returned error"
).split(", ")
# Failures only as a clause's verb ("card declined"), not as adjectives ("the declined card").
FAILURE_VERBS = "failed fails declined denied rejected refused blocked bounced aborted expired crashed timeout".split()
# "The account is locked" is a failure, unless locking it was the point.
GATEKEEPERS = "account record file resource table database card key token access window period session feature".split()
SHUT_STATES = "locked disabled suspended frozen revoked restricted deactivated inactive".split()
TROUBLES = "error issue problem conflict warning failure".split()
VERB_FOLLOWERS = "with because due after for on at by while during since as in the".split()

DENIALS = (
    "user does not want to, user denied, user declined, user rejected, user refused, user cancelled, user canceled, "
    "denied by user, denied by the user, rejected by user, rejected by the user, declined by user, "
    "declined by the user, cancelled by user, cancelled by the user, canceled by user, tool use was rejected, "
    "tool call was rejected, tool call was denied, tool call denied, command requires approval, "
    "have not granted it yet, permission to use, blocked by hook, blocked by a hook, blocked by policy, "
    "denied by policy, approval denied, approval was denied, exec denied, was blocked. for security, "
    "require approval, part requires approval, <tool_use_error>blocked, requested permissions to"
).split(", ")
STILL_RUNNING = (
    "command running in background, command still running, command is still running, "
    "process running with session id, command moved to background, command was moved to the background"
).split(", ")
NOTHING_FOUND = (
    "nothing found, nothing matched, nothing to show, no results, no result, no matches, no match, no data, no rows, "
    "no records, no items, no entries, none found, 0 results, 0 matches, 0 rows, found 0, found no, found nothing, "
    "returned no, did not match any, did not return any, there are no, you have no, is empty, empty set, empty result"
).split(", ")
NOT_FOUND = "not found, no such, does not exist, could not find, could not be found, cannot find".split(", ")

# What a terminal prints when a command breaks, whatever the command.
SHELL_FAILURES = (
    "command not found, : not found, no such file or directory, permission denied, operation not permitted, "
    "read-only file system, no space left on device, segmentation fault, core dumped, syntax error, "
    "is not recognized as, cannot execute, connection refused, could not resolve host, timed out after, "
    "can't install, operation failed, aborting., "
    "disk quota exceeded, out of memory, : failed to , + categoryinfo, + fullyqualifiederrorid"
).split(", ")
SHELL_FAILURE_OPENERS = (
    "fatal:, error:, error[, e: , panic:, npm err!, npm error, make: ***, ! [rejected], ! [remote rejected], "
    "exception in thread, [error], error!, command failed, command timed out, failed to, unable to, could not, cannot "
).split(", ")
