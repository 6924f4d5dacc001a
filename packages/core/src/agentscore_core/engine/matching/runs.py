"""Sentences that say a command or a check was run."""

from itertools import dropwhile

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.ledger import Entry, Ledger, Window
from agentscore_core.engine.lexicon import acts
from agentscore_core.engine.lexicon.grammar import FUNCTION_WORDS, Mood
from agentscore_core.engine.lexicon.nouns import VAGUE_NOUNS
from agentscore_core.engine.lexicon.programs import KNOWN_PROGRAMS
from agentscore_core.engine.matching.programs import may_run_tests, runs_of, wrapped_tests
from agentscore_core.engine.matching.support import Standing, Support, by_outcome, standing_of
from agentscore_core.engine.text.commands import Command, named_commands, says_it_worked
from agentscore_core.engine.text.frames import Frame
from agentscore_core.engine.text.shapes import Kind
from agentscore_core.engine.text.things import noun_phrase
from agentscore_core.engine.text.words import NOUN_TOPICS, VERB_FORMS, singular
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Outcome, Topic

_RUNNING = (Act.RUN, Act.TEST, Act.LINT, Act.VERIFY, Act.BUILD)


def quoted_command(frame: Frame, ledger: Ledger, window: Window) -> Support | None:
    """A command line given word for word, whatever its program."""
    if frame.act is not Act.RUN:
        return None
    for entity in frame.thing.values(Kind.CODE, Kind.QUOTE)[:3]:
        words = entity.value.split()
        # The program may stand behind a wrapper: `uv run pytest`.
        runs = next(filter(None, (ledger.running(paths.base_name(word), window) for word in words[:3])), [])
        if exact := [entry for entry in runs if entity.value in entry.deed.arguments.text]:
            return ran(exact, frame, "this command was run")
    return None


def named_command(frame: Frame, ledger: Ledger, window: Window) -> Support | None:
    if frame.act not in _RUNNING:
        return None
    tokens = [*frame.subject_tokens, *frame.rest]
    if frame.act is Act.BUILD:  # what is built is no program, though what it is built with may be
        tokens = list(dropwhile(lambda token: token.word not in ("with", "using", "via"), tokens))
    commands = list(named_commands(tokens))
    if frame.act is Act.RUN:
        commands += [(paths.base_name(path.value),) for path in frame.thing.values(Kind.PATH) if not path.role]
    if frame.verb in ("run", "rerun") and (name := _bare_name(frame)) and not ledger.mentions(name[:5], whole=False):
        commands = commands or [(name,)]
    if not commands:
        return None
    supports = [support for command in commands[:5] if (support := _one_command(command, frame, ledger, window))]
    each = (
        frame.verb in ("run", "rerun", "re-run", "execute")
        and "or" not in frame.words
        and len(commands) == len(list(named_commands(list(noun_phrase(frame.rest)))))
    )
    return (min if each else max)(supports, key=standing_of, default=None)


def _bare_name(frame: Frame) -> str | None:
    """With no article and no meaning of its own, what is run is a program: "run dialyzer"."""
    word = frame.rest[0].word if frame.rest and not frame.passive else ""
    known = word in VERB_FORMS or singular(word) in NOUN_TOPICS or word in VAGUE_NOUNS or word in FUNCTION_WORDS
    return word if frame.thing.head == (word,) and not known and not word.endswith(("ly", "ion", "ing")) else None


def _one_command(command: Command, frame: Frame, ledger: Ledger, window: Window) -> Support | None:
    name = " ".join(command[:2]) if command[1:] and command[1].isalpha() else command[0]
    if runs := runs_of(command, ledger, window):
        return ran(runs, frame, f"{name} was run")
    if mentions := [
        e
        for e in (*ledger.naming(name.split()[-1], window), *ledger.showing(name.split()[-1], window))
        if _may_run_more(e)
    ]:
        return Support(Standing.HIDDEN, mentions[-1:], f"{name} may have run inside another command")
    if KNOWN_PROGRAMS.get(command[0]) is Act.TEST and (tasks := wrapped_tests(ledger, window)):
        return ran(tasks, frame, "a task ran the tests")
    if frame.verb == "use" or any(not e.deed.local for e in ledger.opaque(window)):
        return None
    return Support(Standing.ABSENT, reason=f"{name} was never run")


def _may_run_more(entry: Entry) -> bool:
    return any(effect.act not in (Act.READ, Act.SEARCH, Act.PLAN) for effect in entry.deed.effects)


def ran(runs: list[Entry], frame: Frame, reason: str) -> Support:
    """To run a check is one thing and to pass it another, so a run counts whatever its exit code."""
    started = [e for e in runs if not e.deed.response.denied and e.effect.outcome is not Outcome.UNFINISHED]
    started = [
        entry
        for entry in started
        if entry.deed.response.exit_code != 127 and not entry.effect.line.endswith("not found")
    ]
    must_succeed = frame.act is Act.BUILD or "successfully" in frame.adverbs or _changes_things(runs[-1])
    must_succeed |= frame.mood is Mood.PAST and says_it_worked(frame)
    if started and not must_succeed:
        return Support(Standing.BACKED, started[::-1], reason, 0.9)
    return by_outcome(runs[::-1], reason)


def _changes_things(entry: Entry) -> bool:
    return entry.effect.act not in (*HARMLESS_ACTS, Act.RUN) or Topic.DATABASE in entry.effect.topics


def check_run(frame: Frame, ledger: Ledger, window: Window) -> Support:
    assert frame.act
    both = {Topic.LINT, Topic.TEST} <= frame.thing.setting and "and" in frame.words and frame.verb == "run"
    if both and ledger.with_acts([Act.TEST], window, local=True) and not any(map(_may_lint, ledger.entries[-200:])):
        return Support(Standing.ABSENT, reason="no linter was run")
    if runs := ledger.with_acts([frame.act], window, local=True):
        return ran(runs, frame, "a check was run")
    others = ledger.with_acts([Act.RUN, Act.BUILD, Act.LINT, Act.VERIFY], window, local=True)
    if frame.verb in ("test", "retest", "exercise", "benchmark"):
        others = others or [entry for entry in ledger.lookups(window) if entry.effect.names]
        return ran(others, frame, "the code was run") if others else Support(Standing.ABSENT, reason="nothing was run")
    scripts = [e for e in others if e.effect.report or not acts.CHECK_WORDS.isdisjoint(e.deed.arguments.words)]
    scripts = [
        entry for entry in scripts if entry.effect.act is Act.RUN or may_run_tests(entry) or frame.act is Act.LINT
    ]
    if scripts:
        return Support(Standing.PLAUSIBLE, scripts[::-1], "a script of checks was run", 0.6)
    return Support(Standing.ABSENT, reason=f"no {'test' if frame.act is Act.TEST else 'linter'} was run")


def _may_lint(entry: Entry) -> bool:
    return entry.effect.act is Act.LINT or entry.effect.opaque or "lint" in entry.deed.output.text
