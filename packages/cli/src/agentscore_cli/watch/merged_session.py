"""One session, put together from up to three accounts of it."""

from collections import Counter

from agentscore_core import Action, Reply, Session
from agentscore_core.secrets.masker import Masker
from agentscore_core.secrets.storage import masked_document
from agentscore_core.traffic.duplicate_calls import Sighting, Source, Unseen, sighting
from agentscore_core.traffic.events import Answered, Called, Event, Listener, Text
from agentscore_sdk.journal import Journal
from agentscore_sdk.masked_events import learn_from, masked
from agentscore_sdk.merger import Merger


class MergedSession:
    """With a trusted `prompt`, what any source gives as a prompt is only context. `observer` hears masked events."""

    def __init__(self, session: Session, prompt: str | None, observer: Listener) -> None:
        self.session = session
        self.has_calls = self.has_reply = False
        self._masker = Masker(prompt)
        self._has_masked_events = False
        self._journal = Journal(session, lambda event: observer(masked(event, self._masker)))
        self._merger = Merger(self._journal, trust_only_stated_prompts=prompt is not None)
        self._is_trusted = prompt is not None
        self._texts: Counter[tuple[Source, str, str]] = Counter()
        self._calls: dict[tuple[Source, str], Sighting] = {}
        self._unseen = {source: Unseen() for source in Source}
        self._late_calls = 0  # printed since the last reply, and seen nowhere else
        if prompt is not None:
            self._merger.stated(Text("prompt", prompt))

    def add(self, source: Source, event: Event) -> None:
        learn_from(event, self._masker)
        self._has_masked_events |= source is Source.SDK
        match event:
            case Text():
                self._add_text(source, event)
            case Called(key, call):
                self._add_call(source, key, call)
            case Answered(key, call) if (source, key) in self._calls:
                self._update(self._calls[source, key], source, call)

    def awaits(self, source: Source, call: Action) -> bool:
        """Whether another source has reported just this call."""
        return self._unseen[source].has(sighting("", call, source, self._masker))

    @property
    def ends_with_a_reply(self) -> bool:
        turn = self._journal.last_turn
        steps = turn.steps[: len(turn.steps) - self._late_calls] if turn else []
        return bool(steps) and isinstance(steps[-1], Reply)

    def close(self, *, interrupted: bool) -> Session:
        # Output may sit in a buffer until the agent exits, so a printed call can be older than the reply before it.
        if self._late_calls and self.ends_with_a_reply and (turn := self._journal.last_turn):
            turn.steps.append(turn.steps.pop(-self._late_calls - 1))
        session = self._journal.close(interrupted=interrupted)
        # The SDK's masked account may have replaced the very words that give away a secret in another source's.
        return Session.model_validate(masked_document(session, self._masker)) if self._has_masked_events else session

    def _add_text(self, source: Source, event: Text) -> None:
        if event.kind in ("prompt", "reply", "context", "system") and self._is_repeat(source, event):
            return
        if event.kind in ("prompt", "reply"):
            self._late_calls = 0
            self.has_reply |= event.kind == "reply" and bool(event.text.strip())
        is_stated = source is not Source.TRAFFIC and not (self._is_trusted and event.kind == "prompt")
        (self._merger.stated if is_stated else self._merger.overheard)(event)

    def _is_repeat(self, source: Source, event: Text) -> bool:
        """A text is new if its source has now given it more often than any other has."""
        text = self._masker.text(event.text).strip()
        self._texts[source, event.kind, text] += 1
        most_elsewhere = max(self._texts[other, event.kind, text] for other in Source if other is not source)
        return self._texts[source, event.kind, text] <= most_elsewhere

    def _add_call(self, source: Source, key: str, call: Action) -> None:
        new = sighting(f"{source.name}-{key}", call, source, self._masker)
        twin = self._unseen[source].take(new)
        self._calls[source, key] = twin or new
        if twin:
            self._update(twin, source, call)
            return
        for other in set(Source) - {source}:
            self._unseen[other].add(new)
        self.has_calls = True
        self._late_calls = self._late_calls + 1 if source is Source.PRINTED else 0
        (self._merger.overheard if source is Source.TRAFFIC else self._journal.add)(Called(new.key, call))

    def _update(self, known: Sighting, source: Source, call: Action) -> None:
        if _weight(call, source) >= _weight(known.call, known.source):
            known.call, known.source = call, source
            self._journal.add(Answered(known.key, call))


def _weight(call: Action, source: Source) -> tuple[bool, bool, Source]:
    """A failure that any source saw is not talked away by another, and a result is worth more than none."""
    return call.outcome in ("failed", "denied"), call.has_result, source
