"""The native session file: a `Session` dumped as JSON."""

from collections.abc import Iterator
from functools import cache
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from agentscore_core.model.session import Action, RecordedOutcome, Reply, Session, Turn
from agentscore_core.readers.builder import SessionBuilder
from agentscore_core.readers.fields import Fields, decoded, fields_of, fold, integer, keyword, label, named, params_of
from agentscore_core.readers.io.records import FormatError
from agentscore_core.readers.part_names import OWN_REPORT_KEYS, doubts, keys_with_calls, prompts_in, reports_in
from agentscore_core.readers.written_calls import written_call

VERSION = 1
_TEXTS = ("prompt", *OWN_REPORT_KEYS)
_OUTCOMES = (None, *get_args(RecordedOutcome))


def matches(fields: Fields) -> bool:
    version = fields.get("formatversion")
    return version is not None and ("turns" in fields or (integer(version) or 0) > VERSION)


def read(fields: Fields) -> Iterator[Session]:
    version = integer(fields.get("formatversion"))
    if version is not None and version > VERSION:
        raise FormatError(f"format_version {version} is newer than this release reads ({VERSION}); upgrade AgentScore")
    if version != VERSION:
        raise FormatError(f"format_version must be {VERSION}")
    notes = SessionBuilder()
    try:
        session = Session.model_validate(_session(fields, notes))
    except ValidationError as error:
        problem = error.errors()[0]
        raise FormatError(f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}") from None
    session.warnings.extend(notes.session.warnings)
    session.partial |= notes.session.partial
    yield session


def _session(fields: Fields, notes: SessionBuilder) -> dict[str, Any]:
    session = _known_fields(Session, fields, notes) | {"format_version": VERSION}
    if isinstance(turns := session.get("turns"), list):
        session["turns"] = [_turn(turn, notes) for turn in turns if turn is not None]
        if None in turns:
            notes.note_null("turn")
    others = _other_fields(Session, fields)
    for key in [*keys_with_calls(others), *(key for key in _TEXTS if others.get(key))]:
        notes.warn(f'{named(fields, key)} stands outside the "turns", and was left out.', partial=key not in _TEXTS)
    return session


def _turn(value: Any, notes: SessionBuilder) -> Any:
    if not isinstance(value := decoded(value), dict):
        return value
    fields = fields_of(value)
    turn = _known_fields(Turn, fields, notes)
    if isinstance(steps := turn.get("steps"), list):
        turn["steps"] = [step for item in steps if (step := _step(decoded(item), notes))]
    if others := _other_fields(Turn, fields):
        if any(others.get(name) for name in ("actions", "calls", "toolcalls")) or keys_with_calls(others):
            raise FormatError('the calls of a turn belong in its "steps"')
        _add_texts(turn, fields, notes)
    return turn


def _add_texts(turn: dict[str, Any], fields: Fields, notes: SessionBuilder) -> None:
    """A turn may give its prompt and its report as the simple file does."""
    prompts, reports, steps = prompts_in(fields), reports_in(fields), turn.setdefault("steps", [])
    if prompts and not turn.get("prompt"):
        turn["prompt"] = next(iter(prompts.values()))
    notes.warn_each(doubts("prompt", prompts, fields))
    if isinstance(steps, list) and not (steps and steps[-1]["type"] == "reply"):
        steps.extend({"type": "reply", "text": text} for text in list(reports.values())[:1])
        notes.warn_each(doubts("report", reports, fields))


def _step(item: Any, notes: SessionBuilder) -> dict[str, Any] | None:
    fields = fields_of(item)
    kind = "call" if "tool" in fields else keyword(fields.get("type")) or ("reply" if "text" in fields else "")
    if kind == "reply":
        return _known_fields(Reply, fields, notes) | {"type": kind}
    if kind != "call":
        notes.warn("A step that is neither a call nor a reply was skipped.", partial=True)
        return None
    call = _known_fields(Action, fields, notes) | {"type": kind}
    is_loose = _other_fields(Action, fields) or call.get("outcome") not in _OUTCOMES
    if is_loose and (written := written_call(item, notes)):
        call |= {"tool": written.tool, "params": written.params, "outcome": written.outcome}
        call |= {"exit_code": written.exit_code} | ({"result": written.result} if written.has_result else {})
    if isinstance(call.get("params"), str):
        call["params"] = params_of(call["params"])
    if isinstance(call.get("subagent"), dict):
        call["subagent"] = _session(fields_of(call["subagent"]), notes)
    return call


def _other_fields(model: type[BaseModel], fields: Fields) -> Fields:
    return {key: value for key, value in fields.items() if key not in _field_names(model)}


def _known_fields(model: type[BaseModel], fields: Fields, notes: SessionBuilder) -> dict[str, Any]:
    """The model's fields under their own names. A null means the default, except as a result."""
    known = {}
    for folded, name in _field_names(model).items():
        value = fields.get(folded)
        if name in ("timestamp", "started_at", "ended_at"):
            value = notes.time(value)
        elif name == "id":
            value = label(value)
        if value is not None or (name == "result" and name in fields):
            known[name] = value
    return known


@cache
def _field_names(model: type[BaseModel]) -> dict[str, str]:
    return {fold(name): name for name in model.model_fields if name != "source"}
