"""The native session file: a `Session` dumped as JSON."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from pydantic import BaseModel, ValidationError

from agentscore_core.model.session import Action, Reply, Session, Turn
from agentscore_core.readers.builder import SessionBuilder
from agentscore_core.readers.calls import ARGUMENT_KEYS, RESULT_KEYS, is_flagged_as_failed
from agentscore_core.readers.fields import Fields, fields_of, first, fold, integer, keyword, label, params_of
from agentscore_core.readers.io.records import FormatError

VERSION = 1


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
    return session


def _turn(value: Any, notes: SessionBuilder) -> Any:
    if not isinstance(value, dict):
        return value
    fields = fields_of(value)
    if any(fields.get(name) for name in ("actions", "calls", "toolcalls")):
        raise FormatError('the calls of a turn belong in its "steps"')
    turn = _known_fields(Turn, fields, notes)
    if isinstance(steps := turn.get("steps"), list):
        turn["steps"] = [step for item in steps if item is not None and (step := _step(fields_of(item), notes))]
    return turn


def _step(fields: Fields, notes: SessionBuilder) -> dict[str, Any] | None:
    kind = "call" if "tool" in fields else keyword(fields.get("type")) or ("reply" if "text" in fields else "")
    if kind == "reply":
        return _known_fields(Reply, fields, notes) | {"type": kind}
    if kind != "call":
        notes.warn("A step that is neither a call nor a reply was skipped.", partial=True)
        return None
    call = _known_fields(Action, _with_own_names(fields), notes) | {"type": kind}
    if isinstance(call.get("outcome"), str):
        call["outcome"] = keyword(call["outcome"])
    if isinstance(call.get("params"), str):
        call["params"] = params_of(call["params"])
    if isinstance(call.get("subagent"), dict):
        call["subagent"] = _session(fields_of(call["subagent"]), notes)
    return call


def _with_own_names(call: Fields) -> Fields:
    """A call may use the simple file's names. Ignored, they would leave it a success with no arguments."""
    if call.keys() <= _field_names(Action).keys():
        return call
    renamed = call.copy()
    if call.get("params") is None:
        renamed["params"] = params_of(first(call, *ARGUMENT_KEYS))
    if (result := first(call, *RESULT_KEYS)) is not None or call.get("error"):
        renamed["result"] = call["error"] if result is None else result
    if not call.get("outcome") and is_flagged_as_failed(call):
        renamed["outcome"] = "failed"
    return renamed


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
