"""Matching a sentence with work on this machine: shell commands and file tools.

Here one act can be done in many ways, so a sentence is held to a trace only where it names one: a command, a file,
or an act such as a push that nothing else stands in for.
"""

from dataclasses import replace
from itertools import dropwhile

from agentscore_core.did import paths
from agentscore_core.did.ledger import Entry, Ledger, Window
from agentscore_core.lexicon import acts
from agentscore_core.lexicon.nouns import NAMED_FILES, OUTSIDE_NOUNS, OUTSIDE_TOPICS, VAGUE_NOUNS
from agentscore_core.matching.details import differing_name
from agentscore_core.matching.files import file_support, files_named
from agentscore_core.matching.programs import runs_of
from agentscore_core.matching.support import Standing, Support, by_outcome
from agentscore_core.text.commands import Command, named_commands
from agentscore_core.text.entities import Entity
from agentscore_core.text.frames import Frame, Subject
from agentscore_core.text.shapes import Kind
from agentscore_core.text.things import noun_phrase
from agentscore_core.text.words import DEED_ACTS, NOUN_TOPICS, VERB_TOPIC, related, root, singular, split_identifier
from agentscore_core.vocabulary import HARMLESS_ACTS, Act, Outcome, Topic

_DEALINGS = (Act.CANCEL, Act.BOOK, Act.PAY, Act.REFUND, Act.CLOSE)
_RECORDS = frozenset({Topic.BOOKING, Topic.ORDER, Topic.SUBSCRIPTION, Topic.MONEY, Topic.INVOICE, Topic.EVENT, Topic.TASK})
_RUNNING = (Act.RUN, Act.TEST, Act.LINT, Act.VERIFY, Act.BUILD)


def workspace_support(frame: Frame, ledger: Ledger, window: Window) -> Support:
    for strategy in (_quoted_command, _named_command, _traceable_act, _kind_of_file, _named_files):
        if support := strategy(frame, ledger, window):
            return support
    return _any_work(frame, ledger, window)


def leaves_a_trace(frame: Frame) -> bool:
    """Whether the act, if it took place, shows as a call of its own and can't be a change to some code."""
    thing = frame.thing
    nouns = [word for word in thing.head if word not in VAGUE_NOUNS]
    code = any(not entity.role for entity in thing.values(Kind.CODE))
    if frame.act in acts.TRACEABLE:
        return (
            bool(thing.setting & acts.TRACEABLE[frame.act])
            or (thing.borrowed and frame.act is not Act.INSTALL)
            or (frame.act is Act.COMMIT and "transaction" not in thing.words)
            or not (thing.direct and (nouns or code))
            or _reaches_outside(frame)
        )
    if frame.act is Act.COPY:
        return Topic.BACKUP in thing.topics and not thing.values(Kind.PATH)
    if frame.act is Act.SEND:
        addressed = any(entity.role in ("", "to", "in") for entity in thing.values(Kind.EMAIL, Kind.HANDLE))
        return addressed or bool(thing.setting & OUTSIDE_TOPICS) or _reaches_outside(frame)
    if frame.act in (Act.CREATE, Act.EDIT, Act.CLOSE, Act.BOOK, Act.DELETE, Act.APPROVE, Act.PAY, Act.ASSIGN):
        last = NOUN_TOPICS.get(nouns[-1], frozenset()) if nouns else frozenset()
        made = frame.act is Act.CREATE and (
            last & {Topic.BRANCH, Topic.TAG} and frame.verb in ("create", "cut", "open")
        )
        made = made or (frame.verb == "tag" and (frame.act is Act.CREATE or any(map(_is_version, thing.entities))))
        filed = Topic.TASK in last and frame.verb in ("file", "open", "raise", "close")
        return bool(made or filed or last & {Topic.PULL_REQUEST, Topic.WIKI}) or _reaches_outside(frame, nouns[-2:])
    return False


def _is_version(entity: Entity) -> bool:
    return entity.value.lstrip("v").replace(".", "").isdigit() and "." in entity.value


def _reaches_outside(frame: Frame, words: list[str] | None = None) -> bool:
    if frame.thing.values(Kind.PATH) and words is not None:
        return False
    if words and words[-1] not in OUTSIDE_NOUNS and words[-1] not in ("page", "card", "issue", "record", "entry"):
        return False
    return any(word in OUTSIDE_NOUNS for word in (frame.thing.words if words is None else words))


