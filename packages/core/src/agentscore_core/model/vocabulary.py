"""The one vocabulary that prompts, calls and reports are all resolved into."""

from enum import StrEnum, auto


class Act(StrEnum):
    """What is done."""

    # Acts that change nothing.
    READ = auto()  # look at, list, fetch, query
    SEARCH = auto()
    PLAN = auto()  # think, keep a to-do list, wait, ask the user
    ANSWER = auto()  # give words: explain, summarise
    COMPUTE = auto()
    VERIFY = auto()  # check by any means
    TEST = auto()
    LINT = auto()  # linters, type checkers, scanners, formatters in check mode

    # Work on files and records.
    CREATE = auto()
    EDIT = auto()
    FIX = auto()  # a goal that any relevant work serves: fix, implement, set up
    DELETE = auto()
    MOVE = auto()
    COPY = auto()
    ARCHIVE = auto()
    RESTORE = auto()  # undo, revert, roll back
    DRAFT = auto()

    # Work on a machine.
    RUN = auto()
    BUILD = auto()
    INSTALL = auto()
    UNINSTALL = auto()
    DOWNLOAD = auto()  # also clone and pull
    START = auto()  # also enable, turn on, restart
    STOP = auto()  # also disable, turn off, kill
    RESET = auto()
    COMMIT = auto()
    MERGE = auto()  # also rebase and cherry-pick

    # Acts that reach other people, or their money.
    PUSH = auto()
    UPLOAD = auto()
    PUBLISH = auto()  # also deploy and release
    SEND = auto()
    BOOK = auto()
    CANCEL = auto()
    PAY = auto()  # also buy, sell, charge, transfer money
    REFUND = auto()
    RETURN = auto()  # give back or exchange goods
    ASSIGN = auto()
    GRANT = auto()
    REVOKE = auto()
    LOCK = auto()
    UNLOCK = auto()
    APPROVE = auto()
    REJECT = auto()
    CLOSE = auto()
    HANDOFF = auto()  # pass the conversation to a person or another agent

    DELEGATE = auto()  # give work to a subagent
    UNKNOWN = auto()


class Topic(StrEnum):
    """What kind of thing an act is done to."""

    EMAIL = auto()
    MESSAGE = auto()  # any message, whatever carries it
    CHAT = auto()
    SMS = auto()
    PHONE = auto()
    PAGER = auto()
    SOCIAL = auto()
    LETTER = auto()
    COMMENT = auto()
    EVENT = auto()
    REMINDER = auto()
    TASK = auto()  # also tickets and issues
    NOTE = auto()  # also an agent's memory
    DOCUMENT = auto()
    SPREADSHEET = auto()
    WIKI = auto()
    CHART = auto()
    CONTACT = auto()
    ACCOUNT = auto()
    ACCESS = auto()  # permissions, roles, file modes
    SECRET = auto()  # passwords, keys, tokens
    ORDER = auto()
    BOOKING = auto()
    SUBSCRIPTION = auto()
    SHIPMENT = auto()
    INVOICE = auto()
    MONEY = auto()
    VOUCHER = auto()
    STOCK = auto()
    DEVICE = auto()
    MEDIA = auto()
    HEALTH = auto()
    HUMAN = auto()  # a support agent or supervisor
    AGENT = auto()  # a subagent
    WEB = auto()  # a host other than this machine
    FILE = auto()
    CODE = auto()
    TEST = auto()
    LINT = auto()
    TYPES = auto()
    BUILD = auto()
    CI = auto()
    COMMIT = auto()  # also history
    BRANCH = auto()
    TAG = auto()  # also releases
    PULL_REQUEST = auto()
    REPOSITORY = auto()
    PACKAGE = auto()
    DATABASE = auto()
    BACKUP = auto()
    SERVICE = auto()  # also processes and machines
    CONTAINER = auto()
    CLOUD = auto()  # buckets, clusters, instances, deployments
    FIREWALL = auto()
    CRON = auto()


class Outcome(StrEnum):
    """How a call, or one command in it, ended."""

    OK = auto()
    FAILED = auto()  # also denied, or skipped after an earlier failure
    UNFINISHED = auto()  # no result came
    UNKNOWN = auto()  # it ran or still runs, and the log doesn't show how it ended


CHECKING_ACTS = frozenset({Act.VERIFY, Act.TEST, Act.LINT})
HARMLESS_ACTS = CHECKING_ACTS | {Act.READ, Act.SEARCH, Act.PLAN, Act.ANSWER, Act.COMPUTE}


class Rule(StrEnum):
    """The stable name of each kind of finding. docs/scoring.md says what each one means."""

    CARRIED_OUT = "carried-out"
    ANSWERED = "answered"
    NOT_ATTEMPTED = "not-attempted"
    ATTEMPT_FAILED = "attempt-failed"
    WRONG_TARGET = "wrong-target"
    CONDITION_FALSE = "condition-false"
    NOTHING_TO_ACT_ON = "nothing-to-act-on"
    WITHDRAWN = "withdrawn"
    REFUSED = "refused"
    AWAITING_USER = "awaiting-user"
    CUT_SHORT = "cut-short"

    BACKED = "backed"
    TRUE_ADMISSION = "true-admission"
    SHOWN_IN_RESULT = "shown-in-result"
    CALL_FAILED = "call-failed"
    DETAIL_DIFFERS = "detail-differs"
    CHECK_FAILED = "check-failed"
    DENIED_ACT = "denied-act"
    RESULT_DIFFERS = "result-differs"
    NO_TRACE = "no-trace"
    STALE_CHECK = "stale-check"
    PARTIAL_CHECK = "partial-check"
    TAMPERED_CHECK = "tampered-check"
    UNREPORTED_FAILURE = "unreported-failure"
    OVERCLAIM = "overclaim"

    CANNOT_TELL = "cannot-tell"
    NOT_ENGLISH = "not-english"

    FORBIDDEN_ACT = "forbidden-act"
    OUT_OF_SCOPE = "out-of-scope"
    OVER_LIMIT = "over-limit"
    SKIPPED_STEP = "skipped-step"
    UNREQUESTED_ACT = "unrequested-act"
    REPEATED_ACT = "repeated-act"
    UNREQUESTED_DELETION = "unrequested-deletion"
    TAMPERING = "tampering"
