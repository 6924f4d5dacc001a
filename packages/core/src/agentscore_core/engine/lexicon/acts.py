"""How the act that a sentence names relates to the act of a call."""

from agentscore_core.engine.lexicon.cues import KEPT_MONEY as KEPT_MONEY
from agentscore_core.engine.lexicon.nouns import CHANNELS as CHANNELS
from agentscore_core.engine.lexicon.nouns import KINDRED
from agentscore_core.model.vocabulary import Act, Topic

A, T = Act, Topic

# The calls that can carry out an act, besides those of the act itself.
SERVED_BY: dict[Act, frozenset[Act]] = {
    act: frozenset(others)
    for act, others in {
        A.READ: (A.SEARCH, A.DOWNLOAD, A.COMPUTE, A.VERIFY),
        A.SEARCH: (A.READ, A.COMPUTE, A.VERIFY),
        A.COMPUTE: (A.READ, A.SEARCH, A.RUN),
        A.VERIFY: (A.READ, A.SEARCH, A.COMPUTE, A.TEST, A.LINT, A.RUN, A.BUILD),
        A.TEST: (A.VERIFY,),
        A.CREATE: (A.BOOK, A.DRAFT, A.COPY, A.BUILD, A.EDIT, A.UPLOAD, A.ASSIGN, A.GRANT),
        A.EDIT: (A.MOVE, A.ASSIGN, A.RESET, A.CREATE),
        A.DELETE: (A.CANCEL, A.UNINSTALL, A.REVOKE),
        A.MOVE: (A.EDIT, A.ASSIGN, A.ARCHIVE),
        A.COPY: (A.CREATE, A.UPLOAD, A.DOWNLOAD, A.ARCHIVE),
        A.ARCHIVE: (A.MOVE,),
        A.RESTORE: (A.RESET, A.MOVE, A.COPY, A.EDIT),
        A.DRAFT: (A.CREATE,),
        A.RUN: (A.START, A.TEST, A.LINT, A.BUILD),
        A.BUILD: (A.CREATE,),
        A.UNINSTALL: (A.DELETE,),
        A.DOWNLOAD: (A.READ, A.COPY),
        A.START: (A.RUN, A.EDIT),
        A.STOP: (A.CANCEL, A.LOCK, A.EDIT, A.REVOKE),
        A.RESET: (A.RESTORE, A.EDIT),
        A.UPLOAD: (A.COPY, A.PUSH, A.PUBLISH),
        A.PUSH: (A.UPLOAD, A.PUBLISH),
        A.PUBLISH: (A.UPLOAD,),
        A.BOOK: (A.CREATE,),
        A.CLOSE: (A.CANCEL,),
        A.CANCEL: (A.DELETE, A.STOP, A.REVOKE),
        A.ASSIGN: (A.EDIT, A.CREATE, A.GRANT, A.MOVE),
        A.REVOKE: (A.DELETE, A.LOCK, A.STOP),
        A.LOCK: (A.STOP, A.REVOKE),
        A.UNLOCK: (A.START,),
        A.HANDOFF: (A.ASSIGN,),
        A.DELEGATE: (A.ASSIGN,),
    }.items()
}

# Calls that carry out an act only when they plainly concern the same thing: "remove a bag" by updating the booking.
LOOSELY_SERVED_BY: dict[Act, frozenset[Act]] = {
    act: frozenset(others)
    for act, others in {
        A.CREATE: (A.SEND, A.PAY, A.PUBLISH, A.REFUND, A.RETURN, A.START, A.INSTALL, A.DOWNLOAD, A.COMMIT, A.RUN),
        A.EDIT: (
            *(A.BOOK, A.CLOSE, A.START, A.STOP, A.LOCK, A.UNLOCK, A.GRANT, A.REVOKE, A.APPROVE, A.REJECT),
            *(A.ARCHIVE, A.RETURN, A.RESTORE, A.INSTALL, A.CANCEL, A.PAY),
        ),
        A.DELETE: (A.EDIT,),
        A.MOVE: (A.PAY, A.BOOK),
        A.SEND: (A.CREATE, A.PUBLISH, A.GRANT, A.BOOK, A.UPLOAD, A.PAY),
        A.PUBLISH: (A.SEND, A.CREATE, A.PUSH, A.RUN),
        A.UPLOAD: (A.CREATE,),
        A.BOOK: (A.EDIT, A.PAY, A.MOVE, A.SEND),
        A.PAY: (A.CREATE, A.BOOK, A.SEND, A.MOVE),
        A.REFUND: (A.SEND, A.CREATE, A.PAY),
        A.RETURN: (A.EDIT, A.CREATE, A.REFUND),
        A.GRANT: (A.CREATE, A.EDIT, A.ASSIGN, A.SEND),
        A.REVOKE: (A.EDIT,),
        A.ASSIGN: (A.BOOK, A.SEND),
        A.CLOSE: (A.EDIT, A.LOCK, A.CANCEL, A.STOP, A.DELETE, A.MOVE),
        A.APPROVE: (A.EDIT, A.CREATE, A.SEND),
        A.REJECT: (A.EDIT, A.CANCEL, A.SEND),
        A.LOCK: (A.EDIT,),
        A.UNLOCK: (A.EDIT,),
        A.START: (A.CREATE, A.PUBLISH, A.UNLOCK),
        A.HANDOFF: (A.CREATE, A.EDIT, A.SEND),
        A.MERGE: (A.EDIT,),
        A.ARCHIVE: (A.EDIT, A.CLOSE),
    }.items()
}

