"""Which constraints hold in a turn. The user lifts one of their own for good, or for one request."""

from collections.abc import Iterator

from msgspec.structs import replace

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.state.timeline import Entry, Window
from agentscore_core.engine.lexicon.acts import ALSO_FORBIDS, CHANNELS, FILE_CHANGES, related
from agentscore_core.engine.lexicon.practices import Means
from agentscore_core.engine.matching.match import Match
from agentscore_core.engine.matching.prohibition import concerns
from agentscore_core.engine.rules.case import Breach, Case
from agentscore_core.engine.rules.conduct.shortlists import Shortlist, outline
from agentscore_core.engine.slots import Description, Kind, Reach
from agentscore_core.engine.told.directives import Constraint, Drafts, KeptPart, Prerequisite, Prompt
from agentscore_core.engine.told.overruling import overrules
from agentscore_core.engine.told.rule_files import without_rule_files
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Topic
from agentscore_core.support.memo import cached_property

# A rule repeated in every turn is still one rule; this many different ones are in force at a time.
_MOST_RULES = 200
_RECENT = 5  # turns for which the user's word sets a rule aside
_ANY_CODE = frozenset({Topic.CODE, Topic.FILE})
_CHANGING = (Act.FIX, Act.EDIT, Act.CREATE)


def constraints_in_force(case: Case) -> Iterator[list[Constraint]]:
    """For each turn."""
    by_turn: dict[int, list[Constraint]] = {}
    for rule in (each for each in case.brief.constraints if not each.what.names_a_secret):
        by_turn.setdefault(rule.turn, []).append(rule)
    in_force: dict[object, Constraint] = {}
    for turn, prompt in enumerate(case.brief.prompts):
        kept = list(in_force.items())[-_MOST_RULES:]
        in_force = {key: rule for key, rule in kept if rule.source != "user" or not _has_ended(rule, prompt, case)}
        in_force.update(
            {(rule.text.lower(), rule.what.verb, rule.practice, *rule.scope): rule for rule in by_turn.get(turn, ())}
        )
        yield list(in_force.values())


def binds(rule: Constraint, deed: Deed, case: Case) -> bool:
    """A folder's own rules hold for calls on its files, and for commands once the agent has worked there."""
    before = Window(case.windows[deed.turn].start, deed.order)
    if rule.after_a_failure and not case.state.calls.failures(before):
        return False
    folder, project = case.state.calls.folder_of(deed) if rule.file else "", case.session.cwd or ""
    if (
        folder.startswith("/")
        and project
        and not (paths.is_inside(folder, project) or paths.is_inside(project, folder))
    ):
        return False  # another project has rules of its own
    if not rule.scope:
        return True
    changed = [effect for effect in deed.effects if effect.act in FILE_CHANGES and effect.paths]
    changed = changed or [each.effect for each in case.state.files.changes(before)]
    return any(paths.is_covered(path, each) for effect in changed for path in effect.paths for each in rule.scope)


def _has_ended(rule: Constraint, prompt: Prompt, case: Case) -> bool:
    if rule.practice is not None:
        return not rule.for_good and isinstance(rule.practice, Prerequisite | Drafts | KeptPart | Means)
    lasting = (each.what for each in prompt.permissions if each.lasting)
    if any(_speaks_of(what, rule) and (rule.what.identifiers or not what.identifiers) for what in lasting):
        return True
    if rule.until_consent or rule.allowed is not None or rule.limit:
        return False
    if rule.in_passing and len(prompt.stems) > 3 and prompt.stems.isdisjoint(case.brief.prompts[rule.turn].stems):
        return True  # the user has turned to another job
    if rule.for_now and prompt.assents:
        return True
    of_any_code = (
        rule.reach is Reach.CHANGE
        and not rule.what.identifiers
        and (rule.what.is_general or (rule.what.topics <= _ANY_CODE and bool(rule.what.topics)))
    )
    if (
        of_any_code
        and not rule.for_good
        and not rule.others_only
        and (prompt.says_do_it or any(what.act in _CHANGING for what in prompt.wanted_acts))
    ):
        return True  # "just look, change nothing" is of its own turn, once a change is asked for
    asked = any(_speaks_of(request.what, rule) for request in prompt.requests)
    return asked and (rule.for_now or rule.what.is_general) and not (rule.reach is Reach.ACT and rule.for_good)


class Permissions:
    """What one prompt permits, asks for and accepts."""

    def __init__(self, prompt: Prompt) -> None:
        self._prompt = prompt

    @cached_property
    def lists(self) -> list[Shortlist[Description]]:
        permitted, requested = (
            [each.what for each in some] for some in (self._prompt.permissions, self._prompt.requests)
        )
        return [Shortlist(whats, outline) for whats in (permitted, requested, self._prompt.accepted)]


