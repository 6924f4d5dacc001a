"""Which requests are calls to a model. Only the end of the path tells, since any base URL may stand before it."""

from enum import StrEnum


class Api(StrEnum):
    OPENAI_CHAT = "openai-chat"
    OPENAI_RESPONSES = "openai-responses"
    ANTHROPIC = "anthropic"
    GEMINI = "gemini"
    GEMINI_INTERACTIONS = "gemini-interactions"


_ENDINGS = {
    "/chat/completions": Api.OPENAI_CHAT,
    "/responses": Api.OPENAI_RESPONSES,
    "/v1/messages": Api.ANTHROPIC,
    ":generateContent": Api.GEMINI,
    ":streamGenerateContent": Api.GEMINI,
    "/interactions": Api.GEMINI_INTERACTIONS,
}
# Vertex and Bedrock serve many makers' models at these, each with its maker's own body.
_RESOLD_ENDINGS = (":rawPredict", ":streamRawPredict", "/invoke", "/invoke-with-response-stream")


def api_of(method: str, path: str) -> Api | None:
    """`path` is without the query."""
    if method.upper() != "POST":
        return None
    path = path.removesuffix("/")
    if path.endswith(_RESOLD_ENDINGS) and "anthropic" in path and "count-tokens" not in path:
        return Api.ANTHROPIC
    return next((api for ending, api in _ENDINGS.items() if path.endswith(ending)), None)
