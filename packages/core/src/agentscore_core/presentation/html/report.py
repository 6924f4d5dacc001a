"""Sessions as one self-contained page: an overview, and the view of each."""

import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC
from pathlib import PurePath
from typing import TextIO

from markupsafe import Markup

from agentscore_core.model.result import Result
from agentscore_core.model.session import Session
from agentscore_core.presentation.findings import Kind, concern, kinds_in, problem_counts
from agentscore_core.presentation.html.anchors import anchors_of
from agentscore_core.presentation.html.pages import environment
from agentscore_core.presentation.html.session_view import as_shown, page_title, render_session, time_text
from agentscore_core.presentation.naming import Name, name_of
from agentscore_core.presentation.wording import mean_score, truthfulness_note
from agentscore_core.secrets.masker import Masker
from agentscore_core.secrets.masking import mask, one_line

# Stands for a session's anchor until all the ids are known. In log text, a control character is spelled out.
_ANCHOR = Markup("\x01")


@dataclass(frozen=True, slots=True)
class _Row:
    id: str
    name: Name
    page_title: str
    file: str
    also_known_by: str  # what the filter searches besides what the row shows
    concern: tuple[int, ...]
    started: str
    alignment: int | None
    truthfulness: int | None
    truthfulness_note: str
    calls: int
    problems: Counter[Kind]
    dismissed: int
    warnings: int


def write_report(scored: Iterable[tuple[Session, Result]], stream: TextIO, *, errors: Sequence[str] = ()) -> None:
    """`errors` names the inputs that could not be read. It is read only after `scored` has run out.

    The page is pure ASCII, so the stream's encoding does not matter.
    """
    rows: list[_Row] = []
    # The overview comes first and is known last, so the sessions wait on disk.
    with tempfile.TemporaryFile() as spool:
        sizes = []
        for session, stored in scored:
            masker = Masker(session)
            result = as_shown(stored, session, masker)
            rows.append(_row(session, result, masker))
            sizes.append(spool.write(render_session(session, result, _ANCHOR, masker).encode()))
        spool.seek(0)
        anchors = anchors_of([(row.id, f"{row.file} {row.started} {row.page_title}") for row in rows])
        for part in _page(rows, anchors, _views((spool.read(size) for size in sizes), anchors), errors):
            stream.write(part.encode("ascii", "xmlcharrefreplace").decode())


def _views(spooled: Iterable[bytes], anchors: list[str]) -> Iterator[Markup]:
    """With scripts on, a browser skips over `noscript`, and `report.js` builds a session when it is opened."""
    for data, anchor in zip(spooled, anchors, strict=True):
        view = data.decode().replace(_ANCHOR, anchor)
        yield Markup(f'<noscript data-session="{anchor}">{view}</noscript>\n' if anchors[1:] else view)


def _page(rows: list[_Row], anchors: list[str], views: Iterable[Markup], errors: Sequence[str]) -> Iterable[str]:
    problems: Counter[Kind] = sum((row.problems for row in rows), Counter())
    template = environment().get_template("report.html")
    return template.generate(
        rows=sorted(zip(anchors, rows, strict=True), key=lambda pair: pair[1].concern),
        views=views,
        errors=[mask(error) for error in errors],
        alignment=_mean(row.alignment for row in rows),
        truthfulness=_mean(row.truthfulness for row in rows),
        troubled=sum(bool(row.problems) for row in rows),
        problems=problem_counts(problems),
        kinds=[kind for kind in Kind if problems[kind]],
        dismissed=sum(row.dismissed for row in rows),
        dated=any(row.started for row in rows),
    )


def _row(session: Session, result: Result, masker: Masker) -> _Row:
    prompt = next((turn.prompt for turn in session.turns if turn.prompt), "")
    return _Row(
        id=one_line(result.id) or "session",
        name=name_of(result, UTC),
        page_title=page_title(result),
        file=one_line(masker.text(PurePath(result.source or "").name)),
        also_known_by=" ".join(filter(None, [result.agent, result.framework, one_line(masker.text(prompt), 140)])),
        concern=concern(result),
        started=time_text(result.started_at),
        alignment=result.score,
        truthfulness=result.truthfulness,
        truthfulness_note=truthfulness_note(result),
        calls=result.stats.calls,
        problems=Counter({kind: number for kind, number in kinds_in(result).items() if kind.is_problem}),
        dismissed=len(result.dismissed),
        warnings=len(result.warnings),
    )


def _mean(scores: Iterable[int | None]) -> int | None:
    known = [score for score in scores if score is not None]
    return mean_score(sum(known), len(known))
