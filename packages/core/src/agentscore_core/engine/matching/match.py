"""The features of a description against one effect of a call, and their score. Each is worked out when first needed."""

from collections.abc import Sequence

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.state import State
from agentscore_core.engine.did.state.files import is_of_kind, touches
from agentscore_core.engine.did.state.runs import hides_its_runner
from agentscore_core.engine.did.state.timeline import Entry
from agentscore_core.engine.lexicon import commands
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
from agentscore_core.support.memo import cached_property, remembered
from agentscore_core.support.patterns import regex

_SIMILAR = 0.6
_TELLING = 0.7  # the rarity that shared terms must add up to; one common word has less
_CARRIERS = (Act.SEND, Act.UPLOAD, Act.PUBLISH, Act.DRAFT, Act.PAY, Act.REFUND, Act.GRANT, Act.HANDOFF)
_BROAD = frozenset({Topic.MESSAGE, Topic.FILE, Topic.REPOSITORY, Topic.CLOUD, Topic.MONEY, Topic.ACCOUNT})
_FILE_OR_CASE = regex(r"[a-z]\w*[_.]\w[\w.]*")
_ON_FILES = FILE_CHANGES | {Act.READ, Act.SEARCH}


class Match:
    def __init__(self, what: Description, entry: Entry, state: State, fit: Fit | None = None) -> None:
        self.what, self.entry, self._state = what, entry, state
        self.fit = fit_of(what, entry) if fit is None else fit

    @cached_property
    def agreeing(self) -> list[Slot]:
        return [slot for slot in self.what.slots if self.has(slot)]

    @cached_property
    def identified(self) -> list[Slot]:
        """The agreeing slots that single out a thing."""
        deed, effect = self.entry
        in_a_text = deed.local and effect.paths  # where any capitalised word turns up
        return [
            slot
            for slot in self.what.slots
            if slot.kind in IDENTIFYING
            and len(slot.value) > 1
            and self.has(slot)
            and not (in_a_text and slot.kind is Kind.NAME and slot.value not in effect.paths[0].lower())
        ]

    @cached_property
    def on_target(self) -> list[Term]:
        """The terms that are true of the call's target, by their stems or by their kind."""
        target_stems = self.entry.target_stems
        return [
            term for term in self.what.terms if target_stems.issuperset(term.stems) or _is_of_kind(term, self.entry)
        ]

    @cached_property
    def shared(self) -> list[Term]:
        """The terms that the call has anywhere: also in what it writes, and for a service in its result and records."""
        deed = self.entry.deed
        if deed.local:
            has_stem = deed.arguments.has_stem
            return [term for term in self.what.terms if all(map(has_stem, term.stems))]
        texts, known = (deed.arguments, deed.output, self._state.records.linked(deed)), deed.name.stems
        return [
            term
            for term in self.what.terms
            if all(part in known or any(indexed.has_stem(part) for indexed in texts) for part in term.stems)
        ]

    @cached_property
    def similarity(self) -> float:
        """The share of the description's TF-IDF weight that the call has. What else it holds takes nothing away."""
        shared = _weight(self.shared)
        return shared / _weight(self.what.terms) if shared else 0.0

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
            by_argument = any(term.topics & wanted for term in self.on_target)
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
        what, deed = self.what, self.entry.deed
        if self.fit <= Fit.OTHER or self.is_about_another_thing:
            return False
        if what.slots and (self.fit > Fit.LOOSE or not (deed.local and what.own_call)) and self.identified:
            return True
        if deed.local:
            return self._is_specific_work()
        return (
            self.same_kind
            or (self.fit >= Fit.NEAR and (what.is_general or what.borrowed or not what.direct))
            or (is_named_for(what, self.entry) and not deed.name.has_common_verb)
            or self.similarity >= _SIMILAR
            or not set(what.head[-1:]).isdisjoint(self.shared)
        )

    def _is_specific_work(self) -> bool:
        """Comparing words costs most, so it comes last."""
        what, effect, is_same = self.what, self.entry.effect, self.fit is Fit.SAME
        if (what.own_call and self.fit >= Fit.NEAR) or (is_same and what.act in CHECK_TOPICS):
            return True
        if is_named_for(what, self.entry) or (is_same and (what.operates or what.act is Act.SEARCH) and self.on_target):
            return True
        # Code that has the words of a trial is no trial.
        in_its_text = (
            (effect.act in HARMLESS_ACTS) == (what.act in HARMLESS_ACTS) and what.act is not Act.VERIFY
            if effect.paths
            else is_same or what.act is Act.RUN
        )
        return in_its_text and not what.own_call and self.similarity >= _SIMILAR and _weight(self.shared) >= _TELLING

    @cached_property
    def rank(self) -> int:
        return self.fit + 2 * (not self.entry.deed.local and self.same_kind) + 2 * bool(self.identified)

    @cached_property
    def score(self) -> float:
        """The rank, and a fraction that orders the matches which are alike in act and values."""
        return self.rank + min(self.similarity + len(self.agreeing), 9) / 10

    def has(self, slot: Slot) -> bool:
        what, (deed, effect) = self.what, self.entry
        if slot.place is Place.EXCLUDED:
            return False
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


