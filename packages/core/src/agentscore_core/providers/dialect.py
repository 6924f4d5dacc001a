"""How servers differ in what they accept, and what to change when one rejects a request."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from agentscore_core.providers.protocol import Request
from agentscore_core.providers.rejection import Rejection

_COMMON_CAP = 5
_COMMON_REPLY_LIMIT = 8192
_STATED_CAP = re.compile(
    r"(?:<=|or equal to|at most|max(?:imum)?(?: allowed)?(?: is| of)?:?|(?:between|from) [01] (?:and|to)|\[[01],)"
    r" ?(\d{1,3})\b"
)
_UNSUPPORTED = r"support|unrecogni[sz]ed|unknown|unexpected|not (allowed|permitted|enabled)|extra.?(input|forbidden)"
_SCHEMA = r"response_?format|schema|json_object|json mode|output_config|structured output|output format|mime.?type"


@dataclass(frozen=True, slots=True, kw_only=True)
class Dialect:
    most_logprobs: int = 20
    most_tokens: int | None = None  # of a reply
    reply_format: Literal["json_schema", "json_object", "text"] = "json_schema"
    # Only OpenAI's format has a choice in these.
    limit_fields: tuple[str, ...] = ()
    reasoning_off: bool = False

    def tokens_for(self, request: Request) -> int:
        return min(request.max_tokens, self.most_tokens or request.max_tokens)

    def logprobs_for(self, request: Request) -> int:
        return min(request.top_logprobs, self.most_logprobs)


def is_about_logprobs(dialect: Dialect, request: Request, rejection: Rejection) -> bool:
    subject = "logprobs|reasoning.effort" if dialect.reasoning_off else "logprobs"
    return bool(request.top_logprobs) and rejection.status in (400, 403, 422) and rejection.says(subject)


def adapted(dialect: Dialect, request: Request, rejection: Rejection, *, is_openai: bool) -> Dialect:
    """The dialect to try next, or the same one if the rejection suggests no change."""
    if is_about_logprobs(dialect, request, rejection):
        return _for_logprobs(dialect, dialect.logprobs_for(request), rejection, is_openai)
    if rejection.status not in (400, 422):
        return dialect
    if is_openai and rejection.says("max_(completion_)?tokens") and rejection.says(_UNSUPPORTED):
        # A server that names both wants the newer.
        field = "max_completion_tokens" if rejection.says("max_tokens") else "max_tokens"
        return replace(dialect, limit_fields=(field,))
    if dialect.tokens_for(request) > _COMMON_REPLY_LIMIT and rejection.says("max_?(completion_|output_?)?tokens"):
        return replace(dialect, most_tokens=_COMMON_REPLY_LIMIT)
    if request.schema is not None and rejection.says(_SCHEMA):
        has_json_mode = is_openai and dialect.reply_format == "json_schema"
        return replace(dialect, reply_format="json_object" if has_json_mode else "text")
    return dialect


def _for_logprobs(dialect: Dialect, asked: int, rejection: Rejection, is_openai: bool) -> Dialect:
    stated = _STATED_CAP.search(rejection.complaint)
    if stated and 0 < int(stated[1]) < asked:
        return replace(dialect, most_logprobs=int(stated[1]))
    if is_openai and not dialect.reasoning_off and rejection.says(f"{_UNSUPPORTED}|reasoning"):
        return replace(dialect, reasoning_off=True)
    if asked > _COMMON_CAP and rejection.says("top_logprobs|range"):
        return replace(dialect, most_logprobs=_COMMON_CAP)
    return dialect
