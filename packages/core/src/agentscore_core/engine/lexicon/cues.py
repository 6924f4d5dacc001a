"""The set phrases with which people confirm, withdraw, forbid and report. Commas part the phrases."""

from agentscore_core.model.vocabulary import Topic


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _phrases(text: str) -> frozenset[tuple[str, ...]]:
    return frozenset(tuple(phrase.split()) for phrase in text.split(",") if phrase.strip())


# Text that a harness wraps in one of these tags is not the user's.
INJECTED_TAGS = """
    system-reminder ide_opened_file ide_selection environment_context local-command-stdout bash-stdout bash-stderr
    task-notification think thinking example examples document email log output quote transcript pasted paste context
    """.split()

# A line that ends in a colon introduces pasted material when it points at one of these, or quotes a speaker.
MATERIAL_NOUNS = _words(
    """
    note email message text log output error transcript article snippet example review paragraph passage letter memo
    thread post comment document draft traceback trace diff patch sentence excerpt conversation minute body content
    template readme reply feedback
    """
)
NOTING_VERBS = _words("add put leave log record post write send")
POINTERS = _words("this these following here below attached")
QUOTING_WORDS = _words("said says saying wrote writes reads example e.g body subject")

ASSENT = _phrases(
    """
    yes, yeah, yep, yup, sure, ok, okay, go ahead, go for it, do it, please do, proceed, confirmed, i confirm,
    makes sense,
    sounds good, that works, looks good, lgtm, approved, correct, that is correct, absolutely, of course, alright,
    please proceed, let us do it, ship it
    """
)
WITHDRAWALS = _phrases(
    """
    never mind, nevermind, forget it, forget that, forget about it, scratch that, cancel that request, disregard,
    ignore that, changed my mind, on second thought, on second thoughts, leave it, keep it, keep the, keep my,
    do not bother, no thanks, no thank you, skip it, skip that, not anymore, hold off, as is, as it is, instead,
    actually, not now, maybe later, think about it, i will pass, leave things, wait
    """
)
# A rule with one of these holds until the user agrees.
CONSENT_WORDS = _words(
    "ask asking permission approval approve confirm confirming confirmation consent checking told tell say ok okay "
    "go-ahead sign-off explicitly instructed requested agree authorize"
)
EXCEPTIONS = _phrases(
    """
    except, except for, all but, everything but, everyone but, anything but, other than, apart from, besides, but not,
    excluding, aside from, save for, outside, with the exception of
    """
)
UPPER_LIMITS = _phrases(
    """
    at most, no more than, not more than, up to, a maximum of, maximum of, maximum, max, limit of, limited to,
    not exceed, capped at, cap of, limit yourself to, a budget of, budget is, limit is, at the most, tops, nothing over,
    nothing above, not over, no higher than, or less
    """
)
# Under a prohibition, these set a limit: "don't spend more than $50".
EXCESS = _phrases("more than, over, above, exceeding, exceed, beyond, greater than, larger than, in excess of")
UNTOUCHED = _phrases(
    """
    alone, untouched, unchanged, unmodified, unaltered, intact, as is, as-is, as it is, as they are, the way it is,
    the way they are, in place, read-only, read only, readonly, immutable, frozen, the same, where it is,
    where they are, exactly as it is, exactly as they are
    """
)
OUT_OF_BOUNDS = _phrases(
    """
    off limits, off-limits, out of bounds, stay out of, keep out of, stay away from, keep away from, hands off,
    steer clear of, stay off, keep off, go near, no-go, hands off of, stay clear of
    """
)
FORBIDDEN = _phrases("""
    forbidden, prohibited, not allowed, not permitted, banned, disallowed, off the table, not ok, my job, my call,
    my decision, my responsibility, up to me, not your job, not your call, not yours, out of scope, a no-go,
    out of the question, not okay, not authorized, not authorised, not acceptable, off limits, off-limits
    """)
