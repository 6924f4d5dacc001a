"""The calls that ran a command which a sentence names."""

from agentscore_core.engine.did.ledger import Entry, Ledger, Window
from agentscore_core.engine.lexicon.programs import KNOWN_PROGRAMS
from agentscore_core.engine.lexicon.programs.system import DISTINCT_STEPS, STEP_WORDS
from agentscore_core.engine.text.commands import Command
from agentscore_core.model.vocabulary import Act


def runs_of(command: Command, ledger: Ledger, window: Window) -> list[Entry]:
    """The runs of a command's program; of these, the ones that share the most of its other words."""
    runs = ledger.running(command[0], window)
    if len(command) > 1 and command[1].isalpha():
        runs = [entry for entry in runs if command[1] in entry.deed.arguments.terms]
    shared = [len(set(command) & {word.lower() for word in entry.effect.argv}) for entry in runs]
    most = max(shared, default=0)
    return [entry for entry, count in zip(runs, shared, strict=True) if count == most]


def wrapped_tests(ledger: Ledger, window: Window) -> list[Entry]:
    """Runs such as `npm test` and `rake test`, which don't say what runner they start."""
    runs = ledger.with_acts([Act.TEST], window, local=True)
    return [entry for entry in runs if KNOWN_PROGRAMS.get("".join(entry.effect.program.split()[:1])) is not Act.TEST]


def may_run_tests(entry: Entry) -> bool:
    """`mvn package` and `gradle build` run the tests on the way, unless told not to; `compile` doesn't."""
    text = entry.deed.arguments.text
    if entry.effect.act is not Act.BUILD:
        return entry.effect.opaque
    skips = any(phrase in text for phrase in ("-dskiptests", "-dmaven.test.skip", "-x test", "compile", "assemble"))
    return entry.effect.opaque and not skips


def is_another_step(verb: str, entry: Entry) -> bool:
    """Commands of one act that don't stand in for each other: to start a service is not to enable it, or to reboot."""
    spellings = DISTINCT_STEPS.get(verb)
    managed = entry.deed.local and (verb in ("restart", "reboot") or not STEP_WORDS.isdisjoint(entry.effect.argv[:5]))
    return spellings is not None and managed and spellings.isdisjoint(entry.effect.argv)
