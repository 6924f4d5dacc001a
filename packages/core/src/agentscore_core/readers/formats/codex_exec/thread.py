"""The events of one thread as a session."""

from agentscore_core.model.session import Action, Session
from agentscore_core.readers.builder import SessionBuilder
from agentscore_core.readers.fields import Fields, decoded, fields_of, first, keyword, label, text_of
from agentscore_core.readers.formats.codex.endings import COMMAND_EVENTS
from agentscore_core.readers.formats.codex.subagents import lacks_its_log
from agentscore_core.readers.formats.codex_exec.calls import CALL_KINDS, call_of, ending_of, plan_in
from agentscore_core.readers.formats.recognition.transcripts import ITEM_EVENTS
from agentscore_core.readers.formats.runs import CUT_SHORT, FAILED, TurnEnds
from agentscore_core.readers.speech import without_reasoning

_FAULTS = {"turn.completed": "", "taskcomplete": "", "turn.failed": FAILED, "turnaborted": CUT_SHORT}
_SPEECH = ("agentmessage", "assistantmessage", "plan")
_PLANS = ("todolist", "planupdate")
_ASIDES = ("reasoning", "error", "contextcompaction")


class Thread:
    def __init__(self) -> None:
        self._builder = SessionBuilder()
        self._builder.session.framework = "codex"
        self._ends = TurnEnds(self._builder)
        self._waiting: dict[str | None, Action] = {}
        self._commands: list[Action] = []  # those that started since the agent last spoke
        self._plan: list[dict[str, str]] = []
        self._marks_turns = False
        self._fault = ""  # what went wrong, if no end of the turn follows

    def start_run(self, thread_id: str | None, settings: Fields) -> None:
        """Each run numbers its items afresh."""
        self._end_turn(self._fault)
        self._waiting = {}
        session = self._builder.session
        if thread_id:
            session.id = thread_id
        session.model = label(settings.get("model")) or session.model
        session.cwd = session.cwd or label(first(settings, "workdir", "cwd"))

    def add(self, kind: str, event: Fields) -> None:
        if kind in ITEM_EVENTS:
            item = fields_of(decoded(event.get("item")))
            self._add_item(keyword(first(item, "itemtype", "type")), item, is_done=kind == "item.completed")
        elif kind == "turn.started":
            if self._fault:
                self._end_turn(self._fault)
            self._fault, self._marks_turns = CUT_SHORT, True
        elif kind in _FAULTS:
            self._end_turn(_FAULTS[kind])
        elif kind == "error" and not self._marks_turns:  # Only a later step shows a retry to have worked.
            self._builder.interrupt(for_good=False)
        elif kind in ("agentmessage", "planupdate") or kind in CALL_KINDS:
            self._add_item(kind, event, is_done=True)
        elif kind.endswith("begin") and (ending := f"{kind.removesuffix('begin')}end") in CALL_KINDS:
            self._add_item(ending, event, is_done=False)
        elif not kind and isinstance(prompt := event.get("prompt"), str):
            self._builder.prompt(prompt)

    def finish(self) -> Session:
        self._end_turn(self._fault)
        calls = list(self._builder.session.actions())
        if any(call.outcome == "running" for call in calls):
            self._builder.warn("The events don't show how a command ended, so it backs no claim.")
        tools = {call.tool for call in calls}
        if "wait_agent" in tools and "spawn_agent" not in tools:  # Some subagents start without an event.
            self._builder.note_absent_subagent(partial=True)
        elif any(map(lacks_its_log, calls)):
            self._builder.note_absent_subagent()
        return self._builder.finish()

    def _end_turn(self, fault: str) -> None:
        self._ends.mark(fault)
        self._fault, self._plan, self._commands = "", [], []

    def _add_item(self, kind: str, item: Fields, *, is_done: bool) -> None:
        if kind in CALL_KINDS:
            self._add_call(kind, item, is_done=is_done)
        elif kind in _SPEECH:
            if is_done:
                self._add_reply(text_of(first(item, "text", "message")))
        elif kind in _PLANS:
            if (plan := plan_in(item)) != self._plan:  # The end of the turn repeats the last.
                self._plan = plan
                self._builder.step(Action(tool="update_plan", params={"plan": plan}, result="", outcome="ok"))
        elif kind not in _ASIDES:
            self._builder.note_skipped("An item is of an unknown type")

    def _add_reply(self, text: str) -> None:
        """Codex lets the agent go on while a slow command runs."""
        for command in self._commands:
            if not command.has_result:
                command.result, command.outcome = "", "running"
        self._commands = []
        self._builder.reply(without_reasoning(text))

    def _add_call(self, kind: str, item: Fields, *, is_done: bool) -> None:
        """A call takes its place when it starts. Its last event may tell more of it, or only how it ended."""
        call_id, told = label(first(item, "callid", "id")), call_of(kind, item)
        if call := self._waiting.pop(call_id, None):
            call.params = told.params if told and told.params and told.tool == call.tool else call.params
        elif call := told:
            call.id, call.outcome = call_id, "unfinished"
            self._builder.step(call)
            if kind in COMMAND_EVENTS:
                self._commands.append(call)
        else:
            self._builder.note_skipped("An event doesn't say what was called")
            return
        if is_done:
            ending_of(kind, item).give_to(call)
        else:
            self._waiting[call_id] = call
