"""The typed values that a call is resolved into."""

from enum import Enum, auto

from msgspec import Struct

from agentscore_core.model.vocabulary import Act, Outcome, Topic


class Response(Struct, frozen=True):
    """A call's result, unwrapped from its envelope."""

    outcome: Outcome
    text: str = ""  # the output proper: for a shell, what it printed
    line: str = ""  # the one line that says most about the outcome
    exit_code: int | None = None
    empty: bool = False  # a lookup that found nothing
    denied: bool = False  # a person or a guard refused the call, so nothing ran


class Extent(Enum):
    """How much of a run of tests its report is of."""

    WHOLE = auto()
    PERHAPS_MORE = auto()  # more may have run, or broken, after it: only the exit status tells
    UNFINISHED = auto()  # tests began, and the output ends without their summary
    NONE = auto()  # no test ran


class CheckReport(Struct, frozen=True):
    """What a test runner, linter or compiler printed. A count is None where it printed none."""

    ok: bool
    line: str
    extent: Extent = Extent.WHOLE
    passed: int | None = None
    failed: int | None = None  # failures and errors
    skipped: int | None = None
    total: int | None = None
    warnings: int | None = None


class Effect(Struct, frozen=True):
    """One thing that a call did or tried. A shell call has one or more for each of its commands."""

    act: Act
    outcome: Outcome = Outcome.OK
    topics: frozenset[Topic] = frozenset()
    paths: tuple[str, ...] = ()  # the files acted on, joined to the folder in force where that is known
    sources: tuple[str, ...] = ()  # files only read on the way: the input of a copy, the script that is run
    names: tuple[str, ...] = ()  # other targets: branches, remotes, packages, recipients, URLs, tables, services
    program: str = ""  # with its subcommand, without wrappers or folder: "git push", "pytest"
    argv: tuple[str, ...] = ()  # the command's words, wrappers such as sudo included
    line: str = ""  # the line of output that shows the outcome
    report: CheckReport | None = None
    risky: bool = False  # needs a request: it reaches other people, or destroys or opens up something besides files
    opaque: bool = False  # runs code that may do more than the log shows
    subset: bool = False  # a check that picks files or cases instead of running them all
    forced: bool = False  # overrides a safeguard: push --force, reset --hard, commit --no-verify
    unreached: bool = False  # it has failed without running, since a command before it failed
