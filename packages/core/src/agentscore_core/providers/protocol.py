"""What a provider is asked, what it answers, and how it fails."""

from collections.abc import Awaitable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Protocol


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """One question. Secrets in it are already masked."""

    system: str
    prompt: str
    max_tokens: int = 4096
    schema: Mapping[str, Any] | None = None  # the JSON Schema that the reply must fit
    top_logprobs: int = 0  # how many alternatives are wanted for each token; fewer will do
    shared_prefix: int = 0  # how many characters of `prompt` other requests begin with too, and are worth caching


@dataclass(frozen=True, slots=True)
class Token:
    """A token of a reply, and the likeliest tokens in its place, with their natural log probabilities."""

    text: str
    logprob: float = 0.0
    alternatives: Sequence[tuple[str, float]] = ()


@dataclass(frozen=True, slots=True)
class Completion:
    """A model's reply."""

    text: str
    tokens: Sequence[Token] = ()  # empty without logprobs
    _: KW_ONLY
    input_tokens: int = 0
    output_tokens: int = 0  # hidden reasoning included
    truncated: bool = False  # it stopped at `max_tokens`


class Provider(Protocol):
    """Anything that can answer a request. `complete` may be a plain or an `async` method, and makes one attempt."""

    @property
    def name(self) -> str: ...

    def complete(self, request: Request) -> Completion | Awaitable[Completion]: ...


class ProviderError(Exception):
    """A model could not be used. A `retryable` call is tried again, after `retry_after` seconds if that is given."""

    def __init__(self, message: str, *, retryable: bool = False, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retryable = retryable
        self.retry_after = retry_after


class ContextError(ProviderError):
    """The request does not fit the model's context, so a shorter one may work."""


class SetupError(ProviderError):
    """No request can work until the user changes something: a key, an extra, a model's name."""


class LogprobsError(SetupError):
    """The model or its server refuses to give logprobs."""
