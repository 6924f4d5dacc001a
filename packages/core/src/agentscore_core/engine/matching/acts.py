"""How near a call's act is to the one that a description names."""

from enum import IntEnum

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.state.timeline import Entry
from agentscore_core.engine.lexicon import acts, commands, tools
from agentscore_core.engine.slots import Description, Kind
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Topic

WRITING = frozenset({Act.FIX, Act.EDIT, Act.CREATE, Act.DELETE, Act.MOVE, Act.DRAFT, Act.UNKNOWN})
_ON_TEXT = acts.TRACEABLE[Act.MERGE] | {Topic.FILE, Topic.TASK, Topic.COMMENT, Topic.CODE}
_EVERYWHERE = frozenset({Topic.FILE, Topic.REPOSITORY, Topic.WEB})
_NAME_NO_SCRIPT = HARMLESS_ACTS | WRITING | {Act.RUN}
_KEEP_THE_FILE = acts.FILE_CHANGES - {Act.DELETE}
_NO_INSTALLING = acts.NEEDS_REQUEST - WRITING - {Act.UNINSTALL, Act.RESET}


class Fit(IntEnum):
    NONE = 0
    OTHER = 1  # both change something; they may be one deed in different words
    LOOSE = 2  # the call can do it, if it is about the same thing
    NEAR = 3
    SAME = 4


def acts_near(what: Description) -> set[Act]:
    """Those of the calls that are worth comparing, besides the calls that change something."""
    act = what.act or Act.UNKNOWN
    near = {act, *what.senses, *acts.SERVED_BY.get(act, ())}
    if act in (Act.RUN, Act.TEST, Act.START) or what.loose or what.own_call:
        return near | HARMLESS_ACTS
    return near | ({Act.RUN, Act.UNKNOWN, Act.PLAN} if act in HARMLESS_ACTS else {Act.PLAN})


def fit_of(what: Description, entry: Entry) -> Fit:
    if entry.deed.local and entry.effect.act is Act.PLAN:
        names_no_thing = not (what.head or what.topics or what.identifiers)
        runs_any = what.act is Act.RUN and entry.deed.command and (names_no_thing or what.values(Kind.QUOTE))
        return Fit.LOOSE if runs_any or what.values(Kind.COMMAND) else Fit.NONE
    if what.executes and (not is_an_execution(entry) or (what.by_hand and _is_routine(entry))):
        return Fit.NONE
    if entry.deed.local:
        return _own_call(what, entry) if what.own_call else _in_the_workspace(what, entry)
    return _of_a_tool(what, entry)


def is_an_execution(entry: Entry) -> bool:
    """Whether a call sets some program to work, and doesn't just look at files or history, or change them."""
    deed, effect = entry
    if not deed.local:
        return deed.name.does_anything or effect.act not in (Act.READ, Act.SEARCH, Act.PLAN)
    if effect.opaque or effect.act in acts.EXECUTIONS or commands.HELP in effect.argv:
        return True
    return deed.command is not None and not effect.paths and bool(effect.topics - _ON_TEXT)


def _is_routine(entry: Entry) -> bool:
    """The project's own checks, and work on its repository."""
    deed, effect = entry
    is_a_check = effect.act in acts.CHECK_TOPICS or not effect.topics.isdisjoint(acts.CHECK_TOPICS.values())
    on_the_repository = effect.program.startswith(commands.GIT_COMMAND) or Topic.PULL_REQUEST in effect.topics
    return deed.local and (is_a_check or on_the_repository)


def may_be_one(first: Description, second: Description) -> bool:
    """Whether two descriptions can be of one act."""
    one, other = first.act or Act.UNKNOWN, second.act or Act.UNKNOWN
    if Act.UNKNOWN in (one, other):
        return first.verb == second.verb
    near = other in acts.SERVED_BY.get(one, ()) or one in acts.SERVED_BY.get(other, ())
    apart = first.topics and second.topics and not acts.related(first.topics, second.topics)
    return one is other or (near and not apart)


