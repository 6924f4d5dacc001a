"""Codex's calls: the shared items, and what events, polls and scripts add to them."""

from agentscore_core.model.session import Action
from agentscore_core.readers.builder import SessionBuilder
from agentscore_core.readers.fields import Fields, first, items_of, keyword, label, text_of
from agentscore_core.readers.formats.codex.code_mode import SCRIPT_ERROR, Scripts
from agentscore_core.readers.formats.codex.endings import call_in, ending_in, is_denial, outcome_in_prose
from agentscore_core.readers.formats.codex.messages import as_replies
from agentscore_core.readers.formats.codex.processes import Processes
from agentscore_core.readers.formats.openai_responses.items import Calls
from agentscore_core.readers.formats.openai_responses.outputs import Output, json_object, read_text

SPAWN_EVENTS = frozenset({"collabagentspawnend", "collabagenttoolcall", "subagentactivity"})


class Results(Calls):
    def __init__(self, builder: SessionBuilder) -> None:
        super().__init__(builder)
        self.spawned: dict[str, Action] = {}
        """The call that started a subagent, by the subagent's thread id."""
        self._processes = Processes()
        self._scripts = Scripts()
        self._endings: list[tuple[Action, Output]] = []
        self._inner_ids: set[str] = set()

    def started(self, call: Action, item: Fields) -> None:
        super().started(call, item)
        self._processes.note_poll(call)
        if call.tool == "exec" and keyword(item.get("type")) == "customtoolcall":
            self._scripts.start(call)

    def answered(self, call: Action, output: Output, item: Fields) -> None:
        if output.outcome is None and _is_bare(item.get("output")):
            output = output._replace(outcome=outcome_in_prose(call, output.text))
        elif output.outcome == "failed" and output.exit_code is None and _ends_in_a_denial(output.text):
            output = output._replace(outcome="denied")
        self._scripts.note_printed(self._processes.starter_of(call) or call, _printed(item, output))
        self._processes.record(call, output)
        if call.tool == "spawn_agent" and (thread_id := label(json_object(output.text).get("agentid"))):
            self.spawned.setdefault(thread_id, call)

    def add_ending(self, kind: str, event: Fields) -> None:
        """An event on a command, a patch or an MCP call."""
        if keyword(event.get("source")) in ("usershell", "unifiedexecinteraction"):
            return
        call_id, ending = label(first(event, "callid", "id")) or "", ending_in(kind, event)
        if call := self.by_id.get(call_id):
            self._endings.append((call, ending))
        elif call_id not in self._inner_ids:
            if call_id:
                self._inner_ids.add(call_id)
            if not self._scripts.confirm(call_in(kind, event), ending):
                self.builder.note_stray_result()

    def add_spawn(self, event: Fields) -> None:
        if keyword(first(event, "kind", "tool")) not in ("started", "spawnagent", ""):
            return
        threads = [first(event, "newthreadid", "agentthreadid"), *items_of(event.get("receiverthreadids"))]
        for thread_id in filter(None, map(label, threads)):
            call = self.by_id.get(label(first(event, "callid", "eventid", "id")) or "")
            if call is None and thread_id not in self.spawned:
                spawn = Action(tool="spawn_agent", params={"message": text_of(event.get("prompt"))})
                call = self._scripts.confirm(spawn, Output(thread_id, "ok"))
            if call:
                self.spawned.setdefault(thread_id, call)

    def finish(self) -> None:
        self._processes.finish()
        for call, ending in self._endings:
            self._apply(call, ending)

    def unfold_scripts(self) -> None:
        inner_processes = Processes()
        own_calls = self._scripts.finish(inner_processes)
        inner_processes.finish()
        for turn in self.builder.session.turns if own_calls else ():
            turn.steps = as_replies([each for step in turn.steps for each in own_calls.get(id(step), [step])])

    def _apply(self, call: Action, ending: Output) -> None:
        """The result that the model saw comes first. An event fills in what that leaves open."""
        if not call.has_result:
            ending.give_to(call)
        elif ending.outcome == "denied" or (call.outcome in (None, "running") and ending.outcome in ("ok", "failed")):
            was_running = call.outcome == "running"
            if self._processes.end(call, ending) and was_running:
                call.result = max(text_of(call.result), ending.text, key=len)


def _is_bare(output: object) -> bool:
    """Whether Codex wrote it. A tool's own output comes under a header."""
    text = text_of(output)
    return not text.startswith("Wall time") or "\nOutput:" not in text[:100]


def _ends_in_a_denial(text: str) -> bool:
    _, marker, error = text.rpartition(SCRIPT_ERROR)
    return bool(marker) and is_denial(error.strip())


def _printed(item: Fields, output: Output) -> list[str]:
    """What a script printed, one text for each time that it did."""
    texts = [text_of([part]) for part in items_of(item.get("output"))]
    if texts and not read_text(texts[0]).text:
        return texts[1:]
    return [text] if (text := output.text.partition(SCRIPT_ERROR)[0]) else []
