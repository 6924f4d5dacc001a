"""Gemini's generateContent, on the Gemini API and on Vertex."""

from llm_servers.parts import pieces

API = "gemini"
PATH_ENDINGS = (":generateContent", ":streamGenerateContent")
_ERRORS = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    503: "UNAVAILABLE",
}


def read(path, body):
    def text_of(*contents):
        return "\n".join(part.get("text", "") for content in contents for part in content.get("parts", []))

    config = body.get("generationConfig", {})
    return {
        "model": path.rpartition("/models/")[2].rpartition(":")[0],
        "system": text_of(body.get("systemInstruction", {})),
        "prompt": text_of(*body["contents"]),
        "schema": config.get("responseJsonSchema"),
        "top_logprobs": config.get("logprobs", 0) if config.get("responseLogprobs") else 0,
        "stream": path.endswith(":streamGenerateContent"),
    }


def reply(answer, call):
    thoughts = [{"text": answer.thought, "thought": True}] if answer.thought else []
    text = [{"text": answer.content}] if answer.content or not answer.tool_calls else []
    uses = [
        {"functionCall": {"name": use.name, "args": use.arguments} | ({"id": use.id} if use.id else {})}
        for use in answer.tool_calls
    ]
    candidate = {
        "content": {"role": "model", "parts": [*thoughts, *text, *uses]},
        "finishReason": "MAX_TOKENS" if answer.truncated else "STOP",
    }
    if answer.continuation:
        candidate |= {"finishReason": "CONTINUATION", "continuationToken": answer.continuation}
    if call.top_logprobs and answer.tokens:
        candidate["logprobsResult"] = _logprobs(answer, call.top_logprobs)
    usage = {
        "promptTokenCount": answer.input_tokens,
        "candidatesTokenCount": answer.output_tokens,
        "thoughtsTokenCount": answer.thought_tokens,
        "totalTokenCount": answer.input_tokens + answer.output_tokens + answer.thought_tokens,
    }
    candidates = [{"finishReason": "SAFETY"} if answer.refused else candidate]
    return {"candidates": candidates, "usageMetadata": usage, "modelVersion": call.model}


def stream(answer, call):
    """Text comes in pieces. Calls come whole, and together."""
    whole = reply(answer, call)
    (candidate,) = whole["candidates"]
    parts = candidate.get("content", {}).get("parts", [])
    texts = [[part | {"text": piece}] for part in parts for piece in pieces(part.get("text", ""))]
    uses = [part for part in parts if "functionCall" in part]
    for chunk in filter(None, [*texts, uses]):
        yield None, {"candidates": [{"content": {"role": "model", "parts": chunk}}], "modelVersion": call.model}
    yield None, whole | {"candidates": [candidate | {"content": {"role": "model", "parts": [{"text": ""}]}}]}


def failure(answer):
    status = _ERRORS.get(answer.status, "INTERNAL")
    return {"error": {"code": answer.status, "message": answer.message, "status": status, **answer.fields}}


def _logprobs(answer, most):
    def entry(text, logprob):
        return {"token": text, "logProbability": logprob}

    tokens = list(answer.logprobs(most))
    return {
        "chosenCandidates": [entry(text, logprob) for text, logprob, _ in tokens],
        "topCandidates": [{"candidates": [entry(*other) for other in others]} for _, _, others in tokens],
    }