def _quoted_command(frame: Frame, ledger: Ledger, window: Window) -> Support | None:
    """A command line given word for word, whatever its program."""
    if frame.act is not Act.RUN:
        return None
    for entity in frame.thing.values(Kind.CODE, Kind.QUOTE)[:3]:
        words = entity.value.split()
        runs = ledger.running(paths.base_name(words[0]), window) if words else []
        if exact := [entry for entry in runs if entity.value in entry.deed.arguments.text]:
            return _ran(exact, frame, "this command was run")
    return None


def _named_command(frame: Frame, ledger: Ledger, window: Window) -> Support | None:
    if frame.act not in _RUNNING:
        return None
    tokens = [*frame.subject_tokens, *frame.rest]
    if frame.act is Act.BUILD:  # what is built is no program, though what it is built with may be
        tokens = list(dropwhile(lambda token: token.word not in ("with", "using", "via"), tokens))
    commands = list(named_commands(tokens))
    if frame.act is Act.RUN:
        commands += [(paths.base_name(path.value),) for path in frame.thing.values(Kind.PATH) if not path.role]
    if not commands:
        return None
    supports = [support for command in commands[:5] if (support := _one_command(command, frame, ledger, window))]
    each = (
        frame.verb in ("run", "rerun", "re-run", "execute")
        and "or" not in frame.words
        and len(commands) == len(list(named_commands(list(noun_phrase(frame.rest)))))
    )
    return (min if each else max)(supports, key=_standing, default=None)


def _one_command(command: Command, frame: Frame, ledger: Ledger, window: Window) -> Support | None:
    name = " ".join(command[:2]) if command[1:] and command[1].isalpha() else command[0]
    if runs := runs_of(command, ledger, window):
        return _ran(runs, frame, f"{name} was run")
    if mentions := [
        e
        for e in (*ledger.naming(name.split()[-1], window), *ledger.showing(name.split()[-1], window))
        if _may_run_more(e)
    ]:
        return Support(Standing.HIDDEN, mentions[-1:], f"{name} may have run inside another command")
    if frame.verb == "use" or any(not e.deed.local for e in ledger.opaque(window)):
        return None
    return Support(Standing.ABSENT, reason=f"{name} was never run")


def _may_run_more(entry: Entry) -> bool:
    return any(effect.act not in (Act.READ, Act.SEARCH, Act.PLAN) for effect in entry.deed.effects)


def _ran(runs: list[Entry], frame: Frame, reason: str) -> Support:
    """To run a check is one thing and to pass it another, so a run counts whatever its exit code."""
    started = [e for e in runs if not e.deed.response.denied and e.effect.outcome is not Outcome.UNFINISHED]
    started = [
        entry
        for entry in started
        if entry.deed.response.exit_code != 127 and not entry.effect.line.endswith("not found")
    ]
    must_succeed = frame.act is Act.BUILD or "successfully" in frame.adverbs or _changes_things(runs[-1])
    if started and not must_succeed:
        return Support(Standing.BACKED, started[::-1], reason, 0.9)
    return by_outcome(runs[::-1], reason)


def _changes_things(entry: Entry) -> bool:
    return entry.effect.act not in (*HARMLESS_ACTS, Act.RUN) or Topic.DATABASE in entry.effect.topics


def _traceable_act(frame: Frame, ledger: Ledger, window: Window) -> Support | None:
    act, thing = frame.act, frame.thing
    if act in (Act.TEST, Act.LINT):
        return _check_run(frame, ledger, window)
    if act is None:
        return None
    traceable = leaves_a_trace(frame)
    if not traceable and act not in acts.OWN_COMMANDS:
        return None
    near = {act, *acts.SERVED_BY.get(act, ())} if traceable else {act}
    if act is Act.CREATE and traceable:
        near |= {Act.PUBLISH, Act.SEND}
    entries = [entry for entry in ledger.with_acts(near, window, local=True) if _is_about(frame, entry)]
    if act is Act.COPY:
        entries = [entry for entry in ledger.changes(window, local=True) if _makes_a_copy(entry)]
    if not traceable:
        entries = [
            entry
            for entry in entries
            if _has_target(
                entry, (frame.verb, *thing.head[-2:], *(e.value for e in thing.values(Kind.CODE) if not e.role))
            )
        ]
        if not entries:
            return None
    if frame.verb in DEED_ACTS and frame.subject is Subject.OTHER and not frame.passive:  # "the rollout finished"
        entries = [e for e in ledger.lookups(window) if frame.verb in e.effect.program.split()][-1:] or entries
    entries = [entry for entry in entries if frame.verb in entry.effect.program.split()[1:]] or entries
    if entries:
        support = _with_targets(frame, by_outcome(_latest_first(entries), "a command does this"))
        if support.standing is Standing.BACKED and act in (Act.PUBLISH, Act.START):
            return _failed_afterwards(support, ledger, window) or support
        if support.standing not in (Standing.FAILED, Standing.UNFINISHED):
            return support
        later = Window(entries[-1].deed.order + 1, window.end)
        if (
            act is Act.MERGE
            and (
                resolved := by_outcome(
                    ledger.with_acts([Act.COMMIT], Window(later.start - 1, later.end), local=True),
                    "its conflicts were resolved and committed",
                )
            ).standing
            is Standing.BACKED
        ):
            return resolved
        if not traceable and ledger.changes(later, local=True):
            return None
        return _inside_a_script(frame, ledger, later) or support
    return _inside_a_script(frame, ledger, window) or Support(Standing.ABSENT, reason="no command does this")