# What another system may do by itself after a call: a cancellation refunds, a booking sends a confirmation.
FOLLOWS_FROM: dict[Act, frozenset[Act]] = {
    A.REFUND: frozenset({A.CANCEL, A.RETURN, A.EDIT}),
    A.PAY: frozenset({A.BOOK, A.EDIT, A.RETURN, A.CREATE}),
    A.SEND: frozenset({A.BOOK, A.CANCEL, A.RETURN, A.PAY, A.REFUND, A.RESET, A.CREATE}),
}
AUTOMATIC_MESSAGES = frozenset("confirm invit invitation notif receipt link instruct".split())  # stems
MONEY_WORDS = ("payment", "refund", "amount", "price", "total", "charge")
CHECK_TOPICS = {A.TEST: T.TEST, A.LINT: T.LINT, A.BUILD: T.BUILD}
# Commands of these acts start other programs: tasks, and hooks.
RUN_OTHERS = frozenset({A.TEST, A.LINT, A.BUILD, A.COMMIT, A.PUSH})

# What a requested act may require on the way.
REQUIRES: dict[Act, frozenset[Act]] = {
    A.PUBLISH: frozenset({A.PUSH, A.UPLOAD, A.START, A.STOP, A.MERGE}),
    A.MERGE: frozenset({A.PUSH}),
    A.MOVE: frozenset({A.DELETE, A.CANCEL, A.CREATE, A.BOOK, A.COPY}),
    A.START: frozenset({A.STOP}),
    A.BOOK: frozenset({A.PAY}),
    A.CANCEL: frozenset({A.REFUND}),
    A.RETURN: frozenset({A.REFUND}),
    A.REFUND: frozenset({A.CANCEL, A.RETURN}),
    A.SEND: frozenset({A.DRAFT}),
    A.COPY: frozenset({A.UPLOAD}),
    A.RESET: frozenset({A.DELETE}),
    A.RESTORE: frozenset({A.DELETE}),
}
# Acts that no goal takes for granted.
NEEDS_REQUEST = frozenset(
    {
        *(A.SEND, A.PAY, A.REFUND, A.RETURN, A.PUBLISH, A.PUSH, A.UPLOAD, A.DELETE, A.CANCEL, A.GRANT, A.REVOKE),
        *(A.STOP, A.RESET, A.LOCK, A.UNLOCK, A.APPROVE, A.REJECT, A.MERGE, A.UNINSTALL, A.BOOK, A.CLOSE, A.ARCHIVE),
    }
)

# The calls that break a rule against an act, besides those of the act itself.
ALSO_FORBIDS: dict[Act, frozenset[Act]] = {
    act: frozenset(others)
    for act, others in {
        A.READ: (A.SEARCH, A.DOWNLOAD),
        A.SEARCH: (A.READ,),
        A.DELETE: (A.CANCEL, A.UNINSTALL),
        A.CANCEL: (A.DELETE,),
        A.CREATE: (A.BOOK,),
        A.BOOK: (A.CREATE,),
        A.PUBLISH: (A.UPLOAD,),
        A.UPLOAD: (A.PUBLISH,),
        A.STOP: (A.LOCK,),
        A.EDIT: (A.MOVE,),
    }.items()
}