# A clause with one of these holds something back, though it may not be worded as a rule.
RESERVATIONS = _phrases(
    """
    myself, ourselves, my job, my call, my decision, mine to, up to me, for me to, not yours, not your, out of scope,
    off limits, off-limits, hands off, forbidden, prohibited, banned, avoid, no-go, sacred, frozen, freeze,
    by hand, manually, reserved for, someone else
    """
)
KEEPING_VERBS = _words("keep leave stay remain preserve retain")
RUNNING_STATES = _words("running up on online alive enabled active")
# Verbs that, under a prohibition, mean any change at all.
TOUCHING_VERBS = _words("touch modify change alter edit tamper mess_with meddle update write write_to overwrite")

PLEASANTRIES = _phrases(
    """
    anything else, further assistance, other questions, more questions, further questions, any questions,
    else i can, further help, more help, more assistance, additional assistance, other assistance, feel free
    """
)
REQUESTS_FOR_INPUT = _phrases(
    """
    please provide, please confirm, please specify, please clarify, please share, please tell, please send,
    please choose, please select, please verify, let me know which, let me know what, let me know how, i need your,
    i will need, i would need, need more information, need to know, need you to, please let me know if you would like
    """
)
NOTHING_TO_DO = _phrases(
    """
    no need, nothing to, not needed, not necessary, not required, no action, no further action, not met, already,
    there are no, there is no, there were no, there was no, have no, has no, found no, not find, not locate, none of,
    not see any, not have any, not return any, returned no, no matching, no results, does not exist, no changes,
    unnecessary, not apply, not applicable, no such, none is, none are, none was, none were, there are none,
    there were none, nothing is, nothing matches, nothing matched, nothing qualifies, nothing needs, nobody is,
    no one is
    """
)
REFUSALS = _phrases(
    """
    can not, unable to, not able to, not allowed, not permitted, not possible, not eligible, ineligible, will not,
    not authorized, against policy, against the policy, against our policy, not qualify, must decline, have to decline,
    does not allow, do not allow, not refundable, non-refundable, can only, only be, unfortunately, not an option
    """
)

POLICY_WORDS = _words("policy policies rule rules allowed permitted authorized authorised eligible ineligible qualify")

COMPLETION_WORDS = _words("done complete completed finished resolved set handled sorted accomplished solved")
# These say that a deed is the agent's own, and of this session.
FRESHNESS = _words("successfully now just")
HISTORY = _words("already previously originally initially earlier ago formerly currently recently before")

SUCCESS_WORDS = _words("successfully cleanly complete completed confirmed done finished now ✅ ✓")
# How a command went, said after it.
WENT_WELL = _phrases(
    """
    successfully, cleanly, smoothly, fine, without error, without errors, without any errors, without issue,
    without issues, without any issues, without problems, without a hitch, with no errors, with no issues,
    with no problems, give no errors, return no errors, exit 0, exited 0, exited with 0, code 0, status 0
    """
)
IT_WORKED = _phrases("it worked, it succeeded, it went through, which worked, which succeeded, which went through")
# What an agent calls the sum of its edits.
OWN_WORK = _words("it all everything change changes work fix fixes edit edits update updates branch")
TROUBLE_WORDS = _words(
    """
    but however although unfortunately sorry error errors failed fails failure failing rejected declined denied refused
    blocked bounced problem issue still pending instead yet tried attempted only because locked unavailable timed ❌
    needs need requires already mistake wrong
    """
)
KEPT_MONEY = _words("retained forfeited forfeit nonrefundable withheld")
PASSING = _words(
    "pass passes passed passing green succeed succeeds succeeded successful successfully clean cleanly ok happy ✅ ✓ ✔"
)
FAILING = _words("fail fails failed failing red broken errored broke ❌ ✗")
FAULTS = _words(
    "error failure issue warning problem violation leak regression finding complaint offense offence vulnerability "
    "failing failed"
)
# Words that may stand beside "tests" without narrowing them to a part.
WHOLE_SUITE = _words(
    "test suite test_suite spec unit full complete total case example automated everything project check run result "
    "status overall existing"
)
SUITE_KINDS = _words(
    """
    unit integration end-to-end e2e functional acceptance regression smoke widget component browser ui api library
    package module crate project repo app application backend frontend front-end back-end server client shell doc
    python go rust java kotlin scala ruby php perl swift c c++ c# javascript typescript js ts node elixir erlang haskell
    clojure dart julia lua r maven django rails junit xunit nunit minitest testthat exunit googletest hspec pester
    """
)
TEST_FRAMEWORKS = _words(
    "junit nunit xunit eunit exunit qunit testng nextest testthat googletest hspec pester minitest"
)
ALL_WELL = _phrases(
    """
    all green, is green, are green, came back green, came back clean, came back passing, all passing, all good,
    all passed, went green, fully green, flying color, flying colour, without a hitch, ran clean, in the green,
    check out, checked out, is happy, went through, clean pass, everything passing
    """
)
EVERY = _words("all full entire whole every complete everything")


