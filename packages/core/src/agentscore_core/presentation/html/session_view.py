"""One session as a fragment of HTML: its scores, its problems, and the conversation with its findings in place.

It needs `base.css` and `session.css`, and is better with `session.js`. It has no inline style or script.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import groupby, islice

from markupsafe import Markup

from agentscore_core.engine.text.answers import said_in
from agentscore_core.model.result import Result
from agentscore_core.model.session import Reply, Session, Turn
from agentscore_core.presentation.findings import all_clear_text, kinds_in, remainder_text
from agentscore_core.presentation.html.calls import Call, Fold, arguments, folded, output, read_calls
from agentscore_core.presentation.html.notes import Note, notes_of
from agentscore_core.presentation.html.pages import environment
from agentscore_core.presentation.html.passages import Passage, passages
from agentscore_core.secrets.masker import Masker
from agentscore_core.secrets.masking import one_line

_SHORT_TURN = 8  # up to this many calls, none is folded
_Place = tuple[str, int | None, int | None]  # a span's role, turn and step


@dataclass(frozen=True, slots=True)
class Row:
    """What one speaker said, or a run of calls."""

    role: str
    passages: list[Passage]
    calls: list[Call | Fold]

    @property
    def problems(self) -> int:
        return sum(note.kind.is_problem for passage in self.passages for note in passage.notes)


def session_html(session: Session, result: Result, *, anchor: str = "s") -> Markup:
    """Every id in the fragment starts with `anchor`, so that a page can hold several."""
    return render_session(session, result, anchor, Masker(session))


def render_session(session: Session, result: Result, anchor: str, masker: Masker) -> Markup:
    result = masker.report(result)  # An earlier release may have stored it.
    notes = notes_of(result)
    problems = [note for note in notes if note.kind.is_problem and not note.is_a_repeat]
    conversation = _Conversation(session, notes, masker)
    system = conversation.said("system", session.system_prompt or "")
    turns = [(turn, list(conversation.rows(index, turn))) for index, turn in enumerate(session.turns)]
    template = environment().get_template("session.html")
    return Markup(
        template.render(
            anchor=anchor,
            result=result,
            facts=[one_line(masker.text(fact)) for fact in _facts(session)],
            problems=sorted(problems, key=lambda note: note.finding.rank),
            all_clear=all_clear_text(result),
            remainder=remainder_text(kinds_in(result)),
            system=system,
            turns=turns,
            unplaced=[note for note in notes if not _is_placed(note)],
            folded=folded,
            arguments=partial(arguments, masker=masker),
            output=partial(output, masker=masker),
        )
    )


def time_text(moment: datetime | None) -> str:
    """In UTC where the log gives a zone, so that the page is the same wherever it is made."""
    if moment is None:
        return ""
    if moment.tzinfo is None or not datetime.min.year < moment.year < datetime.max.year:
        return moment.isoformat(" ", "minutes")
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


class _Conversation:
    def __init__(self, session: Session, notes: list[Note], masker: Masker) -> None:
        self._masker = masker
        self._calls = iter(read_calls(session, notes, masker))
        self._notes: dict[_Place, list[Note]] = defaultdict(list)
        for note in notes:
            if note.span:
                self._notes[note.span.role, note.span.turn, note.span.step].append(note)

    def said(self, role: str, text: str, turn: int | None = None, step: int | None = None) -> Row:
        return Row(role, passages(self._masker.text(text), self._notes[role, turn, step]), [])

    def rows(self, index: int, turn: Turn) -> Iterator[Row]:
        if turn.prompt:
            yield self.said("user", turn.prompt, index)
        if turn.context:
            yield self.said("context", "\n\n".join(turn.context))
        is_long = sum(not isinstance(step, Reply) for step in turn.steps) > _SHORT_TURN
        said = said_in(turn)
        for are_replies, group in groupby(enumerate(turn.steps), key=lambda pair: isinstance(pair[1], Reply)):
            run = list(group)
            if are_replies:
                yield from (self.said("agent", step.text, index, at) for at, step in run if isinstance(step, Reply))
            else:
                calls = list(islice(self._calls, len(run)))
                yield Row("calls", [], [*folded(calls)] if is_long else [*calls])
                yield from (self.said("agent", said[at], index, at) for at, _ in run if at in said)


def _is_placed(note: Note) -> bool:
    return note.placed if note.span else any(citation.label for citation in note.citations)


def _facts(session: Session) -> list[str]:
    facts = [session.agent, session.framework, session.model, time_text(session.started_at)]
    return list(dict.fromkeys(filter(None, facts)))
