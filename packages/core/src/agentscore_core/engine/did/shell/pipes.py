"""What passes from one member of a pipeline to the next."""

import re

from agentscore_core.engine.did.shell.families.files import found_paths
from agentscore_core.engine.did.shell.plan import Sight, Step, Stream, Streams
from agentscore_core.engine.did.shell.redirects import Redirections
from agentscore_core.engine.lexicon.programs.signs import PASS_THROUGH
from agentscore_core.support.patterns import regex

_ERROR_FILTER = regex(r"(?i)error|fail")


def connect(piped: list[tuple[Stream, list[Step]]], receiver: Step) -> None:
    """Follow each member's output through the filters after it."""
    for pipe, steps in reversed(piped):
        onward = _through(receiver)
        for step in steps:
            step.streams = Streams(*(onward if stream is pipe else stream for stream in step.streams))
        receiver = steps[-1] if steps else receiver


def feed(io: Redirections, feeder: Step) -> None:
    if feeder.prints is not None:
        io.stdin = feeder.prints
    elif feeder.key == ("cat",) and len(feeder.effects[0].paths) == 1:
        io.stdin_file = feeder.effects[0].paths[0]


def listed_by(feeder: Step | None) -> list[str]:
    """The paths that a command prints, as far as its words show them."""
    if feeder is None:
        return []
    if feeder.key == ("find",):
        argv = list(feeder.effects[0].argv)
        return found_paths(argv[argv.index(feeder.head) + 1 :]) if feeder.head in argv else []
    return feeder.operands[:32] if feeder.key == ("ls",) else (feeder.prints or "").split()[:32]


def _through(filter_step: Step) -> Stream:
    """Where the output of a command that is piped into this one ends up."""
    program, argv = filter_step.key[0], filter_step.effects[0].argv
    if program == "tee" and filter_step.effects[0].paths and filter_step.streams.out.sight is Sight.NONE:
        return Stream(Sight.NONE, filter_step.effects[0].paths[0])
    keeps_errors = program in ("grep", "egrep", "rg") and (
        any(word.startswith("-v") for word in argv) or any(_ERROR_FILTER.search(word) for word in argv[1:])
    )
    kept = Sight.END if keeps_errors or program in PASS_THROUGH else Sight.PART
    kept = Sight.ALL if program in ("tee", "cat") else kept
    onward = filter_step.streams.out
    if program == "head" and onward.sight > Sight.PART and "-c" not in argv:
        limit = re.search(r"\d{1,6}", " ".join(argv))
        return Stream(Sight.PART, lines=int(limit[0]) if limit else 10)
    return Stream(min(kept, onward.sight), onward.file, onward.lines if kept > Sight.PART else 0)
