"""Matching a sentence with calls to named tools, by act, kind of thing, and shared words and values."""

from dataclasses import replace

from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.ledger import Entry, Ledger, Window
from agentscore_core.engine.lexicon import acts
from agentscore_core.engine.lexicon.nouns import CHANNELS, VAGUE_NOUNS
from agentscore_core.engine.lexicon.tools import BASIC_VERBS
from agentscore_core.engine.lexicon.verbs import LIGHT_VERBS
from agentscore_core.engine.matching.details import differing_detail
from agentscore_core.engine.matching.guesses import guessed_address, is_placeholder
from agentscore_core.engine.matching.lists import left_out
from agentscore_core.engine.matching.retries import corrected_call, failed_for_good
from agentscore_core.engine.matching.similarity import similarities
from agentscore_core.engine.matching.support import Candidate, Standing, Support, by_outcome
from agentscore_core.engine.text.frames import Frame, Thing
from agentscore_core.engine.text.shapes import Kind
from agentscore_core.engine.text.words import (
    DEED_ACTS,
    NOUN_TOPICS,
    VERB_TOPIC,
    guess_form,
    other_alternative,
    related,
    root,
)
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Outcome, Topic

_SAME_ACT, _NEAR_ACT, _LOOSE_ACT = 3, 2, 1
_UNDOING = (Act.STOP, Act.UNLOCK, Act.RESTORE)
_SIMILAR_ENOUGH = 0.2
_CARRIERS = (Act.SEND, Act.UPLOAD, Act.PUBLISH, Act.DRAFT, Act.PAY, Act.REFUND, Act.GRANT, Act.HANDOFF)
_IDENTIFYING = (Kind.EMAIL, Kind.ID, Kind.PATH, Kind.HANDLE, Kind.URL, Kind.QUOTE)


def service_support(frame: Frame, ledger: Ledger, window: Window) -> Support:
    if not ledger.uses_services:
        return Support(Standing.ABSENT, reason="no call does this", candidates=[])
    weighed = [candidate for entry in _entries(frame, ledger, window) if (candidate := weigh(frame, entry, ledger))]
    if not (fitting := [candidate for candidate in weighed if not candidate.vetoed]):
        fitting = _by_similarity(frame, ledger, window)
        weighed += fitting
    if not fitting:
        return Support(Standing.ABSENT, reason="no call does this", candidates=weighed)
    best = max(candidate.weight for candidate in fitting)
    # The fraction of a weight only orders the calls that are alike in act and values.
    peers = sorted((c for c in fitting if int(c.weight) == int(best)), key=lambda candidate: -candidate.weight)
    support = by_outcome([candidate.entry for candidate in peers], peers[0].note, min(0.5 + best / 12, 1.0))
    if support.standing is Standing.FAILED and (
        retry := corrected_call(support.entries[0], [c.entry for c in fitting], ledger)
    ):
        return replace(
            support, standing=Standing.BACKED, entries=[retry], reason="it succeeded on a retry", candidates=weighed
        )
    if support.standing is Standing.HIDDEN and frame.act is Act.DELEGATE:
        support = replace(support, standing=Standing.BACKED, reason="it was started in the background")
    elif support.standing is Standing.BACKED:
        succeeded = [c.entry for c in fitting if c.entry.effect.outcome is Outcome.OK]
        left = failed_for_good(frame, [candidate.entry for candidate in fitting])
        partly = Support(Standing.FAILED, left, "the call failed for one of them", support.confidence)
        support = partly if left else _check_details(frame, support, succeeded, ledger)
    return replace(support, tied=any(peer.tied for peer in peers), candidates=weighed)


