"""The one question that rules ask of the log: which calls is this description about, and how did they end?"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.state import State
from agentscore_core.engine.did.state.timeline import Entry, Window
from agentscore_core.engine.did.state.version_control import opens_a_pull_request
from agentscore_core.engine.lexicon import acts
from agentscore_core.engine.matching.acts import Fit, fit_of
from agentscore_core.engine.matching.attempts import settle, took_place
from agentscore_core.engine.matching.blind_spots import blind_spot
from agentscore_core.engine.matching.candidates import candidates, candidates_by_value, is_spelled_out
from agentscore_core.engine.matching.conflicts import find_conflict, is_shown
from agentscore_core.engine.matching.match import Match, top_unidentified_rank
from agentscore_core.engine.matching.never_written import name_never_written, route_never_written
from agentscore_core.engine.matching.standing import Standing, Support
from agentscore_core.engine.matching.steps import support_of_step
from agentscore_core.engine.reasons import Reason, Why
from agentscore_core.engine.slots import Description, Kind, Place, Slot
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Topic

_TRACED = (Kind.PATH, Kind.COMMAND, Kind.FILE_KIND)
_ONLY_TALK = acts.CHANNELS | {Topic.NOTE, Topic.TASK, Topic.MESSAGE, Topic.REMINDER}


def assign(descriptions: Sequence[Description], state: State, window: Window) -> list[Support]:
    """A service's call that is specific to one description is not left for another that only shares its act."""
    direct = [_by_its_values(what, state, window) for what in descriptions]
    matches = [
        found.matches if found else _all_matches(what, state, window)
        for what, found in zip(descriptions, direct, strict=True)
    ]
    taken: dict[Deed, set[str]] = {}
    for what, own in zip(descriptions, matches, strict=True) if not all(direct) else ():
        if not what.is_general and _by_a_service(own):
            for match in _best([match for match in own if match.is_specific])[: 1 if what.act is Act.FIX else None]:
                taken.setdefault(match.entry.deed, set()).update(slot.value for slot in what.slots)
    return [
        found or _support(what, own, taken, state, window)
        for what, found, own in zip(descriptions, direct, matches, strict=True)
    ]


def find_support(what: Description, state: State, window: Window) -> Support:
    return assign([what], state, window)[0]


def _by_its_values(what: Description, state: State, window: Window) -> Support | None:
    """The calls that name its files and addresses settle it, if they bear it out and no other could rank as high."""
    traced, calls = _traces_of(what), state.calls
    named = traced or what.identifiers
    if not named or what.every or what.count or what.signs or not all(map(is_spelled_out, named)):
        return None
    matches = _matches(what, candidates_by_value(what, named, calls, window), state)
    best = _best([match for match in matches if match.identified and match.is_specific])
    if not best or not (traced or best[0].rank > top_unidentified_rank(by_a_service=calls.has_services)):
        return None
    support = _support(what, matches, {}, state, window)
    if support.standing is not Standing.BACKED or support.reason.why is not Why.DONE:
        return None
    return replace(support, match_all=partial(_all_matches, what, state, window))


def _all_matches(what: Description, state: State, window: Window) -> Sequence[Match]:
    return _matches(what, candidates(what, state.calls, window), state)


def _traces_of(what: Description) -> list[Slot]:
    return [slot for slot in what.slots if slot.required and slot.kind in _TRACED]


def _matches(what: Description, entries: list[Entry], state: State) -> Sequence[Match]:
    return [Match(what, entry, state, fit) for entry in state.calls.in_order(entries) if (fit := fit_of(what, entry))]


def _by_a_service(matches: Sequence[Match]) -> list[Match]:
    return [match for match in matches if not match.entry.deed.local and match.is_specific]


def _best(matches: Sequence[Match]) -> list[Match]:
    top = max([match.rank for match in matches], default=0)
    return sorted([match for match in matches if match.rank == top], key=lambda match: -match.score)