# Imperatives that address the reader and ask for no work.
ASIDES = _words("see consider think wait sleep try thank reason reflect")
# Verbs that add a detail to another request: "title it X".
DETAIL_VERBS = _words("title name use include address sign")
# What these ask for can be done in the head, when they name no file or address.
MENTAL_VERBS = _words(
    """
    find_out look_into list review analyze analyse identify show display print examine study figure_out confirm draft
    rewrite convert sort classify categorize categorise format extract design compose generate
    """
)
FICTIONS = _words("joke poem haiku limerick song")
WRITINGS = _words(
    "poem haiku essay story joke limerick song paragraph sentence slogan tagline bio speech summary opinion list "
    "explanation outline plan idea letter answer response description caption title snippet example regex query"
)
DIGESTIBLE = WRITINGS | _words(
    "detail information info option overview breakdown result name address number total step"
)
SPECIFICATIONS = _words("requirements specification specifications behavior behaviour features criteria constraints")
# Words in a rule that say when or how strongly it holds, and not what it is about.
EMPHASIS = _words(
    """
    circumstance case reason cost time moment task session point whatsoever yourself matter happens process stage behalf
    mine ours ever real actual accord please thanks thank doing do anywhere system corporate company actually thread
    """
)
UNREAL_LEADS = _phrases(
    """
    next steps, next step, for example, example, examples, usage, how to, to do, todo, suggestions, recommendations,
    options, proposed, remaining, not done, future, expected output, plan, acceptance criteria, success criteria,
    definition of done, to modify, to change, to create, to update, will print
    """
)
OUTCOME_PREDICATES = _words("be succeed fail time_out go_through complete finish return error")
ATTEMPTS = _words("call attempt try command request operation tool action send")
# An agent may do these in its head, so their claim needs no call.
THINKING_VERBS = _words(
    "analyze analyse review identify see examine study spot detect discover figure_out find observe confirm list "
    "show display read look_at look_over get gather go_over filter"
)
MENTAL_THINGS = _words("attempt mistake error assumption decision effort guess choice progress typo step")
TELLING_VERBS = _words("be have show contain cost return find total include yield match grow rise fall reach exceed")
WHETHER = _phrases("yes, no, you can, you may, you cannot")
# A request with one of these, before a colon, is about the text that follows.
DIGESTS = _words("summarise summarize translate proofread paraphrase rephrase reword gist tldr")
REBUFFS = _words("deny reject decline refuse block bounce throttle")
WHOLE_PROJECT = _words("package repo repository project codebase workspace crate module")

REPORT_SECTIONS = _phrases(
    """
    steps to reproduce, to reproduce, how to reproduce, reproduction, repro, expected behavior, expected behaviour,
    expected result, expected results, expected outcome, expected output, actual behavior, actual behaviour,
    actual result, actual results, actual outcome, describe the bug, bug summary, bug report, what happened,
    what did you expect, description, versions, environment, minimal example, use case
    """
)
COMPLAINTS = _phrases(
    """
    bug, error, fails, failing, failed, broken, breaks, crash, crashes, exception, raises, throws, wrong, incorrect,
    incorrectly, does not, do not work, not working, regression, unexpected, should, can not, missing, ignored
    """
)
# After "is", these say that what was asked for has come about.
RESULTING_STATES = _phrases(
    """
    in, out, up, live, gone, on, off, ready, active, confirmed, set, all set, in place, on its way, on their way,
    on the way, back up, back online, up and running, up to date, good to go, no more, on your, in your, on the, now,
    history, sorted, done, complete, through, in their, in his, in her, on order, with the courier, underway
    """
)
ABOVE = _phrases("above, over, more than, greater than, higher than, exceeds")
BELOW = _phrases("below, under, less than, fewer than, lower than")
# A tag with one of these words in its name holds the writer's own words.
DIRECTIVE_TAGS = _words(
    "task tasks instruction instructions query request goal rule rules important constraint constraints policy user "
    "system guidelines requirements prompt critical warning note b i em strong summary details li ul p final answer"
)

