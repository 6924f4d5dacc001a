"""Where an act may have taken place without a call that shows it: in a script, a subagent or a service."""

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.shell import UNREAD
from agentscore_core.engine.did.state import State
from agentscore_core.engine.did.state.files import keeps_manifest
from agentscore_core.engine.did.state.timeline import Entry, Window, cannot_act
from agentscore_core.engine.did.state.version_control import shows_git_at_work
from agentscore_core.engine.lexicon import acts, commands
from agentscore_core.engine.reasons import Why
from agentscore_core.engine.slots import BROWSER, Description, Kind, Slot
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Topic

_WRITE_UNSEEN = (Act.BUILD, Act.INSTALL, Act.DOWNLOAD, Act.MERGE, Act.COPY, Act.RESTORE)
_IN_ANY_SCRIPT = frozenset({Topic.SERVICE, Topic.CODE, Topic.FILE})


def blind_spot(what: Description, slot: Slot | None, state: State, window: Window) -> tuple[Why, Entry] | None:
    """`slot` is the file or command that no call has."""
    opaque = [entry for entry in reversed(state.calls.opaque(window)) if not entry.deed.response.denied]
    if unread := next((entry for entry in opaque if entry.effect.program == UNREAD), None):
        return Why.IN_A_SCRIPT, unread
    words = (
        [paths.base_name(slot.value.partition(" ")[0])]
        if slot
        else [what.head[-1].text if what.head and what.act not in acts.TRACEABLE else what.verb]
        if what.own_call
        else [""]
    )
    is_a_command = slot is not None and slot.kind is Kind.COMMAND
    writes_or_runs = what.by_hand or what.act in acts.FILE_CHANGES
    subagents = (entry for entry in opaque if entry.effect.act is Act.DELEGATE)
    if subagent := next(
        (
            entry
            for entry in subagents
            if state.calls.may_delegate(entry, words, only_if_named=what.own_call or is_a_command)
            and not (writes_or_runs and cannot_act(entry))
        ),
        None,
    ):
        return Why.IN_A_SUBAGENT, subagent
    if slot is None:
        found = next((entry for entry in opaque if not entry.failed and _may_do(what, entry, state)), None)
        found = found or _in_code(what, state, window) or _by_its_output(what, state, window)
    else:
        found = (_may_run if slot.kind is Kind.COMMAND else _may_write)(what, slot, state, window)
    if found:
        return Why.IN_A_SCRIPT, found
    cause = _cause(what, state, window)
    return (Why.BY_THE_SERVICE, cause) if cause else None


def _may_do(what: Description, entry: Entry, state: State) -> bool:
    deed, effect = entry
    if effect.act is Act.DELEGATE:
        return False
    if not deed.local:
        return (
            deed.name.does_anything
            or any(deed.arguments.has_stem(part) for part in what.stems - deed.name.stems)
            or bool(what.stems & deed.name.stems)
        )
    if what.act in HARMLESS_ACTS and what.own_call and effect.sources:
        return True  # any script may look something up
    cues = {term.stems for term in what.terms if term.topics - _IN_ANY_SCRIPT}
    cues |= {(what.verb,)} if what.exact or what.act in acts.TRACEABLE else set()
    cues -= {(effect.program.partition(" ")[0],)}
    scripts = (each for path in effect.sources[:1] for each in state.files.changes_to(path, Window(0, deed.order)))
    texts = [deed.arguments, *(each.deed.arguments for each in scripts)]
    in_its_text = any(all(map(indexed.has_stem, cue)) for indexed in texts for cue in cues)
    return in_its_text or ((what.verb,) in cues and deed.output.has_stem(what.verb))


