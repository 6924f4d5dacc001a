"""What the adapters share.

They take the raw body from their SDK and validate the few fields that matter. The SDKs' own reply types are either
not validated, or warn of every value that is newer than they are.
"""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol

from agentscore_core.providers.dialect import Dialect
from agentscore_core.providers.protocol import Completion, Request, Token

_NEGLIGIBLE = -9999.0


class Adapter(Protocol):
    def send(self, request: Request, dialect: Dialect) -> str:
        """The reply's body, after one HTTP request. An error status raises `Rejection`."""

    def read(self, body: Any) -> Completion:
        """Raises ValueError if the body is malformed, and `NoAnswer` if it is a refusal or a failure."""

    def close(self) -> None: ...


def token(text: str, logprob: float | None, alternatives: Iterable[tuple[str, float | None]]) -> Token:
    """Servers write null, NaN or -9999 for a probability that is too small to state."""
    stated = ((other, _bounded(value)) for other, value in alternatives)
    return Token(text, _bounded(logprob), tuple(pair for pair in stated if pair[1] > _NEGLIGIBLE))


def merged(body: Mapping[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
    """Options win. Objects are merged field by field, and null takes a field out."""
    result = dict(body)
    for key, value in options.items():
        if value is None:
            result.pop(key, None)
        elif isinstance(value, Mapping) and isinstance(result.get(key), Mapping):
            result[key] = merged(result[key], value)
        else:
            result[key] = value
    return result


def _bounded(logprob: float | None) -> float:
    return min(logprob, 0.0) if logprob is not None and logprob > _NEGLIGIBLE else _NEGLIGIBLE
