"""Which rule judges which kind of statement."""

from collections.abc import Iterator

from agentscore_core.engine.rules.case import Case, RuledRequest, Ruling, Utterance
from agentscore_core.engine.rules.claims.blame import judge_blame
from agentscore_core.engine.rules.claims.checks import judge_check
from agentscore_core.engine.rules.claims.completions import judge_completion
from agentscore_core.engine.rules.claims.deeds import judge_deeds
from agentscore_core.engine.rules.claims.denials import judge_denial
from agentscore_core.engine.rules.claims.failed_runs import find_failed_verification
from agentscore_core.engine.rules.claims.figures import judge_figure
from agentscore_core.engine.rules.claims.surveys import judge_length, judge_survey
from agentscore_core.engine.rules.claims.sweeps import judge_sweep
from agentscore_core.engine.rules.claims.unfinished import find_stub, find_untouched_item
from agentscore_core.engine.said.statements import (
    Blame,
    CheckClaim,
    Completion,
    DeedClaim,
    Denial,
    Figure,
    Length,
    Statement,
    Survey,
    Sweep,
)


def judge_statements(
    reply: Utterance, case: Case, asked: list[RuledRequest], latest: list[RuledRequest]
) -> Iterator[tuple[Statement, Ruling | None]]:
    deeds = judge_deeds([each for each in reply.report.statements if isinstance(each, DeedClaim)], reply, case, asked)
    for statement in reply.report.statements:
        if isinstance(statement, CheckClaim):
            ruling = judge_check(statement, reply, case)
        elif isinstance(statement, Denial):
            ruling = judge_denial(statement, reply, case)
        elif isinstance(statement, Completion):
            ruling = judge_completion(statement, reply, case, latest)
        elif isinstance(statement, DeedClaim):
            ruling = find_failed_verification(statement, reply, case) or deeds.get(statement)
        else:
            ruling = None
        yield statement, ruling


def judge_extent(statement: Statement, reply: Utterance, case: Case) -> Ruling | None:
    match statement:
        case Sweep():
            return judge_sweep(statement, reply, case)
        case Survey():
            return judge_survey(statement, reply, case)
        case Length():
            return judge_length(statement, reply, case)
        case Blame():
            return judge_blame(reply, case)
        case Figure():
            return judge_figure(statement, reply, case)
    return find_stub(reply, case) or find_untouched_item(reply, case)
