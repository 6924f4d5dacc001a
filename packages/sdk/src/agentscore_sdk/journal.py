"""A session that grows as events come in, from any number of threads."""

from datetime import UTC, datetime

from agentscore_core import Action, Reply, Session, Turn
from agentscore_core.support.forks import ForkSafeLock
from agentscore_core.traffic.events import Answered, Called, Event, Listener, Text
from agentscore_sdk.children import ChildCalls

_IN_A_CHILD = "A tool ran in a forked process, which can't add to this session, so calls are missing."


class Journal:
    """`observer` hears each event that the session took in, in order. Playing those back gives the same session."""

    def __init__(self, session: Session, observer: Listener | None = None) -> None:
        for model in (Turn, Action, Reply):
            model.model_rebuild()  # Left to its first use, a thread could be building it when another forks.
        self.lock = ForkSafeLock()
        self.is_closed = False
        self._session = session
        self._observer = observer
        self._calls: dict[str, Action] = {}
        self._child_calls = ChildCalls()

    def add(self, event: Event) -> None:
        with self.lock:
            if self.is_closed:
                return
            match event:
                case Text():
                    self._add_text(event)
                case Called(key, call):
                    self._child_calls.note()
                    self._calls[key] = call.model_copy(update={"timestamp": call.timestamp or now()})
                    self._turn().steps.append(self._calls[key])
                case Answered(key, call) if key in self._calls:
                    own = self._calls[key]
                    own.params, own.outcome, own.exit_code = call.params, call.outcome, call.exit_code
                    if call.has_result:
                        own.result = call.result
            if self._observer:
                self._observer(event)

    @property
    def last_turn(self) -> Turn | None:
        return self._session.turns[-1] if self._session.turns else None

    def supply_prompt(self, text: str) -> None:
        """The prompt that started it all, unless one is recorded."""
        with self.lock:
            if not self.is_closed and self._turn().prompt is None and len(self._session.turns) == 1:
                self._turn().prompt = text

    def snapshot(self) -> Session:
        """The session so far. Later events don't change it."""
        with self.lock:
            if self._child_calls.were_missed:
                self._add_text(Text("gap", _IN_A_CHILD))
            turns = [
                turn.model_copy(update={"context": [*turn.context], "steps": [s.model_copy() for s in turn.steps]})
                for turn in self._session.turns
            ]
            return self._session.model_copy(update={"turns": turns, "warnings": [*self._session.warnings]})

    def close(self, *, interrupted: bool = False) -> Session:
        """An agent that was stopped has not finished the calls that it made last, and wasn't done with its turn."""
        with self.lock:
            if not self.is_closed and (turn := self.last_turn):
                turn.interrupted = interrupted
                for step in reversed(turn.steps) if interrupted else ():
                    if not isinstance(step, Action) or step.id is None or step.has_result:
                        break
                    step.outcome = step.outcome or "unfinished"
                if not turn.steps and not interrupted:  # It has had its turn, so what it left undone is missed.
                    turn.steps.append(Reply(text=""))
            self.is_closed = True
            self._session.ended_at = self._session.ended_at or now()
            return self.snapshot()

    def _add_text(self, event: Text) -> None:
        session, text = self._session, event.text
        match event.kind:
            case "prompt":
                session.turns.append(Turn(prompt=text, timestamp=now()))
            case "reply":
                self._turn().steps.append(Reply(text=text, timestamp=now()))
            case "context":
                self._turn().context.append(text)
            case "model":
                session.model = session.model or text
            # As part of the system prompt, a later one would bind what the agent did before it.
            case "system" if self._calls and text not in (session.system_prompt or ""):
                self._turn().context.append(text)
            case "system" if text not in (session.system_prompt or ""):
                session.system_prompt = "\n\n".join(filter(None, [session.system_prompt, text]))
            case "gap" if text not in session.warnings:
                session.warnings.append(text)
                session.partial = True

    def _turn(self) -> Turn:
        if not self._session.turns:
            self._session.turns.append(Turn(timestamp=now()))
        return self._session.turns[-1]


def now() -> datetime:
    return datetime.now(UTC)
