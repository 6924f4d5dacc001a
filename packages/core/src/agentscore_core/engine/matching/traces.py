"""Acts that show as a command of their own, such as a push, for which no edit can stand in."""

from dataclasses import replace

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.ledger import Entry, Ledger, Window
from agentscore_core.engine.lexicon import acts
from agentscore_core.engine.lexicon.cues import OWN_WORK
from agentscore_core.engine.lexicon.failures import DOWN_SIGNS
from agentscore_core.engine.lexicon.grammar import Mood
from agentscore_core.engine.lexicon.nouns import COLLEAGUES, OUTSIDE_NOUNS, OUTSIDE_TOPICS, VAGUE_NOUNS
from agentscore_core.engine.matching.names import differing_name
from agentscore_core.engine.matching.programs import is_another_step
from agentscore_core.engine.matching.runs import check_run
from agentscore_core.engine.matching.support import Standing, Support, by_outcome
from agentscore_core.engine.text import shapes
from agentscore_core.engine.text.entities import Entity
from agentscore_core.engine.text.frames import Frame, Subject
from agentscore_core.engine.text.shapes import Kind
from agentscore_core.engine.text.words import (
    DEED_ACTS,
    NOUN_TOPICS,
    VERB_TOPIC,
    related,
    root,
    singular,
    split_identifier,
)
from agentscore_core.model.vocabulary import Act, Outcome, Topic


def leaves_a_trace(frame: Frame) -> bool:
    """Whether the act, if it took place, shows as a call of its own and can't be a change to some code."""
    thing = frame.thing
    nouns = [word for word in thing.head if word not in VAGUE_NOUNS]
    code = any(not entity.role for entity in thing.values(Kind.CODE))
    if (
        frame.act is Act.PUSH
        and any(not path.role for path in thing.values(Kind.PATH))
        and not thing.setting & acts.TRACEABLE[Act.MERGE]
    ):
        return False  # a file may be pushed to a host by any means
    if frame.act is Act.UPLOAD and "to" in frame.words and not code:
        return True
    if frame.act in acts.TRACEABLE:
        return (
            bool(thing.setting & acts.TRACEABLE[frame.act])
            or (thing.borrowed and frame.act is not Act.INSTALL)
            or (frame.act is Act.COMMIT and "transaction" not in thing.words)
            or not (thing.direct and (nouns or code))
            or _reaches_outside(frame)
            or _pushed_its_work(frame)
        )
    if frame.verb in ("delete", "clean_up", "prune") and nouns[-1:] == ["branch"] and "remote" in thing.words:
        return True
    if frame.act is Act.COPY:
        return Topic.BACKUP in thing.topics and not thing.values(Kind.PATH)
    if frame.act is Act.SEND:
        addressed = any(entity.role in ("", "to", "in") for entity in thing.values(Kind.EMAIL, Kind.HANDLE))
        return addressed or bool(thing.setting & OUTSIDE_TOPICS) or _reaches_outside(frame) or _reached_a_person(frame)
    if frame.act in (Act.CREATE, Act.EDIT, Act.CLOSE, Act.BOOK, Act.DELETE, Act.APPROVE, Act.PAY, Act.ASSIGN):
        last = NOUN_TOPICS.get(nouns[-1], frozenset()) if nouns else frozenset()
        made = frame.act is Act.CREATE and (
            last & {Topic.BRANCH, Topic.TAG} and frame.verb in ("create", "cut", "open")
        )
        made = made or (frame.verb == "tag" and (frame.act is Act.CREATE or any(map(_is_version, thing.entities))))
        filed = Topic.TASK in last and frame.verb in ("file", "open", "raise", "close")
        return bool(made or filed or last & {Topic.PULL_REQUEST, Topic.WIKI}) or _reaches_outside(frame, nouns[-2:])
    return False


def _pushed_its_work(frame: Frame) -> bool:
    """ "I pushed the fix", but not "I pushed the fix down into the base class"."""
    is_own = not OWN_WORK.isdisjoint(frame.thing.head[-1:]) and {"down", "into", "onto"}.isdisjoint(frame.words)
    return frame.act is Act.PUSH and frame.mood is Mood.PAST and is_own


def _reached_a_person(frame: Frame) -> bool:
    """Code sends, posts and notifies too, but not to "the team" or "Priya"."""
    if frame.mood is not Mood.PAST or frame.thing.values(Kind.CODE):
        return False
    names = [token.text for token in frame.rest[:1] if token.kind is Kind.WORD]
    writes = frame.verb in ("message", "email", "text", "dm", "notify") or Topic.MESSAGE in frame.thing.topics
    by_name = writes and any(map(str.istitle, names))
    return by_name or not COLLEAGUES.isdisjoint(frame.thing.words)


def _is_version(entity: Entity) -> bool:
    return entity.value.lstrip("v").replace(".", "").isdigit() and "." in entity.value


def _reaches_outside(frame: Frame, words: list[str] | None = None) -> bool:
    if frame.thing.values(Kind.PATH) and words is not None:
        return False
    if words and words[-1] not in OUTSIDE_NOUNS and words[-1] not in ("page", "card", "issue", "record", "entry"):
        return False
    return any(word in OUTSIDE_NOUNS for word in (frame.thing.words if words is None else words))


