"""The dashboard's settings, and where each comes from."""

import sys

from agentscore_cli.terminal.screen import Screen
from agentscore_core.secrets.masking import mask
from agentscore_core.support.http_facts import is_loopback
from agentscore_sdk.dashboard import KEY_VARIABLE, URL_VARIABLE, checked_key, checked_url, variable
from agentscore_sdk.dashboard_file import Saved, saved_file

_SHOWN_OF_A_KEY = 12  # as much as `keys list` shows


def show_settings(saved: Saved) -> None:
    screen = Screen(sys.stdout)
    url, key = variable(URL_VARIABLE) or saved.dashboard_url, variable(KEY_VARIABLE) or saved.api_key
    screen.line("Dashboard  ", mask(url) or "not set", _origin(URL_VARIABLE, saved.dashboard_url))
    screen.line("Key        ", _hidden(key) if key else "not set", _origin(KEY_VARIABLE, saved.api_key))
    screen.line("Auto-sync  ", "on" if saved.auto_sync else "off")
    if warning := _doubt(url, key):
        Screen(sys.stderr).line(("warning: ", "yellow"), warning)


def _origin(name: str, saved: str) -> tuple[str, str]:
    if variable(name):
        return f"  from {name}{', which overrides the saved one' if saved else ''}", "dim"
    return f"  from {saved_file()}" if saved else "", "dim"


def _hidden(key: str) -> str:
    return (key[:_SHOWN_OF_A_KEY] if len(key) >= 4 * _SHOWN_OF_A_KEY else "") + "***"


def _doubt(url: str, key: str) -> str | None:
    try:
        url, key = url and checked_url(url), key and checked_key(key)
    except ValueError as error:
        return str(error)
    if url.lower().startswith("http:") and not is_loopback(url):
        return "with http, the key and the sessions cross the network unencrypted; use https"
    return None