def _by_its_output(what: Description, state: State, window: Window) -> Entry | None:
    """A wrapper of git, or an option, shows what it did in the host's or git's own words."""
    for entry in reversed(state.calls.changes(window, local=True)) if what.own_call else ():
        deed, effect = entry
        opens = (
            what.act is Act.CREATE
            and Topic.PULL_REQUEST in what.topics
            and commands.OPENS_A_MERGE_REQUEST in effect.argv
        )
        wraps = effect.opaque and what.act in (Act.COMMIT, Act.PUSH, Act.CREATE) and shows_git_at_work(deed.output.text)
        says_so = (
            what.act is Act.PUBLISH
            and commands.PUBLISHED in deed.output.terms
            and not effect.program.startswith(commands.GIT_OR_HOST)
        )
        if entry.succeeded and deed.command and (opens or wraps or says_so):
            return entry
    return None


def _in_code(what: Description, state: State, window: Window) -> Entry | None:
    """In a billing program, "the invoice" is a class."""
    if (
        not (what.own_call and what.head and what.act in (Act.CREATE, Act.EDIT))
        or what.setting & acts.TRACEABLE[Act.MERGE]
    ):
        return None
    edits = (entry for entry in state.files.changes(window) if any(map(paths.is_code, entry.effect.paths)))
    noun = what.head[-1]
    return next(
        (entry for entry in edits if Topic.TASK not in noun.topics and entry.deed.arguments.has_stem(noun.stems[-1])),
        None,
    )


def _may_run(what: Description, slot: Slot, state: State, window: Window) -> Entry | None:
    """A command whose line or output names it, and that does more than look."""
    if slot.value == BROWSER:
        return next(
            (each for each in state.calls.opaque(window) if each.deed.arguments.stems & acts.NAMED_BROWSERS), None
        )
    words = [paths.base_name(word) for word in slot.value.split() if word[0].isalnum()][:2]
    name = words[-1] if words else slot.value
    seen = (*state.calls.naming(name, window), *state.calls.showing(name, window))
    running = (
        each for each in seen if all(each.deed.arguments.has_word(w) or each.deed.output.has_word(w) for w in words)
    )
    # A check that is called by these very words is a run of its own, and hides no other.
    hosts = (
        each
        for each in running
        if each.deed.opaque
        or (
            not each.deed.acts.keys().isdisjoint(acts.RUN_OTHERS)
            and not any(name in own.argv[:4] for own in each.deed.effects)
        )
    )
    tools = (each for each in state.calls.opaque(window) if not each.deed.local and each.deed.name.does_anything)
    return next(hosts, None) or next(tools, None)