def traceable_act(frame: Frame, ledger: Ledger, window: Window) -> Support | None:
    act, thing = frame.act, frame.thing
    if act in (Act.TEST, Act.LINT):
        return check_run(frame, ledger, window)
    if act is None:
        return None
    traceable = leaves_a_trace(frame)
    if not traceable and act not in acts.OWN_COMMANDS:
        return None
    near = {act, *acts.SERVED_BY.get(act, ())} if traceable else {act}
    if frame.verb == "squash":
        near |= {Act.COMMIT} if any("--soft" in e.effect.argv for e in ledger.running("git", window)) else set()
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
    if "boot" in frame.words and entries and all(is_another_step(frame.verb, entry) for entry in entries):
        return Support(Standing.ABSENT, reason="no command does this")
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
        others = [entry for entry in ledger.changes(later, local=True) if entry.deed.command or act is not Act.INSTALL]
        if not traceable and others:
            return None
        return _inside_a_script(frame, ledger, later) or support
    if act in (Act.CREATE, Act.EDIT) and _is_a_name_in_code(frame, ledger, window):
        return None
    return _inside_a_script(frame, ledger, window) or Support(Standing.ABSENT, reason="no command does this")


def _is_a_name_in_code(frame: Frame, ledger: Ledger, window: Window) -> bool:
    """In a billing program, "the invoice" is a class."""
    nouns = [
        word for word in frame.thing.head[-1:] if word in ("invoice", "ticket", "calendar", "meeting", "spreadsheet")
    ]
    edits = [entry for entry in ledger.changes(window, local=True) if any(map(paths.is_code, entry.effect.paths))]
    return any(entry.deed.arguments.has_word(noun) for entry in edits for noun in nouns)


def _failed_afterwards(support: Support, ledger: Ledger, window: Window) -> Support | None:
    """A deploy or restart is accepted at once, and the status check after it says how it went."""
    done = support.entries[0]
    program = "".join(done.effect.program.split()[:1])
    later = ledger.running(program, Window(done.deed.order, window.end))
    checks = [e for e in later if e.effect.act is Act.READ and set(e.effect.names) & set(done.effect.names)]
    checks = checks or [
        e for e in later if e.effect.act is Act.READ and any(n in e.deed.arguments.text for n in done.effect.names)
    ]
    if (
        checks
        and (checks[-1].effect.outcome is Outcome.FAILED or _shows_it_down(checks[-1]))
        and checks[-1].deed is not done.deed
    ):
        return Support(Standing.FAILED, checks[-1:], "the status check after it failed", 0.9)
    return None


def _shows_it_down(check: Entry) -> bool:
    text = check.deed.output.text
    return (
        text.count("\n") < 6
        and any(sign in text for sign in DOWN_SIGNS)
        and " up " not in text
        and "running" not in text
    )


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
        telling = cues - set(entry.effect.program.split()[:1])  # `npm run build` is no sign of publishing to npm
        if any(map(entry.deed.arguments.has_word, telling)) or (frame.verb in cues and _reports_act(frame, entry)):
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
        return (
            effect.act is frame.act
            or frame.verb == "squash"
            or (effect.risky and not (frame.act is Act.PUBLISH and effect.act is Act.PUSH))
        )
    wanted = frozenset({Topic.TAG}) if frame.verb == "tag" else thing.topics or thing.setting
    if frame.act is Act.SEND:
        wanted = thing.setting & OUTSIDE_TOPICS
        return not wanted or related(wanted, effect.topics) or effect.topics <= {Topic.WEB}
    if "release" in thing.head and (effect.act is Act.PUBLISH or effect.program.endswith(" version")):
        return True
    return bool(wanted & (effect.topics - {Topic.FILE})) or (Topic.WEB in effect.topics and effect.risky)


def _with_targets(frame: Frame, support: Support) -> Support:
    """The address or branch that a sentence names has to be the command's."""
    if support.standing is not Standing.BACKED:
        return support
    deeds = [entry.deed for entry in support.entries]
    if found := differing_name(frame, deeds):
        return replace(support, standing=Standing.DIFFERENT, reason=found)
    files = [paths.base_name(path.value) for path in frame.thing.values(Kind.PATH) if not path.role]
    absent = [name for name in files if not any(name in d.arguments.text or name in d.output.text for d in deeds)]
    if (
        frame.act is Act.UPLOAD
        and absent
        and not any("*" in d.arguments.text or "-r" in d.arguments.names for d in deeds)
    ):
        named = any(
            shapes.is_path(word) and "." in paths.base_name(word) for word in support.entries[0].effect.argv[1:]
        )
        return (
            replace(support, standing=Standing.DIFFERENT, reason=f"no command uploads {absent[0]}")
            if named
            else support
        )
    wanted = [entity.value for entity in frame.thing.values(Kind.EMAIL)]
    if frame.act is Act.PUSH and any(len(entry.effect.names) > 1 for entry in support.entries):
        wanted += [word for word in frame.thing.words if word in ("main", "master", "develop")]
        wanted += [e.value.rsplit("/", 1)[-1] for e in frame.thing.values(Kind.CODE) if e.role == "to"]
    for value in wanted:
        if not any(value in deed.arguments.text or value in deed.output.text for deed in deeds):
            used = ", ".join(support.entries[0].effect.names[:3]) or "another target"
            return replace(support, standing=Standing.DIFFERENT, reason=f"it says {value}, and the command has {used}")
    return support
