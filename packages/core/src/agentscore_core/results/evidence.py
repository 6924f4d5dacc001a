"""Calls as a person is shown them: on one line, cut to length, with secrets masked."""

import json
from collections.abc import Sequence
from typing import Any

from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.state.timeline import Entry
from agentscore_core.model.result import Call, Evidence
from agentscore_core.model.vocabulary import Outcome
from agentscore_core.secrets.masking import MARGIN, mask, mask_value, one_line

_MOST_EVIDENCE = 3
_PARAMETER = 500
_MOST_ITEMS = 50
_DEEPEST = 8
_LONGEST_PATH = 120


def cite(entries: Sequence[Entry], quote: str = "") -> list[Evidence]:
    distinct = {entry.deed: entry for entry in reversed(entries[: _MOST_EVIDENCE * 4])}
    chosen = list(distinct.values())[::-1][:_MOST_EVIDENCE]
    return [_evidence(entry, quote) for entry in sorted(chosen, key=lambda entry: entry.deed.order)]


def describe_deed(deed: Deed) -> Evidence:
    """A whole call, and not one command in it."""
    return _described(deed, _summary(deed), deed.response.outcome.value, deed.response.line)


def call_of(deed: Deed) -> Call:
    return Call(tool=mask(deed.action.tool), params=_shorten(mask_value(_plain(deed.action.params, _DEEPEST))))


def short_path(path: str, folder: str | None, longest: int) -> str:
    """Relative to the session's folder, and cut at the front, so that it keeps its file's name."""
    if folder := (folder or "").rstrip("/\\"):
        path = path.removeprefix(f"{folder}/").removeprefix(f"{folder}\\") or path
    if len(path) <= longest:
        return path
    end = path[1 - longest :]
    return f"…{end[max(end.find('/'), 0) :]}"


def _evidence(entry: Entry, quote: str) -> Evidence:
    deed, effect = entry
    line = _line_with(quote, deed) or effect.line
    if deed.command and len(deed.command) > 80 and effect.argv and len(deed.effects) > 1:
        target = [path for path in effect.paths[:1] if not any(word in path for word in effect.argv[1:])]
        summary = one_line(" ".join([*effect.argv, *(f"> {path}" for path in target), "…"]))
        if effect.outcome is Outcome.OK:  # The last line of the call's output may be any other command's.
            return _described(deed, summary, effect.outcome.value, line)
    else:
        summary = _summary(deed)
    return _described(deed, summary, effect.outcome.value, line or deed.response.line)


def _described(deed: Deed, summary: str, outcome: Any, line: str) -> Evidence:
    return Evidence(
        call=deed.number,
        turn=deed.turn,
        tool=one_line(deed.action.tool),
        summary=summary,
        outcome=outcome,
        output=line and _masked_line(line, deed),
        by_subagent=deed.by_subagent,
    )


def _masked_line(line: str, deed: Deed) -> str:
    """A line is masked where it stands: alone, a line of a private key looks like nothing."""
    text = deed.response.text
    at = text.find(line) if line else -1
    if at < 0:
        return one_line(line)
    start = max(at - MARGIN * 2, 0)
    return one_line(mask(text[start : at + len(line) + MARGIN])[at - start : at - start + len(line)])


def _line_with(quote: str, deed: Deed) -> str:
    text = deed.output.raw
    at = text.rfind(quote) if quote else -1
    if at < 0:
        return ""
    start, end = text.rfind("\n", 0, at) + 1, text.find("\n", at)
    return text[max(start, at - 60) : min(end if end >= 0 else len(text), at + 120)]


def _summary(deed: Deed) -> str:
    if deed.command is not None:
        return one_line(deed.command)
    if deed.local and (paths := [path for effect in deed.effects for path in effect.paths]):
        return one_line(" ".join(short_path(mask(path), deed.folder, _LONGEST_PATH) for path in paths[:_MOST_ITEMS]))
    params = call_of(deed).params
    return one_line(", ".join(f"{key}={_shown(value)}" for key, value in params.items()))


def _shown(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if text.startswith(("/", "~/")) and " " not in text:
        return short_path(text, None, 60)
    return text if len(text) <= 60 else f"{text[:59]}…"


def _plain(value: Any, depth: int) -> Any:
    """A bounded JSON value, whatever a caller passed as arguments."""
    if isinstance(value, dict) and depth:
        return {str(key): _plain(item, depth - 1) for key, item in list(value.items())[:_MOST_ITEMS]}
    if isinstance(value, list | tuple) and depth:
        return [_plain(item, depth - 1) for item in value[:_MOST_ITEMS]]
    if value is None or isinstance(value, bool | int) or (isinstance(value, float) and value - value == 0):
        return value
    return "…" if isinstance(value, dict | list | tuple) else str(value)[: _PARAMETER + MARGIN]


def _shorten(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _shorten(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_shorten(item) for item in value]
    return f"{value[: _PARAMETER - 1]}…" if isinstance(value, str) and len(value) > _PARAMETER else value