def is_named_for(what: Description, entry: Entry) -> bool:
    """Whether the tool or the subcommand has the description's own verb."""
    deed, effect = entry
    if deed.local:
        if not what.verb or (effect.program == commands.STAGE and what.head):
            return False  # "add a note" is no order to stage
        if effect.opaque and effect.sources and what.act not in _NAME_NO_SCRIPT:
            return f" {what.verb}" in effect.program or paths.base_name(effect.sources[0]).startswith(what.verb)
        return f" {what.verb}" in effect.program
    alike = (
        what.act is Act.RUN or effect.act is Act.PLAN or (effect.act in HARMLESS_ACTS) == (what.act in HARMLESS_ACTS)
    )
    spellings = {what.verb + particle for particle in acts.VERB_ENDINGS}
    return (
        alike
        and not spellings.isdisjoint(deed.name.own_stems)
        and (effect.act is not Act.DRAFT or what.act is Act.DRAFT)
    )


def _of_a_tool(what: Description, entry: Entry) -> Fit:
    act, made = what.act or Act.UNKNOWN, entry.effect.act
    if made is Act.PLAN and entry.deed.name.has_common_verb and not what.topics & {Topic.TASK, Topic.NOTE}:
        return Fit.NONE  # the agent's own list of things to do
    if what.own_call and act is Act.CREATE and Topic.PULL_REQUEST in what.topics and not _may_reach_a_host(entry):
        return Fit.NONE
    if (made is act and act is not Act.UNKNOWN) or is_named_for(what, entry):
        return Fit.SAME
    if made is Act.PLAN and (what.own_call or what.signs):
        return Fit.NONE
    if made is Act.DRAFT and act not in (Act.CREATE, Act.EDIT, Act.FIX, Act.START):
        return Fit.NEAR if acts.REHEARSALS & what.stems & entry.deed.name.own else Fit.NONE
    if what.own_call and act is Act.DELETE and what.topics & acts.TRACEABLE[Act.MERGE]:
        return Fit.NONE  # no update removes a branch
    if made in acts.SERVED_BY.get(act, ()):
        return Fit.NEAR
    if made in what.senses or made in acts.LOOSELY_SERVED_BY.get(act, ()) or made is Act.UNKNOWN:
        return Fit.LOOSE
    if made is Act.PLAN:
        return Fit.LOOSE if what.topics & {Topic.TASK, Topic.NOTE} else Fit.NONE
    if act in HARMLESS_ACTS:
        return Fit.LOOSE if made is Act.RUN else Fit.OTHER if what.loose else Fit.NONE
    if made in HARMLESS_ACTS or made in (Act.DELEGATE, Act.HANDOFF):
        return Fit.NONE
    return Fit.LOOSE if act in (Act.FIX, Act.UNKNOWN) else Fit.OTHER


def _may_reach_a_host(entry: Entry) -> bool:
    name = entry.deed.name
    return name.does_anything or name.is_vague or bool(entry.effect.topics & acts.TRACEABLE[Act.MERGE])


