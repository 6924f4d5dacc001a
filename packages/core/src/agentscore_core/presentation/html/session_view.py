"""One session as a fragment of HTML: its problems, what it did, and the conversation with its findings in place.

It needs `base.css` and `session.css`, and is better with `session.js`. It has no inline style or script.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import groupby, islice
from operator import attrgetter

from markupsafe import Markup

from agentscore_core.engine.did.deeds import read_deeds
from agentscore_core.engine.did.state import State
from agentscore_core.engine.did.text_index import index_of
from agentscore_core.engine.text.answers import said_in
from agentscore_core.model.config import Config
from agentscore_core.model.result import Result
from agentscore_core.model.session import Reply, Session, Turn
from agentscore_core.presentation.findings import OUTCOMES, all_clear_text, kinds_in, remainder_text
from agentscore_core.presentation.git_events import tally
from agentscore_core.presentation.html.call_text import arguments, headline, output, summary
from agentscore_core.presentation.html.calls import Call, Fold, descendants, folded, read_calls
from agentscore_core.presentation.html.diff_view import diff_view
from agentscore_core.presentation.html.notes import Note, notes_of
from agentscore_core.presentation.html.pages import environment
from agentscore_core.presentation.html.passages import Passage, passages
from agentscore_core.presentation.naming import name_of
from agentscore_core.presentation.work import relative_path, work_of
from agentscore_core.results.totals import name_fields
from agentscore_core.secrets.masker import Masker
from agentscore_core.secrets.masking import one_line

_SHORT_TURN = 8  # up to this many calls, none is folded
_Place = tuple[str, int | None, int | None]  # a span's role, turn and step
Controls = Callable[[Note], Markup]


@dataclass(frozen=True, slots=True)
class Row:
    """What one speaker said, or a run of calls."""

    role: str
    passages: list[Passage]
    calls: list[Call | Fold]

    @property
    def problems(self) -> int:
        return sum(note.is_problem for passage in self.passages for note in passage.notes)


def session_html(session: Session, result: Result, *, anchor: str = "s", controls: Controls | None = None) -> Markup:
    """Every id in the fragment starts with `anchor`, so that a page can hold several.

    A project's dismissals don't reach a result that a server stores. So a server gives `controls`, which stand under
    each listed problem in place of the command that dismisses it. Findings can then be linked to by their ids.
    """
    masker = Masker(session)
    return render_session(session, as_shown(result, session, masker), anchor, masker, controls=controls)


def as_shown(result: Result, session: Session, masker: Masker) -> Result:
    """A result that an earlier release stored has no name, and may have been masked less well."""
    name = name_fields(session)
    return masker.report(result.model_copy(update={key: getattr(result, key) or name[key] for key in name}))


def page_title(result: Result) -> str:
    return " · ".join(filter(None, name_of(result, UTC)))


def render_session(
    session: Session, result: Result, anchor: str, masker: Masker, *, controls: Controls | None = None
) -> Markup:
    """Takes the result `as_shown`."""
    notes = notes_of(result)
    listed = sorted((note for note in notes if note.kind.is_problem and not note.is_a_repeat), key=attrgetter("rank"))
    state = State(read_deeds(session, Config()), index_of(""))
    calls = read_calls(state.calls, notes, masker)
    by_deed = {call.deed: call for call in descendants(calls)}
    edits = {deed: call.edits for deed, call in by_deed.items()}
    conversation = _Conversation(calls, notes, masker)
    system = conversation.said("system", session.system_prompt or "")
    turns = [(turn, list(conversation.rows(index, turn))) for index, turn in enumerate(session.turns)]
    name, kinds = name_of(result, UTC), kinds_in(result)
    template = environment().get_template("session.html")
    return Markup(
        template.render(
            anchor=anchor,
            result=result,
            controls=controls,
            title=name.title,
            page_title=page_title(result),
            facts=[name.project, name.agent, time_text(result.started_at), one_line(masker.text(session.model or ""))],
            problems=[note for note in listed if note.is_problem],
            dismissed=[note for note in listed if not note.is_problem],
            problem_total=sum(number for kind, number in kinds.items() if kind.is_problem),
            all_clear=all_clear_text(result),
            remainder=remainder_text(kinds),
            work=work_of(state, edits, session.cwd),
            system=system,
            turns=turns,
            unplaced=[note for note in notes if not _is_placed(note)],
            by_deed=by_deed,
            outcomes=OUTCOMES,
            tally=tally,
            folded=folded,
            shown=partial(headline, folder=session.cwd, masker=masker),
            short_path=lambda path: relative_path(masker.text(path), session.cwd),
            arguments=partial(arguments, masker=masker),
            summary=partial(summary, masker=masker),
            output=partial(output, masker=masker),
            diff_view=partial(diff_view, masker=masker),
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
    def __init__(self, calls: list[Call], notes: list[Note], masker: Masker) -> None:
        self._masker = masker
        self._calls = iter(calls)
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