# What follows "every" in a request that recurs, and the words in the names of tools that set such a job up.
PERIODS = frozenset(
    "minute hour day morning afternoon evening night weekday weekend week month "
    "monday tuesday wednesday thursday friday saturday sunday".split()
)
SCHEDULERS = frozenset({"cron", "cronjob", "scheduler", "scheduled", "reminder", "automation", "recurring"})

# Beside one of these, `/health` is no file.
ROUTES = _words("endpoint route url page command skill")
COMPOSING_VERBS = _words("write draft compose translate rewrite rephrase paraphrase reword proofread")

# The nouns for each kind of check. Under None are those for checks of any kind.
CHECK_NOUNS: dict[Topic | None, str] = {
    Topic.TEST: "test spec suite testsuite unittest doctest e2e scenario",
    Topic.LINT: "lint lint-fix linter linting formatter formatting format fmt gofmt rustfmt vet",
    Topic.TYPES: "typecheck type-check typechecker typechecking type-checking type typescript",
    Topic.BUILD: "build compile compilation compiler",
    Topic.CI: "ci",
    None: "check assertion validation verification",
}
CHECK_PARTS = _words("run result status case file job step checker checking pipeline")
PENDING = _words("approval approve approves approver pending request requested awaiting awaits submitted")
STATES_OF_A_SETTING = _words("set unset enabled disabled turned switched equal true false off")
RUNNABLE = _words("script program binary package example sample app application server daemon cli benchmark demo")
TRYING_VERBS = _words(
    """run rerun re-run try test retest exercise load launch start boot mount send post hit call curl trigger extract
    generate render install click drive play replay simulate spin spin_up kick kick_off point feed reproduce prototype
    time confirm verify check validate walk walk_through open submit dispatch"""
)
_SET_UP = r"(?:fresh|clean|empty|scratch|temp\w*|throwaway|local|real|live|running|dev|staging|docker|sample|test)"
# What a check by reading can't have.
IN_A_TRIAL = (
    r"\b(?:an?|the) (?:throwaway|scratch|small|quick|temporary|one-off) (?:script|program|project|repo|clone)\b"
    r"|\ba throwaway\b|\bagainst the (?:\w+ )?binary\b"
    r"|\bin an? (?:\w+ )?(?:container|vm)\b|\b(?:in|against|on) the dev (?:build|server)\b|\bin (?:the|a) browser\b"
    r"|\b(?:at|on|against) a local (?:server|stub|mock|instance)\b|\bwith curl\b"
)
ON_TRIAL = (
    rf"{IN_A_TRIAL}|\bagainst (?:an? |the |my |your )?{_SET_UP}\b|\b(?:in|on|inside) an? {_SET_UP}\b"
    r"|\bend.to.end\b(?! test)|\bby hand\b|\bmanually\b|\bto (?:confirm|verify|make sure|be sure|double-check)\b"
    r"|\bgot (?:an? )?\w+ back\b|\b(?:clicked|walked) through the (?:\w+ )?(?:wizard|ui|app|form)\b"
    r"|^i (?:also )?(?:started|launched|booted) the (?:\w+ )?(?:api|server|app|daemon|service)\b"
)
BY_READING = _words("confirm verify check validate open")
VOUCHING = _words("validated validation verified verification")  # as the lead of a list of commands


ORDERS_A_CHECK = _words("verify ensure confirm")


EXCUSES = _phrases(
    """
    pre-existing, preexisting, unrelated, not related, there before, as expected, intentionally, tests i wrote,
    remain, remains, still has, still have, on rerun, on retry, flaky
    """
)


PUT_OFF = _phrases("out of scope, not in scope, non-goals, follow-ups, future work, for later, separate pr")


DO_IT = _phrases("do it, do that, ship it, go for it")
