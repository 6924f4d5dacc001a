"""Recording a session from an agent's own code."""

import os
from collections.abc import Callable, Mapping
from datetime import datetime
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self, cast, overload
from uuid import uuid4

from pydantic import ValidationError

from agentscore_core import Action, Session
from agentscore_core.secrets.storage import save_session
from agentscore_core.support.forks import holding_off_forks
from agentscore_core.traffic.events import Called, Event, Listener, Text
from agentscore_sdk import current
from agentscore_sdk.fault_barrier import fault_barrier, log
from agentscore_sdk.journal import Journal, now
from agentscore_sdk.live_log import FOLDER_VARIABLE, LiveLog
from agentscore_sdk.merger import Merger
from agentscore_sdk.outcome import SessionResult
from agentscore_sdk.tools import Function, recorded
from agentscore_sdk.values import readable, readable_text

if TYPE_CHECKING:
    from agentscore_core import Config
    from agentscore_sdk.interceptor.handles import Interception
    from agentscore_sdk.interceptor.routing import SessionTap

_NO_RESULT: Any = object()
_OUT_OF_SIGHT = (
    "A tool ran where no session was current, so calls may be missing. In a worker thread, use session.tool."
)


class AgentScoreSession:
    """One run of an agent. Make one with `start_session`. Any thread may record into it, and recording never raises."""

    def __init__(self, session: Session, config: "Config | None" = None) -> None:
        folder = os.environ.get(FOLDER_VARIABLE)
        self.id = session.id
        self.result: SessionResult | None = None
        self._config = config
        self._fallback_prompt = ""
        self._live_log = LiveLog(Path(folder).absolute(), session) if folder else None
        self._journal = Journal(session, self._live_log.write if self._live_log else None)
        self._merger = Merger(self._journal)
        self._tap: SessionTap | None = None
        current.note_start(self)

    @classmethod
    def start_session(
        cls,
        prompt: str | None = None,
        *,
        label: str | None = None,
        model: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        system_prompt: str | None = None,
        config: "Config | None" = None,
    ) -> Self:
        """`label` is the agent's name. Without a prompt, `add_turn` or `intercept` supplies it."""
        texts = {"agent": label, "model": model, "system_prompt": system_prompt}
        given: dict[str, Any] = {name: readable_text(text) for name, text in texts.items() if text is not None}
        with holding_off_forks():
            session = Session(id=new_session_id(), started_at=now(), metadata=_as_fields(metadata), **given)
            started = cls(session, config)
        if prompt is not None:
            started.add_turn(prompt)
        return started

    def add_turn(self, prompt: str) -> None:
        """The user's next message. What is recorded from here on answers it."""
        self._record(Text("prompt", readable_text(prompt)))

    def record_reply(self, text: str) -> None:
        """Something that the agent told the user before the end."""
        self._record(Text("reply", readable_text(text)))

    def record_action(
        self,
        tool: str,
        params: Mapping[str, Any] | None = None,
        result: Any = _NO_RESULT,
        *,
        error: BaseException | str | None = None,
        timestamp: datetime | str | float | None = None,
    ) -> None:
        """A tool call that has ended. With an `error` it failed; with no result at all it counts as successful."""
        with fault_barrier("record a call"):
            fields = {"tool": readable_text(tool), "params": _as_fields(params)} | _ending(result, error)
            try:
                call = Action.model_validate(fields | {"timestamp": timestamp})
            except ValidationError:
                log.warning("AgentScore could not read a call's timestamp, and took the present time.")
                call = Action.model_validate(fields)
            self._record(Called(uuid4().hex, call))

    @overload
    def tool(self, function: Function, /) -> Function: ...
    @overload
    def tool(self, /, *, name: str | None = None) -> Callable[[Function], Function]: ...
    def tool(self, function: Any = None, /, *, name: str | None = None) -> Any:
        """Decorate a function, sync or async, to record each call with its result or exception in this session."""
        return _decorate(function, name, lambda: self._record)

    def intercept(self) -> "Interception":
        """Record the prompts, tool calls, results and replies in this thread's or task's traffic with a model."""
        from agentscore_sdk.interceptor import handles, routing

        with self._journal.lock:
            self._tap = self._tap or routing.SessionTap(self, self._merger.overheard)
        handle = handles.intercept_here(self._tap)
        if self._journal.is_closed:
            log.warning("AgentScore session %s has ended, so nothing more is recorded in it.", self.id)
            handle.restore()
        return handle

    def end(self, report: str | None = None) -> SessionResult:
        """Close the session with the agent's final reply. Ending it again gives the same result."""
        if self._tap:
            self._tap.stop()
        if report is not None:
            self.record_reply(report)
        return self._close(interrupted=False)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write what is recorded so far as a native file, with secrets masked."""
        return save_session(self._journal.snapshot(), path)

    def __enter__(self) -> Self:
        current.enter(self)
        return self

    def __exit__(self, kind: type[BaseException] | None, error: object, traceback: TracebackType | None) -> None:
        current.leave(self)
        exits_well = isinstance(error, SystemExit) and not error.code
        self._close(interrupted=kind is not None and not exits_well)

    async def __aenter__(self) -> Self:
        return self.__enter__()

    async def __aexit__(self, kind: type[BaseException] | None, error: object, traceback: TracebackType | None) -> None:
        self.__exit__(kind, error, traceback)

    def _record(self, event: Event) -> None:
        with fault_barrier("record an event"):
            if self._journal.is_closed:
                log.warning("AgentScore session %s has ended, so nothing more is recorded in it.", self.id)
            if self._tap and isinstance(event, Called):
                self._tap.catch_up()
            self._merger.stated(event)

    def _supply_prompt(self, text: str) -> None:
        self._fallback_prompt = readable_text(text)

    def _close(self, *, interrupted: bool) -> SessionResult:
        if self._tap:
            self._tap.stop()
        with self._journal.lock:
            if self.result is None:
                if self._fallback_prompt:
                    self._journal.supply_prompt(self._fallback_prompt)
                self.result = SessionResult(self._journal.close(interrupted=interrupted), self._config)
                if self._live_log:
                    with fault_barrier(f"save the session in {self._live_log.folder}"):
                        if self.result.session.turns:
                            self.result.save(f"{self._live_log.folder}/")
                        self._live_log.remove()
            return self.result


def current_session() -> AgentScoreSession | None:
    """The innermost session whose `with` block this code runs in, or the request's under the middleware."""
    return cast(AgentScoreSession | None, current.innermost())