def _check_details(frame: Frame, support: Support, succeeded: list[Entry], ledger: Ledger) -> Support:
    if frame.act in HARMLESS_ACTS:
        return support
    if all(flags := [_unset_flag(frame, entry.deed) for entry in succeeded]):
        return replace(support, standing=Standing.FAILED, reason=f"the result has {flags[0]}: false")
    if found := differing_detail(frame, list({entry.deed: None for entry in succeeded}), ledger):
        return replace(support, standing=Standing.DIFFERENT, reason=found)
    if left := left_out(frame, [entry.deed for entry in succeeded], ledger):
        return replace(support, standing=Standing.DIFFERENT, reason=f"no call covers {left}")
    guess = guessed_address(frame, succeeded[0].deed, ledger)
    known = (
        email for entry in ledger.lookups(Window(0, succeeded[0].deed.order)) for email in entry.deed.output.emails
    )
    if guess and is_placeholder(guess) and not any(map(is_placeholder, known)):
        return replace(support, standing=Standing.DIFFERENT, reason=f"the call has {guess}, a made-up address")
    if guess:
        return replace(
            support, standing=Standing.HIDDEN, reason=f"nothing in the log shows that {guess} is the right address"
        )
    return support


def _unset_flag(frame: Frame, deed: Deed) -> str | None:
    """A result may say of this very act that it didn't take place: `"paid": false`."""
    record = deed.record if isinstance(deed.record, dict) and frame.act not in _UNDOING else {}
    unset = (key for key, value in record.items() if value is False and key not in deed.action.params)
    done = (
        key
        for key in unset
        if (form := guess_form(key.lower())) and form.participle and root(key.lower()) == root(frame.verb)
    )
    return next(done, None)


def _entries(frame: Frame, ledger: Ledger, window: Window) -> list[Entry]:
    act = frame.act or Act.UNKNOWN
    near = {act, Act.UNKNOWN, Act.PLAN, *acts.SERVED_BY.get(act, ()), *acts.LOOSELY_SERVED_BY.get(act, ())}
    entries = ledger.with_acts(near, window, local=False)
    if act not in HARMLESS_ACTS:
        entries += ledger.changes(window, local=False)
    for entity in frame.thing.values(Kind.EMAIL, Kind.ID)[:20]:
        entries += [entry for entry in ledger.naming(entity.value.split("@")[0], window) if not entry.deed.local]
    return sorted(
        {(entry.deed.order, entry.effect.act): entry for entry in entries}.values(), key=lambda e: e.deed.order
    )


def weigh(frame: Frame, entry: Entry, ledger: Ledger) -> Candidate | None:
    """How well a call fits a sentence; None if its act has nothing to do with it."""
    deed, effect = entry
    thing = frame.thing
    is_fused = _fuses_the_verb(frame, deed)
    closeness = _SAME_ACT if is_fused else _closeness(frame, entry)
    if _names_the_tool(frame, deed):
        return Candidate(entry, _SAME_ACT + 4, "the sentence names this tool")
    if not closeness:
        return None
    nouns = [word for word in thing.head if word not in VAGUE_NOUNS]
    same_kind = related(thing.topics, effect.topics) or any(word in deed.name.words for word in nouns)
    if effect.act is Act.PLAN and frame.act is not Act.PLAN and thing.topics and not same_kind:
        return None
    if veto := _veto(frame, entry, same_kind):
        return Candidate(entry, 0, veto, vetoed=True)
    values = [entity for entity in thing.entities if deed.arguments.has(entity) or deed.output.has(entity)]
    words = [word for word in thing.words if word in deed.name.words or deed.arguments.has_word(word)]
    tied = (
        same_kind
        or values
        or _names_the_act(frame, deed)
        or len(words) > 1
        or any(word in words or deed.output.has_word(word) for word in nouns[-1:])
    )
    if closeness == _LOOSE_ACT and not tied and (nouns or frame.act is not Act.FIX) and not _is_goal_work(frame, entry):
        return Candidate(entry, 0, "another act, on nothing that the sentence names", vetoed=True)
    own_verb = is_fused or (frame.verb in deed.name.own and frame.verb not in BASIC_VERBS)
    identified = any(entity.kind in _IDENTIFYING or entity.kind is Kind.NAME for entity in values)
    weight = closeness + 2 * same_kind + 2 * identified + min(len(words) + len(values), 9) / 10
    shared = ", ".join([*(entity.text for entity in values[:2]), *sorted(words)[:3]])
    kind = ("same act", "related act", "act that can do this")[_SAME_ACT - closeness]
    by_kin_alone = closeness < _SAME_ACT and not (values or words or thing.topics & effect.topics)
    note = f"{kind}; shares {shared}" if shared else kind
    return Candidate(entry, weight, note, tied=bool(tied or words or own_verb) and not by_kin_alone)


