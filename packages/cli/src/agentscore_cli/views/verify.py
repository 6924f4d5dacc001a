"""The verifier's results in a terminal."""

from collections.abc import Sequence

from agentscore_cli.terminal.screen import Part, Screen
from agentscore_core.presentation.wording import count
from agentscore_core.verifier import Estimate, Scores, Selection

_BAR = 20
_MOST_LISTED_PAIRS = 15


def show_scores(result: Scores, names: Sequence[str], screen: Screen, *, verbose: bool) -> None:
    scores = result.score_a, result.score_b
    for slot, score, name in zip("AB", scores, names, strict=True):
        style = "bold green" if score > min(scores) + 1e-9 else ""
        screen.line((f"  {slot}  ", "bold"), (f"{score:.3f}", style), "  ", *_bar(score, screen), "  ", name)
    _show_end(result, ["A", "B"], screen, verbose)


def show_selection(result: Selection, screen: Screen, *, verbose: bool) -> None:
    screen.line(("Winner: ", "bold"), (result.ranking[0].name, "bold green"))
    screen.line()
    screen.line(("  Index   Wins  Played  Reward  Trial", "dim"))
    for each in result.ranking:
        figures = f"  {each.index:>5}  {each.wins:>5g}  {each.played:>6}  {_figure(each.mean_reward):>6}  "
        screen.line((figures + each.name, "bold" if each.index == result.winner else ""))
    _show_pairs(result, screen, verbose)
    if result.stopped_early:
        screen.line()
        screen.paragraph("Stopped once the winner was sure, so the other places are not final.")
    _show_end(result, [str(index) for index in range(len(result.ranking))], screen, verbose)


def show_estimate(estimate: Estimate, screen: Screen, *, may_stop_early: bool) -> None:
    calls = f"{estimate.calls:,} ({estimate.fresh_calls:,} fresh, {estimate.cached_calls:,} cached)"
    _field("Model", estimate.model, screen)
    _field("Calls", calls + ("; an early stop may make fewer" if may_stop_early else ""), screen)
    _field("Tokens", f"about {estimate.input_tokens:,} in, at most {estimate.max_output_tokens:,} out", screen)
    screen.line("Nothing was sent.")
    _show_warnings(estimate.warnings, screen)


def _show_pairs(result: Selection, screen: Screen, verbose: bool) -> None:
    if not result.pairs:
        return
    screen.line()
    if len(result.pairs) > _MOST_LISTED_PAIRS and not verbose:
        screen.line((f"  -v lists the {count(len(result.pairs), 'pair')}", "dim"))
        return
    width = len(str(len(result.ranking) - 1))
    for pair in result.pairs:
        outcome = "draw" if pair.winner is None else f"{pair.winner} wins"
        scores = "identical" if pair.identical else f"{_figure(pair.score_a)} : {_figure(pair.score_b)}"
        screen.line(f"  {pair.a:>{width}} vs {pair.b:<{width}}  {scores:<13}  ", (outcome, "dim"))


def _show_end(result: Scores | Selection, labels: Sequence[str], screen: Screen, verbose: bool) -> None:
    if verbose:
        _show_calls(result, labels, screen)
    usage = result.usage
    screen.line()
    _field("Criteria", ", ".join(each.name for each in result.criteria), screen)
    _field("Model", f"{result.model}, {count(result.repeats, 'repeat')}", screen)
    tokens = f"; {usage.input_tokens:,} tokens in, {usage.output_tokens:,} out" if usage.fresh_calls else ""
    _field("Calls", f"{usage.fresh_calls:,} fresh, {usage.cached_calls:,} cached{tokens}", screen)
    _show_warnings(result.warnings, screen)


def _show_calls(result: Scores | Selection, labels: Sequence[str], screen: Screen) -> None:
    """The reasoning speaks of slots, so each call says who stood where."""
    for entry in result.ledger:
        sides = list(zip(entry.pair, (entry.a, entry.b), strict=True))[:: -1 if entry.swapped else 1]
        state = (
            f"fallback: {entry.fallback}" if entry.fallback else "cached" if entry.cached else f"{entry.latency:.1f} s"
        )
        screen.line()
        screen.paragraph((entry.criterion, "bold"), (f"  repeat {entry.repeat}, {state}", "dim"), label="  ")
        for slot, (index, rating) in zip("AB", sides, strict=True):
            likeliest = sorted(rating.distribution.items(), key=lambda item: -item[1])[:3] if rating else []
            letters = ", ".join(f"{letter} {chance:.0%}" for letter, chance in likeliest)
            screen.line(
                f"    {labels[index]} in slot {slot}  {_figure(rating.score if rating else None)}  ", (letters, "dim")
            )
        screen.paragraph((" ".join((entry.reasoning or entry.error or "").split()), "dim"), label="    ")


def _show_warnings(warnings: Sequence[str], screen: Screen) -> None:
    for warning in warnings:
        screen.paragraph(warning, label=("warning: ", "yellow"))


def _field(label: str, text: str, screen: Screen) -> None:
    screen.paragraph(text, label=(f"{label:<10}", "dim"))


def _figure(score: float | None) -> str:
    return "-" if score is None else f"{score:.3f}"


def _bar(score: float, screen: Screen) -> list[Part]:
    length = _BAR if screen.width >= 60 else _BAR // 4
    filled = round(score * length)
    return ["■" * filled, ("·" * (length - filled), "dim")]
