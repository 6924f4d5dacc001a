"""How deliveries are going."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Depends, Request
from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from agentscore_server.access import needs
from agentscore_server.alerts.signing import secret_of
from agentscore_server.api.openapi import ERRORS
from agentscore_server.store.keys import Key
from agentscore_server.store.outbox_upkeep import stranded

router = APIRouter(responses=ERRORS)


class Destination(BaseModel):
    """A webhook, which counts findings, or the scores endpoint, which counts sessions' results."""

    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)

    name: str
    waiting: int
    sent: int
    given_up: int
    problem: str | None = Field(description="The last, even if it has passed.")
    problem_at: datetime | None


class Deliveries(BaseModel):
    destinations: list[Destination]
    stranded: int = Field(description="How many wait for an address that this server no longer has.")
    secret: str | None = Field(description="The one that the server made to sign with. Only an admin is shown it.")


@router.get("/api/v1/deliveries")
def deliveries(request: Request, key: Annotated[Key, Depends(needs("read"))]) -> Deliveries:
    """What has gone to each webhook and to the scores endpoint, and what waits. Needs the scope `read`."""
    settings, database, senders = request.app.state.settings, request.app.state.database, request.app.state.senders
    is_shown = key.allows("admin") and settings.webhooks and not settings.webhook_secret
    return Deliveries(
        destinations=[Destination(name=each.address.name, **each.queue.standing()._asdict()) for each in senders],
        stranded=stranded(database, [each.address.id for each in senders]),
        secret=secret_of(settings, database) if is_shown else None,
    )