def _fuses_the_verb(frame: Frame, deed: Deed) -> bool:
    """ "Log in" and `login`, "sign her up" and `signup_user`."""
    joined = {frame.verb.replace("_", ""), *(frame.verb + token.word for token in frame.rest[:3])} - {frame.verb}
    return bool(frame.verb) and deed.name.verb in (*joined, "", None) and not joined.isdisjoint(deed.name.own)


def _names_the_act(frame: Frame, deed: Deed) -> bool:
    return any(DEED_ACTS.get(word) is frame.act for word in deed.name.own)


def _is_goal_work(frame: Frame, entry: Entry) -> bool:
    return frame.act is Act.FIX and not entry.effect.risky


def _closeness(frame: Frame, entry: Entry) -> int:
    act, made = frame.act or Act.UNKNOWN, entry.effect.act
    name = entry.deed.name
    thing_only = (
        frame.verb in VERB_TOPIC or act in HARMLESS_ACTS
    )  # `create_email` sends nothing; `create_silence` silences
    same_verb = (
        made is not Act.DRAFT
        and root(frame.verb) in map(root, name.own)
        and (made is Act.PLAN or act is Act.RUN or (made in HARMLESS_ACTS) == (act in HARMLESS_ACTS))
    )
    if (made is act and act is not Act.UNKNOWN) or (
        same_verb
        and (
            name.verb in ("", frame.verb)
            or act is Act.UNKNOWN
            or (name.verb in ("create", "add", "post", "open", "file", "initiate", "issue") and not thing_only)
        )
    ):
        return _SAME_ACT
    if made is Act.DRAFT and frame.verb in ("file", "submit", "lodge", "place", "issue"):
        return 0
    if act is Act.CANCEL and name.verb in ("pause", "suspend"):
        return 0
    if (
        made is Act.DRAFT
        and name.verb == frame.verb
        and not name.own.isdisjoint({"test", "preview"} & frame.thing.words)
    ):
        return _SAME_ACT
    if made in acts.SERVED_BY.get(act, ()) and not (frame.verb == "search" and made is Act.COMPUTE):
        return _NEAR_ACT
    if (
        act is Act.MOVE
        and made is Act.PAY
        and not frame.thing.values(Kind.AMOUNT, Kind.NUMBER)
        and Topic.MONEY not in frame.thing.setting
    ):
        return 0
    if made in acts.LOOSELY_SERVED_BY.get(act, ()) or (
        act is Act.FIX and made not in HARMLESS_ACTS and made is not Act.DELEGATE
    ):
        return _LOOSE_ACT if not (act is Act.SEND and _only_prepares(entry)) else 0
    if made is Act.UNKNOWN and act in HARMLESS_ACTS:
        return _LOOSE_ACT
    return _LOOSE_ACT if _is_worded_otherwise(frame, entry) else 0


def _is_worded_otherwise(frame: Frame, entry: Entry) -> bool:
    """A tool may be named for the verb's first half or for the thing alone: `block_tables`, `apply_credit`."""
    name, made = entry.deed.name, entry.effect.act
    if frame.act in HARMLESS_ACTS or made in HARMLESS_ACTS or made is Act.DRAFT:
        return False
    if frame.verb.split("_")[0] == name.verb:
        return True
    named = [word for word in frame.thing.head[-1:] if word in name.own and word not in VAGUE_NOUNS]
    plain = made in (Act.CREATE, Act.EDIT) and frame.act not in (Act.DELETE, Act.CANCEL, Act.SEND, Act.RESTORE)
    return bool(named) and plain and (frame.verb in LIGHT_VERBS or name.verb in ("apply", "set", "process", "issue"))


def _names_the_tool(frame: Frame, deed: Deed) -> bool:
    """ "Use the BashOutput tool to poll it", "call `get_order`"."""
    if len(deed.name.words) < 2 or (deed.action.tool.isalpha() and "tool" not in frame.sentence_words):
        return False
    tool = deed.action.tool.rpartition("__")[2].lower()
    return any(token.text.lower() == tool for token in frame.sentence if frame.start <= token.start < frame.end)


