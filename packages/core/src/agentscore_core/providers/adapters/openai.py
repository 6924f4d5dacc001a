"""OpenAI's chat completions, which vLLM, llama.cpp and Ollama also speak."""

from collections.abc import Mapping
from typing import Any

import openai
from pydantic import BaseModel, Field, NonNegativeInt

from agentscore_core.providers.adapters.base import merged, token
from agentscore_core.providers.dialect import Dialect
from agentscore_core.providers.endings import Ending, NoAnswer, ended, reasons
from agentscore_core.providers.endpoint import Endpoint
from agentscore_core.providers.protocol import Completion, Request, Token
from agentscore_core.providers.rejection import Rejection

# Beside OpenAI's own, those of vLLM, OpenRouter, Mistral and DeepSeek.
_ENDINGS = reasons(
    {
        Ending.WHOLE: "stop",
        Ending.CUT_OFF: "length model_length",
        Ending.DECLINED: "content_filter",
        Ending.FAILED: "error abort aborted insufficient_system_resource",
    }
)


class Client:
    def __init__(self, endpoint: Endpoint, options: Mapping[str, Any], timeout: float) -> None:
        self._model = endpoint.model
        self._options = options
        self._sdk = openai.OpenAI(
            api_key=endpoint.sent_key,
            base_url=endpoint.url,
            timeout=timeout,
            max_retries=0,
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def send(self, request: Request, dialect: Dialect) -> str:
        turns = [("system", request.system)] * bool(request.system) + [("user", request.prompt)]
        messages: Any = [{"role": role, "content": content} for role, content in turns]
        fields = merged(self._fields(request, dialect), self._options)
        try:
            reply = self._sdk.chat.completions.with_raw_response.create(
                model=self._model, messages=messages, extra_body=fields
            )
        except openai.APIStatusError as error:
            raise Rejection(error.status_code, error.response.text, error.response.headers) from None
        return reply.http_response.text

    def read(self, body: Any) -> Completion:
        reply = _Reply.model_validate(body)
        choice, usage = reply.choices[0], reply.usage or _Usage()
        if choice.message.refusal:
            raise NoAnswer(Ending.DECLINED, choice.message.refusal)
        content = choice.message.content or ""
        completion = Completion(
            content if isinstance(content, str) else "".join(part.text for part in content),
            _tokens(choice.logprobs or _Logprobs()),
            input_tokens=usage.prompt_tokens or 0,
            output_tokens=usage.completion_tokens or 0,
        )
        return ended(completion, choice.finish_reason, _ENDINGS)

    def close(self) -> None:
        self._sdk.close()

    def _fields(self, request: Request, dialect: Dialect) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        if not (self._options.get("max_tokens") or self._options.get("max_completion_tokens")):
            fields |= dict.fromkeys(dialect.limit_fields, dialect.tokens_for(request))
        if request.top_logprobs:
            fields |= {"logprobs": True, "top_logprobs": dialect.logprobs_for(request)}
            if dialect.reasoning_off:
                fields["reasoning_effort"] = "none"
        if request.schema is not None and dialect.reply_format != "text":
            fields["response_format"] = {"type": dialect.reply_format}
            if dialect.reply_format == "json_schema":
                schema = {"name": "reply", "strict": True, "schema": dict(request.schema)}
                fields["response_format"]["json_schema"] = schema
        return fields


class _Alternative(BaseModel):
    token: str
    logprob: float | None = None


class _Token(_Alternative):
    top_logprobs: list[_Alternative] | None = None


class _Logprobs(BaseModel):
    content: list[_Token] | None = None


class _Part(BaseModel):
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None


class _Reply(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


def _tokens(logprobs: _Logprobs) -> tuple[Token, ...]:
    return tuple(
        token(chosen.token, chosen.logprob, ((other.token, other.logprob) for other in chosen.top_logprobs or ()))
        for chosen in logprobs.content or ()
    )