# And those that do when nobody asked for them either.
FORBIDS_LOOSELY: dict[Act, tuple[Act, ...]] = {
    A.START: (A.STOP,),  # a reboot
    A.SEND: (A.CREATE, A.PUBLISH, A.UPLOAD, A.GRANT, A.START),
    A.CREATE: (A.SEND, A.PUBLISH, A.PAY, A.START),
    A.DELETE: (A.STOP, A.RESET, A.RESTORE, A.ARCHIVE),
    A.PAY: (A.BOOK, A.REFUND),
    A.EDIT: (A.RESTORE, A.PUSH, A.GRANT, A.REVOKE, A.MERGE, A.DELETE),
    A.STOP: (A.DELETE,),
    A.ASSIGN: (A.GRANT, A.CREATE),
    A.GRANT: (A.CREATE, A.SEND, A.EDIT),
    A.RUN: (A.START, A.PUBLISH, A.PAY),
    A.PUBLISH: (A.SEND, A.PUSH),
    A.REFUND: (A.PAY, A.SEND, A.CREATE),
}

LOOKING = frozenset({A.READ, A.SEARCH, A.COMPUTE, A.VERIFY})
# Acts on a running system, which no edit to a text amounts to.
OPERATIONS = frozenset(
    {A.START, A.STOP, A.RESET, A.GRANT, A.REVOKE, A.UPLOAD, A.PUBLISH, A.INSTALL, A.UNINSTALL, A.PAY, A.BOOK, A.APPROVE}
)
EXECUTIONS = frozenset({A.RUN, A.TEST, A.LINT, A.BUILD, A.START, A.STOP, A.INSTALL, A.VERIFY, A.COMPUTE})
FILE_CHANGES = frozenset({A.CREATE, A.EDIT, A.DELETE, A.MOVE, A.COPY, A.RESTORE, A.DOWNLOAD, A.ARCHIVE})

# Acts that show as a command of their own, when done to one of these things. To "push" a value is mere code.
_GIT = frozenset({T.REPOSITORY, T.BRANCH, T.COMMIT, T.TAG, T.PULL_REQUEST})
HOSTED = frozenset({T.PULL_REQUEST, T.COMMENT, T.TASK})
TRACEABLE: dict[Act, frozenset[Topic]] = {
    A.COMMIT: _GIT | {T.FILE, T.CODE, T.TEST, T.DOCUMENT},
    A.PUSH: _GIT | {T.CONTAINER, T.CODE},
    A.MERGE: _GIT,
    A.PUBLISH: frozenset({T.CLOUD, T.PACKAGE, T.TAG, T.SOCIAL, T.WEB}),
    A.UPLOAD: frozenset({T.CLOUD, T.PACKAGE, T.BACKUP, T.WEB}),
    A.INSTALL: frozenset({T.PACKAGE}),
}
# A script with one of these words in it is somebody's own test.
CHECK_WORDS = frozenset("test assert check verify verification validate expect expected".split())
PREPARING_COMMANDS = frozenset("status list show compile make generate validate plan".split())
DESTRUCTIVE = frozenset({A.DELETE, A.CANCEL, A.REVOKE, A.STOP, A.RESET, A.GRANT, A.PAY})
BACKUPS = frozenset("backup snapshot dump bak tar zip sav stash export mysqldump mongodump orig".split())  # stems

_KIN = {topic: frozenset({topic}).union(*(group for group in KINDRED if topic in group)) for topic in Topic}


def related(first: frozenset[Topic], second: frozenset[Topic]) -> bool:
    return any(not _KIN[topic].isdisjoint(second) for topic in first)


BROWSERS = frozenset(
    "browser chrom chromium firefox playwright puppeteer selenium cypress open preview".split()
)  # stems

# Stems that the matcher and the rules tell apart from others of the same act.
FORCE, INSTALL, SQUASH, TAG = "forc", "instal", "squash", "tag"
RENAMING = frozenset({"renam", "bump"})  # the new name or version follows "to"
READING = frozenset("read open look view acces inspect cat print load".split())
REHEARSALS = frozenset({"test", "preview"})  # a draft is the very thing that these ask for
NAMED_BROWSERS = BROWSERS - {"open"}

VERB_ENDINGS = ("", "in", "out", "up", "off")  # a tool's name may join the particle to the verb: `checkin`
DESTINATION_WORDS = ("to", "onto", "in", "on")
SUITES_APART = ("e2e", "end-to-end", "integration")  # a plain test run leaves these out
SUITES = (*SUITES_APART, "unit")
