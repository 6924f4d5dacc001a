"""One HTTP request, to a receiver that may hang, trickle or never stop answering."""

import asyncio
import os
import socket
import ssl
from collections.abc import Iterator
from importlib.metadata import version
from itertools import islice
from typing import NamedTuple

import httpx

from agentscore_core.support.http_facts import is_loopback, retry_after
from agentscore_server.alerts.addresses import Address
from agentscore_server.settings import SettingError

SECONDS = 10.0  # for the whole exchange
_SECONDS_FOR_BODY = 1
_MOST_BYTES = 4096


class Post(NamedTuple):
    body: bytes
    headers: dict[str, str]


class Answer(NamedTuple):
    status: int
    body: bytes = b""  # its start
    retry_after: float | None = None


class NoAnswer(Exception):
    """The message says why, and never has any part of the address."""


def client_for(address: Address) -> httpx.AsyncClient:
    """It follows no redirect, and goes through the environment's proxy unless the address is on this machine."""
    headers = {"user-agent": f"AgentScore/{version('agentscore-server')}", "accept-encoding": "identity"}
    try:
        httpx.URL(address.url)
    except httpx.InvalidURL:
        raise SettingError(f"the address of {address.name} has no valid host and port") from None
    try:
        return httpx.AsyncClient(
            headers=headers | address.headers,
            timeout=None,
            verify=httpx.create_ssl_context(),
            trust_env=not is_loopback(address.url),
        )
    except OSError:
        raise SettingError("the certificates that SSL_CERT_FILE names can't be read") from None
    except (ImportError, ValueError, httpx.InvalidURL):
        raise SettingError(f"{address.name} can't use the proxy in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY") from None


async def send(client: httpx.AsyncClient, url: str, post: Post) -> Answer:
    """Raises `NoAnswer`. Once a status has come it counts, whatever becomes of the rest."""
    response, body = None, b""
    try:
        async with (
            asyncio.timeout(SECONDS) as deadline,
            client.stream("POST", url, content=post.body, headers=post.headers) as response,
        ):
            deadline.reschedule(asyncio.get_running_loop().time() + _SECONDS_FOR_BODY)
            async for chunk in response.aiter_raw():
                if len(body := body + chunk) > _MOST_BYTES:
                    break
    except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
        if response is None:
            raise NoAnswer(_cause(error)) from None
    finally:
        client.cookies.clear()
    assert response is not None
    return Answer(response.status_code, body[:_MOST_BYTES], retry_after(response.headers))


def _cause(error: BaseException) -> str:
    """In words of our own, since a library's may name the host."""
    if isinstance(error, TimeoutError):
        return f"it did not answer in {SECONDS:g} seconds"
    if isinstance(error, httpx.ProxyError):
        return "the proxy refused the connection"
    for cause in islice(_chain(error), 20):
        if isinstance(cause, ssl.SSLCertVerificationError):
            return "its certificate is not trusted"
        if isinstance(cause, ssl.SSLError):
            return "the TLS connection failed"
        if isinstance(cause, socket.gaierror):
            return "its host's name was not found"
        if isinstance(cause, OSError) and cause.errno:
            return os.strerror(cause.errno).lower()
    return "no connection could be made" if isinstance(error, httpx.ConnectError) else "it gave no valid answer"


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__ or error.__context__
