"""Sorting one session's events among its agents."""

from agentscore_core.model.session import Session
from agentscore_core.readers.fields import Fields, first, label
from agentscore_core.readers.formats.copilot_cli.agent import Agent
from agentscore_core.readers.formats.copilot_cli.results import Results

_MAX_DEPTH = 8


class Events:
    def __init__(self) -> None:
        self._results = Results()
        self.main = Agent(self._results)
        self._subagents: dict[str | None, Agent] = {}  # by their own ids, and by those of the calls that started them
        self._seen: set[str | None] = {None}
        self._has_gap = False

    def add(self, kind: str, data: Fields, event: Fields) -> None:
        event_id = label(event.get("id"))
        if event_id and event_id in self._seen:
            return
        self._seen.add(event_id)
        self._has_gap |= label(event.get("parentid")) not in self._seen
        timestamp = self.main.builder.time(event.get("timestamp"))
        self.main.builder.note_time(timestamp)
        agent_id = label(event.get("agentid"))
        if kind == "subagent.started":
            agent = self._subagent(label(data.get("toolcallid")), agent_id)
            agent.session.agent = label(first(data, "agentname", "agentdisplayname"))
        elif kind in ("subagent.completed", "subagent.failed"):
            self._results.end_subagent(label(data.get("toolcallid")), failed=kind == "subagent.failed")
        elif kind == "result":  # the last line of `--output-format json`
            self.main.builder.name(event.get("sessionid"))
        else:
            parent_id = label(data.get("parenttoolcallid"))
            agent = self._subagent(parent_id, agent_id) if parent_id or agent_id else self.main
            agent.add(kind, data, timestamp)

    def finish(self) -> Session:
        self._results.finish()
        # Some versions chain events to ones that they never write, so a gap alone shows no loss.
        if self._has_gap and not all(call.has_result for call in self.main.session.actions()):
            self.main.builder.warn("Events are missing from the log, so results may be too.", partial=True)
        for agent in dict.fromkeys(self._subagents.values()):
            if agent.builder.finish().partial:
                self.main.builder.note_incomplete_subagent()
            if agent.started_by and agent.session.turns:
                agent.started_by.subagent = agent.session
            elif any(agent.session.actions()):
                self.main.builder.warn("The call that started a subagent is missing from the log.", partial=True)
        return self.main.builder.finish()

    def _subagent(self, call_id: str | None, agent_id: str | None) -> Agent:
        agent = self._subagents.get(agent_id) or self._subagents.get(call_id)
        if agent is None:
            call, depth = self._results.find(call_id or agent_id)
            agent = Agent(self._results, call if depth < _MAX_DEPTH else None, depth + 1)
            agent.builder.name(agent_id or call_id)
        self._subagents.update({key: agent for key in (agent_id, call_id) if key})
        return agent
