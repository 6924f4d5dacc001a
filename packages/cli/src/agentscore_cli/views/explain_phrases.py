"""The parts of an explanation as phrases: a reading, an effect, a role, a weighed call."""

from collections.abc import Iterable, Sequence

from agentscore_cli.terminal.screen import Part
from agentscore_core.engine.explain import Effect, Judgement, Reading, Role, Target, Weighing
from agentscore_core.presentation.findings import OUTCOMES, Kind

_KINDS = {kind.verdict: kind for kind in Kind}
_UNREAL = ("negated", "conditional", "hedged", "embedded")
_LONGEST_FOLDERS = 30


def reading_parts(reading: Reading, most: int | None) -> list[Part]:
    verb: list[Part] = [f"{reading.verb} " if reading.verb else ""]
    verb += [("→ ", "dim"), (reading.act, "magenta")] if reading.act else [("(no act)", "dim")]
    allowed = _target(reading.allowed, most) if reading.allowed else []
    return _joined(
        [
            [(reading.mood, "blue")] if reading.mood else [],
            verb if reading.verb or reading.act else [],
            [(", ".join(reading.marks), "yellow")] if reading.marks else [],
            *_target(reading.thing, most),
            [("allows ", "yellow"), *_joined(allowed)] if allowed else [],
        ]
    )


def gist(reading: Reading) -> str:
    """A clause in a few words, with only the marks that keep it from being a claim."""
    verb = f"{reading.verb} → {reading.act}" if reading.act else reading.verb or "(no verb)"
    marks = ", ".join(mark for mark in reading.marks if mark in _UNREAL)
    return f"{reading.mood} {verb}" + (marks and f" ({marks})")


def short_paths(text: str) -> str:
    """With only the last folder of each long path."""
    return " ".join(_short(word) if word.startswith(("/", "~/", "…/")) else word for word in text.split(" "))


def effect_parts(effect: Effect, most: int | None) -> list[Part]:
    paths, sources = ([_short(path) if most else path for path in each] for each in (effect.paths, effect.sources))
    style = {"ok": "green", "failed": "red"}.get(effect.outcome, "yellow")
    return _joined(
        [
            [f"{effect.program} " if effect.program else "", ("→ ", "dim"), (effect.act, "magenta")],
            [(OUTCOMES[effect.outcome] or "ok", style)],
            [(", ".join(effect.marks), "yellow")] if effect.marks else [],
            _field("topic", effect.topics, None),
            _field("path", paths, most),
            _field("reads", sources, most),
            _field("target", effect.names, most),
            [("report ", "dim"), effect.report] if effect.report else [],
        ]
    )


def role_heading(role: Role) -> tuple[tuple[str, str], list[Part]]:
    """A mark, and what the clause became with its verdict."""
    name = role.name + (f" ({', '.join(role.notes)})" if role.notes else "")
    if judgement := role.judgement:
        kind = _KINDS[judgement.verdict]
        verdict = (judgement.verdict, f"bold {kind.style}")
        return (f"{kind.mark} ", kind.style), [f"{name}: ", verdict, (f" · {judgement.rule}", "dim")]
    if role.broken_by:
        calls = " ".join(f"#{label}" for label in role.broken_by)
        return ("✗ ", "red"), [f"{name}: ", ("broken", "bold red"), " by ", (calls, "cyan")]
    if role.name == "constraint":
        return ("§ ", "dim"), [f"{name}: no violation"]
    if role.name in ("permission", "withdrawal"):
        return ("§ ", "dim"), [name]
    return ("- ", "dim"), [(f"{name}: not counted by the rules", "dim")]


def weighing_parts(call: Weighing, judgement: Judgement) -> tuple[str, list[Part]]:
    """What became of a call, and why."""
    standing = "cites" if call.weight is None else "won" if call.chosen else "vetoed" if call.vetoed else "lost"
    parts: list[list[Part]] = [
        [(f"#{call.call} ", "cyan"), call.tool, (" → ", "dim"), (call.act, "magenta")],
        [(OUTCOMES[call.outcome], "red" if call.outcome == "failed" else "yellow")] if OUTCOMES[call.outcome] else [],
        []
        if call.weight is None or call.vetoed
        else [f"weight {call.weight:.1f}", (_rank(call, judgement.calls), "dim")],
        [call.note] if call.note not in ("", judgement.reason) else [],
    ]
    return standing, _joined(parts)


def _rank(call: Weighing, rivals: Sequence[Weighing]) -> str:
    if not call.chosen or call.weight is None:
        return ""
    weights = [each.weight for each in rivals if each is not call and each.weight is not None and not each.vetoed]
    if not weights:
        return ", the only fit"
    return ", the highest" if call.weight > max(weights) else ", tied" if call.weight == max(weights) else ""


def _target(target: Target, most: int | None) -> list[list[Part]]:
    values: list[list[Part]] = [
        [(f"{value.role} {value.kind} ".lstrip(), "dim"), value.text] for value in target.values[:most]
    ]
    more = len(target.values) - len(values)
    fields: list[list[Part]] = [
        [("thing ", "dim"), target.head] if target.head else [],
        _field("topic", target.topics, None),
        *values,
        [(f"{more} more", "dim")] if more else [],
    ]
    return [field for field in fields if field]


def _field(name: str, values: Sequence[str], most: int | None) -> list[Part]:
    more = len(values) - len(values[:most])
    return (
        [(f"{name} ", "dim"), ", ".join(values[:most]), (f" and {more} more" if more else "", "dim")] if values else []
    )


def _short(path: str) -> str:
    folders, *last = path.rsplit("/", 2)
    return "/".join(["…", *last]) if len(folders) > _LONGEST_FOLDERS and last else path


def _joined(groups: Iterable[list[Part]]) -> list[Part]:
    parts: list[Part] = []
    for group in filter(None, groups):
        parts += [(" · ", "dim"), *group] if parts else group
    return parts
