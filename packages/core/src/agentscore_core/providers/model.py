"""A provider with what every use of it needs: retries, a bound on concurrency, a count of tokens and a cache."""

import inspect
import os
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agentscore_core.model.result import Usage
from agentscore_core.providers.cache import Cache
from agentscore_core.providers.endpoint import PROGRAMS, split_name
from agentscore_core.providers.named import NamedProvider
from agentscore_core.providers.protocol import Completion, Provider, ProviderError, Request, SetupError
from agentscore_core.providers.threads import pause, wait_for
from agentscore_core.support.forks import ForkSafeLock
from agentscore_core.support.home import home
from agentscore_core.support.own_traffic import own_traffic
from agentscore_core.support.retries import retried

if TYPE_CHECKING:
    from agentscore_core.providers.programs.provider import ProgramProvider

_BACKOFF = 0.5, 20.0
_LONGEST_RETRY_AFTER = 120.0
_LONGEST_TIMEOUT = 86_400
_SMALLEST_CONTEXT = 2000


class Model:
    """A model named `provider:model`, or your own provider. It is safe to share among threads and tasks.

    `cache` is a file, or whether to use the default one. That is on for a named model, and off for your own provider.
    `options` are extra fields for the body of each request. `timeout` is in seconds, for each attempt.
    `claude-code:MODEL` and `codex:MODEL` ask through that program, and take only the option `reasoning_effort`.
    """

    def __init__(
        self,
        provider: str | Provider,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        options: Mapping[str, Any] | None = None,
        timeout: float = 120.0,
        retries: int = 3,
        concurrency: int = 4,
        context_tokens: int = 100_000,
        cache: bool | str | os.PathLike[str] | None = None,
    ) -> None:
        if not 0 < timeout <= _LONGEST_TIMEOUT:
            raise ValueError(f"timeout must be above 0, and at most {_LONGEST_TIMEOUT} seconds")
        if retries < 0 or concurrency < 1:
            raise ValueError("concurrency must be above 0, and retries must not be below 0")
        if context_tokens < _SMALLEST_CONTEXT:
            raise ValueError(f"context_tokens must be at least {_SMALLEST_CONTEXT}")
        if isinstance(provider, str):
            kind = _kind_of(provider)
            named = kind(provider, base_url=base_url, api_key=api_key, options=options or {}, timeout=timeout)
            self._provider: Provider = named
            self.name, identity, self._gives_logprobs = named.name, named.identity, named.gives_logprobs
        elif not callable(getattr(provider, "complete", None)):
            raise TypeError("a model is a name such as 'openai:MODEL', or an object with a complete(request) method")
        elif base_url or api_key or options:
            raise ValueError("base_url, api_key and options are for a named model, not for your own provider")
        else:
            self._provider = provider
            self.name = str(getattr(provider, "name", type(provider).__name__))
            identity, self._gives_logprobs = [self.name], True
            concurrency = min(concurrency, getattr(provider, "concurrency", None) or concurrency)
        self.concurrency = concurrency
        self.context_tokens = context_tokens
        self.identity = identity  # all that decides its answers, but for the request
        self._cache = Cache(_cache_file(isinstance(provider, str) if cache is None else cache), identity)
        self.usage = Usage()
        self._timeout = timeout
        self._retries = retries
        self._slots = threading.Semaphore(concurrency)
        self._counting = ForkSafeLock()

    def __repr__(self) -> str:
        return f"Model({self.name!r})"

    def complete(self, request: Request) -> Completion:
        """Ask, and try again after a failure that may pass. A call that waits keeps its slot, to ease a rate limit."""
        self._cache.prepare()
        with self._slots, own_traffic():
            try:
                completion = retried(
                    lambda: self._attempt(request),
                    lambda error: isinstance(error, ProviderError) and error.retryable,
                    backoff=_BACKOFF,
                    retries=self._retries,
                    longest_wait=_LONGEST_RETRY_AFTER,
                    sleep=pause,
                )
            except ProviderError as error:
                if not (error.retryable and self._retries):
                    raise
                why = f"after {self._retries + 1} attempts"
                if (error.retry_after or 0) > _LONGEST_RETRY_AFTER:
                    why = f"the server asks to wait {error.retry_after:.0f} s; try again then"
                raise ProviderError(f"{error} ({why})") from error
        self._count(usage_of(completion))
        return completion

    def _count(self, usage: Usage) -> None:
        with self._counting:
            self.usage += usage

    def _attempt(self, request: Request) -> Completion:
        pause()
        try:
            answer = self._provider.complete(request)
            answer = wait_for(answer, self._timeout) if inspect.isawaitable(answer) else answer
        except TimeoutError:
            raise ProviderError(f"{self.name}: no answer in {self._timeout:g} s", retryable=True) from None
        if not isinstance(answer, Completion):
            raise SetupError(f"{self.name}: complete() must return a Completion, not {type(answer).__name__}")
        return answer


def as_model(model: "str | Provider | Model") -> Model:
    return model if isinstance(model, Model) else Model(model)


# What the judge and the verifier need of a model. As its attributes, these would be promised to users.


def cache_of(model: Model) -> Cache:
    return model._cache


def count_cached_call(model: Model) -> None:
    model._count(Usage(cached_calls=1))


def gives_logprobs(model: Model) -> bool:
    """False only where that is known without asking."""
    return model._gives_logprobs


def usage_of(completion: Completion) -> Usage:
    return Usage(fresh_calls=1, input_tokens=completion.input_tokens, output_tokens=completion.output_tokens)


def _cache_file(cache: bool | str | os.PathLike[str]) -> Path | None:
    if isinstance(cache, bool):
        return home() / "cache.sqlite" if cache else None
    return Path(cache).expanduser()


def _kind_of(name: str) -> "type[NamedProvider | ProgramProvider]":
    if split_name(name)[0] not in PROGRAMS:
        return NamedProvider
    from agentscore_core.providers.programs.provider import ProgramProvider

    return ProgramProvider