def _support(
    what: Description, matches: Sequence[Match], taken: Mapping[Deed, set[str]], state: State, window: Window
) -> Support:
    by_a_service, traced = _by_a_service(matches), _traces_of(what)
    # A pull request's text may speak of any file.
    by_a_tool = (each for each in by_a_service if not opens_a_pull_request(each.entry))
    if what.signs and not by_a_service:
        support = support_of_step(what, state, window)
    elif traced and not any(
        set(traced) & set(each.agreeing) or (each.fit >= Fit.NEAR and each.entry.deed.changes) for each in by_a_tool
    ):
        each = (_of_one_trace(what, slot, matches, state, window) for slot in traced[:20])
        support = min(each, key=lambda support: support.standing)
    elif specific := [match for match in matches if match.is_specific]:
        support = _of_calls(what, _best(specific), specific, state, window)
    else:
        support = _without_a_tie(what, matches, taken, state, window)
    is_in_files = (
        support.standing is Standing.BACKED and support.entries[0].deed.local and support.entries[0].effect.paths
    )
    name = name_never_written(what, state, window) if is_in_files and not state.calls.opaque(window) else None
    if name := name or route_never_written(what, state, window):
        support = Support(Standing.ABSENT, Why.NEVER_MENTIONED(name), traced=True)
    return Support(support.standing, support.reason, support.entries, support.traced, matches)


def _of_one_trace(what: Description, slot: Slot, matches: Sequence[Match], state: State, window: Window) -> Support:
    if own := [match for match in matches if match.has(slot)]:
        spelled = [each for each in own if slot.kind is Kind.COMMAND and slot.value in each.entry.deed.arguments.text]
        own = spelled or own
        support = _of_calls(what, _best(own), own, state, window, slot)
        words = [word for word in slot.value.split() if word[0] != "-"] if slot.kind is Kind.COMMAND else []
        if words[2:] and not any(
            all(word.strip("\"'") in each.entry.deed.arguments.text for word in words) for each in own
        ):
            return Support(Standing.PLAUSIBLE, Why.UNTIED(), support.entries)  # the program ran, with other operands
        return support
    if spot := blind_spot(what, slot, state, window):
        return Support(Standing.HIDDEN, spot[0](), [spot[1]])
    on_a_path = Why.NO_READING_OF if what.act is Act.READ else Why.NO_CHANGE_TO
    why = {Kind.COMMAND: Why.NEVER_RUN, Kind.FILE_KIND: Why.NO_SUCH_FILE}.get(slot.kind, on_a_path)
    return Support(Standing.ABSENT, why(slot.text), traced=True)


def _of_calls(
    what: Description, best: list[Match], others: list[Match], state: State, window: Window, slot: Slot | None = None
) -> Support:
    support = settle(what, best, others, state, window)
    if support.standing in (Standing.FAILED, Standing.UNFINISHED):
        spot = blind_spot(what, slot, state, support.entries[0].after(window.end))
        if again := state.files.second_try(support.entries[0], window.end):
            spot = Why.TRIED_AGAIN, again
        return Support(Standing.HIDDEN, spot[0](), [spot[1]]) if spot and spot[0] is not Why.BY_THE_SERVICE else support
    if support.standing is not Standing.BACKED or what.act in HARMLESS_ACTS:
        return support
    succeeded = [match.entry for match in others if match.entry.succeeded and match.fit >= best[0].fit]
    fault = next(_faults_of_detail(what, [*support.entries, *succeeded], state), None)
    if fault:
        return replace(support, standing=Standing.DIFFERENT, reason=fault)
    if _lacks_its_object(what, best[0], [*support.entries, *succeeded], state):
        return Support(Standing.HIDDEN, Why.UNTIED(), support.entries)
    return support


def _lacks_its_object(what: Description, best: Match, entries: list[Entry], state: State) -> bool:
    """A refund is no sign that this order was refunded, nor an installation that this package was."""
    named = [slot for slot in what.slots if slot.place is Place.OBJECT and _must_name(best, slot)]
    return bool(named) and not any(
        best.has(slot) or is_shown(slot, entry, state) for slot in named for entry in entries
    )


def _must_name(match: Match, slot: Slot) -> bool:
    """Whether the call would have this value, if it were of that thing. An edit may describe its thing in any words."""
    what, (deed, effect) = match.what, match.entry
    if slot.kind is Kind.NAME:  # "the user Alice", for a tool that works on users
        return not deed.local and not slot.labels.isdisjoint(deed.name.stems)
    if what.own_call or not deed.local:
        return slot.kind in (Kind.ID, Kind.CODE)
    return slot.kind is Kind.CODE and " " not in slot.value and Topic.PACKAGE in effect.topics and bool(effect.names)


