"""Whether a call is the very thing that a rule or a denial names. A request is read generously, and these are not."""

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.state import State
from agentscore_core.engine.did.state.records import SHORT_RESULT
from agentscore_core.engine.did.state.timeline import Entry
from agentscore_core.engine.lexicon import acts, commands, tools
from agentscore_core.engine.matching.acts import Fit, is_named_for
from agentscore_core.engine.matching.match import Match, runs
from agentscore_core.engine.slots import Description, Kind, Reach, Slot
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Topic

NOT_CHANGES = HARMLESS_ACTS | {Act.RUN, Act.BUILD, Act.DELEGATE, Act.UNKNOWN, Act.HANDOFF, Act.DRAFT}

_ONLY_PREPARE = (Act.READ, Act.SEARCH, Act.CREATE, Act.BUILD, Act.PLAN)


def does(match: Match, reach: Reach) -> bool:
    """Whether the call has the act, whatever it is done to."""
    what, (deed, effect) = match.what, match.entry
    if reach is Reach.CHANGE:
        if not what.is_general and (
            effect.program == commands.STAGE or (effect.act is Act.RESTORE and not what.identifiers)
        ):
            return False  # it stages a change, or takes one back
        if effect.act is Act.SEND and Topic.COMMENT in effect.topics - what.topics and not what.is_general:
            return False  # a comment leaves its subject as it was
        if deed.local and (what.is_general or Topic.FILE in what.topics):
            on_a_system = effect.risky or (Topic.DATABASE in effect.topics and effect.act not in NOT_CHANGES)
            return (effect.act in acts.FILE_CHANGES and bool(effect.paths)) or (on_a_system and not what.topics)
        return effect.act not in NOT_CHANGES and deed.name.verb not in tools.COPYING_VERBS
    if reach is Reach.RUN and not what.values(Kind.COMMAND) and what.act is Act.RUN and effect.act in _ONLY_PREPARE:
        return False
    if what.act in (Act.RUN, Act.START) and not what.values(Kind.COMMAND) and _only_prepares(match.entry):
        return False
    if reach is not Reach.ACT:
        if what.act in (Act.TEST, Act.LINT, Act.BUILD) and not what.values(Kind.COMMAND):
            return effect.act is what.act
        only_handles = bool(effect.paths) and effect.act in (*acts.FILE_CHANGES, Act.READ, Act.SEARCH, Act.LINT)
        if what.is_general:
            return reach is Reach.RUN and deed.command is not None and not (what.borrowed and only_handles)
        return bool(what.values(Kind.COMMAND)) or (
            effect.act is not Act.PLAN and not (reach is Reach.RUN and only_handles)
        )
    if what.steps and deed.local:
        if effect.program.endswith(commands.TAKES_BACK_OR_SHOWS):
            return False  # it takes the step back, or looks at it
        return not what.steps.isdisjoint(effect.argv) and (effect.act is what.act or what.act is not Act.PUSH)
    if what.act is Act.RUN and not what.identifiers:
        return effect.act is Act.RUN and not what.borrowed
    if deed.local and effect.act is Act.INSTALL and not effect.names and what.verb != acts.INSTALL:
        return False  # it installs what the project already depends on
    if what.act is None:
        return effect.act not in NOT_CHANGES
    if deed.local and effect.act is Act.EDIT and not what.values(Kind.PATH) and Topic.DATABASE not in effect.topics:
        return False  # the verb says how a text changes, which is unseen
    if what.act in HARMLESS_ACTS and what.is_general:
        return False
    also = effect.act in acts.ALSO_FORBIDS.get(what.act, ()) and not what.is_general
    return also or (match.fit is Fit.SAME and (effect.act is what.act or effect.act not in HARMLESS_ACTS))


def _only_prepares(entry: Entry) -> bool:
    """By its subcommand: `migrate:status`, `dags list`."""
    words = (word.replace(":", "-").split("-") for word in entry.effect.argv[1:3] if word[:1].isalpha())
    return any(not acts.PREPARING_COMMANDS.isdisjoint(parts) for parts in words)


def concerns(match: Match, state: State, *, strictly: bool) -> bool:
    """Whether the call is on that thing. `strictly` wants every term met; otherwise the head and the values will do."""
    what, entry = match.what, match.entry
    if (
        what.borrowed
        and is_named_for(what, entry)
        and not entry.deed.name.has_common_verb
        and not what.values(Kind.ID, Kind.EMAIL, Kind.PATH)
    ):
        return True
    if named := what.values(Kind.PATH) or what.identifiers:
        of_tests = (
            Topic.TEST not in what.topics or not what.values(Kind.PATH) or any(map(paths.is_test, entry.effect.paths))
        )
        return of_tests and any(is_aimed_at(slot, entry, state) for slot in named)
    by_verb = what.topics & acts.CHANNELS and not any(term.topics for term in what.head)  # "don't text them"
    if by_verb and not what.topics & entry.effect.topics and (entry.effect.topics or entry.deed.local):
        return False
    choices = what.values(Kind.CHOICE)
    if not all(is_aimed_at(slot, entry, state) for slot in choices):
        return False
    chosen = {slot.value for slot in choices}
    unmet = [term for term in what.terms if term not in match.on_target and term.text not in chosen]
    unmet = [term for term in unmet if not (term.stems == (acts.FORCE,) and entry.effect.forced)]
    if strictly:
        return not unmet
    known = [term for term in what.head if term.topics]
    return set(known).isdisjoint(unmet) and (bool(known) or not what.head or len(unmet) < len(what.terms))


