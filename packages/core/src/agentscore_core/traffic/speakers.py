"""Whose words a conversation holds: the user's and the agent's, or those of a program that talks to a model aside."""

import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from agentscore_core.model.session import Action

# A conversation may be dropped in the middle, and must not make side calls of all that come later.
IDLE_SECONDS = 15 * 60
_MOST_THREADS = 64
_SHORTEST_QUOTE, _LONGEST_QUOTE = 20, 200


@dataclass(slots=True, eq=False)
class Thread:
    """One conversation. The calls of one that is aside are the agent's, but its prompts and replies are not."""

    tools: frozenset[str]
    role: str  # how its system prompt opens
    is_aside: bool = False
    is_working: bool = False
    has_gone_on: bool = False  # past its first answer
    has_system_prompt: bool = False
    open_calls: list[Action] = field(default_factory=list)
    quotes: dict[str, str] = field(default_factory=dict)  # how its latest prompt and reply open
    heard_at: float = 0.0


class Speakers:
    def __init__(self) -> None:
        self._threads: dict[Thread, None] = {}
        self._summaries: deque[str] = deque(maxlen=8)

    def start(self, tools: frozenset[str], system: str, prompts: list[str]) -> Thread:
        thread = Thread(tools, system[:40])
        recent = [each for each in self._threads if each.tools and time.monotonic() - each.heard_at < IDLE_SECONDS]
        if not tools:
            thread.is_aside = any(each.is_working or _is_quoted(each, prompts) for each in recent)
        elif any(map(self.is_summary, prompts)) and (old := [each for each in recent if each.tools == tools]):
            old[-1].is_working, old[-1].open_calls = False, []
        else:
            thread.is_aside = any(_has_started(each, thread, prompts) for each in recent)
        return thread

    def branch(self, thread: Thread, tools: frozenset[str], prompts: list[str]) -> Thread:
        """The thread of a request that goes on from `thread` with these new prompts."""
        if prompts and thread.tools and thread.is_working and not tools:
            return Thread(tools, thread.role, is_aside=True)
        thread.tools = tools or thread.tools
        return thread

    def note(self, thread: Thread, *, is_working: bool, open_calls: list[Action]) -> None:
        thread.is_working, thread.open_calls, thread.heard_at = is_working, open_calls, time.monotonic()
        if not thread.is_aside:
            self._threads.pop(thread, None)
            self._threads[thread] = None
            if len(self._threads) > _MOST_THREADS:
                del self._threads[next(iter(self._threads))]

    def note_words(self, thread: Thread, text: str, *, is_reply: bool) -> None:
        if len(quote := text.strip()[:_LONGEST_QUOTE]) >= _SHORTEST_QUOTE:
            thread.quotes["reply" if is_reply else "prompt"] = quote
            if is_reply and thread.is_aside and not thread.tools:
                self._summaries.append(quote)

    def is_summary(self, prompt: str) -> bool:
        """A history that was compacted starts again from what a side call wrote."""
        return any(summary in prompt for summary in self._summaries)


def _is_quoted(thread: Thread, prompts: list[str]) -> bool:
    return any(quote in prompt for quote in thread.quotes.values() for prompt in prompts)


def _has_started(parent: Thread, child: Thread, prompts: list[str]) -> bool:
    """The same agent on a prompt that no open call holds is at another of the user's tasks."""
    if not parent.open_calls:
        return False
    if (parent.tools, parent.role) != (child.tools, child.role):
        return True
    arguments = (text.strip() for call in parent.open_calls for text in _texts(call.params))
    return any(text in prompts or (_is_sentence(text) and any(text in each for each in prompts)) for text in arguments)


def _is_sentence(text: str) -> bool:
    return len(text) >= _SHORTEST_QUOTE and " " in text


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
