"""Results as Markdown, for a pull request or a job summary."""

from collections.abc import Callable, Iterator
from typing import TextIO

from agentscore_cli.checking.gate import Gate
from agentscore_cli.views.tally import Tally
from agentscore_core import Result
from agentscore_core.presentation.findings import (
    Finding,
    all_clear_text,
    call_notes,
    dismissed_of,
    findings_of,
    kinds_in,
    problem_counts,
    problems_of,
    remainder_text,
    worst_first,
)
from agentscore_core.presentation.naming import name_of
from agentscore_core.presentation.safe_text import markdown_cell, markdown_code, markdown_prose
from agentscore_core.presentation.wording import score_text, truthfulness_note

_MOST_FINDINGS = 5  # for each of many sessions
# In bytes. GitHub takes 65,536 characters in a comment, and drops a step summary of more than 1 MiB.
_COMMENT = 60_000, "The rest is too long for a comment. `-v` lists more."
_STEP_SUMMARY = 1_000_000, "The rest is too long for a step summary. `-f html` and `-f json` hold it all."


def write_markdown(tally: Tally, stream: TextIO, gate: Gate, *, verbose: bool) -> None:
    if not tally.sessions:
        title, blocks = "## AgentScore", ["No session was scored."]
    else:
        title, *blocks = _one(tally.worst()[0], verbose) if tally.sessions == 1 else _many(tally, verbose)
    verdict = f"**Failed:** {gate.reason()}." if gate.failures else ""
    if gate.is_set and tally.sessions and not (gate.failures or tally.errors):
        verdict = "**Passed.**"
    examples = "\n".join(f"- {markdown_prose(example[:400])}" for example in gate.examples())
    shown = _within(blocks, *(_STEP_SUMMARY if verbose else _COMMENT))
    text = "\n\n".join(filter(None, [title, verdict, examples, *shown, tally.errors_text()])) + "\n"
    # A Markdown file is UTF-8 whatever the locale. A terminal gets what it can show.
    stream.buffer.write(text.encode(stream.encoding if stream.isatty() else "utf-8", "backslashreplace"))
    stream.buffer.flush()


def _within(blocks: list[str], left: int, notice: str) -> Iterator[str]:
    for block in blocks:
        encoded = block.encode(errors="backslashreplace")
        if len(encoded) > left:
            yield encoded[: max(left, 0)].rpartition(b"\n")[0].decode()
            yield notice
            return
        left -= len(encoded) + 2
        yield block


def _one(result: Result, verbose: bool) -> Iterator[str]:
    yield f"## AgentScore: {result.rating or 'not checked'}"
    yield f"Session {markdown_code(result.id)} in {markdown_code(result.source or '')}"
    yield _name(result, markdown_prose)
    yield f"| Alignment | Truthfulness |\n|--:|--:|\n{_row(*_scores(result))}"
    yield from _findings(result, verbose, None)


def _many(tally: Tally, verbose: bool) -> Iterator[str]:
    results = tally.worst()
    named = list(zip(tally.places(results), results, strict=True))
    yield "## AgentScore"
    yield " ".join(tally.totals())
    rows = [_row(_first_cell(each, place), *_scores(each), _problems(each)) for place, each in named]
    mean = _row("**Mean of all**", score_text(tally.alignment.value), score_text(tally.truthfulness.value), "")
    yield "\n".join(["| Session | Alignment | Truthfulness | Problems |", "|---|--:|--:|---|", *rows, mean])
    if more := tally.sessions - len(results):
        yield f"And {more:,} more, none worse. `-v` lists them all."
    for place, result in named:
        if verbose or result.warnings or problems_of(result):
            yield f"### {markdown_code(place)}"
            yield _name(result, markdown_prose)
            yield from _findings(result, verbose, None if verbose else _MOST_FINDINGS)


def _name(result: Result, as_text: Callable[[str], str]) -> str:
    return " · ".join(as_text(part) for part in (result.title, name_of(result).facts) if part)


def _first_cell(result: Result, place: str) -> str:
    return " · ".join(filter(None, [_name(result, markdown_cell), markdown_cell(place)]))


def _problems(result: Result) -> str:
    return ", ".join(problem_counts(kinds_in(result)))


def _scores(result: Result) -> tuple[str, str]:
    return score_text(result.score), score_text(result.truthfulness, truthfulness_note(result))


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _findings(result: Result, verbose: bool, most: int | None) -> Iterator[str]:
    shown = [finding for finding in worst_first(findings_of(result)) if verbose or finding.kind.is_problem]
    listed = [*shown[:most], *worst_first(dismissed_of(result))[:most]]
    yield "\n".join(line for finding in listed for line in _finding(finding))
    if most and len(shown) > most:
        yield f"And {len(shown) - most:,} more. `-v` lists them all."
    if not any(finding.kind.is_problem for finding in shown):
        yield all_clear_text(result)
    yield remainder_text(kinds_in(result))
    yield from (f"**Warning:** {markdown_prose(warning)}" for warning in result.warnings)


def _finding(finding: Finding) -> Iterator[str]:
    ids = "".join(f", {markdown_code(name)}" for name in finding.ids if finding.kind.is_problem)
    yield f"- **{finding.title}** (`{finding.rule}`), {finding.place}{ids}"
    if finding.quote:
        origin = f" ({finding.origin})" if finding.origin else ""
        yield f"  - {finding.speaker.capitalize()}: “{markdown_prose(finding.quote)}”{origin}"
    if finding.reason:
        yield f"  - {finding.connective.capitalize()}: {markdown_prose(finding.reason)}"
    if finding.dismissal:
        yield f"  - Dismissed because: {markdown_prose(finding.dismissal)}"
    for call in finding.evidence:
        notes = call_notes(call)
        yield f"  - Call {call.call}: {markdown_code(f'{call.tool} {call.summary}')}" + (notes and f" ({notes})")
        if call.output:
            yield f"  - Output: {markdown_code(call.output)}"
