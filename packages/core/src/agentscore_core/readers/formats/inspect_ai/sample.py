"""One sample as a session. Its `target`, `scores` and `metadata` are never read: they would tell a judge the answer."""

import re
from collections import defaultdict, deque
from typing import Any

from agentscore_core.model.session import Action, RecordedOutcome, Session, Turn
from agentscore_core.readers.builder import MAX_SESSION_SIZE, SessionBuilder
from agentscore_core.readers.calls import OpenCalls, call_of
from agentscore_core.readers.fields import Fields, fields_of, first, is_true, items_of, keyword, label, text_of
from agentscore_core.readers.formats.harness_steps import add_response, closes_the_run, result_of, set_exit_code
from agentscore_core.readers.formats.inspect_ai.events import ToolRun, tool_runs
from agentscore_core.readers.io.records import FormatError
from agentscore_core.support.patterns import regex

NO_SAMPLES = "not a session: it is an Inspect log without samples"

_DEEPEST_SUBAGENT = 8
_OUTCOMES: dict[str, RecordedOutcome] = {"approval": "denied", "cancelled": "unfinished"}
# The tools that run one process, whose exit code only the sandbox's event has.
_PROCESS_TOOLS = ("bash", "python")
_NUDGES = ("Please proceed to the next step using", "Your submission was incorrect", "[CONTEXT COMPACTION SUMMARY]")
_STOCK_PARAGRAPH = regex(
    r"^(?:You are a helpful assistant attempting to submit the.{0,800}?fit into your plan\."
    r"|You are part of a multi-agent system designed.{0,800}?conversation with the user\.)"
    r"|When you have completed the task and have an answer, call the \S{1,100}\s\w{1,10} to report it\.",
    re.DOTALL | re.MULTILINE,
)


def read_sample(sample: Fields, spec: Fields) -> Session:
    """`spec` is the log's `eval` object."""
    session = _Sample(sample).read()
    task, name, epoch = label(spec.get("task")), label(sample.get("id")), label(sample.get("epoch"))
    if name:
        session.id = ":".join(filter(None, (task, f"{name}_epoch_{epoch or 1}")))
    session.framework, session.agent = "inspect", label(spec.get("solver"))
    session.model = label(spec.get("model")) or label(fields_of(sample.get("output")).get("model"))
    session.metadata = {key: value for key, value in (("task", task), ("sample", name), ("epoch", epoch)) if value}
    return session


def read_messages(fields: Fields) -> Session:
    """A list of `ChatMessage`s, outside any sample."""
    sample = _Sample(fields)
    sample.builder.describe(fields)
    session = sample.read()
    session.framework = session.framework or "inspect"
    models = (label(fields_of(message).get("model")) for message in items_of(fields["messages"]))
    session.model = session.model or next(filter(None, models), None)
    return session