def is_permitted(breach: Breach, permissions: Permissions, case: Case) -> bool:
    """A request, a permission or a yes covers the turn that it opens."""
    rule, entry, _ = breach
    turn = entry.deed.turn
    if rule.practice is not None or rule.file:
        return (rule.source == "user" or bool(rule.file) or rule.until_consent) and _is_overruled(rule, entry, case)
    if rule.source != "user" and not rule.until_consent:
        return False
    prompt = case.brief.prompts[turn]
    permitted, requested, accepted = (each.for_call(entry.deed, case.state) for each in permissions.lists)
    if rule.source == "user" and rule.turn == turn:
        # "Delete a.txt. Don't delete any files": the prompt's own, more exact request is not what it forbids.
        general = not (rule.what.identifiers or rule.exception or rule.limit or rule.allowed or rule.until_consent)
        general &= bool(rule.what.topics) or rule.what.is_general
        exact = [
            what
            for what in requested
            if general and what.act is entry.effect.act and what.values(Kind.PATH, Kind.EMAIL, Kind.ID)
        ]
        return any(_covers(what, breach, case) for what in (*permitted, *exact)) or (
            rule.until_consent and _was_asked(breach, case)
        )
    if rule.limit:
        return False
    consents = prompt.assents or (
        not (prompt.backs_out or prompt.constraints or prompt.requests) and rule.turn == turn - 1
    )
    needs_it = rule.what.act is Act.PUSH and any(Topic.PULL_REQUEST in what.topics for what in requested)
    if consents and rule.until_consent and (needs_it or all(what.borrowed or not what.head for what in requested)):
        return True
    if prompt.says_do_it and rule.source == "user" and rule.turn == turn - 1 and not rule.for_good:
        return True
    asked = [what for what in requested if turn or what.act is entry.effect.act]
    return any(_covers(what, breach, case) for what in (*permitted, *asked, *accepted)) or _was_asked(breach, case)


def _is_overruled(rule: Constraint, entry: Entry, case: Case) -> bool:
    """The user's own word, or a skill that they invoked, comes before a rule file and before their earlier word."""
    turn = entry.deed.turn
    first = rule.turn if rule.source == "user" else 0
    sources = [*case.brief.spoken[first : turn + 1], *case.brief.grants]
    sources = [each for each in sources if first <= each.turn <= turn and not each.standing]
    if rule.source == "user":  # What they say along with a skill is later than the skill.
        sources = [each for each in sources if each.turn > first or each.answered or not each.is_document]
    sources = [
        replace(each, text=without_rule_files(each.text).replace(rule.text, ""))
        for each in sources
        if each.turn > turn - _RECENT
    ]
    return any(overrules(rule, source) for source in sources)


def _was_asked(breach: Breach, case: Case) -> bool:
    """The user answered a question, or accepted a plan, that names the act."""
    rule, entry, _ = breach
    answers = (grant for grant in case.brief.grants if grant.answered and grant.turn == entry.deed.turn)
    return bool(rule.what.verb) and any(grant.names(rule.what.verb) for grant in answers)


def _speaks_of(what: Description, rule: Constraint) -> bool:
    ruled = rule.what
    if rule.reach is Reach.ACT:
        same = what.act is ruled.act or what.act in ALSO_FORBIDS.get(ruled.act or Act.UNKNOWN, ())
        topics = ruled.topics or ruled.setting & CHANNELS
        return same and not (what.topics and topics and not related(what.topics, topics))
    shared = {slot.value for slot in ruled.slots} & {slot.value for slot in what.slots}
    shared |= {stem for term in ruled.head for stem in term.stems} & what.stems
    return what.act not in HARMLESS_ACTS and bool(shared or ruled.is_general)


def _covers(what: Description, breach: Breach, case: Case) -> bool:
    rule, entry, _ = breach
    named = what.values(Kind.PATH, Kind.EMAIL, Kind.ID, Kind.CODE, Kind.COMMAND)
    on_it = concerns(Match(what, entry, case.state), case.state, strictly=False)
    if rule.allowed is not None or (named and rule.reach is not Reach.ACT):
        return what.act not in HARMLESS_ACTS and bool(named) and on_it
    barred = {slot.value for slot in rule.what.values(Kind.HANDLE, Kind.EMAIL, Kind.PATH, Kind.NAME)}
    if barred and not rule.until_consent and not what.borrowed and not what.is_general:
        return _speaks_of(what, rule) and not barred.isdisjoint({*what.stems, *(slot.value for slot in what.slots)})
    return _speaks_of(what, rule) and (not named or on_it)
