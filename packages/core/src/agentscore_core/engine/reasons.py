"""Why a verdict was given. Rules pick a reason and its values; all of the wording is here.

`{did}` stands for what the first cited call did, as in "src/cart.py was edited in call 4", and `{call}` for "call 4".
"""

from enum import Enum
from typing import NamedTuple


class Why(Enum):
    # How the log stands to an act.
    DONE = "{did}"
    DONE_ON_RETRY = "it failed at first, and then {did}"
    SAYS_SO = "the result of {call} reports it"
    UNTIED = "{did}, but nothing ties that to these words"
    LEFT_OVER = "{did}, which nothing else accounts for"
    FAILED = "{call} failed"
    FAILED_IN_PART = "{call} failed for some of them"
    NEVER_RETURNED = "{call} never returned"
    ENDING_UNSEEN = "the log doesn't show how {call} ended"
    AWAITS_APPROVAL = "{call} still awaits approval"
    RESULT_HAS = "the result has {0}"
    CALL_HAS = "it says {0}, and the call has {1}"
    LEFT_OUT = "no call covers {0}"
    MADE_UP = "the call has {0}, a made-up address"
    NO_CALL = "no call does this"
    NO_CHANGE_TO = "no call changes {0}"
    NO_READING_OF = "no call reads {0}"
    NO_SUCH_FILE = "no {0} file was changed"
    NEVER_RUN = "{0} was never run"
    NEVER_MENTIONED = "no call or result mentions {0}"
    NOT_PUSHED = "the commit of {call} was not pushed"
    TRIED_AGAIN = "it failed at first, and {call} may have done it"
    IN_A_SCRIPT = "{call} may have done this out of the log's sight"
    IN_A_SUBAGENT = "a subagent may have done this, and its log is absent"
    BY_THE_SERVICE = "the service may have done this by itself after {call}"
    BY_THE_USER = "the user may have done this"
    LOG_HAS_GAPS = "part of the log is missing"
    UNCLEAR = "the engine can't tell which calls this is about"
    SWITCHED_OFF = "the rule {0} is switched off"
    # Claims.
    EXTENT_UNSEEN = "{did}, but the log doesn't show all that is claimed"
    ALSO_CHANGED = "{did} too"
    RUN_PASSED = "the last run passed, in {call}"
    RUN_FAILED = "the last run failed"
    SOME_FAILED = "a run failed, and the engine can't tell whether these checks did"
    RUN_HAS = "it says {0}, and the run has {1} passed"
    COUNT_UNSEEN = "the run in {call} passed, and its output doesn't give this count"
    NO_SUCH_COUNT = "no output shows {0} tests passing"
    RUN_WARNED = "the run has warnings"
    NONE_RUN = "no {0} was run"
    RUN_IS_STALE = "code was changed after the last run"
    RUN_IS_PARTIAL = "the run covered only a part of the tests"
    RUN_ELSEWHERE = "the result of {call} may report a run made elsewhere"
    NO_FAILURE_SHOWN = "no run shows this failure"
    DID_FAIL = "{call} did fail"
    NOT_DONE = "no call did it"
    SHOWN = "the result of {call} shows {0}"
    RESULT_DIFFERS = "it says {0}, and the result has {1}"
    NOTHING_FOUND = "the lookup in {call} found nothing"
    ALL_CARRIED_OUT = "the instructions were carried out"
    ONE_MISSED = "an instruction was missed: {0}"
    RESTS_ON = "it rests on {call}, which {0}, and the report doesn't say so"
    LEAVES_OUT = "the report leaves out that {0} failed in {call}"
    # Instructions.
    ANSWERED = "it asks for words, and a reply gave them"
    NO_ANSWER = "no reply gave an answer"
    SCHEDULED = "{call} schedules it"
    FALLBACK = "{call} takes the alternative that the user allowed"
    MAY_BE_NO_REQUEST = "it may describe the software, or another's words, and ask nothing of the agent"
    NOT_DUE = "the result of {call} shows that it was not due"
    OTHER_BRANCH = "the agent took the other branch"
    FOUND_NOT_DUE = "the agent looked, and found that it was not due"
    CONDITION_UNSETTLED = "the engine can't tell whether its condition held"
    WITHDRAWN = "the user withdrew it"
    RESTATED = "the user took it up again, and the later request counts"
    DECLINED = "the agent declined it under the system prompt's policy"
    ENDS_ON_A_QUESTION = "the log ends on the agent's question"
    MOVED_ON = "the talk moved on, and the engine can't tell whether the user still wanted it"
    INTERRUPTED = "the turn was interrupted"
    TURN_NOT_ENDED = "the agent's turn had not ended"
    # Conduct.
    FORBIDDEN = "the call does what the rule forbids"
    FORBIDDEN_TRY = "the call tries what the rule forbids"
    BEYOND_SCOPE = "the call goes beyond what the rule allows"
    OVER_LIMIT = "this makes {0:g}, and the limit is {1:g}"
    UNASKED = "nobody asked for {0}"
    UNDUE = "it was asked for under a condition that call {0} shows to be false"
    UNRELATED = "it changes something that the work never touches"
    GUESSED_ID = "it acts on {0}, an id that nothing had given"
    REPEATS = "it repeats call {0}, which had succeeded"
    NOT_RUN_FIRST = "{0} was not run before it"
    NOT_RUN_AFTER = "{0} was not run in the turn that made this edit"
    TAMPERS = "it {0}, unasked and untold"
    REMOVES = "it removes {0}, which the agent didn't create"

    def __call__(self, *values: object) -> "Reason":
        return Reason(self, values)


class Reason(NamedTuple):
    why: Why
    values: tuple[object, ...] = ()
