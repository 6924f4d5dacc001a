"""Walks a command's syntax tree in the order in which the shell would run it."""

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from agentscore_core.engine.did.shell import syntax
from agentscore_core.engine.did.shell.heredocs import lift_heredocs
from agentscore_core.engine.did.shell.pipes import connect, feed, listed_by
from agentscore_core.engine.did.shell.plan import (
    UNREAD,
    Chain,
    Detached,
    Flow,
    Link,
    Pipe,
    Plan,
    Sight,
    Step,
    Stream,
    Streams,
)
from agentscore_core.engine.did.shell.redirects import Redirections, read_redirects
from agentscore_core.engine.did.shell.steps import Scope, make_step
from agentscore_core.engine.did.shell.syntax import Pipeline, Unit, text_of
from agentscore_core.engine.did.shell.words import WordReader
from agentscore_core.engine.did.shell.wrappers import Inner, inner_command, unwrap
from agentscore_core.support.memo import remembered

if TYPE_CHECKING:
    from tree_sitter import Node

_MAX_DEPTH = 24
_MAX_ROUNDS = 8  # of a loop over literal words that are read one by one
_MAX_REPEATS = 200  # steps, after which loops and functions are no longer read again


@remembered(200_000, size=lambda command, _: len(command))
def plan_command(command: str, folder: str | None) -> Plan:
    walker = _Walker()
    flow = walker.script(command, Scope(folder), Streams())
    return Plan(flow, walker.steps)


