"""Where deliveries go. An address may be a password, so nothing here prints one, even in an error."""

import re
from dataclasses import dataclass, field
from urllib.parse import SplitResult, parse_qs, unquote, urlsplit

from agentscore_server.alerts.signing import key_of
from agentscore_server.fingerprints import digest
from agentscore_server.settings import SettingError, Settings

_HOST = re.compile(r"(?:[\w-]{1,63}\.)*[\w-]{1,63}\.?|[\da-f]*:[\da-f:.]+", re.ASCII)
_DISCORD = re.compile(r"/api(?:/v\d+)?/webhooks/\d+/[\w-]+/?")
_HEADER = re.compile(r"([\w!#$%&'*+.^`|~-]+)=([!-~](?:[ -~]*[!-~])?)", re.ASCII)
_OWN_HEADERS = ("content-type", "content-length", "content-encoding", "transfer-encoding")
_LONGEST = 4096


@dataclass(frozen=True, slots=True)
class Address:
    name: str  # as in "webhook 2"
    url: str = field(repr=False)
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    is_webhook: bool = True

    @property
    def id(self) -> str:
        return digest(f"{self.is_webhook} {self.url}")[:16]


def addresses_of(settings: Settings) -> list[Address]:
    """Raises `SettingError` for any setting of theirs that can't work."""
    found: dict[str, Address] = {}
    for place, url in enumerate(settings.webhooks, 1):
        option = f"--webhook number {place}" if settings.webhooks[1:] else "--webhook"
        address = Address(f"webhook {place}", _confirming(_checked(url, option)).geturl())
        found.setdefault(address.id, address)
    if settings.webhook_secret is not None:
        key_of(settings.webhook_secret)
        if not found:
            raise SettingError("there is a secret for webhooks, but no --webhook")
    if settings.scores_endpoint is None:
        if settings.scores_headers:
            raise SettingError("--scores-headers needs a --scores-endpoint")
        return list(found.values())
    url = _for_logs(_checked(settings.scores_endpoint, "--scores-endpoint")).geturl()
    return [*found.values(), Address("scores endpoint", url, _headers(settings.scores_headers or ""), False)]


def _checked(url: str, option: str) -> SplitResult:
    if not (url := url.strip()):
        raise SettingError(f"{option} is empty")
    if not url.lower().startswith(("http://", "https://")):
        raise SettingError(f"{option} must start with https:// or http://")
    if not re.fullmatch(r"[!-~]+", url):
        raise SettingError(f"{option} has a space, or a character that must be encoded in a URL")
    if re.search(r",https?://", url.partition("?")[0]):
        raise SettingError(f"{option} must be one address, and this is a list")
    if len(url) > _LONGEST:
        raise SettingError(f"{option} is longer than {_LONGEST:,} characters")
    try:
        parts = urlsplit(url)
        if parts.port != 0 and _HOST.fullmatch(parts.hostname or ""):
            return parts._replace(fragment="")
    except ValueError:
        pass
    raise SettingError(f"{option} has no valid host and port")


def _confirming(parts: SplitResult) -> SplitResult:
    """Unless it is told to wait, Discord reports success for a message that it goes on to lose."""
    if not _DISCORD.fullmatch(parts.path) or "wait" in parse_qs(parts.query):
        return parts
    return parts._replace(query=f"{parts.query}&wait=true".lstrip("&"))


def _for_logs(parts: SplitResult) -> SplitResult:
    path = parts.path.rstrip("/")
    if path.endswith(("/v1/traces", "/v1/metrics")):
        raise SettingError("scores are log records, so --scores-endpoint must be a base address or end in /v1/logs")
    return parts._replace(path=path.removesuffix("/v1/logs") + "/v1/logs")


def _headers(text: str) -> dict[str, str]:
    """In the form of OTEL_EXPORTER_OTLP_HEADERS."""
    headers = {}
    for place, pair in enumerate(filter(str.strip, text.split(",")), 1):
        name, _, value = pair.partition("=")
        if not (header := _HEADER.fullmatch(f"{name.strip()}={unquote(value).strip()}")):
            raise SettingError(f"--scores-headers must be like name=value,name=value in ASCII; number {place} is not")
        if header[1].lower() in _OWN_HEADERS:
            raise SettingError(f"--scores-headers can't set {header[1]}")
        headers[header[1].lower()] = header[2]
    return headers