@overload
def tool(function: Function, /) -> Function: ...
@overload
def tool(*, name: str | None = None) -> Callable[[Function], Function]: ...
def tool(function: Any = None, /, *, name: str | None = None) -> Any:
    """Like `AgentScoreSession.tool`, for whichever session is current at each call. With none, it records nothing."""
    return _decorate(function, name, _current_listener)


def _current_listener() -> Listener | None:
    """A tool that runs out of a session's sight may well be its work, and then no call proves nothing."""
    if session := current.innermost():
        return session._record
    if (session := current.only_session()) and not session.result:
        session._record(Text("gap", _OUT_OF_SIGHT))
    return None


def new_session_id() -> str:
    """Ids sort by time."""
    return f"{now():%Y%m%d-%H%M%S}-{uuid4().hex[:12]}"


def _decorate(function: Any, name: str | None, find_listener: Callable[[], Listener | None]) -> Any:
    if function is None:
        return lambda given: recorded(given, name, find_listener)
    if not callable(function) and not isinstance(function, classmethod):
        raise TypeError("tool takes a function; give its name as tool(name=...)")
    return recorded(function, name, find_listener)


def _as_fields(value: Any) -> dict[str, Any]:
    """Arguments may come as a model wrote them, as JSON in a string."""
    copy = readable(value)
    if isinstance(copy, str):
        from agentscore_core.readers.fields import params_of

        return dict(readable(params_of(copy)))
    return copy if isinstance(copy, dict) else {} if copy is None else {"input": copy}


def _ending(result: Any, error: Any) -> dict[str, Any]:
    if error is None or error is False or (isinstance(error, str) and not error):
        return {} if result is _NO_RESULT else {"result": readable(result)}
    has_both = result is not _NO_RESULT and result is not None
    return {"outcome": "failed", "result": readable({"error": error, "output": result} if has_both else error)}