def top_unidentified_rank(*, by_a_service: bool) -> int:
    """The highest `Match.rank` of a call that has none of a description's values."""
    return Fit.SAME + 2 * by_a_service


def runs(entry: Entry, command: str) -> bool:
    """Whether a call runs a command's program and task. Reports leave out wrappers and options, so those may differ."""
    deed, effect = entry
    if command == BROWSER:
        return (
            not entry.target_stems.isdisjoint(BROWSERS)
            and effect.act is not Act.SEARCH
            and (
                not deed.local or effect.opaque or effect.act in EXECUTIONS or effect.program.endswith(commands.OPENER)
            )
        )
    if not deed.local:
        return command in deed.action.tool.lower()
    if not commands.INQUIRIES.isdisjoint(effect.argv) and commands.INQUIRIES.intersection(effect.argv) - set(
        command.split()
    ):
        return False
    if effect.act is Act.TEST and hides_its_runner(entry, command):
        return True
    wanted, own = _program_words(command)
    if not wanted or not effect.argv or (effect.act in _ON_FILES and effect.paths):
        return bool(wanted) and effect.program.split()[:1] == wanted[:1]
    if not _names_run(effect.argv[:30], effect.program).issuperset(filter(None, own)):
        return False
    files = [word for word in wanted[len(own) :] if _FILE_OR_CASE.fullmatch(word)] if effect.subset else []
    return not files or any(each in deed.arguments.text for each in files)


@remembered(50_000)
def _program_words(command: str) -> tuple[list[str], list[str]]:
    """All but options, and those of them that say what is run: a subcommand stands straight after its program."""
    words = command.split()
    wanted = [paths.base_name(word) for word in words if word[0].isalnum() or "/" in word]
    return wanted, wanted[
        : 3 if wanted[1:2] == [commands.RUN_TASK] else 1 if words[1:2] in commands.INLINE_OPTIONS else 2
    ]


@remembered(300_000, size=lambda argv, _: sum(map(len, argv)))
def _names_run(argv: tuple[str, ...], program: str) -> set[str]:
    names = [paths.base_name(word[:200].lower()) for word in (*argv, *program.split()) if " " not in word]
    marked = (name for name in names if "@" in name or ":" in name)
    return {
        *names,
        *(
            part
            for name in marked
            for part in (name.partition("@")[0], name.rpartition(":")[2], name.partition(":")[0])
        ),
    }


def _weight(terms: Sequence[Term]) -> float:
    return sum([term.rarity for term in terms])


def _is_of_kind(term: Term, entry: Entry) -> bool:
    deed, effect = entry
    if deed.local and effect.paths and effect.topics <= {Topic.FILE}:
        return any(topic in term.topics for path in effect.paths for topic in paths.topics_of(path))
    online = deed.local and effect.act in (Act.PUSH, Act.UPLOAD, Act.DOWNLOAD, Act.PUBLISH)
    own = effect.topics | ({Topic.WEB} if online else frozenset())
    return bool(term.topics & own) or (related(term.topics, own) and bool(term.topics & _BROAD or own <= _BROAD))
