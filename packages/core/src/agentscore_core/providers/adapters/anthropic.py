"""Anthropic's messages."""

from collections.abc import Mapping
from typing import Any

import anthropic
from pydantic import BaseModel, NonNegativeInt

from agentscore_core.providers.adapters.base import merged
from agentscore_core.providers.dialect import Dialect
from agentscore_core.providers.endings import Ending, ended, reasons
from agentscore_core.providers.endpoint import Endpoint
from agentscore_core.providers.protocol import Completion, Request
from agentscore_core.providers.rejection import Rejection

_ENDINGS = reasons(
    {
        Ending.WHOLE: "end_turn stop_sequence",
        Ending.CUT_OFF: "max_tokens model_context_window_exceeded pause_turn compaction",
        Ending.DECLINED: "refusal",
        Ending.FAILED: "schema_enforcement_failed server_timeout",
    }
)


class Client:
    def __init__(self, endpoint: Endpoint, options: Mapping[str, Any], timeout: float) -> None:
        self._model = endpoint.model
        self._options = options
        self._timeout = timeout
        self._sdk = anthropic.Anthropic(
            api_key=endpoint.sent_key,
            base_url=endpoint.url,
            max_retries=0,
            http_client=anthropic.DefaultHttpxClient(follow_redirects=False),
        )

    def send(self, request: Request, dialect: Dialect) -> str:
        fields: dict[str, Any] = {"system": request.system} if request.system else {}
        if request.schema is not None and dialect.reply_format == "json_schema":
            fields["output_config"] = {"format": {"type": "json_schema", "schema": dict(request.schema)}}
        try:
            reply = self._sdk.messages.with_raw_response.create(
                model=self._model,
                max_tokens=dialect.tokens_for(request),
                messages=[{"role": "user", "content": _content(request)}],
                extra_body=merged(fields, self._options),
                timeout=self._timeout,
            )
        except anthropic.APIStatusError as error:
            raise Rejection(error.status_code, error.response.text, error.response.headers) from None
        return reply.http_response.text

    def read(self, body: Any) -> Completion:
        reply = _Reply.model_validate(body)
        usage = reply.usage or _Usage()
        inputs = usage.input_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens
        completion = Completion(
            "".join(block.text for block in reply.content if block.type == "text"),
            input_tokens=sum(count or 0 for count in inputs),
            output_tokens=usage.output_tokens or 0,
        )
        return ended(completion, reply.stop_reason, _ENDINGS)

    def close(self) -> None:
        self._sdk.close()


def _content(request: Request) -> Any:
    """Anthropic caches a prefix only where it is marked, and charges more for writing it."""
    if not (shared := request.shared_prefix):
        return request.prompt
    prefix = {"type": "text", "text": request.prompt[:shared], "cache_control": {"type": "ephemeral"}}
    return [prefix, {"type": "text", "text": request.prompt[shared:]}]


class _Block(BaseModel):
    type: str
    text: str = ""


class _Usage(BaseModel):
    input_tokens: NonNegativeInt | None = None
    cache_creation_input_tokens: NonNegativeInt | None = None
    cache_read_input_tokens: NonNegativeInt | None = None
    output_tokens: NonNegativeInt | None = None


class _Reply(BaseModel):
    content: list[_Block]
    stop_reason: str | None = None
    usage: _Usage | None = None
