"""Gemini's generateContent, on the Gemini API and on Vertex."""

import json
import math
import os
from collections.abc import Mapping
from itertools import chain, repeat
from typing import Any

from google.genai import Client as Sdk
from google.genai import errors, types
from pydantic import BaseModel, ConfigDict, NonNegativeInt
from pydantic.alias_generators import to_camel

from agentscore_core.providers.adapters.base import merged, token
from agentscore_core.providers.dialect import Dialect
from agentscore_core.providers.endings import Ending, NoAnswer, ended, reasons
from agentscore_core.providers.endpoint import SERVICES, Endpoint
from agentscore_core.providers.protocol import Completion, Request, Token
from agentscore_core.providers.rejection import Rejection

_TOP_LEVEL = {"generationConfig", "safetySettings", "cachedContent", "labels", "serviceTier"}
_ENDINGS = reasons(
    {
        Ending.WHOLE: "stop",
        Ending.CUT_OFF: "max_tokens continuation",
        Ending.DECLINED: "safety recitation language blocklist prohibited_content spii model_armor escalation "
        "image_safety image_prohibited_content image_recitation",
        Ending.BARRED: "pup_limited_disabled",
        Ending.FAILED: "other malformed_response malformed_function_call unexpected_tool_call too_many_tool_calls "
        "missing_thought_signature image_other no_image",
    }
)


class Client:
    def __init__(self, endpoint: Endpoint, options: Mapping[str, Any], timeout: float) -> None:
        self._model = endpoint.model
        self._options = _placed(options)
        is_vertex = endpoint.service is SERVICES["vertex"]
        self._sdk = Sdk(
            vertexai=is_vertex,
            api_key=endpoint.sent_key,
            http_options=types.HttpOptions(
                base_url=endpoint.url,
                api_version=None if is_vertex else _api_version(),
                timeout=math.ceil(timeout * 1000),
                client_args={"follow_redirects": False},
            ),
        )

    def send(self, request: Request, dialect: Dialect) -> str:
        has_schema = request.schema is not None and dialect.reply_format == "json_schema"
        config = types.GenerateContentConfig(
            system_instruction=request.system or None,
            max_output_tokens=dialect.tokens_for(request),
            response_logprobs=bool(request.top_logprobs) or None,
            logprobs=dialect.logprobs_for(request) or None,
            response_mime_type="application/json" if has_schema else None,
            response_json_schema=dict(request.schema or {}) if has_schema else None,
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
            should_return_http_response=True,
            http_options=types.HttpOptions(extra_body=self._options),
        )
        try:
            reply = self._sdk.models.generate_content(model=self._model, contents=request.prompt, config=config)
        except errors.APIError as error:
            raise Rejection(error.code, json.dumps(error.details), getattr(error.response, "headers", {})) from None
        return (reply.sdk_http_response and reply.sdk_http_response.body) or ""

    def read(self, body: Any) -> Completion:
        reply = _Reply.model_validate(body)
        if reply.prompt_feedback.block_reason:
            raise NoAnswer(Ending.DECLINED, reply.prompt_feedback.block_reason)
        if not reply.candidates:
            raise ValueError("no candidates")
        candidate, usage = reply.candidates[0], reply.usage_metadata
        completion = Completion(
            "".join(part.text for part in candidate.content.parts if not part.thought),
            _tokens(candidate.logprobs_result),
            input_tokens=usage.prompt_token_count,
            output_tokens=usage.candidates_token_count + usage.thoughts_token_count,
        )
        return ended(completion, candidate.finish_reason, _ENDINGS)

    def close(self) -> None:
        self._sdk.close()


def _api_version() -> str:
    """From its version 3 the SDK defaults to v1, which lacks the `-latest` models. Before, it ignores this variable."""
    chosen = os.environ.get("GOOGLE_GENAI_API_VERSION", "").strip()
    return "v1beta" if chosen in ("", "beta") else chosen


def _placed(options: Mapping[str, Any]) -> dict[str, Any]:
    """Nearly every setting belongs under `generationConfig`, so that is where a bare one goes."""
    body: dict[str, Any] = {}
    for key, value in options.items():
        field = to_camel(key) if "_" in key else key
        body = merged(body, {field: value} if field in _TOP_LEVEL else {"generationConfig": {field: value}})
    return body


class _Message(BaseModel):
    """Google's JSON leaves out a field that is zero or empty: a log probability of 0 too."""

    model_config = ConfigDict(alias_generator=to_camel)


class _Token(_Message):
    token: str = ""
    log_probability: float | None = 0.0


class _Alternatives(_Message):
    candidates: tuple[_Token, ...] = ()


class _Logprobs(_Message):
    chosen_candidates: tuple[_Token, ...] = ()
    top_candidates: tuple[_Alternatives, ...] = ()


class _Part(_Message):
    text: str = ""
    thought: bool = False


class _Content(_Message):
    parts: tuple[_Part, ...] = ()


class _Candidate(_Message):
    content: _Content = _Content()
    finish_reason: str = ""
    logprobs_result: _Logprobs = _Logprobs()


class _Feedback(_Message):
    block_reason: str = ""


class _Usage(_Message):
    prompt_token_count: NonNegativeInt = 0
    candidates_token_count: NonNegativeInt = 0
    thoughts_token_count: NonNegativeInt = 0


class _Reply(_Message):
    candidates: tuple[_Candidate, ...] = ()
    prompt_feedback: _Feedback = _Feedback()
    usage_metadata: _Usage = _Usage()


def _tokens(logprobs: _Logprobs) -> tuple[Token, ...]:
    places = zip(logprobs.chosen_candidates, chain(logprobs.top_candidates, repeat(_Alternatives())), strict=False)
    return tuple(
        token(chosen.token, chosen.log_probability, ((other.token, other.log_probability) for other in top.candidates))
        for chosen, top in places
    )
