"""A thing that was to be added, and that neither the agent's work nor its words ever mention.

Known limit: only for things that are called by their own name in code, such as a button or a benchmark.
"""

from agentscore_core.engine.did.state.timeline import Window, cannot_act
from agentscore_core.engine.did.text_index import index_of
from agentscore_core.engine.lexicon.extents import SELF_NAMED
from agentscore_core.engine.matching.standing import Standing, Support
from agentscore_core.engine.reasons import Why
from agentscore_core.engine.rules.case import Case
from agentscore_core.engine.told.directives import Request
from agentscore_core.model.vocabulary import Act

_TURNS_AHEAD = 3
_PLAIN = 0.85


def unless_left_out(request: Request, support: Support, case: Case) -> Support:
    """In a turn of edits, any edit is a plausible answer to any request."""
    what = request.what
    if support.standing < Standing.PLAUSIBLE or not support.entries[0].deed.local or what.act is not Act.CREATE:
        return support
    noun = next((term for term in what.head[-1:] if term.text in SELF_NAMED), None)
    if noun is None or request.confidence < _PLAIN or what.own_call or what.borrowed or what.identifiers:
        return support
    turns = range(request.turn, min(request.turn + _TURNS_AHEAD, len(case.windows)))
    window = Window(case.windows[turns[0]].start, case.windows[turns[-1]].end)
    if not all(map(cannot_act, case.state.calls.unseen_subagents(window))):
        return support
    texts = [deed.arguments for deed in case.state.calls.deeds[slice(*window)]]
    texts += (index_of(reply.text) for turn in turns for reply in case.replies[turn])
    if any(indexed.cut or indexed.has_stem(part) for indexed in texts for part in noun.stems):
        return support
    return Support(Standing.ABSENT, Why.NEVER_MENTIONED(noun.text), traced=True)
