"""What the server is asked and what it can answer, in no particular wire format."""

import json
import math
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Call:
    """A request that the server received."""

    api: str  # openai, openai-responses, anthropic, gemini or gemini-interactions
    path: str
    headers: Mapping[str, str]  # with names in lower case
    body: dict
    model: str
    system: str
    prompt: str
    schema: dict | None
    top_logprobs: int
    stream: bool = False


@dataclass(frozen=True)
class ToolUse:
    """A model's call of a tool. With no id it gets a new one, except from Gemini, which often sends none."""

    name: str
    arguments: Mapping[str, object] = field(default_factory=dict)
    id: str | None = None

    @property
    def arguments_json(self):
        return json.dumps(self.arguments, ensure_ascii=False)


@dataclass(frozen=True, kw_only=True)
class Answer:
    headers: Mapping[str, str] = field(default_factory=dict)
    delay: float = 0.0  # seconds; it ends early when the server stops
    torn: bool = False  # the connection closes halfway through the body
    gzip: bool = False


@dataclass(frozen=True)
class Reply(Answer):
    """A model's reply. A token is a string, or a string and the probabilities (not their logs) of its alternatives."""

    text: str | None = None  # by default the tokens, joined
    tokens: Sequence[str | tuple[str, Mapping[str, float]]] = ()
    thought: str = ""
    input_tokens: int = 10
    output_tokens: int = 5
    thought_tokens: int = 0
    truncated: bool = False  # it stopped at the limit of tokens
    refused: bool = False
    continuation: str | None = None  # Gemini paused, and this token resumes it
    hosted: Sequence[Mapping[str, object]] = ()  # in an interaction, the steps of tools that Google ran
    tool_calls: Sequence[ToolUse] = ()
    hold: threading.Event | None = None  # a stream waits for it after its first chunk
    linger: threading.Event | None = None  # a stream waits for it after its last chunk, before the body ends

    @property
    def content(self):
        return "".join(text for text, _, _ in self.logprobs(0)) if self.text is None else self.text

    def logprobs(self, most):
        """Each token's text, its log probability, and its `most` likeliest alternatives."""
        for token in self.tokens:
            text, chances = (token, {token: 1.0}) if isinstance(token, str) else token
            logs = {other: math.log(chance) if chance else -9999.0 for other, chance in chances.items()}
            yield text, logs.get(text, -9999.0), sorted(logs.items(), key=lambda pair: -pair[1])[:most]


@dataclass(frozen=True)
class Failure(Answer):
    """An HTTP error, in the body that the API gives it. `fields` are added to its error object."""

    status: int
    message: str = "Something went wrong"
    fields: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Raw(Answer):
    """These bytes, or this value as JSON, whatever the API."""

    body: object
    status: int = 200


@dataclass(frozen=True)
class Hangup(Answer):
    """The connection closes with no reply."""
