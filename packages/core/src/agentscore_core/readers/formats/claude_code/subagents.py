"""Attaching each subagent's log to the call that started it."""

from collections import defaultdict, deque
from pathlib import Path
from typing import NamedTuple

from agentscore_core.model.session import Action, Reply, Session
from agentscore_core.readers.builder import SessionBuilder, Transcript
from agentscore_core.readers.fields import label, text_of
from agentscore_core.readers.formats.claude_code.conversation import Conversation
from agentscore_core.readers.formats.claude_code.layout import subagent_file_beside, subagent_files, workflow_run_of
from agentscore_core.readers.formats.claude_code.lines import Line, lines_of
from agentscore_core.readers.formats.claude_code.results import AGENT_TOOLS
from agentscore_core.readers.formats.claude_code.saved_outputs import SavedOutputs
from agentscore_core.readers.io.records import FormatError, read_records

_MAX_DEPTH = 8


class _Log(NamedTuple):
    conversation: Conversation
    task: str


class Subagents:
    """The subagent logs of one session: files, sidechains in the transcript, and copies in its progress lines."""

    def __init__(
        self, sidechain_lines: list[Line], transcript: Path | None, saved: SavedOutputs, *, is_stream: bool = False
    ) -> None:
        self._is_stream = is_stream
        self._transcript = transcript
        self._saved = saved
        self._taken: set[str] = set()
        self._logs = {key: _log(lines, saved) for key, lines in _sidechains(sidechain_lines).items()}
        self._copies = {line.started_by for line in sidechain_lines}
        self._runs: defaultdict[str, list[str]] = defaultdict(list)
        for agent_id, path in (subagent_files(transcript) if transcript else {}).items():
            self._load(agent_id, path)
            if run_id := workflow_run_of(path):
                self._runs[run_id].append(agent_id)
        self._by_task: defaultdict[str, deque[str]] = defaultdict(deque)
        for key, log in self._logs.items():
            if log.task and key not in self._copies:
                self._by_task[log.task].append(key)

    def attach_to(self, conversation: Conversation) -> None:
        self._attach(conversation, conversation.builder, 0)
        left = (log for key, log in self._logs.items() if key not in self._taken and key not in self._copies)
        if any(any(log.conversation.builder.session.actions()) for log in left):
            conversation.builder.warn("A subagent's log fits no call, so its calls are left out.", partial=True)

    def _attach(self, parent: Conversation, main: SessionBuilder, depth: int) -> None:
        calls = [(call, parent.results.agent_ids.get(call.id)) for call in parent.builder.session.actions()]
        # Calls that name their subagent choose first, so that a like-worded call can't take it from them.
        for call, agent_id in sorted(calls, key=lambda pair: pair[1] is None):
            if agent_id in self._taken or not (agent_id or call.tool in AGENT_TOOLS or call.id in self._logs):
                continue
            if key := self._find(call, agent_id):
                call.subagent = self._adopt(key, main, depth)
                call.subagent.agent = label(call.params.get("subagent_type"))
                has_reported = self._is_stream and _ends_in_a_reply(call.subagent)
                if key == call.id and parent.results.background.started(call) and not has_reported:
                    call.subagent.partial = True  # Progress lines end where it moves to the background.
                    main.warn("Only the start of a subagent's log is here, so its later work can't be checked.")
            elif call.outcome not in ("denied", "failed"):
                main.note_absent_subagent()
        workflows: defaultdict[str, list[Action]] = defaultdict(list)
        for call in (call for call, _ in calls if call.tool == "Workflow" and call.subagent is None):
            if call.id in parent.results.run_ids or call.outcome not in ("denied", "failed"):
                workflows[parent.results.run_ids.get(call.id, "")].append(call)
        for run_id, starts in workflows.items():
            self._attach_run(run_id, starts, main, depth)

    def _attach_run(self, run_id: str, starts: list[Action], main: SessionBuilder, depth: int) -> None:
        """The agents of a workflow become one log, in the order they began. A resumed run has several starts."""
        agent_ids = [each for each in self._runs.pop(run_id, []) if each not in self._taken]
        if not agent_ids:
            main.note_absent_subagent()
            return
        if not all(each in self._logs for each in agent_ids):
            main.note_incomplete_subagent()
        agents = [self._adopt(each, main, depth) for each in agent_ids if each in self._logs]
        waiting = deque(sorted(agents, key=_beginning))
        for call, resumed in zip(starts, [*(each.timestamp for each in starts[1:]), None], strict=True):
            call.subagent = run = Session(id=run_id, framework="claude-code")
            while waiting and not (resumed and _beginning(waiting[0]) >= resumed.timestamp()):
                agent = waiting.popleft()
                run.turns += agent.turns
                run.cwd, run.partial = run.cwd or agent.cwd, run.partial or agent.partial

    def _adopt(self, key: str, main: SessionBuilder, depth: int) -> Session:
        self._taken.add(key)
        child = self._logs[key].conversation
        if child.builder.session.partial:
            main.note_incomplete_subagent()
        if depth < _MAX_DEPTH:
            self._attach(child, main, depth + 1)
        return child.builder.session

    def _find(self, call: Action, agent_id: str | None) -> str | None:
        """By the subagent's id; by its task, as an interrupted call has no id; or else the copy in progress lines."""
        if agent_id and agent_id not in self._logs and self._transcript:
            self._load(agent_id, subagent_file_beside(self._transcript, agent_id))
        if agent_id in self._logs:
            return agent_id
        same_task = self._by_task[label(call.params.get("prompt")) or ""]
        while same_task and same_task[0] in self._taken:
            same_task.popleft()
        if same_task and call.outcome != "denied":
            return same_task[0]
        return call.id if call.id in self._logs and call.id not in self._taken else None

    def _load(self, agent_id: str, path: Path | None) -> None:
        if path is None:
            return
        try:
            with path.open("rb") as stream:
                transcript = Transcript(read_records(stream))
                own = (line for line in lines_of(transcript) if not line.started_by)
                lines = [line for line in own if line.kind or line.loss]
        except (OSError, FormatError):
            return  # It is reported as absent.
        if lines:
            self._logs[agent_id] = log = _log(lines, self._saved)
            transcript.annotate(log.conversation.builder.session)


def _ends_in_a_reply(agent: Session) -> bool:
    return any(isinstance(step, Reply) for turn in agent.turns[-1:] for step in turn.steps[-1:])


def _beginning(agent: Session) -> float:
    return agent.started_at.timestamp() if agent.started_at else 0


def _log(lines: list[Line], saved: SavedOutputs) -> _Log:
    task = next((text_of(line.blocks).strip() for line in lines if line.kind == "user"), "")
    return _Log(Conversation(lines, saved), task)


def _sidechains(lines: list[Line]) -> dict[str, list[Line]]:
    """Lines by subagent. Those of version 1.0 have no agent id and may interleave, so their parents tell."""
    chains: defaultdict[str, list[Line]] = defaultdict(list)
    chain_of: dict[str | None, str] = {}
    key = "sidechain"
    for number, line in enumerate(lines):
        if line.started_by or line.agent_id:
            key = line.started_by or line.agent_id or key
        elif line.parent is None:
            key = f"sidechain {number}"
        else:
            key = chain_of.get(line.parent, key)
        chain_of[line.uuid] = key
        chains[key].append(line)
    return chains