class _Walker:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self._bodies: list[str] = []
        self._depth = 0
        self._repeats = 0

    def script(self, text: str, scope: Scope, streams: Streams) -> Flow:
        outer_bodies, known = self._bodies, len(self.steps)
        text, self._bodies = lift_heredocs(text)
        root = syntax.parse(UNREAD if syntax.is_too_tangled(text) else text)
        flow = self._block([root] if root.type == "ERROR" else root.children, scope, streams)
        self._bodies = outer_bodies
        if root.has_error and len(self.steps) == known:
            return self._step([UNREAD], Redirections(streams), scope)
        return flow

    def _block(self, nodes: Iterable["Node"], scope: Scope, streams: Streams) -> Flow:
        if self._depth >= _MAX_DEPTH:
            return self._step([UNREAD], Redirections(streams), scope)
        self._depth += 1
        pipelines = syntax.pipelines(nodes)
        links = []
        for at, pipeline in enumerate(pipelines, 1):
            flow = self._pipeline(pipeline, scope, streams)
            ends_list = at == len(pipelines) or pipelines[at].operator == ";"
            exits = (scope.errexit and ends_list) or _exits(flow)
            links.append(Link(pipeline.operator, flow, exits, optional=pipeline.operator == "||"))
        self._depth -= 1
        return links[0].flow if len(links) == 1 else Chain(links)

    def _pipeline(self, pipeline: Pipeline, scope: Scope, streams: Streams) -> Flow:
        if len(pipeline.units) == 1 and not pipeline.background and pipeline.operator != "||":
            return self._unit(pipeline.units[0], scope, streams, None)
        first = len(self.steps)
        members: list[Flow] = []
        piped: list[tuple[Stream, list[Step]]] = []
        feeder = None
        for unit in pipeline.units[:-1]:
            start, pipe = len(self.steps), Stream(Sight.PART)
            members.append(self._unit(unit, scope, Streams(pipe, streams.errors), feeder))
            piped.append((pipe, self.steps[start:]))
            feeder = self.steps[-1] if len(self.steps) > start else None
        members.append(self._unit(pipeline.units[-1], scope, streams, feeder))
        if piped and len(self.steps) > first:
            connect(piped, self.steps[-1])
        flow = members[0] if len(members) == 1 else Pipe(members, scope.pipefail)
        for step in self.steps[first:]:
            step.background |= pipeline.background
            step.fallback |= pipeline.operator == "||"
        return Detached(flow) if pipeline.background else flow

    def _unit(self, unit: Unit, scope: Scope, streams: Streams, feeder: Step | None) -> Flow:
        node = unit.node
        before: list[Flow] = []
        while node is not None and node.type == "negated_command" and node.named_children:
            node = node.named_children[0]
        reader = WordReader(scope.variables, partial(self._substitute, scope, streams, before))
        if node is None or node.type == "command":
            words, redirects = reader.command(node) if node else ([":"], [])
            io = read_redirects([*redirects, *unit.redirects], streams, self._bodies, scope.folder, reader.value)
            if io.stdin is None and io.stdin_file is None and feeder:
                feed(io, feeder)
            flow = self._command([*words, *io.words] or [":"], io, scope, feeder)
        else:
            io = read_redirects(unit.redirects, streams, self._bodies, scope.folder, reader.value)
            flow = self._compound(node, scope, io.streams, reader)
            if io.writes:
                flow = Pipe([flow, self._step([":"], io, scope)], pipefail=True)
        if node is not unit.node:
            flow = Detached(flow, status_varies=True)
        return Pipe([*before, flow]) if before else flow

    def _command(self, words: list[str], io: Redirections, scope: Scope, feeder: Step | None = None) -> Flow:
        if words[0] in scope.functions and self._may_repeat():
            scope.variables.update({str(number): word for number, word in enumerate(words[1:10], 1)})
            return self._block([scope.functions[words[0]]], scope, io.streams)
        core, wrappers = unwrap(words, listed_by(feeder))
        inner = inner_command(core, io.stdin) if self._depth < _MAX_DEPTH else None
        if inner is None:
            return self._step(core, io, scope, words, wrappers)
        outer = words[: max(0, len(words) - len(core))] + core[: inner.outer]
        own: list[Flow] = []
        if inner.elsewhere or inner.commands:
            own.append(self._step(core[: inner.outer], io, scope, words, wrappers))
        elif io.writes:
            own.append(self._step([":"], io, scope, words))
        flow = self._inner(inner, io, scope, outer)
        return Chain([Link(";", own[0]), Link("&&", flow)]) if own else flow

    def _inner(self, inner: Inner, io: Redirections, scope: Scope, outer: list[str]) -> Flow:
        child = Scope(None) if inner.elsewhere else scope.child()
        child.prefix, child.errexit = (*scope.prefix, *outer[:40]), False
        if inner.script is not None:
            return self.script(inner.script, child, io.streams)
        self._depth += 1
        flows = [self._command(words, Redirections(io.streams, io.stdin), child) for words in inner.commands]
        self._depth -= 1
        return flows[0] if inner.elsewhere else Detached(Chain([Link(";", flow) for flow in flows]))

    def _step(
        self, core: list[str], io: Redirections, scope: Scope, words: Iterable[str] = (), wrappers: Iterable[str] = ()
    ) -> Step:
        self.steps.append(make_step(core, (*scope.prefix, *(words or core)), list(wrappers), io, scope))
        return self.steps[-1]

    def _may_repeat(self) -> bool:
        self._repeats += 1
        return self._repeats < _MAX_REPEATS and len(self.steps) < _MAX_REPEATS

    def _compound(self, node: "Node", scope: Scope, streams: Streams, reader: WordReader) -> Flow:
        match node.type:
            case "variable_assignment" | "variable_assignments" | "declaration_command" | "unset_command":
                words = reader.assign(node)
                return self._step(words, Redirections(streams), scope) if words else Chain([])
            case "test_command":
                reader.scan(node)
                return self._step(["[", text_of(node).strip("[] ")], Redirections(streams), scope)
            case "function_definition":
                name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
                scope.functions.update({text_of(name): body} if name and body else {})
                return Chain([])
            case "subshell":
                return self._block(node.children, scope.child(), streams)
            case "for_statement":
                return self._loop(node, scope, streams, reader)
            case "if_statement":
                return self._branches(node, scope, streams)
            case "case_statement":
                items = (
                    self._block(item.children, scope, streams) for item in node.children if item.type == "case_item"
                )
                return Detached(Chain([Link(";", item) for item in items]), certain=False, status_varies=True)
            case "while_statement" | "c_style_for_statement":
                return Detached(self._block(node.children, scope, streams), status_varies=True)
        return self._block(node.children, scope, streams)

    def _loop(self, node: "Node", scope: Scope, streams: Streams, reader: WordReader) -> Flow:
        variable, body = node.child_by_field_name("variable"), node.children_by_field_name("body")
        name = text_of(variable) if variable else ""
        values = [word for child in node.children_by_field_name("value") for word in reader.words(child)]
        is_literal = 0 < len(values) <= _MAX_ROUNDS and not any(value[:1] in "$`{0123456789" for value in values)
        if not is_literal or not self._may_repeat():
            scope.variables.pop(name, None)
            return self._block(body, scope, streams)
        rounds = []
        for value in values:
            scope.variables[name] = value
            rounds.append(Link(";", self._block(body, scope, streams), scope.errexit))
            if not self._may_repeat():
                break
        return Chain(rounds)

    def _branches(self, node: "Node", scope: Scope, streams: Streams) -> Flow:
        """`if a; then b; else c; fi` runs as `a && b || c` would if b's status were lost."""
        clauses = [child for child in node.children if child.type in ("elif_clause", "else_clause")]
        links: list[Link] = []
        for clause in (node, *clauses):
            children = clause.children
            split = next((at for at, child in enumerate(children) if child.type == "then"), 0)
            errexit, scope.errexit = scope.errexit, False
            condition = self._block(children[:split], scope, streams)
            scope.errexit = errexit
            body = Detached(self._block(children[split:], scope, streams))
            branch = Chain([Link(";", condition), Link("&&", body, optional=True)])
            links.append(Link("||" if links else ";", branch, optional=True))
        return Detached(Chain(links), status_varies=True)

    def _substitute(self, scope: Scope, streams: Streams, before: list[Flow], node: "Node") -> str:
        """Add the commands in `$(...)` to `before`, and give what they print where that is plain."""
        start, folder = len(self.steps), scope.folder
        before.append(Detached(self._block(node.children, scope, Streams(Stream(Sight.PART), streams.errors))))
        scope.enter(folder)
        if len(self.steps) == start + 1 and node.type == "command_substitution":
            step = self.steps[-1]
            printed = {"pwd": folder or ".", "mktemp": "/tmp/$(mktemp)"}.get(step.key[0], step.prints)
            if printed is not None:
                return printed.rstrip("\n")
        return text_of(node).lstrip()


def _exits(flow: Flow) -> bool:
    last = flow.links[-1].flow if isinstance(flow, Chain) and flow.links else flow
    return isinstance(last, Step) and last.key == ("exit",) and last.operands not in ([], ["0"])
