"""One trajectory's steps, with its subagents."""

from datetime import datetime
from itertools import pairwise
from typing import Any

from agentscore_core.model.session import Action, Session
from agentscore_core.readers.builder import SessionBuilder
from agentscore_core.readers.calls import OpenCalls, call_of
from agentscore_core.readers.fields import (
    Fields,
    fields_of,
    first,
    integer,
    is_true,
    items_of,
    keyword,
    label,
    text_of,
)
from agentscore_core.readers.formats.atif.files import Folder
from agentscore_core.readers.formats.atif.results import give_result, share_screen, types_keys
from agentscore_core.readers.formats.atif.speech import is_injected, is_narration, writes_a_call
from agentscore_core.readers.formats.harness_steps import add_response, closes_the_run
from agentscore_core.readers.formats.harness_text import own_system_prompt, task_in
from agentscore_core.readers.formats.swe_agent.commands import call_for
from agentscore_core.readers.io.records import FormatError

_DEEPEST_SUBAGENT = 8
_MISSING_SUBAGENT = "A subagent's trajectory could not be read with its call, so its calls are missing."


class Trajectory:
    def __init__(self, fields: Fields, folder: Folder, depth: int = 0) -> None:
        self._fields = fields
        self._folder = folder
        self._depth = depth
        self._builder = SessionBuilder()
        self._open_calls = OpenCalls()
        self._by_id: dict[str | None, Action] = {}
        self._system: list[str] = []
        self._has_begun = False
        self._embedded: dict[str | int, Fields] = {}
        for number, child in enumerate(map(fields_of, items_of(fields.get("subagenttrajectories")))):
            key = label(first(child, "trajectoryid", "sessionid"))
            self._embedded[number if key is None or key in self._embedded else key] = child

    def read(self) -> Session:
        builder, steps = self._builder, self._fields.get("steps")
        if not isinstance(steps, list) or not steps:
            raise FormatError('not an ATIF trajectory: it has no list of "steps"')
        self._describe()
        builder.add_each(steps, "step", self._add)
        numbers = [each for step in steps if (each := integer(fields_of(step).get("stepid"))) is not None]
        if len(numbers) == len(steps) and any(later > earlier + 1 for earlier, later in pairwise(numbers)):
            builder.warn("Steps are missing from the trajectory, so calls may be too.", partial=True)
        if any(self._embedded.values()):
            builder.warn(_MISSING_SUBAGENT, partial=True)
        if following := label(self._fields.get("continuedtrajectoryref")):
            builder.warn(f"The run goes on in {following[:100]!r}, which is a session of its own.", partial=True)
            builder.interrupt(for_good=True)
        builder.session.system_prompt = "\n\n".join(filter(None, self._system)) or None
        return builder.finish()

    def _describe(self) -> None:
        session, agent = self._builder.session, fields_of(self._fields.get("agent"))
        session.agent, session.model = label(agent.get("name")), label(agent.get("modelname"))
        session.framework = session.agent
        extra = fields_of(agent.get("extra"))
        session.cwd = label(extra.get("cwd")) or next(map(label, items_of(extra.get("cwds"))), None)
        if identifier := label(first(self._fields, "trajectoryid", "sessionid")):
            part = label(extra.get("continuationindex"))
            session.id = f"{identifier}:cont-{part}" if part else identifier

    def _add(self, step: Fields) -> None:
        builder, session = self._builder, self._builder.session
        source, text = keyword(step.get("source")), text_of(step.get("message"))
        extra, observation = fields_of(step.get("extra")), step.get("observation")
        listed = fields_of(observation).get("results", observation)
        results = [_result(item) for item in (listed if isinstance(listed, list) else [listed]) if item]
        if is_true(step.get("iscopiedcontext")):
            self._add_copy(source, text, results)
            return
        timestamp = builder.time(step.get("timestamp"))
        session.started_at, session.ended_at = session.started_at or timestamp, timestamp or session.ended_at
        calls: list[Action] = []
        if source in ("agent", "assistant"):
            session.model = session.model or label(step.get("modelname"))
            calls = self._add_response(step, text, timestamp, is_answered=bool(results))
        elif step.get("toolcalls") or (text and not source):
            raise FormatError('its "source" is not "agent"' if source else 'it has no "source"')
        elif source == "user" and not (self._depth or is_injected(text) or is_true(extra.get("issidechain"))):
            builder.prompt(task_in(text), timestamp)
            self._has_begun = True
        elif source == "system" and not self._has_begun and not is_injected(text):
            self._system.append(own_system_prompt(text))
        elif text.startswith(("[Request interrupted by user", "<turn_aborted>")):
            builder.interrupt(for_good=False)
        else:
            builder.context(text)
            if text and source not in ("user", "system"):
                builder.note_unknown_role(source)
        if not extra.get("contextmanagement"):  # The subagents that write a summary do none of the work.
            self._add_results(results, calls, extra if len(calls) == 1 else {})

    def _add_copy(self, source: str, text: str, results: list[Fields]) -> None:
        """A step of an earlier file. Its task is not asked again, but the task's rules still bind."""
        if not self._depth:
            self._builder.warn("The run began in another file, which is a session of its own.", partial=True)
        if source == "system":
            self._system.append(own_system_prompt(text))
        elif source == "user" and not self._has_begun and not is_injected(text):
            self._system.append(task_in(text))
            self._has_begun = True
        else:
            self._builder.context("\n".join([text, *(text_of(result.get("content")) for result in results)]))

    def _add_response(self, step: Fields, text: str, timestamp: datetime | None, *, is_answered: bool) -> list[Action]:
        listed = step.get("toolcalls") or []
        calls = [_call(item, timestamp) for item in (listed if isinstance(listed, list) else [listed]) if item]
        calls = [call for call in calls if not self._is_repeat(call)]
        self._has_begun = True
        self._open_calls.start_batch()
        for call in calls:
            self._open_calls.add(call)
            if closes_the_run(call):
                call.outcome = None
        if not listed and writes_a_call(text, is_answered=is_answered):
            self._builder.warn("Calls are written as plain text, which can't be checked like calls.", partial=True)
        if is_true(fields_of(step.get("extra")).get("issidechain")):
            self._builder.context(text)
            text = ""
        add_response(self._builder, "" if listed and is_narration(text) else text, calls, timestamp)
        return calls

    def _is_repeat(self, call: Action) -> bool:
        """Some converters write a call again in the step that holds its result."""
        earlier = self._by_id.get(call.id) if call.id else None
        if earlier and not earlier.has_result and (earlier.tool, earlier.params) == (call.tool, call.params):
            return True
        self._by_id[call.id] = call
        return False

    def _add_results(self, results: list[Fields], calls: list[Action], extra: Fields) -> None:
        typed = [call for call in calls if types_keys(call)]
        if typed and len(results) == 1 and not results[0].get("subagenttrajectoryref"):
            share_screen(typed, results[0].get("content"))
            return
        # Results that name their call go first, so that the others fall to the calls that are left.
        for result in sorted(results, key=lambda result: label(result.get("sourcecallid")) is None):
            call_id = label(result.get("sourcecallid"))
            call = self._open_calls.find(call_id, None) if call_id or calls else None
            if call:
                self._builder.warn_each(give_result(call, result, extra))
            else:
                self._builder.context(text_of(result.get("content")))
                call = self._by_id.get(call_id) if call_id else next(reversed(calls), None)
                if call_id and not call:
                    self._builder.note_stray_result()
            references = result.get("subagenttrajectoryref") or []
            for reference in references if isinstance(references, list) else [references]:
                self._add_subagent(call, fields_of(reference))

    def _add_subagent(self, call: Action | None, reference: Fields) -> None:
        child = self._read_subagent(reference) if self._depth < _DEEPEST_SUBAGENT else None
        if child is None or (call is None and any(child.actions())):
            self._builder.warn(_MISSING_SUBAGENT, partial=True)
        elif child.partial:
            self._builder.warn("Calls may be missing from a subagent's trajectory.", partial=True)
        if call and child:
            if call.subagent:
                call.subagent.turns.extend(child.turns)
            else:
                call.subagent = child

    def _read_subagent(self, reference: Fields) -> Session | None:
        fields = self._embedded.pop(label(first(reference, "trajectoryid", "sessionid")) or "", None)
        fields = fields or self._folder.take(label(reference.get("trajectorypath")) or "")
        try:
            return Trajectory(fields, self._folder, self._depth + 1).read() if fields else None
        except FormatError:
            return None


def _result(item: Any) -> Fields:
    return fields_of(item) if isinstance(item, dict) else {"content": item}


def _call(item: Any, timestamp: datetime | None) -> Action:
    fields = fields_of(item)
    named = {"tool": fields.get("functionname"), "id": first(fields, "toolcallid", "id")}
    if not (call := call_of(fields | named, timestamp)):
        raise FormatError("a tool call has no name")
    if call.tool == "swe_agent_action" and isinstance(line := call.params.get("raw_action"), str):
        command = call_for(line.strip())
        call.tool, call.params = command.tool, command.params
    return call
