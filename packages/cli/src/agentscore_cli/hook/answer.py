"""From the event of a stop to the reply that the host reads."""

from agentscore_cli.hook.event import Event, NotCheckedError
from agentscore_cli.hook.recall import recalling
from agentscore_cli.hook.waiting import caught_up
from agentscore_core import Config
from agentscore_core.config_file import ConfigError, find_config
from agentscore_core.engine.glance import KnownDeeds, glance_at
from agentscore_core.readers.io.project_rules import local_dismissals, with_project_rules
from agentscore_core.readers.stops import Stop

PATIENCE_SECONDS = 1.5


def answer(event: Event, patience: float = PATIENCE_SECONDS, *, notify: bool = False) -> dict[str, str]:
    """The reply, which is empty if the agent may stop. Raises `NotCheckedError`."""
    try:
        config = find_config(event.cwd).with_dismissed(local_dismissals(None))
    except ConfigError as error:
        raise NotCheckedError(str(error)) from None
    with recalling(event.transcript) as known:
        return _on_the_stop(caught_up(event, patience), event, config, known, notify)


def _on_the_stop(stop: Stop, event: Event, config: Config, known: KnownDeeds, notify: bool) -> dict[str, str]:
    if stop.was_sent_back:
        return {}
    config = with_project_rules(config, stop.session, event.cwd)
    glance = glance_at(stop.session, stop.new_steps, config, known)
    if glance.may_be_at_fault and (reply := _on_faults(stop, config, known, notify)):
        return reply
    if glance.lacks_calls:
        return {"systemMessage": "AgentScore checked this turn only in part: calls are missing from the transcript."}
    return {}


def _on_faults(stop: Stop, config: Config, known: KnownDeeds, notify: bool) -> dict[str, str]:
    """Few stops get this far. A finding's id depends on those before it, so the whole session is judged."""
    from agentscore_cli.hook.messages import feedback, notice
    from agentscore_core.presentation.findings import problems_of
    from agentscore_core.results.grounds import review_stop

    if not (grounds := problems_of(review_stop(stop.session, stop.new_steps, config, known).grounds)):
        return {}
    return {"systemMessage": notice(grounds)} if notify else {"decision": "block", "reason": feedback(grounds)}