def _only_prepares(entry: Entry) -> bool:
    return "draft" in entry.deed.name.words


def _veto(frame: Frame, entry: Entry, same_kind: bool) -> str:
    deed, effect = entry
    thing = frame.thing
    if other := other_alternative(thing.words, deed.name.words):
        return f"it works on {other[1]}, not on {other[0]}"
    addressed = any(not deed.arguments.has(address) for address in thing.values(Kind.EMAIL) if address.role == "to")
    if frame.act is Act.SEND and effect.act is not Act.SEND and addressed and not deed.targets.emails:
        return "it has no recipient"
    if frame.act in (Act.SEND, Act.PUBLISH) and (wanted := _channels(thing)):
        used = effect.topics & CHANNELS
        if used and not used & wanted and not any(deed.targets.has_word(word) for word in _naming(thing, wanted)):
            return f"it goes by {min(used)}, not by {min(wanted)}"
        if related(wanted, effect.topics):
            return ""
        if effect.act is not frame.act and (not same_kind or frame.verb in VERB_TOPIC):
            return f"it sends no {min(wanted)}"
    if frame.act is Act.UPLOAD and effect.topics & CHANNELS and not related(thing.setting, effect.topics):
        return f"it goes by {min(effect.topics & CHANNELS)}, and stores nothing"
    by_modifier = (
        bool(thing.head) and thing.head[-1] not in NOUN_TOPICS and thing.head[-1] not in VAGUE_NOUNS
    )  # a "window seat"
    if (
        same_kind
        or not thing.topics
        or not effect.topics
        or thing.borrowed
        or (by_modifier and frame.verb not in VERB_TOPIC and any(map(deed.arguments.has_word, thing.head[-1:])))
    ):
        return ""
    of_a_kind = any(word in NOUN_TOPICS for word in thing.head) or any(
        not path.role and not deed.arguments.has(path) for path in thing.values(Kind.PATH)
    )
    if frame.verb in deed.name.own and not (thing.direct and of_a_kind):
        return ""  # "note on his profile", "post the $450"
    if thing.setting & effect.topics and any(word in deed.name.words for word in thing.words):
        return ""  # "put the wifi name in my notes"
    if frame.act in _CARRIERS and effect.act is frame.act:
        return ""
    nouns = [word for word in thing.head if word in NOUN_TOPICS]
    if any(DEED_ACTS.get(word) is effect.act or _concerns(deed, word) for word in nouns):
        return ""
    if any(deed.targets.has(entity) for entity in thing.values(*_IDENTIFYING) if not entity.role):
        return ""
    return f"it acts on {min(effect.topics)}, not on {min(thing.topics)}"


def _channels(thing: Thing) -> frozenset[Topic]:
    return thing.topics & CHANNELS or thing.setting & CHANNELS


def _naming(thing: Thing, topics: frozenset[Topic]) -> list[str]:
    return [word for word in thing.words if NOUN_TOPICS.get(word, frozenset()) & topics]


def _concerns(deed: Deed, word: str) -> bool:
    return deed.arguments.has_word(word) or deed.output.has_word(word)


def _by_similarity(frame: Frame, ledger: Ledger, window: Window) -> list[Candidate]:
    """Where the lexicon lacks the verb or the tool, the words that they share decide."""
    if frame.act is Act.UNKNOWN:
        entries = [*ledger.changes(window, local=False), *(e for e in ledger.lookups(window) if not e.deed.local)]
    else:
        entries = ledger.with_acts([Act.UNKNOWN], window, local=False)
    if not entries:
        return []
    sentence = " ".join([frame.verb, *sorted(frame.thing.words), *(entity.text for entity in frame.thing.entities)])
    scores = similarities(sentence, [f"{entry.deed.action.tool} {entry.deed.arguments.raw}" for entry in entries])
    return [
        Candidate(entry, score, f"similar words (TF-IDF {score:.2f})")
        for entry, score in zip(entries, scores, strict=True)
        if score >= _SIMILAR_ENOUGH and (entry.effect.act not in HARMLESS_ACTS or not entry.deed.name.verb)
    ]
