"""From a name such as `openai:MODEL` to the SDK that serves it."""

import json
import weakref
from collections.abc import Mapping
from dataclasses import asdict, replace
from importlib import import_module
from typing import Any

from agentscore_core.providers import failures
from agentscore_core.providers.adapters.base import Adapter
from agentscore_core.providers.dialect import Dialect, adapted, is_about_logprobs
from agentscore_core.providers.endings import NoAnswer
from agentscore_core.providers.endpoint import resolve
from agentscore_core.providers.protocol import Completion, LogprobsError, ProviderError, Request, SetupError
from agentscore_core.providers.rejection import Rejection
from agentscore_core.support.forks import ForkSafeLock

_loading = ForkSafeLock()


class NamedProvider:
    """It needs the SDK and the key only when it is first asked something."""

    def __init__(
        self, name: str, *, base_url: str | None, api_key: str | None, options: Mapping[str, Any], timeout: float
    ) -> None:
        self._endpoint = endpoint = resolve(name, base_url, api_key)
        self._options = _checked(options)
        self._timeout = timeout
        self._adapter: Adapter | None = None
        self._is_openai = endpoint.service.adapter == "openai"
        # OpenAI rejects the older field, and some compatible servers ignore the newer.
        self._dialect = Dialect(limit_fields=("max_completion_tokens", *["max_tokens"] * endpoint.is_own))
        self._learning = ForkSafeLock()
        self.name = endpoint.name
        # The vendor's own URL is left out: for `gemini:` it depends on which key is set, and a cached run has none.
        self.identity: list[Any] = [self.name, endpoint.shown_url if endpoint.is_own else None, self._options]
        self.gives_logprobs = endpoint.service.adapter != "anthropic"

    def complete(self, request: Request) -> Completion:
        if request.top_logprobs and not self.gives_logprobs:
            raise LogprobsError(f"{self.name}: Anthropic's models give no logprobs. {failures.LOGPROBS_ADVICE}")
        adapter = self._loaded()
        body = self._negotiate(adapter, replace(request, system=utf8(request.system), prompt=utf8(request.prompt)))
        try:
            completion = adapter.read(json.loads(body))
        except NoAnswer as stop:
            raise failures.from_ending(self._endpoint, stop) from None
        except (ValueError, RecursionError):
            start = failures.detail(self._endpoint, body) or "it is empty"
            raise ProviderError(f"{self.name}: the reply is malformed: {start}", retryable=True) from None
        return replace(completion, text=utf8(completion.text))

    def _negotiate(self, adapter: Adapter, request: Request) -> str:
        """Send the request, reworded for as long as the server's rejections suggest something new."""
        tried = [self._dialect]
        while True:
            dialect = tried[-1]
            try:
                body = adapter.send(request, dialect)
            except Rejection as rejection:
                tried.append(adapted(dialect, request, rejection, is_openai=self._is_openai))
                if failures.is_too_long(rejection) or tried[-1] in tried[:-1]:
                    about_logprobs = is_about_logprobs(dialect, request, rejection)
                    raise failures.from_rejection(self._endpoint, rejection, about_logprobs=about_logprobs) from None
            except Exception as error:
                raise failures.from_exception(self._endpoint, error) from None
            else:
                self._learn(tried[0], dialect)
                return body

    def _learn(self, first: Dialect, accepted: Dialect) -> None:
        """Keep only changes that worked, beside those that other threads have found meanwhile."""
        changes = {field: value for field, value in asdict(accepted).items() if value != getattr(first, field)}
        with self._learning:
            self._dialect = replace(self._dialect, **changes)

    def _loaded(self) -> Adapter:
        with _loading:
            if self._adapter is None:
                self._adapter = self._load()
                weakref.finalize(self, self._adapter.close)
            return self._adapter

    def _load(self) -> Adapter:
        endpoint, service = self._endpoint, self._endpoint.service
        if not endpoint.key and not endpoint.is_own:
            other = "VERTEX_API_KEY for Vertex" if "GEMINI" in service.key_variable else "give your server's base URL"
            raise SetupError(f"{self.name}: there is no API key. Set {service.key_variable}, or {other}")
        if not (endpoint.key.isascii() and endpoint.key.isprintable()):
            raise SetupError(
                f"{self.name}: the API key holds a character that no key has. Check {service.key_variable}"
            )
        try:
            module = import_module(f"agentscore_core.providers.adapters.{service.adapter}")
        except ImportError:
            advice = f"Install it with: pip install {service.package}"
            raise SetupError(f"{self.name}: the {service.package} package is needed. {advice}") from None
        try:
            adapter: Adapter = module.Client(endpoint, self._options, self._timeout)
        except Exception as error:  # such as a proxy or certificate setting that the SDK can't use
            reason = failures.detail(endpoint, str(error))
            raise SetupError(f"{self.name}: the {service.package} package can't start: {reason}") from None
        return adapter


def _checked(options: Mapping[str, Any]) -> dict[str, Any]:
    try:
        copy: dict[str, Any] = json.loads(json.dumps(dict(options), allow_nan=False))
    except (TypeError, ValueError) as error:
        raise ValueError(f"a model's options must be JSON values: {error}") from None
    if copy.get("stream"):
        raise ValueError("replies are read whole, so the option 'stream' can't be used")
    return copy


def utf8(text: str) -> str:
    """Logs and replies can hold half a surrogate pair, which can be neither sent nor printed."""
    return text.encode(errors="replace").decode()
