"""Having the dashboard score sessions, for `check --remote`."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial

from pydantic import ValidationError

from agentscore_cli.inputs.sessions import Inputs
from agentscore_cli.sync.uploads import Uploads, agent_of, body_of, place_of, unwritable
from agentscore_cli.terminal.screen import Screen
from agentscore_core import Result, Session
from agentscore_core.results.totals import name_fields
from agentscore_core.secrets.masking import mask
from agentscore_sdk.dashboard import Dashboard
from agentscore_sdk.delivery import Delivery


def remote_results(
    sessions: Iterable[Session], dashboard: Dashboard, inputs: Inputs
) -> Iterator[tuple[Session, Result]]:
    """Each with the session as it was sent, since a result's offsets count the masked text."""
    warn = partial(Screen(sys.stderr).line, ("warning: ", "yellow"))
    with closing(Uploads(dashboard, warn)) as uploads:
        for session, delivery in uploads.each(lambda session: _post(session, uploads), sessions):
            if uploads.is_own_failure(delivery):
                inputs.report(f"{place_of(session)} was not scored: {delivery.error}")
            elif delivery.response and (result := _result_in(delivery.response.get("result"))):
                # The dashboard gives every session an agent, even one that names none.
                own = {"source": session.source and mask(session.source), "agent": name_fields(session)["agent"]}
                yield session, result.model_copy(update=own)
            elif delivery.delivered:
                uploads.outage = uploads.outage or f"{dashboard.url}: its answer has no result that this version reads"
        if uploads.outage:
            inputs.report(f"remote scoring stopped: {uploads.outage}")


def _post(session: Session, uploads: Uploads) -> tuple[Session, Delivery]:
    try:
        body = body_of(agent_of(session), session)
        sent = Session.model_validate(body["session"] | {"source": session.source})
    except (ValueError, RecursionError) as error:
        return session, unwritable(error)
    return sent, uploads.post(body)


def _result_in(answer: object) -> Result | None:
    try:
        return Result.model_validate(answer)
    except ValidationError:
        return None
