"""How a session was read, in the order in which it happened."""

from collections.abc import Sequence
from typing import TypeVar

from agentscore_cli.terminal.screen import Part, Screen
from agentscore_cli.views.explain_phrases import (
    effect_parts,
    gist,
    reading_parts,
    role_heading,
    short_paths,
    weighing_parts,
)
from agentscore_cli.views.scores import show_scores, show_warnings
from agentscore_core.engine.explain import Call, Explanation, Fault, Judgement, Passage, Role, Sentence, Turn
from agentscore_core.presentation.wording import count

_Item = TypeVar("_Item")
_GUTTER = 6
_MOST_VALUES, _MOST_EFFECTS, _MOST_CALLS = 4, 8, 3
_STANDINGS = {"won": "green", "cites": "dim", "lost": "dim", "vetoed": "red"}


def show_explanation(explanation: Explanation, screen: Screen, *, only_turn: int | None, in_full: bool) -> None:
    show_scores(explanation.result, screen)
    page = _Page(screen, in_full)
    if explanation.settings:
        page.settings(explanation.settings)
    if explanation.system:
        page.system(explanation.system)
    for turn in explanation.turns:
        if only_turn in (None, turn.number):
            page.turn(turn)
    screen.line(("─" * screen.width, "dim"))
    screen.paragraph(("A clause reads: mood · verb → act · what it is done to.", "dim"))
    screen.paragraph(("A call reads: program → act · outcome · what it touched.", "dim"))
    if not in_full:
        screen.paragraph(("--all shows what was left out; --turn N shows one turn.", "dim"))
    show_warnings(explanation.result, screen)


