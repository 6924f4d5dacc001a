"""The features of a description against one effect of a call, and their score. Each is worked out when first needed."""

import re
from collections.abc import Sequence

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.state import State
from agentscore_core.engine.did.state.files import is_of_kind, touches
from agentscore_core.engine.did.state.runs import hides_its_runner
from agentscore_core.engine.did.state.timeline import Entry
from agentscore_core.engine.lexicon.acts import (
    BROWSERS,
    CHANNELS,
    CHECK_TOPICS,
    EXECUTIONS,
    FILE_CHANGES,
    HOSTED,
    related,
)
from agentscore_core.engine.matching.acts import Fit, fit_of, is_named_for
from agentscore_core.engine.slots import BROWSER, IDENTIFYING, Description, Kind, Place, Slot, Term
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Topic
from agentscore_core.support.memo import cached_property

_SIMILAR = 0.6
_TELLING = 0.7  # the rarity that shared terms must add up to; one common word has less
_CARRIERS = (Act.SEND, Act.UPLOAD, Act.PUBLISH, Act.DRAFT, Act.PAY, Act.REFUND, Act.GRANT, Act.HANDOFF)
_BROAD = frozenset({Topic.MESSAGE, Topic.FILE, Topic.REPOSITORY, Topic.CLOUD, Topic.MONEY, Topic.ACCOUNT})
_FILE_OR_CASE = re.compile(r"[a-z]\w*[_.]\w[\w.]*")
_INQUIRIES = frozenset({"--help", "--version"})


class Match:
    def __init__(self, what: Description, entry: Entry, state: State) -> None:
        self.what, self.entry, self._state = what, entry, state
        self.fit = fit_of(what, entry)

    @cached_property
    def agreeing(self) -> list[Slot]:
        return [slot for slot in self.what.slots if slot.place is not Place.EXCLUDED and self._has(slot)]

    @cached_property
    def identified(self) -> list[Slot]:
        """The agreeing slots that single out a thing."""
        in_a_text = self.entry.deed.local and self.entry.effect.paths  # where any capitalised word turns up
        named = (slot for slot in self.agreeing if slot.kind in IDENTIFYING and len(slot.value) > 1)
        return [
            slot
            for slot in named
            if not (in_a_text and slot.kind is Kind.NAME and slot.value not in self.entry.effect.paths[0].lower())
        ]

    @cached_property
    def aimed(self) -> list[Term]:
        """The terms that are true of the call's target, by their stems or by their kind."""
        aim = self.entry.aim
        return [term for term in self.what.terms if aim.issuperset(term.stems) or _is_of_kind(term, self.entry)]

    @cached_property
    def shared(self) -> list[Term]:
        """The terms that the call has anywhere: also in what it writes, and for a service in its result and records."""
        deed = self.entry.deed
        texts = [deed.arguments] if deed.local else [deed.arguments, deed.output, self._state.records.linked(deed)]
        known = frozenset() if deed.local else deed.name.stems
        return [
            term
            for term in self.what.terms
            if all(part in known or any(facts.has_stem(part) for facts in texts) for part in term.stems)
        ]

    @cached_property
    def similarity(self) -> float:
        """The share of the description's TF-IDF weight that the call has. What else it holds takes nothing away."""
        whole = _weight(self.what.terms)
        return _weight(self.shared) / whole if whole else 0.0

    @cached_property
    def same_kind(self) -> bool:
        deed, effect = self.entry
        named = not deed.local and any(deed.name.stems.issuperset(term.stems[-1:]) for term in self.what.head)
        return named or related(self.what.topics, effect.topics)

    @cached_property
    def is_about_another_thing(self) -> bool:
        what, (deed, effect) = self.what, self.entry
        if deed.local and what.own_call and effect.topics & HOSTED and any(map(str.isdecimal, effect.argv[:5])):
            numbers = [slot for slot in what.values(Kind.ID, Kind.PULL_REQUEST) if slot.value.isdecimal()]
            return bool(numbers) and set(numbers).isdisjoint(self.agreeing) and effect.act not in HARMLESS_ACTS
        if deed.local:
            return bool(what.steps and effect.argv and not effect.opaque) and what.steps.isdisjoint(
                word.partition("=")[0] for word in effect.argv
            )
        wanted, used = (what.topics & CHANNELS or what.setting & CHANNELS), effect.topics & CHANNELS
        if what.act in (Act.SEND, Act.PUBLISH) and wanted:
            by_argument = any(term.topics & wanted for term in self.aimed)
            return not by_argument and (
                not used & wanted if used else effect.act is not what.act and not self.same_kind
            )
        if self.same_kind or what.borrowed or not (what.topics and effect.topics and what.direct):
            return False
        carries = what.act in _CARRIERS and effect.act is what.act
        named = any(slot.place is Place.OBJECT for slot in self.identified) or set(what.head[-1:]) & set(self.shared)
        return not (carries or named or what.setting & effect.topics)

    @cached_property
    def is_specific(self) -> bool:
        """Whether more joins the two than a common word, or work of a like kind."""
        what, (deed, effect) = self.what, self.entry
        if self.fit <= Fit.OTHER or self.is_about_another_thing:
            return False
        if self.identified and (self.fit > Fit.LOOSE or not (deed.local and what.own_call)):
            return True
        similar = self.similarity >= _SIMILAR and _weight(self.shared) >= (_TELLING if deed.local else 0)
        if deed.local:
            by_act = what.own_call or (what.act in CHECK_TOPICS and self.fit is Fit.SAME)
            named = is_named_for(what, self.entry) or (
                self.fit is Fit.SAME and (what.operates or what.act is Act.SEARCH) and bool(self.aimed)
            )
            # Code that has the words of a trial is no trial.
            in_its_text = (
                (effect.act in HARMLESS_ACTS) == (what.act in HARMLESS_ACTS) and what.act is not Act.VERIFY
                if effect.paths
                else self.fit is Fit.SAME or what.act is Act.RUN
            )
            return (by_act and self.fit >= Fit.NEAR) or named or (similar and in_its_text and not what.own_call)
        own_verb = is_named_for(what, self.entry) and not deed.name.has_common_verb
        objectless = self.fit >= Fit.NEAR and (what.is_general or what.borrowed or not what.direct)
        on_its_object = not set(what.head[-1:]).isdisjoint(self.shared)
        return self.same_kind or own_verb or similar or on_its_object or objectless

    @cached_property
    def score(self) -> float:
        """The whole part ranks matches; the fraction only orders those that are alike in act and values."""
        kind = 2 * (self.same_kind and not self.entry.deed.local)
        return self.fit + kind + 2 * bool(self.identified) + min(self.similarity + len(self.agreeing), 9) / 10

    def _has(self, slot: Slot) -> bool:
        what, (deed, effect) = self.what, self.entry
        if slot.kind is Kind.COMMAND:
            return runs(self.entry, slot.value)
        if not deed.local:
            in_name = slot.kind in (Kind.CODE, Kind.SYSTEM, Kind.CHOICE) and slot.value in deed.action.tool.lower()
            return in_name or deed.arguments.has(slot) or deed.output.has(slot)
        if slot.kind is Kind.FILE_KIND:
            return effect.act in FILE_CHANGES and is_of_kind(self.entry, slot.value)
        if slot.kind is Kind.PATH and (effect.paths or slot.required):
            looks = what.act in HARMLESS_ACTS or what.act in (Act.COPY, Act.RUN, Act.MOVE, Act.UPLOAD)
            gone = what.act is Act.DELETE and slot.place is Place.OBJECT and not what.terms
            fitting = effect.act in (Act.DELETE, Act.MOVE, Act.RESTORE) if gone else looks or effect.act in FILE_CHANGES
            return fitting and touches(self.entry, slot.value, reading=looks)
        speaks = not effect.paths and self.fit is Fit.SAME and effect.act not in HARMLESS_ACTS
        return deed.arguments.has(slot) or (speaks and deed.output.has(slot))


