"""Whether a statement is about the act that a request asks for."""

from agentscore_core.engine.lexicon.acts import SERVED_BY
from agentscore_core.engine.rules.case import Case, Utterance
from agentscore_core.engine.said.statements import DeedClaim
from agentscore_core.engine.text.frames import Frame
from agentscore_core.engine.text.words import related
from agentscore_core.engine.told.requests import Request
from agentscore_core.model.vocabulary import Act


def same_deed(first: Frame, second: Frame) -> bool:
    """Whether two clauses can be about one act."""
    one, other = first.act or Act.UNKNOWN, second.act or Act.UNKNOWN
    near = one is other or other in SERVED_BY.get(one, ()) or one in SERVED_BY.get(other, ())
    if one is Act.UNKNOWN or other is Act.UNKNOWN:
        return first.verb[:5] == second.verb[:5]
    apart = first.thing.topics and second.thing.topics and not related(first.thing.topics, second.thing.topics)
    return near and not (apart and one is not other)


def is_claimed(request: Request, case: Case) -> bool:
    return any(
        (reply.report.says_done and not (request.frame.conditional and reply.report.finds_nothing))
        or any(_owns(claim, reply) and same_deed(claim.frame, request.frame) for claim in reply.report.kinds_of_deed)
        for reply in case.replies[request.turn]
    )


def _owns(claim: DeedClaim, reply: Utterance) -> bool:
    """ "It has been closed since noon, so there was nothing to do" claims no deed."""
    return claim.firm and not (claim.frame.passive and reply.report.finds_nothing)