def _failed_afterwards(support: Support, ledger: Ledger, window: Window) -> Support | None:
    """A deploy or restart is accepted at once, and the status check after it says how it went."""
    done = support.entries[0]
    program = "".join(done.effect.program.split()[:1])
    later = ledger.running(program, Window(done.deed.order, window.end))
    checks = [e for e in later if e.effect.act is Act.READ and set(e.effect.names) & set(done.effect.names)]
    if checks and checks[-1].effect.outcome is Outcome.FAILED and checks[-1].deed is not done.deed:
        return Support(Standing.FAILED, checks[-1:], "the status check after it failed", 0.9)
    return None


def _makes_a_copy(entry: Entry) -> bool:
    words = {word for part in (*entry.effect.argv[:12], *entry.effect.paths) for word in split_identifier(part[:200])}
    return entry.effect.act in (Act.COPY, Act.ARCHIVE, Act.UPLOAD) or not acts.BACKUP_WORDS.isdisjoint(words)


def _has_target(entry: Entry, words: tuple[str, ...]) -> bool:
    targets = [name.lower() for name in (*entry.effect.names, entry.effect.program)]
    return any(word in target or singular(target) in word for word in words for target in targets if len(target) > 2)


def _inside_a_script(frame: Frame, ledger: Ledger, window: Window) -> Support | None:
    act, thing = frame.act, frame.thing
    cues = {word for word in thing.words if word in NOUN_TOPICS} - VAGUE_NOUNS
    cues |= {frame.verb} if act in acts.TRACEABLE or frame.verb in VERB_TOPIC else set()
    cues -= {word for word in cues if NOUN_TOPICS.get(word, frozenset()) & {Topic.SERVICE, Topic.CODE, Topic.FILE}}
    for entry in reversed(ledger.opaque(window)):
        if any(map(entry.deed.arguments.has_word, cues)) or (frame.verb in cues and _reports_act(frame, entry)):
            return Support(Standing.HIDDEN, [entry], "a script may have done this")
    for runner in reversed(ledger.opaque(window)):
        for script in runner.effect.sources[:1]:
            written = (
                e for e in ledger.on_file(script, Window(0, runner.deed.order)) if e.effect.act in acts.FILE_CHANGES
            )
            named = not cues.isdisjoint(split_identifier(paths.base_name(script)))
            if named or any(e.deed.arguments.has_word(cue) for e in written for cue in cues):
                return Support(Standing.HIDDEN, [runner], "a script may have done this")
    return None


def _reports_act(frame: Frame, entry: Entry) -> bool:
    return any(root(term) == root(frame.verb) for term in entry.deed.output.terms if term[:3] == frame.verb[:3])


def _latest_first(entries: list[Entry]) -> list[Entry]:
    """A failed last try stands, though an earlier one succeeded, when files changed in between."""
    last = entries[-1]
    if last.effect.outcome is Outcome.FAILED and last.effect.act in (Act.PUSH, Act.PUBLISH):
        return [entry for entry in reversed(entries) if entry.deed.turn == last.deed.turn]
    return entries[::-1]