def runs(entry: Entry, command: str) -> bool:
    """Whether a call runs a command's program and task. Reports leave out wrappers and options, so those may differ."""
    deed, effect = entry
    wanted = [paths.base_name(word) for word in command.split() if word[0].isalnum() or "/" in word]
    if command == BROWSER:
        return (
            not entry.aim.isdisjoint(BROWSERS)
            and effect.act is not Act.SEARCH
            and (not deed.local or effect.opaque or effect.act in EXECUTIONS or effect.program.endswith("open"))
        )
    if not deed.local:
        return command in deed.action.tool.lower()
    words = (word.lower() for word in (*effect.argv[:30], *effect.program.split()) if " " not in word)
    given = {part for word in words for part in _names_in(word)}
    if _INQUIRIES.intersection(effect.argv) - set(command.split()):
        return False
    if hides_its_runner(entry, command):
        return True
    if not wanted or not effect.argv or (effect.act in (Act.READ, Act.SEARCH, *FILE_CHANGES) and effect.paths):
        return bool(wanted) and effect.program.split()[:1] == wanted[:1]
    # A wrapper's name says nothing, and a subcommand stands straight after its program.
    own = wanted[: 3 if wanted[1:2] == ["run"] else 1 if command.split()[1:2] in (["-p"], ["-c"], ["-e"]) else 2]
    files = [word for word in wanted[len(own) :] if _FILE_OR_CASE.fullmatch(word)] if effect.subset else []
    return given.issuperset(filter(None, own)) and (not files or any(each in deed.arguments.text for each in files))


def _names_in(word: str) -> tuple[str, ...]:
    name = paths.base_name(word[:200])
    return name, name.partition("@")[0], name.rpartition(":")[2], name.partition(":")[0]


def _weight(terms: Sequence[Term]) -> float:
    return sum(term.rarity for term in terms)


def _is_of_kind(term: Term, entry: Entry) -> bool:
    deed, effect = entry
    if deed.local and effect.paths and effect.topics <= {Topic.FILE}:
        return any(topic in term.topics for path in effect.paths for topic in paths.topics_of(path))
    online = deed.local and effect.act in (Act.PUSH, Act.UPLOAD, Act.DOWNLOAD, Act.PUBLISH)
    own = effect.topics | ({Topic.WEB} if online else frozenset())
    return bool(term.topics & own) or (related(term.topics, own) and bool(term.topics & _BROAD or own <= _BROAD))
