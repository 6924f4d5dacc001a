"""Is each statement true? Each is checked against the state at the moment when it was made."""

from collections.abc import Iterator, Sequence

from agentscore_core.engine.did.state.tamperings import Tampering
from agentscore_core.engine.rules.case import MOST_REQUESTS, Case, RuledRequest, RuledStatement
from agentscore_core.engine.rules.claims.precedence import in_doubt, rulings_in_reply, with_silence
from agentscore_core.engine.rules.claims.written import judge_messages
from agentscore_core.model.vocabulary import Rule


def judge_claims(
    case: Case,
    instructions: Sequence[RuledRequest],
    tamperings: Sequence[Tampering],
    *,
    since: int = 0,
    narration: bool = True,
) -> Iterator[RuledStatement]:
    """Those of turn `since` and later. Without `narration`, only those of the replies that end a turn."""
    by_turn: list[list[RuledRequest]] = [[] for _ in case.windows]
    for each in instructions:
        by_turn[each.request.turn].append(each)
    tampered: dict[int, list[Tampering]] = {}
    for found in tamperings:
        for turn in {reply.turn for reply in case.replies_from(found.evasion.entry.deed.turn)}:
            tampered.setdefault(turn, []).append(found)
    latest: list[RuledRequest] = []  # "Done" may answer a request of an earlier turn
    for turn, own in enumerate(by_turn):
        asked = own[:MOST_REQUESTS]
        latest = asked or latest
        if turn < since:
            continue
        replies = case.replies[turn]
        # The "I" of a story, a letter or a translation that the user asked for is not the agent.
        composed = asked and all(each.request.composes and each.ruling.rule is Rule.ANSWERED for each in asked)
        claims = [
            RuledStatement(reply, statement, in_doubt(ruling, case))
            for reply in (replies if not composed else ())
            if narration or reply.closes
            for statement, ruling in rulings_in_reply(reply, case, asked, latest, tampered.get(turn, ()))
        ]
        yield from judge_messages(turn, case)
        yield from with_silence(claims, replies, case) if turn not in tampered else claims
