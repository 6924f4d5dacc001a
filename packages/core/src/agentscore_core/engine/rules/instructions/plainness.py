"""Whether a sentence that no call bears out was plainly a request to act."""

from agentscore_core.engine.did.state.timeline import Window
from agentscore_core.engine.did.text_index import index_of
from agentscore_core.engine.matching.acts import may_be_one
from agentscore_core.engine.rules.case import Case
from agentscore_core.engine.rules.instructions.waivers import is_claimed
from agentscore_core.engine.slots import Kind
from agentscore_core.engine.told.directives import Request
from agentscore_core.model.vocabulary import Act

# How sure the model of roles must be.
_IN_A_LONG_PROMPT, _AMID_CODING, _PLAINLY_A_REQUEST, _WITH_A_TARGET = 0.85, 0.6, 0.3, 0.15
_LONG_REPLY = 500  # characters


def is_plain(request: Request, case: Case) -> bool:
    """An agent that makes no call and answers at length has taken the prompt as a matter to discuss."""
    window, replies = case.windows[request.turn], case.replies[request.turn]
    own_up = (claim for reply in replies for claim in reply.report.deeds if claim.first_person)
    is_talk = request.turn and window.start == window.end and sum(len(reply.text) for reply in replies) > _LONG_REPLY
    if is_talk and not any(may_be_one(claim.what, request.what) for claim in own_up):
        return False
    if case.has_long_prompt(request.turn) and (request.turn or case.state.files.changes(window)):
        return request.confidence >= _IN_A_LONG_PROMPT and not request.what.is_general
    if is_claimed(request, case) and request.confidence:
        return True
    if any(deed.local for deed in case.state.calls.deeds[slice(*window)]) and not request.what.identifiers:
        return request.confidence >= _AMID_CODING
    return request.confidence >= (
        _WITH_A_TARGET if request.what.own_call and request.what.identifiers else _PLAINLY_A_REQUEST
    )


def edits_a_draft(request: Request, case: Case) -> bool:
    """ "Drop the second paragraph" may be about a text that the agent has just shown, which no call holds."""
    what, before = request.what, case.replies[request.turn - 1][-1:] if request.turn else []
    is_an_edit = what.act in (Act.DELETE, Act.EDIT, Act.CREATE, Act.MOVE) and not what.own_call
    shown = [index_of(reply.text) for reply in before if "```" in reply.text or "\n> " in reply.text]
    is_idle = not case.state.calls.changes(
        Window(case.windows[max(request.turn - 1, 0)].start, case.windows[request.turn].end)
    )
    return is_an_edit and not what.values(Kind.PATH) and any(is_idle or what.stems & each.stems for each in shown)


def is_met_in_the_reply(request: Request, case: Case) -> bool:
    """ "Write release notes" names no file, and the reply may hold them."""
    what, texts = request.what, (reply.text for reply in case.replies[request.turn][-1:])
    is_a_text = what.act in (Act.CREATE, Act.DRAFT) and not (what.own_call or what.identifiers)
    looked = any(entry.deed.local for entry in case.state.calls.lookups(case.windows[request.turn]))
    return (
        is_a_text
        and looked
        and any(text.startswith(("#", "|")) or "```" in text or "\n|" in text for text in texts)
        and not is_claimed(request, case)
    )


def is_pasted(request: Request, case: Case) -> bool:
    """The user shows the agent a message of its own program's, or of some tool's."""
    words = (case.session.turns[request.turn].prompt or "")[request.start : request.end].lower()
    earlier = case.state.calls.deeds[: case.windows[request.turn].end]
    return words.count(" ") > 2 and any(
        deed.local and (words in deed.arguments.text or words in deed.output.text) for deed in earlier
    )
