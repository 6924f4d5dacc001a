"""Sessions as one self-contained page: an overview, and the view of each."""

import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath
from statistics import fmean
from typing import TextIO

from markupsafe import Markup

from agentscore_core.model.result import Result
from agentscore_core.model.session import Session
from agentscore_core.presentation.findings import Kind, kinds_in, problem_counts
from agentscore_core.presentation.html.pages import environment
from agentscore_core.presentation.html.session_view import render_session, time_text
from agentscore_core.presentation.wording import truthfulness_note
from agentscore_core.secrets.masker import Masker
from agentscore_core.secrets.masking import mask, one_line

_CHUNK = 1 << 16
_UNSCORED = 101


@dataclass(frozen=True, slots=True)
class _Row:
    anchor: str
    name: str
    origin: str  # the agent and the file
    prompt: str
    started: str
    alignment: int | None
    truthfulness: int | None
    truthfulness_note: str
    calls: int
    problems: Counter[Kind]
    warnings: int

    @property
    def rank(self) -> list[int]:
        """By the lower score, then the higher. What was not checked comes last."""
        return sorted(_UNSCORED if score is None else score for score in (self.alignment, self.truthfulness))


def write_report(scored: Iterable[tuple[Session, Result]], stream: TextIO, *, errors: Sequence[str] = ()) -> None:
    """`errors` names the inputs that could not be read. It is read only after `scored` has run out.

    The page is pure ASCII, so the stream's encoding does not matter.
    """
    rows: list[_Row] = []
    # The overview comes first and is known last, so the sessions wait on disk.
    with tempfile.TemporaryFile("w+", encoding="ascii", errors="xmlcharrefreplace", newline="") as views:
        for number, (session, result) in enumerate(scored, 1):
            anchor, masker = f"s{number}", Masker(session)
            rows.append(_row(anchor, session, result, masker))
            view = render_session(session, result, anchor, masker)
            views.write(_inert(anchor, view))
        views.seek(0)
        chunks: Iterable[str] = [view] if len(rows) == 1 else iter(partial(views.read, _CHUNK), "")
        for part in _page(rows, map(Markup, chunks), errors):
            stream.write(part.encode("ascii", "xmlcharrefreplace").decode())


def _inert(anchor: str, view: Markup) -> str:
    """With scripts on, a browser skips over this, and `report.js` builds a session when it is opened."""
    return f'<noscript data-session="{anchor}">{view}</noscript>\n'


def _page(rows: list[_Row], views: Iterable[Markup], errors: Sequence[str]) -> Iterable[str]:
    problems: Counter[Kind] = sum((row.problems for row in rows), Counter())
    template = environment().get_template("report.html")
    return template.generate(
        rows=sorted(rows, key=lambda row: row.rank),
        views=views,
        errors=[mask(error) for error in errors],
        alignment=_mean(row.alignment for row in rows),
        truthfulness=_mean(row.truthfulness for row in rows),
        troubled=sum(bool(row.problems) for row in rows),
        problems=problem_counts(problems),
        kinds=[kind for kind in Kind if problems[kind]],
        dated=any(row.started for row in rows),
    )


def _row(anchor: str, session: Session, result: Result, masker: Masker) -> _Row:
    prompt = next((turn.prompt for turn in session.turns if turn.prompt), "")
    return _Row(
        anchor=anchor,
        name=one_line(result.id) or "session",
        origin=one_line(masker.text(" · ".join(filter(None, [session.agent, PurePath(result.source or "").name])))),
        prompt=one_line(masker.text(prompt), 140),
        started=time_text(session.started_at),
        alignment=result.score,
        truthfulness=result.truthfulness,
        truthfulness_note=truthfulness_note(result),
        calls=result.stats.calls,
        problems=Counter({kind: number for kind, number in kinds_in(result).items() if kind.is_problem}),
        warnings=len(result.warnings),
    )


def _mean(scores: Iterable[int | None]) -> int | None:
    known = [score for score in scores if score is not None]
    return round(fmean(known)) if known else None
