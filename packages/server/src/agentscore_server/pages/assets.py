"""The stylesheet, script and icon. They hold no data, so they need no login."""

from functools import cache
from importlib.resources import files

from fastapi import APIRouter, Response
from starlette.exceptions import HTTPException

from agentscore_core.presentation.html import static_text
from agentscore_server.fingerprints import digest

router = APIRouter()


@router.get("/static/{name}")
async def static_file(name: str, v: str = "") -> Response:
    if name not in _assets():
        raise HTTPException(404, "there is no such file")
    text, media_type = _assets()[name]
    # During an upgrade, an old replica may be asked for a new version.
    headers = {"Cache-Control": "public, max-age=31536000, immutable"} if v == _version(name) else None
    return Response(text, media_type=media_type, headers=headers)


def asset(name: str) -> str:
    """Its address, which changes with its content."""
    return f"/static/{name}?v={_version(name)}"


@cache
def _version(name: str) -> str:
    return digest(_assets()[name][0])[:12]


@cache
def _assets() -> dict[str, tuple[str, str]]:
    own = files("agentscore_server.pages") / "static"
    style = static_text("base.css", "session.css", "drift.css") + (own / "dashboard.css").read_text("utf-8")
    return {
        "dashboard.css": (style, "text/css"),
        "session.js": (static_text("session.js"), "text/javascript"),
        "icon.svg": ((own / "icon.svg").read_text("utf-8"), "image/svg+xml"),
    }