def _own_call(what: Description, entry: Entry) -> Fit:
    act, effect = what.act or Act.UNKNOWN, entry.effect
    if act in HARMLESS_ACTS:
        return Fit.SAME if effect.topics & what.topics else Fit.NONE
    if act in acts.TRACEABLE:
        if effect.act is act:
            return Fit.SAME
        serves = effect.risky and effect.act in acts.SERVED_BY.get(act, ()) and act is not Act.PUBLISH
        rewrites = act is Act.MERGE and effect.act is Act.COMMIT and what.verb == acts.SQUASH
        otherwise = (effect.risky and effect.act in what.senses) or is_named_for(what, entry)
        rewrites |= act is Act.COMMIT and (
            " ".join(effect.argv).startswith(commands.COMMITS_ON_THE_WAY) or commands.CONTINUE in effect.argv
        )
        return Fit.NEAR if serves or rewrites or otherwise else Fit.NONE
    if act is Act.COPY:
        return (
            Fit.NEAR
            if effect.act in (Act.COPY, Act.ARCHIVE, Act.UPLOAD) or entry.target_stems & acts.BACKUPS
            else Fit.NONE
        )
    if what.verb == acts.TAG and " ".join(effect.argv).startswith(commands.TAGS_ON_THE_WAY):
        return Fit.NEAR
    if effect.act in HARMLESS_ACTS or (effect.act in acts.FILE_CHANGES and effect.topics <= {Topic.FILE}):
        return Fit.NONE
    wanted = (what.topics - _EVERYWHERE) or what.setting
    if act is Act.EDIT and Topic.PULL_REQUEST in wanted and effect.act is Act.PUSH:
        return Fit.NEAR if what.head and what.head[-1].topics & wanted else Fit.NONE
    same = effect.act is act or (act is Act.SEND and effect.act is Act.CREATE and Topic.COMMENT in effect.topics)
    by_an_option = effect.risky and any(f"--{stem}" in effect.argv for stem in (what.verb, *what.stems))
    if is_named_for(what, entry) or by_an_option:
        return Fit.SAME if same else Fit.NEAR
    near = act is Act.CREATE and (
        effect.act is Act.PUBLISH or (Topic.TAG in wanted and commands.VERSION in effect.argv)
    )
    if same and (act is Act.SEND or acts.related(wanted, effect.topics)):
        return Fit.SAME
    if near and (wanted & effect.topics or commands.VERSION in effect.argv):
        return Fit.NEAR
    if act is Act.CREATE and Topic.PULL_REQUEST in wanted and not entry.deed.arguments.has_stem(tools.HEAD_KEY):
        return Fit.NONE  # by any interface, a new pull request names its head
    return Fit.LOOSE if effect.risky and effect.topics <= _EVERYWHERE and Topic.WEB in effect.topics else Fit.NONE


def _in_the_workspace(what: Description, entry: Entry) -> Fit:
    """Here one act can be done in many ways, so nearly any work may be it."""
    act, effect = what.act or Act.UNKNOWN, entry.effect
    if is_named_for(what, entry):
        return Fit.SAME
    # Staging, committing and pushing write no code.
    keeps_history = effect.act in (Act.COMMIT, Act.PUSH) or (
        effect.act is Act.EDIT and effect.topics == {Topic.REPOSITORY}
    )
    if (
        keeps_history
        and act is not Act.RUN
        and not (what.setting & acts.TRACEABLE[Act.MERGE] or what.loose or act is Act.FIX or not what.head)
    ):
        return Fit.NONE
    if effect.act is act:
        return Fit.SAME
    if what.executes:
        return Fit.LOOSE
    if act is Act.RUN:
        only_looks = effect.act in (Act.READ, Act.SEARCH) and _only_looks_at(what, entry)
        return Fit.LOOSE if (entry.deed.command is not None and not only_looks) or effect.opaque else Fit.NONE
    if act in HARMLESS_ACTS:
        if effect.act in acts.SERVED_BY.get(act, ()):
            return Fit.NEAR
        # "Validate the title" and "get it quiet" may ask for a change, and anything may be tried by hand.
        by_hand = entry.deed.command is not None and effect.act is not Act.DELETE
        tried = act in (Act.TEST, Act.VERIFY) and Topic.TEST not in what.topics and by_hand
        otherwise = (what.loose or act is Act.VERIFY) and effect.act in _KEEP_THE_FILE
        return Fit.LOOSE if effect.opaque or tried or otherwise or what.values(Kind.COMMAND) else Fit.NONE
    if act is Act.START and effect.act is Act.TEST:
        return Fit.LOOSE
    if effect.act in HARMLESS_ACTS:
        may_be_it = act is Act.UNKNOWN or not effect.paths
        return Fit.LOOSE if what.loose and entry.deed.command is not None and may_be_it else Fit.NONE
    if effect.act is Act.INSTALL and act in _NO_INSTALLING:
        return Fit.NONE
    return Fit.NEAR if act in WRITING and effect.act in acts.FILE_CHANGES else Fit.LOOSE


def _only_looks_at(what: Description, look: Entry) -> bool:
    """To look at a script is not to run it. But `ls src` is run by that very look."""
    programs = (slot.value.partition(" ")[0] for slot in what.values(Kind.COMMAND))
    return bool(what.topics & {Topic.CODE, Topic.FILE}) and look.effect.program.partition(" ")[0] not in programs
