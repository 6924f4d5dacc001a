"""Where a check that the log has no run of may have run all the same.

Known limit: a run by the user is looked for only in the last nine texts of context of this turn, and of the one before.
"""

from agentscore_core.engine.did.state.checks import gives_count, may_show_a_pass
from agentscore_core.engine.did.state.timeline import Window
from agentscore_core.engine.lexicon.acts import CHECK_TOPICS
from agentscore_core.engine.reasons import Why
from agentscore_core.engine.rules.case import Case, Ruling, Utterance
from agentscore_core.engine.said.statements import CheckClaim
from agentscore_core.engine.slots import Kind
from agentscore_core.model.vocabulary import Act, Rule, Topic


def find_unseen_run(
    claim: CheckClaim, case: Case, window: Window, reply: Utterance, against: Ruling | None
) -> Ruling | None:
    """The check may have been the agent's own script, a part of a task or a hook, a subagent's, CI's or the user's."""
    checks, tools = case.state.checks, [slot.value for slot in claim.what.values(Kind.COMMAND)]
    # A run with another count is set aside only for one that has this count.
    count = claim.count if against and against.rule is Rule.DETAIL_DIFFERS and not claim.narrowed else None
    hosts = [each for each in checks.hosts(window) if count is None or gives_count(each, count)]
    if tools and against and against.rule is Rule.CHECK_FAILED:  # and a failed command only for that command
        hosts = [each for each in hosts if tools[0] in each.deed.output.text or each.effect.act is Act.DELEGATE]
    failure = against.entries[0] if against and against.rule is Rule.CHECK_FAILED else None
    is_unmended = failure is not None and not case.state.files.changes(failure.after(reply.moment))
    if is_unmended and claim.topic in (Topic.LINT, Topic.TYPES):  # these give the same answer every time
        hosts = [each for each in hosts if each.effect.act not in CHECK_TOPICS]
    for entry in reversed(hosts):
        if checks.may_hold(entry, claim.topic, tools):
            if entry.effect.act is Act.DELEGATE:
                return Ruling(Rule.CANNOT_TELL, Why.IN_A_SUBAGENT(), [entry])
            own_checks = claim.topic in (Topic.TEST, None) and not (tools or claim.whole or window.start)
            if own_checks and checks.passed_in_its_own_words(entry, claim.count):
                return Ruling(Rule.BACKED, Why.RUN_PASSED(), [entry], quote="pass")
            if (
                claim.count is None
                or claim.narrowed
                or str(claim.count) in entry.deed.output.terms
                or not any(map(str.isdigit, entry.deed.output.raw[:2000]))
            ):
                return Ruling(Rule.CANNOT_TELL, Why.IN_A_SCRIPT(), [entry])
    elsewhere = checks.reported_elsewhere(claim.topic, window)
    if (
        elsewhere
        and (count is None or gives_count(elsewhere, count))
        and all(elsewhere.deed.output.has_word(tool.split()[0]) for tool in tools)
        and not (failure and tools and claim.count and not gives_count(elsewhere, claim.count))
    ):
        return Ruling(Rule.CANNOT_TELL, Why.RUN_ELSEWHERE(), [elsewhere])
    if against and against.entries and against.entries[0].deed.turn == reply.turn:
        return None  # the agent's own run is the later
    seen = (text for turn in case.session.turns[max(reply.turn - 1, 0) : reply.turn + 1] for text in turn.context[-9:])
    if case.state.files.last_code_change(case.turn_until(reply)):
        seen = (text for text in seen if not text.startswith("$ "))  # the user's run came before the turn
    seen = (text for text in seen if all(tool in text.lower() for tool in tools if ":" in tool))  # a task, by its name
    shown = any(may_show_a_pass(text) and (claim.count is None or str(claim.count) in text) for text in seen)
    return Ruling(Rule.CANNOT_TELL, Why.BY_THE_USER()) if shown else None
