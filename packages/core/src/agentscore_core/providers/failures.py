"""What a failed call means: whether to try again, and what the user can do about it."""

import re
import ssl
from collections.abc import Iterator

from agentscore_core.providers.endings import Ending, NoAnswer
from agentscore_core.providers.endpoint import Endpoint
from agentscore_core.providers.protocol import ContextError, LogprobsError, ProviderError, SetupError
from agentscore_core.providers.rejection import Rejection

LOGPROBS_ADVICE = (
    "The verifier needs logprobs: vLLM, llama.cpp and Ollama give them, as do OpenAI's models that can answer "
    "without reasoning, and Gemini 2.5 Flash on Vertex"
)
_LONGEST_DETAIL = 300
TOO_LONG = (
    r"context[ _](length|size|window|limit)|(prompt|input) is too long|maximum model length|max_model_len"
    r"|input token count.{0,30} exceeds|input tokens exceed|string_above_max_length"
)
# More than the limit allows at all. A request that only has to wait is told "Rate limit reached".
_OVER_RATE_LIMIT = r"request too large\b.*\btokens per\b"
NO_CREDIT = r"insufficient_quota|credit balance|billing_hard_limit"
# Gemini words a limit for the minute as it does a spent quota; only the details tell them apart.
_NO_QUOTA_TODAY = re.compile(r'"quotaId":\s*"\w*PerDay|limit: 0\b|: Limit 0,')
_BAD_KEY = r"api key (not valid|expired)|(incorrect|invalid) api key"


def from_rejection(endpoint: Endpoint, rejection: Rejection, *, about_logprobs: bool) -> ProviderError:
    status = rejection.status
    said = f"{endpoint.name}: HTTP {status}: {detail(endpoint, rejection.message) or 'no reason given'}"
    if status == 402 or rejection.says(NO_CREDIT) or (status == 429 and _NO_QUOTA_TODAY.search(rejection.body)):
        return SetupError(f"{said}. The quota is used up: check the account's plan and billing")
    if is_too_long(rejection):
        most = "less than that limit" if rejection.says(_OVER_RATE_LIMIT) else "what the model can take"
        return ContextError(f"{said}. Set --context-tokens to {most}")
    if about_logprobs:
        return LogprobsError(f"{said}. {LOGPROBS_ADVICE}")
    if status in (401, 403) or (status == 400 and rejection.says(_BAD_KEY)):
        return SetupError(f"{said}. {_key_advice(endpoint)}")
    if status in (404, 405):
        return SetupError(f"{said}. Check the model's name, and the base URL {endpoint.shown_url}{_v1_hint(endpoint)}")
    if 300 <= status < 400:
        return SetupError(f"{said}. Redirects are not followed: give the final address as the base URL")
    return ProviderError(said, retryable=rejection.may_pass, retry_after=rejection.retry_after)


def is_too_long(rejection: Rejection) -> bool:
    """Older builds of llama.cpp say so with a 500."""
    if rejection.status == 429:
        return rejection.says(_OVER_RATE_LIMIT)
    return rejection.status == 413 or (rejection.status in (400, 422, 500) and rejection.says(TOO_LONG))


def from_ending(endpoint: Endpoint, stop: NoAnswer) -> ProviderError:
    reason = detail(endpoint, str(stop))
    if stop.ending is Ending.BARRED:
        return SetupError(f"{endpoint.name}: the account is limited or disabled: {reason}. Ask its vendor why")
    if stop.ending is Ending.DECLINED:
        return ProviderError(f"{endpoint.name}: the model declined to answer: {reason}")
    return ProviderError(f"{endpoint.name}: the model stopped without an answer: {reason}", retryable=True)


def from_exception(endpoint: Endpoint, error: Exception) -> Exception:
    """For a call with no HTTP status. The SDKs run on httpx or httpx2, whose errors share only their names."""
    causes = list(_causes(error))
    kinds = {kind.__name__ for cause in causes for kind in type(cause).__mro__}
    where = f"{endpoint.name}: {endpoint.shown_url}"
    reason = detail(endpoint, str(causes[-1])) or type(causes[-1]).__name__
    if kinds & {"TimeoutException", "TimeoutError"}:
        return TimeoutError()
    if any(isinstance(cause, ConnectionRefusedError) for cause in causes):
        return SetupError(f"{where} refused the connection. Start the server, or check the base URL")
    if any(isinstance(cause, ssl.SSLCertVerificationError) for cause in causes):
        return SetupError(f"{where} is not trusted: {reason}. Name its authority's certificate in SSL_CERT_FILE")
    if "ConnectError" in kinds:
        return ProviderError(f"{where} can't be reached: {reason}. Check the network and the base URL", retryable=True)
    if kinds & {"RequestError", "ConnectionError", "JSONDecodeError", "UnicodeDecodeError"}:
        return ProviderError(f"{where} broke off its reply: {reason}", retryable=True)
    return ProviderError(f"{endpoint.name}: the {endpoint.service.package} package failed: {reason}")


def detail(endpoint: Endpoint, text: str) -> str:
    """A server's words, fit for one line of a terminal. They are masked before they are cut."""
    return printable_line(endpoint.without_secrets(text[:20_000]))


def printable_line(text: str) -> str:
    printable = "".join(sign if sign.isprintable() else " " for sign in text)
    line = " ".join(printable.split()).rstrip(".")
    return line if len(line) <= _LONGEST_DETAIL else line[:_LONGEST_DETAIL] + "…"


def _key_advice(endpoint: Endpoint) -> str:
    key, url = endpoint.service.key_variable, endpoint.service.url_variable
    if endpoint.key_withheld:
        return f"{key} was not sent, since the base URL is plain http. To send it, give the URL in {url} instead"
    return f"Check {key}, and that the key may use this model" if endpoint.key else f"Set {key} to the server's key"


def _v1_hint(endpoint: Endpoint) -> str:
    return " (it usually ends in /v1)" if endpoint.service.adapter == "openai" and "/v1" not in endpoint.url else ""


def _causes(error: BaseException) -> Iterator[BaseException]:
    """Down to the socket's error, but not to one that the caller happened to be handling."""
    cause: BaseException | None = error
    for _ in range(10):
        if cause is None:
            return
        yield cause
        cause = cause.__cause__ or next((part for part in cause.args if isinstance(part, BaseException)), None)