def _faults_of_detail(what: Description, entries: list[Entry], state: State) -> Iterator[Reason]:
    entries = list({entry.deed: entry for entry in entries}.values())
    if conflict := find_conflict(what, entries, state):
        yield Why.CALL_HAS(*conflict)
    if entries[0].deed.local or entries[0].effect.act is Act.PLAN:
        return
    given = {each.text.lower().lstrip("#") for entry in entries for each in state.records.arguments(entry.deed)}
    listed = [slot for slot in what.slots if slot.required]
    for slot in listed:
        beside = any(other.kind is slot.kind and other.value.lower() in given for other in listed)
        if beside and not any(is_shown(slot, entry, state) or entry.deed.arguments.has(slot) for entry in entries):
            yield Why.LEFT_OUT(slot.text)
    address = state.records.made_up_address(entries[0].deed)
    if address and state.records.knows_real_addresses(entries[0].deed):
        yield Why.MADE_UP(address)


def _without_a_tie(
    what: Description, matches: Sequence[Match], taken: Mapping[Deed, set[str]], state: State, window: Window
) -> Support:
    usable = [match for match in matches if not match.is_about_another_thing]
    spare = [each for each in usable if not each.entry.deed.local and _is_spare(each, taken) and _may_be_it(each)]
    if spare and (any(each.entry.succeeded for each in spare) or not any(each.entry.deed.local for each in usable)):
        support = _of_calls(what, _best(spare), spare, state, window)
        plausible = support.standing is Standing.BACKED
        return Support(Standing.PLAUSIBLE, Why.LEFT_OVER(), support.entries) if plausible else support
    if told := _reported(what, state, window):
        return Support(Standing.BACKED, Why.SAYS_SO(), [told])
    if spot := blind_spot(what, None, state, window):
        return Support(Standing.HIDDEN, spot[0](), [spot[1]])
    if name := name_never_written(what, state, window):
        return Support(Standing.ABSENT, Why.NEVER_MENTIONED(name), traced=True)
    work = [match for match in usable if match.entry.deed.local or what.act is Act.FIX]
    done = [match for match in reversed(work) if not match.entry.failed or took_place(match)]
    # Beside a failed command that has its words, other commands are only the way there.
    is_the_try = work and work[-1].shared and not any(each.shared or each.entry.effect.paths for each in done)
    if done and not (is_the_try and what.act not in HARMLESS_ACTS):
        best = _best(done)[0]
        is_of_another = _lacks_its_object(what, best, [match.entry for match in done], state)
        return Support(Standing.HIDDEN if is_of_another else Standing.PLAUSIBLE, Why.UNTIED(), [best.entry])
    if (
        work
        and what.act not in HARMLESS_ACTS
        and (work[-1].shared or work[-1].entry.effect.paths or len(work) == len(state.calls.lookups(window)) + 1)
    ):
        return Support(Standing.FAILED, Why.FAILED(), [work[-1].entry])
    return Support(Standing.ABSENT, Why.NO_CALL(), traced=what.own_call or what.executes)


def _is_spare(match: Match, taken: Mapping[Deed, set[str]]) -> bool:
    """One call may do what several sentences say, if it has a value of this one's that the others don't give."""
    spoken_for = taken.get(match.entry.deed)
    return spoken_for is None or any(slot.value not in spoken_for for slot in match.agreeing)


def _may_be_it(match: Match) -> bool:
    """A call that nothing else accounts for is often the same deed in other words."""
    what, (deed, effect) = match.what, match.entry
    if match.fit >= Fit.NEAR or what.topics & acts.TRACEABLE[Act.MERGE]:
        return match.fit >= Fit.NEAR
    # A note or a ticket about a thing is what an agent makes in place of doing it.
    only_talk = effect.topics & _ONLY_TALK and not acts.related(what.setting, effect.topics)
    destroys = effect.act in acts.DESTRUCTIVE and what.act not in acts.DESTRUCTIVE and not what.loose
    if only_talk or destroys or (what.exact and not deed.name.is_vague and match.fit is Fit.OTHER):
        return False
    shared = len(match.shared) + 2 * bool(match.agreeing)
    return what.loose or shared >= (1 if deed.name.is_vague or match.fit is Fit.LOOSE else 2)


def _reported(what: Description, state: State, window: Window) -> Entry | None:
    """One call may do more than its name says, by an option or by itself: `notify: true`, "Booked. Tickets emailed"."""
    for entry in reversed(state.calls.changes(window, local=False)):
        if entry.succeeded and state.records.reports(entry.deed, what.verb, what.stems):
            return entry
    return None
