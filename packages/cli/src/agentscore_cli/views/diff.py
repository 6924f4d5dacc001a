"""Told, did and said in three columns, turn by turn."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

from rich.text import Text

from agentscore_cli.terminal.screen import Part, Screen, padded
from agentscore_cli.views.scores import show_scores, show_warnings
from agentscore_core.presentation.findings import OUTCOMES, Finding
from agentscore_core.presentation.safe_text import printable
from agentscore_core.presentation.timeline import Exchange, Fold, Step, Timeline
from agentscore_core.presentation.wording import count

_BAR = re.compile("={4,}|_{4,}|-{4,}")
_PATH = re.compile(r"[/~…].*|[\w./-]+")
_FEW_CALLS = 5  # in a turn with more, an ordinary call gets only one line
_GAP = " │ "
_MARKS = ("✓", "green", "done, verified"), ("✗", "red", "wrong"), ("!", "yellow", "unexpected")
_QUIET_MARKS = ("?", "dim", "could not check"), ("-", "dim", "waived"), ("§", "dim", "rule")


def show_diff(timeline: Timeline, screen: Screen, *, in_full: bool) -> None:
    show_scores(timeline.result, screen)
    columns = _Columns(screen, in_full, digits=max(len(str(timeline.result.stats.calls)), 2))
    columns.show([[screen.text((heading, "bold"))] for heading in ("TOLD", "DID", "SAID")])
    for exchange in timeline.exchanges:
        columns.rule(f"── turn {exchange.number} ")
        columns.show([list(columns.told(exchange)), list(columns.did(exchange)), list(columns.said(exchange))])
    screen.line(("─" * screen.width, "dim"))
    screen.paragraph(
        *(part for mark, style, meaning in _MARKS + _QUIET_MARKS for part in _legend(mark, style, meaning))
    )
    folded = sum(step.tools.total() for each in timeline.exchanges for step in each.did if isinstance(step, Fold))
    unfold = f" --all shows the {folded:,} folded calls." if folded else ""
    screen.paragraph((f"#N is the call that a verdict rests on.{unfold}", "dim"))
    show_warnings(timeline.result, screen)


def _legend(mark: str, style: str, meaning: str) -> list[Part]:
    return [(mark, style), (f" {meaning}  ", "dim")]


class _Columns:
    def __init__(self, screen: Screen, in_full: bool, digits: int) -> None:
        self._screen, self._in_full, self._digits = screen, in_full, digits
        room = screen.width - 2 * len(_GAP)
        self._told, self._said = room * 27 // 100, room * 33 // 100
        self._did = room - self._told - self._said

    def show(self, columns: list[list[Text]]) -> None:
        gap = self._screen.text((_GAP, "dim"))
        self._screen.show(
            padded(told, self._told) + gap + padded(did, self._did) + gap + said
            for told, did, said in zip_longest(*columns, fillvalue=Text())
        )

    def rule(self, title: str) -> None:
        stretches = title.ljust(self._told + 1, "─"), "─" * (self._did + 2), "─" * (self._said + 1)
        self._screen.line(("┼".join(stretches), "dim"))

    def told(self, exchange: Exchange) -> Iterator[Text]:
        for finding in _merged(exchange.told):
            yield from self._finding(finding, self._told)
        for rule in exchange.rules:
            yield from self._item(("§ ", "dim"), [rule], self._told, 4)
        if not exchange.told and not exchange.rules:
            yield from self._item("  ", [(exchange.prompt or "(no prompt)", "dim")], self._told, 2)

    def said(self, exchange: Exchange) -> Iterator[Text]:
        for finding in exchange.said:
            yield from self._finding(finding, self._said)
        if exchange.reply and not exchange.said:
            yield from self._item("  ", [(exchange.reply, "dim")], self._said, 2)
        if exchange.interrupted:
            yield from self._item("  ", [("(interrupted)", "dim")], self._said)

    def did(self, exchange: Exchange) -> Iterator[Text]:
        roomy = len(exchange.did) <= _FEW_CALLS
        for step in exchange.did:
            yield from self._fold(step) if isinstance(step, Fold) else self._call(step, roomy)

    def _finding(self, finding: Finding, width: int) -> list[Text]:
        kind = finding.kind
        most = None if kind.is_problem else 4 if finding.speaker == "told" else 3
        quote: list[Part] = [finding.quote, (finding.origin and f" ({finding.origin})", "dim")]
        lines = self._item((f"{finding.mark} ", "dim" if finding.dismissal else kind.style), quote, width, most)
        calls = " ".join(f"#{number}" for number in dict.fromkeys(call.call for call in finding.evidence))
        if kind.is_problem:
            verdict = ("dismissed ", "dim") if finding.dismissal else (f"{kind.verdict} ", kind.style)
            return lines + self._item("  ", [verdict, (calls, "cyan")], width)
        if lines[-1].cell_len + 1 + len(calls) <= width:
            return [*lines[:-1], lines[-1] + self._screen.text((f" {calls}", "cyan"))]
        return lines + self._item("  ", [(calls, "cyan")], width) if calls else lines

    def _call(self, step: Step, roomy: bool) -> list[Text]:
        call, fault = step.call, step.fault
        label = self._number("↳" if call.by_subagent else f"#{call.call}", "cyan")
        start: list[Part] = [(f"{fault.mark} ", f"bold {fault.style}") if fault else "", (call.tool, "bold"), " "]
        if self._in_full:
            lines = self._item(label, [*start, call.summary], self._did)
        elif step.at_issue or roomy:
            lines = self._item(label, [*start, _compact(call.summary)], self._did, 4 if step.at_issue else 2)
        else:
            lines = [self._one_line(label, *start, _compact(call.summary))]
        return lines + self._outcome(step)

    def _outcome(self, step: Step) -> list[Text]:
        call, indent = step.call, self._number("", "")
        words = OUTCOMES[call.outcome]
        output = _compact(call.output) if step.at_issue or call.outcome == "failed" else ""
        if not words and not output:
            return []
        lead = f"{words}: " if words and output else words or "→ "
        parts: list[Part] = [(lead, "red" if call.outcome == "failed" else "dim"), (output, "dim")]
        if step.at_issue or self._in_full:
            return self._item(indent, parts, self._did, 3)
        return [self._one_line(indent, *parts)]

    def _fold(self, fold: Fold) -> list[Text]:
        tools = ", ".join(f"{number} {tool}" for tool, number in fold.tools.most_common())
        calls = f"↳ {count(fold.tools.total(), 'call')}" if fold.by_subagent else f"#{fold.first}-{fold.last}"
        failed = f" ({fold.failed} failed)" if fold.failed else ""
        return [self._one_line(self._number("…", "dim"), (f"{calls}{failed}: {tools}", "dim"))]

    def _number(self, number: str, style: str) -> Part:
        return printable(number, self._screen.encoding).rjust(self._digits + 1) + " ", style

    def _one_line(self, *parts: Part) -> Text:
        return self._screen.clip(self._screen.text(*parts), self._did)

    def _item(self, label: Part, parts: list[Part], width: int, most_lines: int | None = None) -> list[Text]:
        text = self._screen.text
        return self._screen.hang(text(label), text(*parts), width, None if self._in_full else most_lines)


def _compact(text: str) -> str:
    """Without the folders of a long path, or the bars that test runners draw: a column has no room for them."""
    return " ".join(_without_folders(word) for word in _BAR.sub(" ", text).split())


def _without_folders(word: str) -> str:
    folders, _, name = word.rstrip("/").rpartition("/")
    return f"…/{name}" if len(folders) > 20 and _PATH.fullmatch(word) else word


def _merged(findings: list[Finding]) -> list[Finding]:
    """A rule that several calls broke is listed once, with them all."""
    alike: dict[tuple[object, ...], list[Finding]] = {}
    for finding in findings:
        alike.setdefault((finding.kind, finding.quote, finding.dismissal), []).append(finding)
    return [replace(same[0], evidence=tuple(c for each in same for c in each.evidence)) for same in alike.values()]
