"""Turns, out of model calls that each repeat the history, and the tool runs between them."""

from collections import Counter
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial

from agentscore_core.model.session import Action, Session, Turn
from agentscore_core.readers.builder import SessionBuilder
from agentscore_core.readers.fields import text_of
from agentscore_core.readers.formats.otel import harnesses
from agentscore_core.readers.formats.otel.call_index import CallIndex, Retelling
from agentscore_core.readers.formats.otel.spans import Span
from agentscore_core.readers.formats.otel.trace import Standing, Trace
from agentscore_core.readers.formats.otel.vocabulary import Exchange, ToolRun
from agentscore_core.readers.formats.provider_messages import Message, Output
from agentscore_core.readers.speech import report_in

_Step = tuple[tuple[float, ...], Callable[[], None]]  # ordered by start, end and place in the file


class Conversation:
    def __init__(self, *, scores_retold_turns: bool = True) -> None:
        self.builder = SessionBuilder()
        self._scores_retold_turns = scores_retold_turns
        self._call_index = CallIndex()
        self._heard: Counter[str] = Counter()
        self._calls_by_span: dict[Span | None, Action] = {}
        self._latest_runs: dict[str, Span] = {}
        self._prompts: list[tuple[Turn, list[str]]] = []
        self._answered_trace: str | None = None
        self._awaits_user = True

    def read(self, traces: list[Trace]) -> Session:
        for _, step in sorted((step for trace in traces for step in self._steps(trace)), key=lambda step: step[0]):
            step()
        for turn, messages in self._prompts:
            turn.prompt = "\n\n".join(messages)
        return self.builder.finish()

    def _steps(self, trace: Trace) -> Iterator[_Step]:
        place = {span: number for number, span in enumerate(trace.spans)}
        for exchange in trace.exchanges:
            standing, (start, end) = trace.standings[exchange], exchange.span.period
            is_heard = standing != "nested" and not trace.is_held(exchange.span)
            if trace.kinds[exchange.span] == "model":
                yield (start, end, place[exchange.span]), partial(self._add_exchange, exchange, standing, is_heard)
                continue
            # An agent's span lasts through its tool runs, so its closing words come after them.
            story = exchange.outputs
            closing = story[-1:] if story and story[-1].role == "assistant" and not story[-1].calls else []
            story = story[: len(story) - len(closing)]
            is_whole = any(message.role == "user" for message in story)
            opening = Exchange(exchange.span, story if is_whole else exchange.inputs, [] if is_whole else story)
            yield (start, 0), partial(self._add_inputs, opening, standing)
            yield (start, 0), partial(self._add_outputs, opening.outputs, exchange.span.start, is_heard)
            yield (end, float("inf")), partial(self._add_outputs, closing, exchange.span.end, is_heard)
        has_nested_agent = "nested" in trace.standings.values()
        for run in trace.runs:
            may_report = not has_nested_agent and not trace.is_held(run.span)
            step = partial(self._add_run, run, trace.outer_tool(run), may_report=may_report)
            yield (*run.span.period, place[run.span]), step

    def _add_exchange(self, exchange: Exchange, standing: Standing, is_heard: bool) -> None:
        self._add_inputs(exchange, standing)
        self._add_outputs(exchange.outputs, exchange.span.start, is_heard)
        if exchange.outputs and standing != "nested":
            self._answered_trace = exchange.span.trace_id
            self._awaits_user |= not is_heard and not exchange.outputs[-1].calls
        has_failed = exchange.span.has_failed(has_output=bool(exchange.outputs))
        if exchange.is_damaged:
            self.builder.warn("A span's messages are cut short or damaged, so calls may be missing.", partial=True)
        elif has_failed and not exchange.outputs and standing != "nested":
            self.builder.interrupt(for_good=False)
        elif not (exchange.inputs or exchange.outputs or has_failed):
            self.builder.warn("A model's messages were not recorded, so calls may be missing.", partial=True)

    def _add_inputs(self, exchange: Exchange, standing: Standing) -> None:
        time = exchange.span.start
        retelling = Retelling(self._call_index)
        counts: Counter[str] = Counter()
        is_new_trace = exchange.span.trace_id != self._answered_trace
        is_catching_up = False  # The history holds turns that no span does.
        may_prompt = standing == "lead" and (is_new_trace or self._awaits_user)
        known_turns = len(self.builder.session.turns)
        for message in exchange.inputs:
            for part in message.parts:
                if isinstance(part, Output):
                    self._add_result(part, retelling)
                elif isinstance(part, Action):
                    known = retelling.original(part)
                    retelling.expect_result(part, known or part)
                    if not known:
                        self._add_call(part, None, may_report=is_catching_up)
                elif message.role == "user":
                    counts[part] += 1
                    is_asked_again = may_prompt and self._awaits_user and message is exchange.inputs[-1]
                    if counts[part] > self._heard[part] or (is_asked_again and is_new_trace):
                        self._heard[part] = max(self._heard[part], counts[part])
                        is_catching_up |= self._add_user_text(part, standing, time, may_prompt=may_prompt)
                elif message.role == "assistant" and is_catching_up:
                    self.builder.reply(harnesses.spoken_by_model(part))
        # Many programs keep only the words of past turns, so a retold turn without calls may well have had some.
        for turn in self.builder.session.turns[known_turns:-1]:
            turn.history = not (self._scores_retold_turns and any(isinstance(step, Action) for step in turn.steps))

    def _add_user_text(self, text: str, standing: Standing, time: datetime | None, *, may_prompt: bool) -> bool:
        """Whether it was a prompt."""
        observation, call = harnesses.observation_in(text), self._call_index.waiting(None)
        if observation and call and call.outcome == "unfinished":
            Output(observation[0], failed=observation[1]).settle(call)
        elif may_prompt and (prompt := harnesses.spoken_by_user(text)):
            if not self._prompts or self._prompts[-1][0].steps or self._prompts[-1][0].timestamp != time:
                self.builder.prompt(prompt, time)
                self._prompts.append((self.builder.session.turns[-1], []))
            self._prompts[-1][1].append(prompt)
            self._awaits_user = False
            return True
        elif standing != "nested":
            self.builder.context(text)
        return False

    def _add_outputs(self, messages: list[Message], time: datetime | None, is_heard: bool) -> None:
        if messages:
            self._call_index.start_batch()
        retelling = Retelling(self._call_index)
        for message in messages:
            if is_heard:
                self._awaits_user = not (message.calls or harnesses.is_printed_call(message.text))
            if not message.calls and harnesses.has_call_as_text(message.text):
                self.builder.warn("The model writes its calls as text, so some may be missing.", partial=True)
            for part in message.parts:
                if isinstance(part, Output):
                    self._add_result(part, retelling)
                elif isinstance(part, Action):
                    if not self._call_index.ran_ahead(part):
                        self._add_call(part, time, may_report=is_heard)
                elif is_heard:
                    self.builder.reply(harnesses.spoken_by_model(part), time)

    def _add_call(self, call: Action, time: datetime | None, *, may_report: bool) -> None:
        report = report_in(call)
        call.timestamp = time
        if report is None and not call.has_result:
            call.outcome = "unfinished"
        self._call_index.add(call)
        self.builder.step(call)
        if report is not None and may_report:
            self.builder.reply(report, time)
            self._awaits_user = True

    def _add_result(self, output: Output, retelling: Retelling) -> None:
        if not (call := retelling.call_of(output)):
            if not self._heard[text := text_of(output.content)]:
                self._heard[text] = 1
                self.builder.context(text)
            self.builder.note_stray_result()
        elif not call.has_result:
            self.builder.warn_each(output.settle(call))
        elif output.failed and call.outcome is None:
            call.outcome = "failed"

    def _add_run(self, run: ToolRun, outer: Span | None, *, may_report: bool) -> None:
        span = run.span
        call = self._twin(run, outer) or self._call_index.claim(run.call)
        if call is None:
            call = run.call
            self._add_call(call, span.start, may_report=may_report)
            self._call_index.mark_unannounced(call)
            if not run.has_arguments:
                self.builder.warn("A tool's arguments were not recorded, so what it did is unknown.", partial=True)
        self._call_index.mark_run(call)
        self._calls_by_span[span] = call
        if run.call.id:
            self._latest_runs[run.call.id] = span
        call.params, call.timestamp = call.params or run.call.params, span.start or call.timestamp
        if call.outcome == "unfinished":
            call.outcome = None
        has_failed = span.has_failed(has_output=run.output is not None)
        if has_failed or (run.output and run.output.failed):
            call.outcome = "failed"
        if not call.has_result and (output := run.output or (has_failed and span.error and Output(span.error))):
            self.builder.warn_each(output.settle(call))

    def _twin(self, run: ToolRun, outer: Span | None) -> Action | None:
        """The call, if another tracer's span around or beside this one has told it already."""
        call = self._calls_by_span.get(outer)
        if call and call.tool.endswith(run.call.tool) and run.call.params in ({}, call.params):
            return call
        earlier = self._latest_runs.get(run.call.id or "")
        if earlier and run.span.period[0] < earlier.period[1] and earlier.scope != run.span.scope:
            return self._calls_by_span[earlier]
        return None