class _Page:
    def __init__(self, screen: Screen, in_full: bool) -> None:
        self._screen, self._in_full = screen, in_full
        self._most_values = None if in_full else _MOST_VALUES

    def settings(self, rules: list[tuple[str, list[Role]]]) -> None:
        self._heading("settings")
        for text, roles in rules:
            self._row(_gutter("rule"), [(f"“{text}”", "bold")])
            for role in roles:
                self._role(role, 2)
            if not roles:
                self._row(_indent(2), [("not read as a constraint, so it has no effect", "yellow")])
        self._screen.line()

    def system(self, passage: Passage) -> None:
        self._heading("system prompt")
        shown = [sentence for sentence in passage.sentences if self._in_full or sentence.counts]
        for sentence in shown:
            self._sentence(sentence, "told", "no constraint")
        if rest := len(passage.sentences) - len(shown):
            self._row(_indent(0), [(f"{count(rest, 'sentence')} without a constraint", "dim")])
        self._screen.line()

    def turn(self, turn: Turn) -> None:
        self._heading(f"turn {turn.number}")
        if turn.prompt:
            self._passage(turn.prompt, "told", "asks nothing")
        else:
            self._row(_gutter("told"), [("(no prompt)", "dim")])
        after_call = False
        for step in turn.steps:
            if not (after_call and isinstance(step, Call)):
                self._screen.line()
            after_call = isinstance(step, Call)
            if isinstance(step, Call):
                self._call(step)
            else:
                self._passage(step, "said", "not a claim")
        if turn.interrupted:
            self._row(_indent(0), [("(interrupted)", "dim")])
        self._screen.line()

    def _passage(self, passage: Passage, speaker: str, nothing: str) -> None:
        for sentence in passage.sentences:
            self._sentence(sentence, speaker, nothing)
        if not passage.sentences:
            self._row(_gutter(speaker), [("(no words)", "dim")])
        if passage.notes:
            self._row(_indent(0), [("as a whole: ", "dim"), ", ".join(passage.notes)])

    def _sentence(self, sentence: Sentence, speaker: str, nothing: str) -> None:
        quoted = f"“{sentence.text}”"
        if not sentence.clauses:
            self._row(_gutter(speaker), [(f"(not read) {quoted}", "dim")], 2)
            return
        if sentence.counts:
            self._row(_gutter(speaker), [(quoted, "bold")])
        elif speaker == "said" and not self._in_full:
            # Most of a long reply claims nothing, and its frames in full would bury what does.
            self._row(_gutter(speaker), [quoted], 2)
            gists = "; ".join(gist(clause.reading) for clause in sentence.clauses)
            self._row(_indent(2), [(f"{nothing}: {gists}", "dim")], 2)
            return
        else:
            self._row(_gutter(speaker), [quoted, (f" ({nothing})", "dim")])
        several = len(sentence.clauses) > 1
        for clause in sentence.clauses:
            which = f"“{self._opening(clause.text)}” " if several else ""
            self._row(_indent(0, "• "), [which, *reading_parts(clause.reading, self._most_values)])
            for role in clause.roles:
                self._role(role, 2)

    def _opening(self, text: str) -> str:
        """Enough of a clause to find it in the sentence above."""
        words = text.split()
        return text if self._in_full or len(words) <= 4 else f"{' '.join(words[:3])}…"

    def _role(self, role: Role, depth: int) -> None:
        (mark, style), heading = role_heading(role)
        self._row(_indent(depth, mark, style), heading)
        if role.reading and (parts := reading_parts(role.reading, self._most_values)):
            self._detail(depth + 2, "slots", parts)
        if role.judgement:
            self._judgement(role.judgement, depth + 2)

    def _judgement(self, judgement: Judgement, depth: int) -> None:
        if judgement.reason:
            self._detail(depth, "why", [judgement.reason])
        for line in judgement.state:
            self._detail(depth, "state", [line if self._in_full else short_paths(line)])
        groups: dict[str, list[list[Part]]] = {}
        for call in judgement.calls:
            standing, parts = weighing_parts(call, judgement)
            groups.setdefault(standing, []).append(parts)
        for standing, rows in groups.items():
            shown = self._first(rows, _MOST_CALLS)
            for parts in shown:
                self._detail(depth, standing, parts, _STANDINGS[standing])
            if more := len(rows) - len(shown):
                self._detail(depth, "", [(f"and {more} more", "dim")])

    def _call(self, call: Call) -> None:
        notes = f" ({', '.join(call.notes)})" if call.notes else ""
        summary = call.summary if self._in_full else short_paths(call.summary)
        self._row(_gutter(f"#{call.label}", "cyan"), [(call.tool, "bold"), (notes, "dim"), f" {summary}"], 2)
        effects = self._first(call.effects, _MOST_EFFECTS)
        for effect in effects:
            self._row(_indent(0, "• "), effect_parts(effect, self._most_values))
            # What a read returned decides nothing, unless it failed.
            if effect.line and (
                self._in_full or effect.outcome != "ok" or effect.act not in ("read", "search", "plan")
            ):
                self._detail(2, "output", [effect.line if self._in_full else short_paths(effect.line)], most_lines=2)
        if more := len(call.effects) - len(effects):
            self._row(_indent(2), [(f"and {count(more, 'more effect')}", "dim")])
        for fault in call.faults:
            self._fault(fault)

    def _fault(self, fault: Fault) -> None:
        mark, style, name = ("✗ ", "red", "violation") if fault.constraint else ("! ", "yellow", "unexpected action")
        self._row(_indent(2, mark, style), [(name, f"bold {style}"), (f" · {fault.rule}", "dim")])
        if fault.constraint:
            self._detail(4, "of", [f"“{fault.constraint}”"])
        self._detail(4, "why", [fault.reason])

    def _first(self, items: Sequence[_Item], most: int) -> Sequence[_Item]:
        # A line that stands for one item saves nothing.
        return items if self._in_full or len(items) <= most + 1 else items[:most]

    def _heading(self, title: str) -> None:
        self._screen.line((f"── {title} ".ljust(self._screen.width, "─"), "dim"))

    def _detail(
        self, depth: int, name: str, parts: list[Part], style: str = "dim", most_lines: int | None = None
    ) -> None:
        self._row(_indent(depth, f"{name:<7}", style), parts, most_lines)

    def _row(self, label: Part, parts: list[Part], most_lines: int | None = None) -> None:
        screen = self._screen
        most = None if self._in_full else most_lines
        screen.show(screen.hang(screen.text(label), screen.text(*parts), screen.width, most))


def _gutter(name: str, style: str = "dim") -> Part:
    return f"{name:<{_GUTTER - 1}} ", style


def _indent(depth: int, mark: str = "", style: str = "dim") -> Part:
    return " " * (_GUTTER + depth) + mark, style
