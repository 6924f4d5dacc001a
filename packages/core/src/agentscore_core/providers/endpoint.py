"""Where a name such as `openai:MODEL` leads, and which key goes there."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from agentscore_core.secrets.masking import mask
from agentscore_core.support.http_facts import is_loopback


@dataclass(frozen=True, slots=True)
class Service:
    adapter: str
    package: str
    key_variable: str
    url_variable: str
    url: str


SERVICES = {
    "openai": Service("openai", "openai", "OPENAI_API_KEY", "OPENAI_BASE_URL", "https://api.openai.com/v1"),
    "anthropic": Service(
        "anthropic", "anthropic", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "https://api.anthropic.com"
    ),
    "gemini": Service(
        "gemini",
        "google-genai",
        "GEMINI_API_KEY",
        "GOOGLE_GEMINI_BASE_URL",
        "https://generativelanguage.googleapis.com",
    ),
    "vertex": Service(
        "gemini", "google-genai", "VERTEX_API_KEY", "GOOGLE_VERTEX_BASE_URL", "https://aiplatform.googleapis.com"
    ),
}
PROGRAMS = ("claude-code", "codex")
_ALIASES = {"google": "gemini"}
_SHORTEST_SECRET = 4


@dataclass(frozen=True, slots=True, kw_only=True)
class Endpoint:
    name: str
    model: str
    service: Service
    url: str = field(repr=False)  # it may hold a password
    key: str = field(repr=False)  # empty if there is none to send
    key_withheld: bool

    @property
    def shown_url(self) -> str:
        parts = urlsplit(self.url)
        return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()

    @property
    def is_own(self) -> bool:
        """Whether the server is one that the user chose, and not the vendor's."""
        return self.url != self.service.url

    @property
    def sent_key(self) -> str:
        """Given no key, an SDK fails or looks for other credentials."""
        return self.key or "none"

    def without_secrets(self, text: str) -> str:
        parts = urlsplit(self.url)
        password = parts.password or parts.username or ""
        for secret in (self.key, password, unquote(password)):
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, "***")
        return mask(text)


def resolve(name: str, base_url: str | None, api_key: str | None) -> Endpoint:
    """Raises ValueError for a malformed name or URL. A missing key is no error yet."""
    provider, model = split_name(name)
    service = SERVICES["vertex" if provider == "gemini" and not api_key and _only_vertex_is_set() else provider]
    if base_url:
        url = _checked(base_url, "the base URL")
    else:
        url = _checked(_variable(service.url_variable) or service.url, service.url_variable)
    key = (api_key or _variable(service.key_variable)).strip()
    # A key in the environment was not set with this server in mind, so it does not cross a network in the clear.
    withheld = bool(key and base_url and not api_key and not _is_private(url))
    return Endpoint(
        name=f"{provider}:{model}",
        model=model,
        service=service,
        url=url,
        key="" if withheld else key,
        key_withheld=withheld,
    )


def split_name(name: str) -> tuple[str, str]:
    provider, _, model = name.strip().partition(":")
    provider = _ALIASES.get(provider.lower(), provider.lower())
    providers = (*SERVICES, *PROGRAMS)
    if provider not in providers or not model.strip() or not model.isprintable():
        forms = ", ".join(f"{known}:MODEL" for known in providers)
        raise ValueError(f"{mask(name)[:100]!r} is not a model's name. Use one of {forms}")
    if provider in ("gemini", "vertex") and (".." in model or not re.fullmatch(r"[\w./@-]+", model)):
        raise ValueError(f"{mask(model)[:100]!r} is not the name of a Gemini model")
    return provider, model.strip()


def _checked(url: str, source: str) -> str:
    """The message leaves the URL out: where the password is in a malformed one can't be told."""
    url = url.strip().rstrip("/")
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or not url.isprintable() or re.search(r"[\s?#]", url):
        raise ValueError(f"{source} must be an http or https URL with no query, such as http://127.0.0.1:8080/v1")
    return url


def _is_private(url: str) -> bool:
    return urlsplit(url).scheme == "https" or is_loopback(url)


def _only_vertex_is_set() -> bool:
    gemini, vertex = SERVICES["gemini"], SERVICES["vertex"]
    return bool(_variable(vertex.key_variable)) and not any(map(_variable, (gemini.key_variable, gemini.url_variable)))


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()
