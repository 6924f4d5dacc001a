"""From any engine's findings to a result."""

from dataclasses import dataclass, field, replace
from typing import Any

from agentscore_core.engine.did.deeds import Deed
from agentscore_core.model.config import Config
from agentscore_core.model.naming import project_of, start_of, title_of
from agentscore_core.model.result import Claim, Instruction, Judge, Match, Result, Stats, Unexpected, Violation
from agentscore_core.model.session import Session
from agentscore_core.model.vocabulary import Outcome
from agentscore_core.results.figures import FINDING_LISTS, figures, with_dismissals
from agentscore_core.results.identity import with_ids
from agentscore_core.results.labels import prompt_digest, shown_metadata
from agentscore_core.secrets.masker import Masker
from agentscore_core.secrets.masking import mask, one_line

_LONGEST_TITLE = 120


@dataclass(slots=True)
class Findings:
    instructions: list[Instruction] = field(default_factory=list)
    matched: list[Match] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    violations: list[Violation] = field(default_factory=list)
    unexpected: list[Unexpected] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # warnings of parts of the log that the engine could not read
    engine: str = "rules"
    judge: Judge | None = None


def total(
    found: Findings, session: Session, deeds: list[Deed], config: Config, masker: Masker, *, is_named: bool = True
) -> Result:
    """A title quotes the log, and so has all of it searched for secrets. `is_named=False` spares that."""
    found = identified(found, session)
    result = Result(
        **figures(config, found.instructions, found.claims, found.violations, found.unexpected, []),
        matched=found.matched,
        id=mask(session.id),
        source=session.source and mask(session.source),
        warnings=[*map(mask, session.warnings), *found.unread, *found.warnings],
        damaged=bool(session.warnings or found.unread),
        stats=_stats(session, deeds),
        engine=found.engine,
        judge=found.judge,
        **(name_fields(session) | {"prompt_digest": prompt_digest(session, masker)} if is_named else {}),
    )
    quotes_the_log = any(getattr(result, name) for name in ("title", "metadata", "warnings", *FINDING_LISTS))
    return with_dismissals(masker.report(result) if quotes_the_log else result, config)


def name_fields(session: Session) -> dict[str, Any]:
    """The fields of a result that name its session. They are yet to pass through its `Masker`."""
    texts = {"project": project_of(session), "agent": session.agent, "framework": session.framework}
    name = {field: one_line(text or "") or None for field, text in {**texts, "model": session.model}.items()}
    title = one_line(title_of(session), _LONGEST_TITLE) or None
    return {**name, "title": title, "started_at": start_of(session), "metadata": shown_metadata(session.metadata)}


def identified(found: Findings, session: Session) -> Findings:
    lists: dict[str, Any] = {name: with_ids(getattr(found, name), mask(session.id)) for name in FINDING_LISTS}
    return replace(found, **lists)


def _stats(session: Session, deeds: list[Deed]) -> Stats:
    own = [deed for deed in deeds if not (deed.by_subagent or session.turns[deed.turn].history)]
    failed = sum(
        deed.action.outcome in ("failed", "denied") if deed.action.outcome else deed.response.outcome is Outcome.FAILED
        for deed in own
    )
    return Stats(
        turns=sum(turn.prompt is not None and not turn.history for turn in session.turns),
        calls=len(own),
        failed_calls=failed,
    )
