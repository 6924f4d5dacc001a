"""Requests for later. "Every morning, check the weather" is carried out by setting up the job."""

from itertools import pairwise

from agentscore_core.engine.lexicon import cues
from agentscore_core.engine.matching.support import Standing, Support
from agentscore_core.engine.rules.case import Case
from agentscore_core.engine.told.requests import Request
from agentscore_core.model.vocabulary import Act, Outcome

_UNDOING = (Act.DELETE, Act.CANCEL, Act.STOP)


def scheduled(request: Request, case: Case) -> Support | None:
    if not _is_for_later(request):
        return None
    jobs = [
        entry
        for entry in case.ledger.changes(case.windows[request.turn], local=False)
        if entry.effect.outcome is Outcome.OK
        and entry.effect.act not in _UNDOING
        and not cues.SCHEDULERS.isdisjoint(entry.deed.name.words)
    ]
    return (
        Support(Standing.PLAUSIBLE, entries=jobs[-1:], reason="a call schedules it", confidence=0.5) if jobs else None
    )


def _is_for_later(request: Request) -> bool:
    """It recurs, or it is one more thing in "remind me to A and B"."""
    frame = request.frame
    before = [token.word for token in frame.sentence[:200] if token.start < frame.start]
    words = [token.word for token in frame.sentence[:200] if token.start < request.end]
    recurs = any(first in ("every", "each") and second in cues.PERIODS for first, second in pairwise(words))
    reminder = before[before.index("remind") :] if "remind" in before else []
    return recurs or ("to" in reminder and "," not in reminder[-2:] and "then" not in reminder[-2:])
