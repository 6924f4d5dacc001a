"""Joining two views of one agent: what its code states, and what is overheard in its traffic with the model."""

from agentscore_core import Action, Reply
from agentscore_core.traffic.duplicate_calls import Sighting, Source, Unseen, sighting
from agentscore_core.traffic.events import Answered, Called, Event, Text
from agentscore_sdk.journal import Journal


class Merger:
    """A prompt, call or reply that is in both views is recorded once. Where they differ, the code's account wins."""

    def __init__(self, journal: Journal, *, trust_only_stated_prompts: bool = False) -> None:
        self._journal = journal
        self._distrust = trust_only_stated_prompts
        self._stated_prompt = ""  # one that the traffic has yet to repeat
        self._is_opening = False  # a prompt was stated, and the model has not answered yet
        self._requested = Unseen()  # by the model, and not yet run by the code
        self._answered = Unseen()  # in this turn, and not stated by the code
        self._overheard: dict[str, Sighting] = {}  # by their keys
        self._twins: dict[str, Sighting] = {}  # by the key of a stated call
        self._has_ending: dict[str, bool] = {}  # by the key of an overheard call that the code stated too

    def stated(self, event: Event) -> None:
        with self._journal.lock:
            match event:
                case Text("prompt", text):
                    self._stated_prompt, self._is_opening = text.strip(), True
                    self._answered = Unseen()
                case Text("reply", text) if self._was_just_said(text):
                    return
                case Called(key, call) if twin := self._take_twin(sighting(key, call, Source.SDK)):
                    self._twins[key] = twin
                    event = self._joined(twin, call)
                case Answered(key, call) if key in self._twins:
                    event = self._joined(self._twins[key], call)
            self._journal.add(event)

    def overheard(self, event: Event) -> None:
        with self._journal.lock:
            match event:
                case Text("prompt", text):
                    is_stated = text.strip() == self._stated_prompt
                    event = event if self._opens_a_turn(text) else Text("context", text)
                    if is_stated:
                        return
                case Text("reply"):
                    self._is_opening = False
                case Called(key, call):
                    self._is_opening = False
                    self._overheard[key] = sighting(key, call, Source.TRAFFIC)
                    self._requested.add(self._overheard[key])
                case Answered(key, call) if key in self._has_ending:
                    if self._has_ending[key] or not call.has_result:
                        return
                case Answered(key, call) if seen := self._overheard.get(key):
                    seen.call = call
                    self._requested.discard(seen)
                    self._answered.add(seen)
            self._journal.add(event)

    def _opens_a_turn(self, prompt: str) -> bool:
        """The model gets the stated prompt too, perhaps inside a template or after some history."""
        if self._stated_prompt and self._stated_prompt in prompt:
            self._stated_prompt = ""
        elif not (self._distrust or self._is_opening):
            self._answered = Unseen()
            return True
        return False

    def _take_twin(self, new: Sighting) -> Sighting | None:
        """Both views are live, so a call that is only starting can't be one that has had its result."""
        return self._requested.take(new) or (None if new.call.outcome == "unfinished" else self._answered.take(new))

    def _joined(self, twin: Sighting, call: Action) -> Answered:
        """Only the arguments that the model gave are kept: a framework adds its own, which may hold anything."""
        params = {name: call.params.get(name, value) for name, value in twin.call.params.items()}
        self._has_ending[twin.key] = call.has_result
        source = call if call.has_result or twin.is_awaited else twin.call
        return Answered(twin.key, source.model_copy(update={"params": params}))

    def _was_just_said(self, text: str) -> bool:
        turn = self._journal.last_turn
        last = turn.steps[-1] if turn and turn.steps else None
        return isinstance(last, Reply) and last.text.strip() == text.strip()
