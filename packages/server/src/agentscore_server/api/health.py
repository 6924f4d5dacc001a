"""Whether the server can do its work."""

from fastapi import APIRouter, Request

from agentscore_server.api.models import Health
from agentscore_server.guard import unavailable

router = APIRouter()


@router.get("/api/v1/health")
def health(request: Request) -> Health:
    """A 503 while the database doesn't answer, or takes no writes. Needs no key."""
    if not request.app.state.checkup.is_ready():
        raise unavailable()
    return Health(status="ok")