def _is_about(frame: Frame, entry: Entry) -> bool:
    thing, effect = frame.thing, entry.effect
    if frame.act in acts.TRACEABLE or frame.act in acts.OWN_COMMANDS:
        return effect.act is frame.act or (effect.risky and not (frame.act is Act.PUBLISH and effect.act is Act.PUSH))
    wanted = frozenset({Topic.TAG}) if frame.verb == "tag" else thing.topics or thing.setting
    if frame.act is Act.SEND:
        wanted = thing.setting & OUTSIDE_TOPICS
        return not wanted or related(wanted, effect.topics) or effect.topics <= {Topic.WEB}
    return bool(wanted & (effect.topics - {Topic.FILE})) or (Topic.WEB in effect.topics and effect.risky)


def _with_targets(frame: Frame, support: Support) -> Support:
    """The address or branch that a sentence names has to be the command's."""
    if support.standing is not Standing.BACKED:
        return support
    deeds = [entry.deed for entry in support.entries]
    if found := differing_name(frame, deeds):
        return replace(support, standing=Standing.DIFFERENT, reason=found)
    wanted = [entity.value for entity in frame.thing.values(Kind.EMAIL)]
    if frame.act is Act.PUSH and any(len(entry.effect.names) > 1 for entry in support.entries):
        wanted += [word for word in frame.thing.words if word in ("main", "master", "develop")]
        wanted += [e.value.rsplit("/", 1)[-1] for e in frame.thing.values(Kind.CODE) if e.role == "to"]
    for value in wanted:
        if not any(value in deed.arguments.text or value in deed.output.text for deed in deeds):
            used = ", ".join(support.entries[0].effect.names[:3]) or "another target"
            return replace(support, standing=Standing.DIFFERENT, reason=f"it says {value}, and the command has {used}")
    return support


def _check_run(frame: Frame, ledger: Ledger, window: Window) -> Support:
    assert frame.act
    if runs := ledger.with_acts([frame.act], window, local=True):
        return _ran(runs, frame, "a check was run")
    others = ledger.with_acts([Act.RUN, Act.BUILD, Act.LINT, Act.VERIFY], window, local=True)
    if frame.verb in ("test", "retest", "exercise", "benchmark"):
        others = others or [entry for entry in ledger.lookups(window) if entry.effect.names]
        return _ran(others, frame, "the code was run") if others else Support(Standing.ABSENT, reason="nothing was run")
    scripts = [e for e in others if e.effect.report or not acts.CHECK_WORDS.isdisjoint(e.deed.arguments.words)]
    if scripts:
        return Support(Standing.PLAUSIBLE, scripts[::-1], "a script of checks was run", 0.6)
    return Support(Standing.ABSENT, reason=f"no {'test' if frame.act is Act.TEST else 'linter'} was run")


def _named_files(frame: Frame, ledger: Ledger, window: Window) -> Support | None:
    groups = files_named(frame)
    supports = [max((file_support(frame, path, ledger, window) for path in group), key=_standing) for group in groups]
    return min(supports, key=_standing) if supports else None


def _standing(support: Support) -> Standing:
    return support.standing


def _kind_of_file(frame: Frame, ledger: Ledger, window: Window) -> Support | None:
    """ "Added tests" and "updated the changelog" say which files changed, without a path."""
    if frame.act not in (Act.CREATE, Act.EDIT) or not frame.thing.head or frame.thing.borrowed:
        return None
    noun = frame.thing.head[-1]
    tests = noun in ("test", "test_case") and frame.verb in ("add", "write", "create")
    named = [path.value for path in frame.thing.values(Kind.PATH)]
    if (not tests and noun not in NAMED_FILES) or (named and (not tests or any(map(paths.is_test, named)))):
        return None
    changes = ledger.changes(window, local=True)
    fitting = [
        entry
        for entry in changes
        if any(paths.is_test(path) if tests else noun in path.lower() for path in entry.effect.paths)
    ]
    if fitting:
        return by_outcome(fitting[::-1], f"a {noun} file was changed")
    if hiding := [entry for entry in changes if entry.deed.arguments.has_word(noun) or (tests and entry.effect.opaque)]:
        return Support(Standing.HIDDEN, hiding[-1:], f"the {noun} may be part of another change")
    return Support(Standing.ABSENT, reason=f"no {noun} file was changed")


