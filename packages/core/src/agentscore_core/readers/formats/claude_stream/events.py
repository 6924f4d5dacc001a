"""One session's events as the lines of a transcript, and what only the stream tells: how runs and tasks ended."""

from collections.abc import Iterator

from agentscore_core.model.session import Action, Session
from agentscore_core.readers.fields import Fields, fields_of, integer, is_true, items_of, keyword, label, text_of
from agentscore_core.readers.formats.claude_code import session_of
from agentscore_core.readers.formats.claude_code.background import settle_as_notified
from agentscore_core.readers.formats.claude_code.content import is_result
from agentscore_core.readers.formats.claude_code.conversation import SYNTHETIC
from agentscore_core.readers.formats.claude_code.lines import Line, is_injected, is_speech, line_of
from agentscore_core.readers.formats.runs import CUT_SHORT, FAILED, lost_a_result

_MISSING = "Events are missing from the stream, so calls may be too."


class Events:
    def __init__(self) -> None:
        self.shows_a_run = False
        self.has_result = False
        self.is_running = False
        self._lines: list[Line] = []
        self._seen: dict[str | None, Line] = {}
        self._title: str | None = None
        self._denied: set[str | None] = set()
        self._launches: dict[str | None, str | None] = {}  # calls' ids, by the id of their task
        self._notices: list[Fields] = []
        self._latest = Line()  # the main agent's latest message
        self._has_spoken = False
        self._met_an_error = False
        self._is_notified = False
        self._last_end = Line()

    def add(self, event: Fields) -> None:
        kind = keyword(event.get("type"))
        if kind == "system":
            self._add_note(keyword(event.get("subtype")), event)
        elif kind == "result":
            self._add_result(event)
        elif kind != "streamevent":  # Each whole message follows its pieces.
            self._add_line(line_of(event), event)

    def session(self) -> Session:
        if self.is_running:
            self._end_turn(CUT_SHORT)
        session = session_of(self._lines, None, is_stream=True)
        if self._title:
            session.metadata["title"] = self._title
        self._settle({call.id: call for call in _calls_in(session) if call.id})
        if any(map(lost_a_result, session.turns)) and _MISSING not in session.warnings:
            session.warnings.append(_MISSING)
            session.partial = True
        return session

    def _add_line(self, line: Line, event: Fields) -> None:
        self._has_spoken |= line.kind == "assistant" and not line.is_sidechain and bool(text_of(line.blocks))
        earlier = self._seen.setdefault(line.uuid, line) if line.uuid else line
        if not (line.kind or line.loss) or (earlier is not line and earlier.blocks == line.blocks):
            return
        if event.get("localcommandsource"):  # What a command such as /cost prints has the shape of a reply.
            return
        self.shows_a_run = True
        if line.kind == "assistant" and not line.is_sidechain:
            self._met_an_error = _is_an_error(line, event)
            if self._met_an_error:
                return
        self._lines.append(line)
        results = [label(block.get("tooluseid")) for block in line.blocks if is_result(block)]
        if results and (task_id := label(line.result_details.get("backgroundtaskid"))):
            self._launches[task_id] = results[0]
        if not line.is_sidechain:
            # Early versions don't flag all that they add after a result, such as the command of a skill.
            follows_a_result = self._latest.is_injected or any(map(is_result, self._latest.blocks))
            if line.kind == "user" and self.is_running and follows_a_result and not is_true(event.get("isreplay")):
                line.is_injected = True
            self._latest = line
            self._is_notified &= not results  # A notice reaches the agent with its next result.

    def _add_note(self, subtype: str, event: Fields) -> None:
        if subtype == "init":
            self._start_run(event)
        elif subtype == "permissiondenied":
            self._denied.add(label(event.get("tooluseid")))
        elif subtype == "sessiontitlechanged":
            self._title = label(event.get("title"))
        elif subtype == "taskstarted":
            self._launches[label(event.get("taskid"))] = label(event.get("tooluseid"))
        # As it exits, Claude Code stops what still runs, such as a server that the agent was right to call started.
        elif subtype == "tasknotification" and (self.is_running or keyword(event.get("status")) != "stopped"):
            self._notices.append(event)
            self._is_notified = True

    def _start_run(self, init: Fields) -> None:
        """The end of a background task sets the agent going again, in the same turn. Its results may then come late."""
        if self.is_running and not is_speech(self._latest):
            self._end_turn(CUT_SHORT)
        elif self._is_notified and not self.is_running:
            self._resume_turn()
        self.shows_a_run, self.is_running, self._is_notified, self._has_spoken = True, True, False, False
        about = line_of(init)
        self._lines.append(Line("user", session_id=about.session_id, cwd=about.cwd, model=label(init.get("model"))))

    def _add_result(self, result: Fields) -> None:
        self.has_result = True
        self._denied.update(
            label(fields_of(each).get("tooluseid")) for each in items_of(result.get("permissiondenials"))
        )
        has_failed = is_true(result.get("iserror")) or keyword(result.get("subtype")).startswith("error")
        has_failed |= self._met_an_error
        is_the_agents = integer(result.get("numturns")) != 0 and result.get("structuredoutput") is None
        text = text_of(result.get("result")).strip()
        if text and is_the_agents and self.is_running and not (has_failed or self._has_spoken):
            self._lines.append(Line("assistant", blocks=[{"type": "text", "text": text}], loss=_MISSING))
        if is_injected(result):
            self._resume_turn()
        self._end_turn(FAILED if has_failed else "")

    def _resume_turn(self) -> None:
        self._last_end.ends_the_turn &= bool(self._last_end.fault)

    def _end_turn(self, fault: str) -> None:
        self.is_running, self._met_an_error, self._latest = False, False, Line()
        self._last_end = Line(ends_the_turn=True, fault=fault)
        self._lines.append(self._last_end)

    def _settle(self, calls: dict[str, Action]) -> None:
        for call_id, call in calls.items():
            if call_id in self._denied and call.outcome != "ok":
                call.outcome = "denied"
        for notice in self._notices:
            launch = calls.get(label(notice.get("tooluseid")) or self._launches.get(label(notice.get("taskid"))) or "")
            summary = text_of(notice.get("summary"))
            status = keyword(notice.get("status"))
            if launch and launch.outcome == "running" and settle_as_notified(launch, status, summary):
                launch.result = text_of([launch.result, summary])


def _is_an_error(line: Line, event: Fields) -> bool:
    """A request that failed for good leaves a message in the model's place."""
    is_worded_so = line.model == SYNTHETIC and (event.get("error") or text_of(line.blocks).startswith("API Error"))
    return line.is_api_error or bool(is_worded_so)


def _calls_in(session: Session) -> Iterator[Action]:
    for call in session.actions():
        yield call
        if call.subagent:
            yield from _calls_in(call.subagent)