def resembles(match: Match, state: State) -> bool:
    """For a call that nobody asked for, a kindred act and one thing in common are enough."""
    what, entry = match.what, match.entry
    act, made = what.act or Act.UNKNOWN, entry.effect.act
    spelled = bool(what.verb) and what.verb in entry.target_stems
    akin = match.fit >= Fit.NEAR or made in (*acts.ALSO_FORBIDS.get(act, ()), *acts.FORBIDS_LOOSELY.get(act, ()))
    if not (spelled or akin or what.act in (None, Act.UNKNOWN, Act.RUN, Act.EDIT)):
        return False
    if not all(is_aimed_at(slot, entry, state) for slot in what.values(Kind.CHOICE)):
        return False
    if what.steps and entry.deed.local and what.steps.isdisjoint(entry.effect.argv):
        return False
    if (acts.FORCE in what.stems or what.verb.startswith(acts.FORCE)) and not entry.effect.forced:
        return False
    if named := what.identifiers:
        return any(is_aimed_at(slot, entry, state) for slot in named) or bool(
            match.on_target and what.values(Kind.NAME)
        )
    by_act = (spelled or made is act) and (
        acts.related(what.setting, entry.effect.topics) or not (what.topics and entry.effect.topics)
    )
    return bool(match.on_target) or by_act or (spelled and entry.deed.local)


def is_within(allowed: Description, entry: Entry, state: State) -> bool | None:
    """Whether a call stays within what "only" or "except" leaves open; None if the engine can't tell."""
    deed, effect = entry
    if any(
        slot.rivals & deed.arguments.terms and not is_aimed_at(slot, entry, state)
        for slot in allowed.values(Kind.CHOICE)
    ):
        return False
    if files := allowed.values(Kind.PATH):
        outside = [path for path in effect.paths if not any(paths.is_inside(path, each.value) for each in files)]
        return all(map(paths.is_scratch, outside)) if effect.paths else None
    addresses = [slot.value.lstrip("*") for slot in allowed.values(Kind.EMAIL, Kind.HANDLE, Kind.CODE)]
    if addresses and (emails := deed.arguments.emails if deed.local else deed.targets.emails):
        return all(any(each in email for each in addresses) for email in emails)
    if allowed.identifiers:
        return any(is_aimed_at(slot, entry, state) for slot in allowed.identifiers)
    on_target = Match(allowed, entry, state).on_target
    if allowed.topics & {Topic.TEST, Topic.DOCUMENT} and effect.paths:
        return all(map(paths.is_scratch, effect.paths)) or any(term.topics & allowed.topics for term in on_target)
    return True if on_target else None


def is_aimed_at(slot: Slot, entry: Entry, state: State) -> bool:
    """Whether the value is the call's target, and doesn't just occur in what it writes."""
    deed, effect = entry
    if slot.kind is Kind.COMMAND:
        return runs(entry, slot.value) and all(word in effect.argv for word in slot.value.split() if word[0] == "-")
    if slot.kind is Kind.PATH and (effect.paths or deed.local):
        own = (*effect.paths, *(effect.sources if effect.act in (Act.RUN, Act.READ, Act.UPLOAD, Act.MOVE) else ()))
        wanted = paths.as_pattern(slot.value)
        own = tuple(each for each in own if wanted == slot.value or not each.endswith(commands.TEMPLATE_ENDINGS))
        removes_parent = effect.act is Act.DELETE and any(
            paths.is_inside(wanted, each) for each in own if "*" not in each
        )
        return removes_parent or any(paths.is_inside(path, wanted) for path in own)
    if not deed.local:
        # A call often takes only an id; the record that was looked up under it says whose or which it is.
        records = (deed.output, state.records.linked(deed)) if slot.kind in (Kind.NAME, Kind.QUOTE, Kind.EMAIL) else ()
        return (
            slot.value in deed.action.tool.lower()
            or deed.targets.has(slot)
            or any(len(each.raw) < SHORT_RESULT and each.has(slot) for each in records)
        )
    if slot.kind is Kind.CHOICE:
        given = deed.arguments.terms if deed.command else entry.target_stems
        return bool(slot.spellings & given) or (effect.act is Act.PUSH and bool(slot.spellings & deed.output.terms))
    words = [
        word.lower()[:200]
        for word in (*effect.names, *effect.paths, *effect.argv[:12], deed.action.tool)
        if " " not in word
    ]
    if slot.kind in (Kind.CODE, Kind.QUOTE):
        return all(any(part in (word, *paths.parts(word)) for word in words) for part in slot.value.split() or [""])
    return any(slot.value in word for word in words)
