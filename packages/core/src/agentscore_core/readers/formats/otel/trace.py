"""The work in one trace: each model call and tool run once, and which of them belong to the outermost agent."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from agentscore_core.readers.formats.otel.harnesses import spoken_by_user
from agentscore_core.readers.formats.otel.spans import Span
from agentscore_core.readers.formats.otel.vocabulary import Exchange, Kind, ToolRun, exchange_of, kind_of, tool_run_of
from agentscore_core.readers.speech import report_in

# `lead` talks with the user. `follower` takes the work over from it, and may give the last reply. `nested` does a job
# for another agent, so only its calls count.
Standing = Literal["lead", "follower", "nested"]

_SHORTEST_TASK = 10
_THREADS_TO_COMPARE = 10


class _Ancestry(NamedTuple):
    tool: Span | None = None
    tool_depth: int = 0
    holder: Span | None = None  # the nearest model or agent span inside that tool
    top: Span | None = None  # the furthest ancestor that is there


@dataclass
class _Thread:
    """Model calls whose histories open with the same request."""

    opening: str
    exchanges: list[Exchange]


class Trace:
    def __init__(self, spans: list[Span]) -> None:
        self.spans = sorted(spans, key=lambda span: span.period[0])
        self.kinds: dict[Span, Kind] = {span: kind_of(span) for span in self.spans}
        self._ancestry = self._trace_ancestry()
        self._root_end = max((span.period[1] for span in self.spans if not span.parent_id), default=-1.0)
        self.runs = [tool_run_of(span) for span in self.spans if self.kinds[span] == "tool"]
        self.exchanges = self._distinct_exchanges()
        self.standings = self._standings()

    @property
    def has_work(self) -> bool:
        return bool(self.exchanges or self.runs)

    @property
    def main_span(self) -> Span:
        """That of the agent which had the last word, or else the outermost one around its model call."""
        spoken = [each.span for each in self.exchanges if self.standings[each] != "nested"]
        span = (spoken or [run.span for run in self.runs] or self.spans)[-1]
        top = self._top(span)
        while self.kinds[span] != "agent" and (holder := self._ancestry[span].holder):
            span = holder
        return span if self.kinds[span] == "agent" else top

    def is_held(self, span: Span) -> bool:
        """A span is sent when it ends. Until those around it are, its words may be a guardrail's or a subagent's."""
        top = self._top(span)
        is_over = not top.parent_id or top.has_remote_parent or span.period[1] <= self._root_end
        return span.is_recent and not is_over

    def outer_tool(self, run: ToolRun) -> Span | None:
        """The tool span directly around this one, which may be the same call as seen by another tracer."""
        ancestry = self._ancestry[run.span]
        return None if ancestry.holder else ancestry.tool

    def _top(self, span: Span) -> Span:
        return self._ancestry[span].top or span

    def _trace_ancestry(self) -> dict[Span, _Ancestry]:
        """Parents come before their children in what is returned. A loop of parents is cut where it is met."""
        by_id = {span.id: span for span in self.spans if span.id}
        found: dict[Span, _Ancestry] = {}
        for span in self.spans:
            path: dict[Span, None] = {}
            parent: Span | None = span
            while parent and parent not in found and parent not in path:
                path[parent] = None
                parent = by_id.get(parent.parent_id or "")
            for child in reversed(path):
                found[child] = self._inside(parent, found[parent]) if parent in found else _Ancestry()
                parent = child
        return found

    def _inside(self, parent: Span, ancestry: _Ancestry) -> _Ancestry:
        if ancestry.top is None:
            ancestry = ancestry._replace(top=parent)
        if self.kinds[parent] == "tool":
            return _Ancestry(parent, ancestry.tool_depth + 1, top=ancestry.top)
        return ancestry if self.kinds[parent] == "other" else ancestry._replace(holder=parent)

    def _distinct_exchanges(self) -> list[Exchange]:
        """The innermost model spans with an answer. Where there are none, the outermost span with messages."""
        found: dict[Span, Exchange] = {}
        covered: set[Span | None] = set()
        for span in reversed(self._ancestry):
            if span not in covered and self.kinds[span] in ("model", "agent"):
                found[span] = exchange_of(span)
            if span in covered or (self.kinds[span] == "model" and found[span].outputs):
                covered.add(self._ancestry[span].holder)
        has_answers = any(self.kinds[span] == "model" and each.outputs for span, each in found.items())
        kept: dict[Span, Exchange] = {}
        told: set[Span | None] = set()
        for span, ancestry in self._ancestry.items():
            exchange = found.get(span)
            if ancestry.holder in told:
                told.add(span)
            elif exchange and (self.kinds[span] == "model" or (not has_answers and exchange.inputs + exchange.outputs)):
                is_blank_twin = ancestry.holder and self.kinds[ancestry.holder] == "model" and not exchange.outputs
                if not is_blank_twin:
                    kept[span] = exchange
                    told.add(span)
        return _without_twins([kept[span] for span in self.spans if span in kept])

    def _standings(self) -> dict[Exchange, Standing]:
        depths = {each: self._ancestry[each.span].tool_depth for each in self.exchanges}
        outermost = min(depths.values(), default=0)
        standings: dict[Exchange, Standing] = dict.fromkeys(self.exchanges, "nested")
        threads = _threads([each for each in self.exchanges if depths[each] == outermost])
        if len(threads) > 1 and _is_preamble(threads[0], threads[1:_THREADS_TO_COMPARE]):
            del threads[0]
        busy_until, lead_system = 0.0, threads[0].exchanges[0].system if threads else ""
        latest: Exchange | None = None
        for thread in threads:
            if latest and self._is_inside_a_running_tool(thread, latest):
                continue
            is_alike, last_start = thread.exchanges[0].system == lead_system, thread.exchanges[-1].span.period[0]
            if last_start >= busy_until or (is_alike and lead_system):
                standings |= dict.fromkeys(thread.exchanges, "lead" if is_alike else "follower")
                busy_until, latest = max(busy_until, last_start), thread.exchanges[-1]
        return standings

    def _is_inside_a_running_tool(self, thread: _Thread, latest: Exchange) -> bool:
        """The latest model call still waits for a tool, and this thread hangs from another absent span than it."""
        absent = self._top(thread.exchanges[0].span).parent_id
        is_waiting = any(report_in(call) is None for message in latest.outputs for call in message.calls)
        return is_waiting and absent is not None and absent != self._top(latest.span).parent_id


def _without_twins(exchanges: list[Exchange]) -> list[Exchange]:
    """Two tracers may each record a model call, side by side."""
    kept: list[Exchange] = []
    for each in exchanges:
        earlier = kept[-1] if kept else None
        overlaps = earlier and each.span.scope != earlier.span.scope and each.span.period[0] < earlier.span.period[1]
        if not (earlier and overlaps and _answer(each) == _answer(earlier)):
            kept.append(each)
    return kept


def _answer(exchange: Exchange) -> list[object]:
    return [(each.text, [(call.tool, call.params) for call in each.calls]) for each in exchange.outputs]


def _threads(exchanges: list[Exchange]) -> list[_Thread]:
    threads: dict[str, _Thread] = {}
    latest: dict[str, str] = {}
    opening = ""
    for each in exchanges:
        requests = (spoken_by_user(message.text) for message in each.inputs if message.role == "user")
        # A provider that keeps the history itself is sent only the new results.
        opening = latest[each.system] = next(filter(None, requests), None) or latest.get(each.system, opening)
        threads.setdefault(opening, _Thread(opening, [])).exchanges.append(each)
    return list(threads.values())


def _is_preamble(thread: _Thread, later: list[_Thread]) -> bool:
    """A planner or a guardrail goes first, and is given the task inside a template."""
    if len(thread.exchanges) > 1 or any(message.calls for message in thread.exchanges[0].outputs):
        return False
    return not thread.opening or any(
        len(other.opening) >= _SHORTEST_TASK and other.opening in thread.opening for other in later
    )
