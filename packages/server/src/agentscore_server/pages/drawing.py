"""A stored session as HTML, with the controls of its findings. It takes plain data, to run in another process."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from markupsafe import Markup

from agentscore_core import Session
from agentscore_core.model.result import Result
from agentscore_core.presentation.html import Note, session_html
from agentscore_server.packing import unpack
from agentscore_server.pages.rendering import template

MOST_AT_ONCE = 100  # findings in one form: the result is worked out again for each


@dataclass(frozen=True, slots=True, kw_only=True)
class Drawing:
    session_id: str
    document: bytes
    result: bytes
    agent: str  # what pages call it
    dismissals: dict[str, dict[str, Any]]  # who and when, by the finding's id
    token: str | None  # for the forms, which only an admin gets
    here: str  # the page's own address


def draw(drawing: Drawing) -> Markup:
    result = Result.model_validate(unpack(drawing.result) | {"agent": drawing.agent})
    return session_html(Session.model_validate(unpack(drawing.document)), result, controls=partial(_controls, drawing))


def draw_within(most: int, drawing: Drawing) -> Markup | None:
    view = draw(drawing)
    return view if len(view) <= most else None


def _controls(drawing: Drawing, note: Note) -> Markup:
    ids = list(dict.fromkeys(note.ids))
    values = {"ids": ids[:MOST_AT_ONCE], "of": len(ids), "dismissal": drawing.dismissals.get(ids[0])}
    return Markup(template("note_controls.html").render(values, drawing=drawing, note=note))