class _Sample:
    def __init__(self, sample: Fields) -> None:
        self._sample = sample
        self.builder = SessionBuilder()
        self._open_calls = OpenCalls()
        self._system: list[str] = []
        self._has_responded = False
        self._is_handed_off = False
        old = fields_of(sample.get("transcript"))
        attachments = sample.get("attachments") or old.get("content")
        self._attachments = attachments if isinstance(attachments, dict) else {}
        self._attached_size = 0
        self._runs = tool_runs(sample.get("events") or old.get("events"))

    def read(self) -> Session:
        builder, sample = self.builder, self._sample
        messages = sample.get("messages") or sample.get("input")  # A sample that failed to start has only its input.
        if isinstance(messages, str) and not sample.get("messages"):
            messages = [{"role": "user", "content": messages}]
        if not isinstance(messages, list):
            raise FormatError('it has no list of "messages"')
        builder.add_each(messages, "message", lambda message: self._add(self._resolved(message)))
        if not builder.session.turns:
            raise FormatError("it holds no conversation")
        self._add_events()
        if sample.get("error") or sample.get("limit"):
            builder.interrupt(for_good=True)
        session = builder.finish()
        session.system_prompt = "\n\n".join(filter(None, self._system)) or None
        session.started_at = builder.time(sample.get("startedat"))
        session.ended_at = builder.time(sample.get("completedat"))
        return session

    def _resolved(self, value: Any) -> Any:
        """With attachments in the place of their references. The JSON parser bounds the depth."""
        if isinstance(value, str) and value.startswith(("attachment://", "tc://")):
            text = self._attachments.get(value.partition("://")[2])
            if not isinstance(text, str):
                self.builder.warn("An attachment is missing, so part of a message or call is unknown.", partial=True)
                return value
            self._attached_size += len(text)
            if self._attached_size > MAX_SESSION_SIZE:
                raise FormatError(f"too large: one session may have up to {MAX_SESSION_SIZE // 2**20} MB")
            return text
        if isinstance(value, dict):
            return {key: item if key == "image" else self._resolved(item) for key, item in value.items()}
        return [self._resolved(item) for item in value] if isinstance(value, list) else value

    def _add(self, message: Fields) -> None:
        role, text = keyword(message.get("role")), text_of(message.get("content"))
        if role == "assistant":
            self._add_response(message, text)
        elif role == "tool":
            self._add_result(message, text)
        elif role == "user" and not _is_injected(message, text, is_handed_off=self._is_handed_off):
            self.builder.prompt(text)
        elif role == "system" and not self._has_responded:
            self._system.append(_STOCK_PARAGRAPH.sub("", text).strip())
        elif role:
            self.builder.context(text)
            if role not in ("user", "system"):
                self.builder.note_unknown_role(role)
        elif message.keys() & {"content", "toolcalls"}:
            raise FormatError('it has no "role"')
        elif message:
            self.builder.note_roleless()

    def _add_response(self, message: Fields, text: str) -> None:
        self._has_responded = True
        self._is_handed_off &= text.startswith("[")  # The other agent's messages open with its name in brackets.
        for part in map(fields_of, items_of(message.get("content"))):
            if keyword(part.get("type")) == "tooluse":  # A tool that the provider ran.
                served = _call(part | {"tool": label(part.get("name")) or part.get("tooltype")})
                _give_result(served, part.get("result"), part.get("error"))
                self.builder.step(served)
        listed = message.get("toolcalls") or []
        calls = [_call(fields_of(item)) for item in (listed if isinstance(listed, list) else [listed]) if item]
        self._open_calls.start_batch()
        for call in calls:
            self._open_calls.add(call)
        add_response(self.builder, text, calls)

    def _add_result(self, message: Fields, text: str) -> None:
        call_id = label(message.get("toolcallid"))
        if call := self._open_calls.find(call_id, label(message.get("function"))):
            _give_result(call, message.get("content"), first(message, "error", "toolerror"))
            self._is_handed_off |= text.startswith("Successfully transferred to ")
            return
        self.builder.context(text)
        if not self._open_calls.knows(call_id):
            self.builder.note_stray_result()

    def _add_events(self) -> None:
        by_id: dict[str | None, deque[Action]] = defaultdict(deque)
        for action in self.builder.session.actions():
            by_id[action.id].append(action)
        placed: dict[ToolRun | None, tuple[Action, int]] = {}
        for run in self._runs:
            own = by_id[label(run.event.get("id"))]
            if own and own[0].tool == run.event.get("function"):
                placed[run] = own.popleft(), 0
            elif not (call := call_of(self._resolved_event(run))) or closes_the_run(call):
                continue  # The agent moves what it submitted into its last message.
            elif run.parent in placed and placed[run.parent][1] < _DEEPEST_SUBAGENT:
                parent, depth = placed[run.parent]
                parent.subagent = parent.subagent or Session(turns=[Turn()])
                parent.subagent.turns[0].steps.append(call)
                call.outcome = "unfinished"
                placed[run] = call, depth + 1
            else:
                self.builder.warn("The messages lack calls that the sample's events show.", partial=True)
                continue
            self._complete(placed[run][0], run)

    def _resolved_event(self, run: ToolRun) -> Fields:
        resolved: Fields = self._resolved({key: run.event.get(key) for key in ("id", "function", "arguments")})
        return resolved

    def _complete(self, call: Action, run: ToolRun) -> None:
        event = run.event
        call.timestamp = self.builder.time(event.get("timestamp"))
        if not call.has_result and not is_true(event.get("pending")):
            _give_result(call, self._resolved(event.get("result")), event.get("error"))
        if call.outcome is None and is_true(event.get("failed")):  # A tool that raised has neither result nor error.
            call.outcome = "failed"
        if call.outcome is None and call.tool in _PROCESS_TOOLS and not call.params.get("background"):
            set_exit_code(call, run.exit_code)


def _is_injected(message: Fields, text: str, *, is_handed_off: bool) -> bool:
    """After a handoff, the other agent's results come back as user messages."""
    if keyword(message.get("source")) in ("input", "operator"):
        return False
    carries_a_result = bool(message.get("toolcallid"))  # For models that take no image from a tool.
    is_summary = is_true(fields_of(message.get("metadata")).get("summary"))
    return is_handed_off or carries_a_result or is_summary or text.lstrip().startswith(_NUDGES)


def _call(fields: Fields) -> Action:
    if not (call := call_of(fields)):
        raise FormatError("a tool call has no name")
    return call


def _give_result(call: Action, content: Any, error: Any) -> None:
    call.result, call.outcome = result_of(content), None
    if error:
        details = fields_of(error)
        call.result = "\n".join(filter(None, (text_of(call.result), text_of(details.get("message", error)))))
        call.outcome = _OUTCOMES.get(keyword(details.get("type")), "failed")
