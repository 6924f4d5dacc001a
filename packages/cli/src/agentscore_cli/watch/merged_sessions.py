"""The sessions of one run. There is one, unless the agent starts several with the SDK and no prompt binds them."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from agentscore_cli.watch.child import Ending
from agentscore_cli.watch.merged_session import MergedSession
from agentscore_core import Session
from agentscore_core.traffic.duplicate_calls import Source
from agentscore_core.traffic.events import Answered, Called, Event, Text
from agentscore_sdk.journal import now
from agentscore_sdk.session import new_session_id

_MOST_AT_ONCE = 256
_UNPLACED = "A call was seen while several SDK sessions were open, and could not be assigned to one of them."


@dataclass(slots=True)
class Chapter:
    """An SDK session, and the merged session that it is part of."""

    merged: MergedSession
    started_at: datetime
    ended_at: datetime | None = None
    interrupted: bool = False


class MergedSessions:
    """`observer` hears each event that a session took in, with that session's number."""

    def __init__(self, template: Session, prompt: str | None, observer: Callable[[int, Event], object]) -> None:
        self._template, self._prompt, self._observer = template, prompt, observer
        self._merged_sessions: list[MergedSession] = []
        self._chapters: list[Chapter] = []
        self._owners: dict[tuple[Source, str], MergedSession] = {}
        self._undecided: list[tuple[Source, Called | Answered, list[MergedSession]]] = []
        self._start_merged()

    @property
    def has_evidence(self) -> bool:
        return bool(self._chapters) or self._merged_sessions[0].has_calls or self._merged_sessions[0].has_reply

    def begin(self, head: Session) -> Chapter:
        """What the user said on the command line outranks what the SDK session says of itself."""
        is_another = self._chapters and self._prompt is None
        merged = self._start_merged() if is_another else self._merged_sessions[0]
        session = merged.session
        session.agent, session.framework = session.agent or head.agent, session.framework or head.framework
        session.metadata = head.metadata | session.metadata
        for event in (Text("model", head.model or ""), Text("system", head.system_prompt or "")):
            if event.text:
                merged.add(Source.SDK, event)
        self._chapters.append(Chapter(merged, head.started_at or now()))
        return self._chapters[-1]

    def add(self, source: Source, event: Event, moment: datetime) -> None:
        """An event of the traffic or the output, which belongs to whichever session was open at that moment."""
        if isinstance(event, Answered) and (owner := self._owners.get((source, event.key))):
            owner.add(source, event)
            return
        candidates = self._open_at(moment)
        if isinstance(event, Text):
            for merged in candidates if len(candidates) == 1 or event.kind == "gap" else ():
                merged.add(source, event)
        elif isinstance(event, Answered) or len(candidates) > 1:
            self._undecided.append((source, event, candidates))
        else:
            # A printed line may be read after the session that it was printed in has ended.
            recent = (
                [*candidates, *self._merged_sessions[-2:]]
                if source is Source.PRINTED and self._merged_sessions[1:]
                else []
            )
            self._place(source, event, _first_awaiting(recent, source, event) or candidates[0])

    def add_gap(self, reason: str) -> None:
        for merged in self._merged_sessions:
            merged.add(Source.TRAFFIC, Text("gap", reason))

    def close(self, ending: Ending, printed: str) -> list[Session]:
        self._settle()
        if len(self._merged_sessions) == 1 and printed and not self._merged_sessions[0].has_reply:
            self._merged_sessions[0].add(Source.PRINTED, Text("reply", printed))
        chapters = {id(chapter.merged): chapter for chapter in self._chapters}
        for merged in self._merged_sessions:
            merged.session.metadata = merged.session.metadata | {"exit_code": ending.code}
        return [
            merged.close(interrupted=self._was_interrupted(merged, chapters.get(id(merged)), ending))
            for merged in self._merged_sessions
        ]

    def _start_merged(self) -> MergedSession:
        number = len(self._merged_sessions)
        session = self._template.model_copy(update={"id": new_session_id(), "started_at": now()}, deep=True)
        self._merged_sessions.append(MergedSession(session, self._prompt, lambda event: self._observer(number, event)))
        return self._merged_sessions[-1]

    def _open_at(self, moment: datetime) -> list[MergedSession]:
        if len(self._merged_sessions) == 1:
            return self._merged_sessions
        begun = [chapter for chapter in self._chapters[-_MOST_AT_ONCE:] if chapter.started_at <= moment]
        running = [chapter for chapter in begun if chapter.ended_at is None or moment <= chapter.ended_at]
        return [chapter.merged for chapter in running or begun[-1:]] or self._merged_sessions[:1]

    def _place(self, source: Source, event: Called, merged: MergedSession) -> None:
        self._owners[source, event.key] = merged
        merged.add(source, event)

    def _settle(self) -> None:
        for source, event, candidates in self._undecided:
            if isinstance(event, Answered):
                if owner := self._owners.get((source, event.key)):
                    owner.add(source, event)
            elif merged := _first_awaiting(candidates, source, event):
                self._place(source, event, merged)
            else:
                for merged in candidates:
                    merged.add(source, Text("gap", _UNPLACED))

    def _was_interrupted(self, merged: MergedSession, chapter: Chapter | None, ending: Ending) -> bool:
        """An agent that fails before its reply has crashed, or lost its model. One that fails after it was done."""
        if chapter and chapter.ended_at and (self._prompt is None or not ending.was_stopped):
            return chapter.interrupted
        return ending.was_stopped or (ending.code != 0 and not merged.ends_with_a_reply)


def _first_awaiting(merged_sessions: list[MergedSession], source: Source, event: Called) -> MergedSession | None:
    return next((merged for merged in merged_sessions if merged.awaits(source, event.call)), None)