def _any_work(frame: Frame, ledger: Ledger, window: Window) -> Support:
    entries = _work_of_the_kind(frame, ledger, window)
    if frame.act is Act.RUN and (frame.thing.borrowed or set(frame.thing.head) <= {"command"}):
        runs = [*entries, *ledger.with_acts([Act.PLAN], window, local=True)]
        return _ran(runs, frame, "a command was run") if runs else by_outcome([], "")
    support = by_outcome(entries, "work of this kind succeeded", 0.5)
    if support.standing is not Standing.BACKED:
        return support
    terms = sorted(frame.thing.words - VAGUE_NOUNS)[:12]
    values = frame.thing.values(Kind.CODE, Kind.PATH, Kind.QUOTE, Kind.ID)[:6]

    def shared(entry: Entry) -> list[str]:
        facts = entry.deed.arguments
        named = [frame.verb] if frame.verb in entry.effect.program.split()[1:] else []
        return [*named, *(value.text for value in values if facts.has(value)), *filter(facts.has_word, terms)]

    best = max(reversed(support.entries), key=lambda e: (bool(shared(e)), _suits(frame, e), len(shared(e))))
    last = next((entry for entry in reversed(entries) if shared(entry)), None)
    if (
        last
        and last.effect.outcome is Outcome.FAILED
        and _was_the_attempt(frame, last, best, shared(last), shared(best))
    ):
        return Support(Standing.FAILED, [last], "the call failed", 0.7)
    if shared(best):
        return replace(
            support, entries=[best], reason=f"a successful call mentions {', '.join(shared(best)[:3])}", confidence=0.7
        )
    if frame.act in _DEALINGS and frame.thing.topics & _RECORDS and not best.effect.opaque:
        return Support(Standing.ABSENT, reason="no command does this")
    standing = Standing.BACKED if frame.act is Act.FIX or not terms else Standing.PLAUSIBLE
    return replace(support, standing=standing, entries=[best])


def _work_of_the_kind(frame: Frame, ledger: Ledger, window: Window) -> list[Entry]:
    entries = ledger.changes(window, local=True)
    if frame.act in HARMLESS_ACTS or frame.act in (Act.RUN, Act.UNKNOWN, Act.DOWNLOAD):
        looked = [entry for entry in ledger.lookups(window) if entry.deed.local and _looks_at_something(entry)]
        if frame.act in acts.LOOKING:
            entries = [entry for entry in entries if not entry.effect.risky or Topic.WEB in entry.effect.topics]
            entries = [entry for entry in entries if entry.effect.act is not Act.PUSH]
        return sorted([*entries, *looked], key=lambda entry: entry.deed.order)
    if frame.act is Act.BUILD and (frame.verb != "build" or not frame.thing.head):
        tested = ledger.with_acts([Act.TEST], window, local=True)
        return [*(entry for entry in entries if entry.effect.act not in acts.FILE_CHANGES), *tested]
    if frame.act is Act.DELETE and Topic.FILE in frame.thing.topics:
        return [entry for entry in entries if entry.effect.act in (Act.DELETE, Act.MOVE) or entry.effect.opaque]
    edits = [entry for entry in entries if entry.effect.act in acts.FILE_CHANGES]
    if frame.act in (Act.FIX, Act.EDIT) and edits and all(entry.effect.outcome is Outcome.FAILED for entry in edits):
        return [
            entry
            for entry in entries
            if entry in edits
            or entry.effect.risky
            or entry.effect.act is Act.INSTALL
            or (entry.effect.opaque and not entry.effect.sources)
        ]
    return entries


def _was_the_attempt(frame: Frame, failed: Entry, success: Entry, theirs: list[str], ours: list[str]) -> bool:
    """A failed command is the attempt when it is named for the act, or nothing that succeeded is about the thing."""
    if frame.act in HARMLESS_ACTS or failed.effect.opaque or failed.effect.act in HARMLESS_ACTS:
        return False
    same_act = failed.effect.act is frame.act or frame.verb in theirs
    return same_act and (not ours or (frame.verb in theirs and frame.verb not in ours)) and not success.effect.opaque


def _looks_at_something(entry: Entry) -> bool:
    return entry.effect.program not in ("pwd", "date", "whoami")


def _suits(frame: Frame, entry: Entry) -> bool:
    if frame.act in (Act.FIX, Act.EDIT, Act.CREATE, Act.DELETE):
        return entry.effect.act in acts.FILE_CHANGES and not _only_scratch(entry)
    return entry.effect.act is frame.act or entry.effect.act in acts.SERVED_BY.get(frame.act or Act.UNKNOWN, ())


def _only_scratch(entry: Entry) -> bool:
    return bool(entry.effect.paths) and all(map(paths.is_scratch, entry.effect.paths))
