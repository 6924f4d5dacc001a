"""What every page shares: the templates, their stylesheets and scripts, and the rule that log text stays text.

A self-contained page extends `base.html`, and may set `styles` and `scripts` to names of files in `static/`. A package
with templates of its own calls `environment(loader)`.
"""

import hashlib
import re
from base64 import b64encode
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from jinja2 import BaseLoader, ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from agentscore_core.presentation.html.tones import score_tone, tone
from agentscore_core.presentation.safe_text import printable
from agentscore_core.presentation.wording import count, coverage_note, score_text, truthfulness_note
from agentscore_core.support.patterns import regex

_PACKAGE = "agentscore_core.presentation.html"
_UNUSUAL = regex(r"[^\t\n -~]+")


@dataclass(frozen=True, slots=True)
class Inlined:
    text: Markup
    source: str  # what a content security policy allows it by


@cache
def environment(loader: BaseLoader | None = None) -> Environment:
    """The templates of `loader` come before the core's own, and may extend or replace them."""
    own = PackageLoader(_PACKAGE)
    if loader:
        return environment().overlay(loader=ChoiceLoader([loader, own]))
    templates = Environment(
        loader=own,
        autoescape=True,
        finalize=_visible,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals.update(inlined=_inlined, count=count, score_text=score_text, tone=tone, score_tone=score_tone)
    templates.globals.update(coverage_note=coverage_note, truthfulness_note=truthfulness_note)
    return templates


@cache
def static_text(*names: str) -> str:
    """Files of `static/`, joined."""
    return "\n".join((files(_PACKAGE) / "static" / name).read_text(encoding="utf-8") for name in names)


def _inlined(names: list[str]) -> Inlined:
    text = static_text(*names)
    return Inlined(Markup(text), Markup(f"'sha256-{b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"))


def _visible(value: object) -> object:
    """Escaping deals with markup. This deals with control, bidi and invisible characters, and lone surrogates."""
    if not isinstance(value, str) or isinstance(value, Markup) or value.isprintable():
        return value
    return _UNUSUAL.sub(_spelled_out, value.replace("\r\n", "\n").replace("\r", "\n"))


def _spelled_out(run: re.Match[str]) -> str:
    return run[0] if run[0].isprintable() else printable(run[0])