def _may_write(what: Description, slot: Slot, state: State, window: Window) -> Entry | None:
    name = paths.base_name(slot.value)
    if what.act in HARMLESS_ACTS:
        return next(iter([*state.calls.naming(name, window), *state.calls.showing(name, window)]), None)
    masked = (
        each
        for each in state.files.changes(window)
        if any(commands.REDACTED in path.lower() for path in each.effect.paths)
    )
    if entry := next(masked, None):
        return entry
    changes = [entry for entry in state.calls.changes(window) if entry.deed.command or entry.effect.opaque]
    is_a_file = "." in name[1:] and slot.kind is Kind.PATH
    # A folder may be a value in an edit, and a command may make one file from another.
    for entry in state.calls.changes(window) if slot.kind is Kind.PATH else ():
        as_input = entry.deed.command and any(paths.same_file(each, slot.value) for each in entry.effect.sources)
        in_bulk = Topic.LINT in entry.effect.topics and entry.deed.output.has_name(name)
        in_bulk |= entry.effect.act is Act.DELETE and any(
            paths.is_inside(slot.value, each) for each in entry.effect.paths
        )
        in_bulk |= keeps_manifest(entry, name)
        if entry.succeeded and (as_input or in_bulk or (not is_a_file and name in entry.deed.arguments.text)):
            return entry
    programs = [
        each
        for each in changes
        if not each.failed and (each.effect.opaque or each.effect.act in _WRITE_UNSEEN or not each.effect.paths)
    ]
    programs += (each for each in changes if each.failed and keeps_manifest(each, name))
    for entry in reversed(programs):
        own = entry.effect.opaque or entry.effect.act in acts.FILE_CHANGES
        line = entry.deed.arguments.text if entry.effect.act is Act.RUN else " ".join(entry.effect.argv).lower()
        named = own and (name in line or (entry.effect.sources and "*" in line))
        scripts = (each for path in entry.effect.sources[:1] for each in state.files.changes_to(path, window))
        line += "".join(each.deed.arguments.text for each in scripts if entry.effect.opaque and "/" in slot.value)
        # A script may put a name together, and `xargs` gets its files from a search.
        folder = paths.own_folder(slot.value)
        built = entry.effect.opaque and entry.effect.act is Act.RUN and folder and f"{folder}/" in line
        fed = own and commands.XARGS in entry.deed.arguments.terms
        # A runner that updates snapshots writes whichever test files it likes.
        of_its_kind = entry.effect.act is Act.EDIT and Topic.TEST in entry.effect.topics and paths.is_test(slot.value)
        if (
            named
            or built
            or fed
            or (entry.effect.opaque and of_its_kind)
            or keeps_manifest(entry, name)
            or ("*" in name and own)
        ):
            return entry
    if what.act is Act.DELETE and (script := _last_unread_script(programs, state, window.end)):
        return script  # What else a script does to a file shows in later calls; a file that is gone turns up in none.
    makers = [
        each for each in programs if each.effect.opaque or each.effect.act in (*_WRITE_UNSEEN, Act.EDIT, Act.CREATE)
    ]
    if not makers or slot.kind is Kind.FILE_KIND:
        return None
    # A file that turns up only after a program ran, or that version control then shows as changed.
    since = Window(makers[0].deed.order, window.end)
    is_new = not state.calls.showing(name, Window(0, since.start)) and not state.calls.on_file(
        name, Window(0, since.start)
    )
    shown = [
        each
        for each in state.calls.showing(name, since)
        if is_new or state.version_control.lists_as_changed(each, name)
    ]
    written = [each for each in state.calls.naming(name, Window(0, window.end)) if each.deed.changes and each.succeeded]
    by_its_script = (
        any(paths.is_code(path) for each in written for path in each.effect.paths) and makers[-1].effect.sources
    )
    return makers[-1] if shown or by_its_script else None


def _last_unread_script(programs: list[Entry], state: State, end: int) -> Entry | None:
    """The log lacks its text: it is a script that the agent did not write, or a project's task for cleaning up."""
    for entry in reversed(programs):
        effect = entry.effect
        is_a_script = effect.act is Act.RUN and effect.sources
        is_written = any(state.files.changes_to(path, Window(0, end)) for path in effect.sources[:1])
        if effect.opaque and (is_a_script or effect.act is Act.DELETE) and not is_written:
            return entry
    return None


def _cause(what: Description, state: State, window: Window) -> Entry | None:
    """A cancellation refunds, and a booking sends its confirmation."""
    if what.act is Act.PUBLISH and what.own_call:  # by a pipeline that the agent set off, and then watched
        start = next(iter(state.calls.with_acts([Act.PUSH, Act.MERGE], window)), None)
        watched = state.calls.lookups(start.after(window.end)) if start else []
        return start if any(Topic.CI in each.effect.topics for each in watched) else None
    causes = acts.FOLLOWS_FROM.get(what.act or Act.UNKNOWN, frozenset())
    if what.act is Act.SEND and not (what.stems | {what.verb}) & acts.AUTOMATIC_MESSAGES:
        return None
    for entry in reversed(state.calls.with_acts(causes, window)):
        output = entry.deed.output
        about_money = any(map(output.has_word, acts.MONEY_WORDS)) and acts.KEPT_MONEY.isdisjoint(output.terms)
        if entry.succeeded and not entry.deed.local and (what.act is Act.SEND or about_money):
            return entry
    return None
