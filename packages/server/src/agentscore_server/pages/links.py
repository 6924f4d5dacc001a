"""Addresses within the dashboard, and which of those that a visitor sends can be led back to."""

import re
from urllib.parse import urlencode

from fastapi import Request

# A browser reads a backslash as a slash and skips white space, so either could make a path into a host.
_LOCAL_PATH = re.compile(r"/(?!/)[!-\[\]-~]*")
_LIST = re.compile(r"/(?:sessions|findings)(?:\?[\w%+=&.~-]{1,8000})?", re.ASCII)


def url(path: str, **query: object) -> str:
    given = {name: value for name, value in query.items() if value is not None}
    return f"{path}?{urlencode(given)}" if given else path


def with_query(address: str, **more: object) -> str:
    return f"{address}{'&' if '?' in address else '?'}{urlencode(more)}"


def finding_path(session_id: str, finding_id: str, back: str | None = None) -> str:
    """Its place in the conversation."""
    return f"{url(f'/sessions/{session_id}', back=back)}#s-f{finding_id}"


def local_path(path: str, longest: int = 2000) -> str:
    return path if len(path) <= longest and _LOCAL_PATH.fullmatch(path) else "/"


def list_behind(request: Request) -> str | None:
    """The list that a session was opened from, with its filter, order and page."""
    back = request.query_params.get("back", "")
    return back if _LIST.fullmatch(back) else None
