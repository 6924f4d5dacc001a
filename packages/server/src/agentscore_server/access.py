"""Who is asking, whether they may, and whether they ask too often."""

from collections.abc import Awaitable, Callable
from typing import Annotated

from fastapi import Request, Security
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.exceptions import HTTPException

from agentscore_server.fingerprints import digest
from agentscore_server.limits import RateLimit, come_back
from agentscore_server.store.database import Database
from agentscore_server.store.keys import Key, Scope, find_key

FAILURES_PER_MINUTE = 30
_BEARER = HTTPBearer(auto_error=False, scheme_name="key", description="A key from `agentscore keys create`.")


class Access:
    """For the event loop's thread alone. Each request asks the database, so a revocation holds at once everywhere."""

    def __init__(self, database: Database, requests_per_minute: int) -> None:
        self._database = database
        self._requests = RateLimit(requests_per_minute)
        self._failures = RateLimit(FAILURES_PER_MINUTE)
        self._good: set[str] = set()

    async def identify(self, request: Request, secret: str) -> Key | None:
        """Raises a 429 after too many failures. A key that has worked is exempt: clients may share an address."""
        address, hashed = request.client and request.client.host[:64], digest(secret)
        if hashed not in self._good and (wait := self._failures.wait(address)):
            raise come_back(429, "too many wrong keys came from this address; try again shortly", wait)
        if key := await run_in_threadpool(find_key, self._database, secret):
            self._good.add(hashed)
        else:
            self._good.discard(hashed)
            self._failures.spend(address)
        return key

    def count(self, key: Key) -> None:
        """Raises a 429 if this request is one too many."""
        if wait := self._requests.wait(key.id):
            raise come_back(429, f"a key may make {self._requests.per_minute} requests a minute", wait)
        self._requests.spend(key.id)


def needs(scope: Scope) -> Callable[..., Awaitable[Key]]:
    """A dependency that gives the request's key."""

    async def key_of(request: Request, given: Annotated[HTTPAuthorizationCredentials | None, Security(_BEARER)]) -> Key:
        access: Access = request.app.state.access
        key = await access.identify(request, given.credentials.strip()) if given else None
        if key is None:
            problem = "the key is unknown or revoked" if given else "send a key, as 'Authorization: Bearer KEY'"
            raise HTTPException(401, problem, {"WWW-Authenticate": "Bearer"})
        access.count(key)
        if not key.allows(scope):
            raise HTTPException(403, f"this needs a key with the scope '{scope}', and yours has '{key.scope}'")
        return key

    return key_of
