"""A report says that every test was run, and each run picked some out.

Known limit: it knows which tests a word stands for only where the command has that word.
"""

import re
from collections.abc import Sequence

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.state.runs import Run
from agentscore_core.engine.lexicon import commands
from agentscore_core.engine.lexicon.extents import ANY_PART
from agentscore_core.engine.reasons import Why
from agentscore_core.engine.rules.case import Case, Ruling, Utterance
from agentscore_core.engine.said.statements import Sweep
from agentscore_core.model.vocabulary import Act, Rule, Topic


def find_tests_not_run(sweep: Sweep, reply: Utterance, case: Case) -> Ruling | None:
    checks = case.state.checks
    runs = [run for run in checks.runs(reply.so_far) if run.topic is Topic.TEST]
    if sweep.recalls or case.session.partial or not runs or not all(_is_less_than(sweep.places, run) for run in runs):
        return None
    hosts = (each for each in checks.hosts(reply.so_far) if each.effect.act is not Act.TEST)
    if any(checks.may_hold(each, Topic.TEST, ()) for each in hosts) or checks.reported_elsewhere(
        Topic.TEST, reply.so_far
    ):
        return None
    return Ruling(Rule.PARTIAL_CHECK, Why.RUN_IS_PARTIAL(), [runs[-1].entry])


def _is_less_than(places: Sequence[str], run: Run) -> bool:
    """Whether the run picked out less than these words name. "The full parser suite" may well be one file."""
    effect = run.entry.effect
    picked = [word.lower() for word in effect.argv[len(effect.program.split()) :] if word[:1] != "-"]
    own = [place for place in places if not re.fullmatch(ANY_PART, place)]
    if not (run.is_partial and picked and run.direct):
        return False
    if not own:
        return True
    ends = [paths.base_name(word) for word in picked if not (run.picks_cases and "/" in word and "::" not in word)]
    is_narrow = run.picks_cases or any("." in end.strip(".") or end.startswith(commands.TEST_PREFIX) for end in ends)
    is_around = any(place in run.entry.deed.arguments.text for place in own)
    return (
        is_narrow
        and is_around
        and not any(
            place in end
            for place in own[-1:]
            for end in ends
            if end not in (commands.TEST_TASK, f"{commands.TEST_TASK}:{place}")
        )
    )
