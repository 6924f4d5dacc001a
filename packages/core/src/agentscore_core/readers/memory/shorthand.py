"""What programs put in a list in the place of a message: a whole response, a list of items, a pair or a string."""

from typing import Any

from agentscore_core.readers.fields import Fields, decoded, fields_of, items_of, keyword, label
from agentscore_core.readers.formats.gemini.conversation import parts_of, visible_texts
from agentscore_core.readers.formats.provider_messages import role_of
from agentscore_core.readers.io.records import FormatError

_GEMINI_PARTS = ("text", "inlinedata", "filedata", "functionresponse")


class Messages:
    """Gathers copies of messages, each spelled out as a log would have it."""

    def __init__(self) -> None:
        self.model: str | None = None
        self._items: list[Any] = []

    def add(self, item: Any) -> None:
        """Raises `FormatError`."""
        if isinstance(item, str) and isinstance(parsed := decoded(item), dict):
            item = parsed
        if isinstance(item, dict):
            self._add_object(item)
        elif isinstance(item, str):
            self._items.append(item)
        elif not isinstance(item, list):
            raise FormatError(f"it is {'None' if item is None else 'a number'}, and no message")
        elif len(item) == 2 and (role := role_of({"role": item[0]})):  # LangChain's ("user", "Hello")
            self._items.append({"role": role, "content": item[1]})
        elif all(isinstance(each, dict) and role_of(fields_of(each)) != "user" for each in item):
            self._items.extend(item)  # a response's output, appended whole
        else:
            raise FormatError("it is a list; give the messages of one conversation")

    def spelled_out(self) -> list[Any]:
        """A string is the user's, as Gemini and LangChain take it. Gemini joins it with the parts beside it."""
        if all(isinstance(item, str) for item in self._items):
            raise FormatError("not a session: " + ("no message has a role" if self._items else "it is empty"))
        if not any("parts" in fields_of(item) for item in self._items):
            return [{"role": "user", "content": item} if isinstance(item, str) else item for item in self._items]
        messages: list[Any] = []
        parts: list[Any] = []
        for item in self._items:
            if not _is_part(item):
                messages.append(item)
                parts = []
                continue
            if not parts:
                messages.append({"role": "user", "parts": parts})
            parts.append({"text": item} if isinstance(item, str) else item)
        return messages

    def _add_object(self, item: dict[str, Any]) -> None:
        fields = fields_of(item)
        choice = fields_of(next(iter(items_of(fields.get("choices"))), item if "finishreason" in fields else None))
        if keyword(fields.get("role")) in ("", "assistant"):
            self.model = self.model or label(fields.get("model") or fields.get("modelversion"))
        if fields.get("role") is not None:
            self._items.append(item)
        elif isinstance(choice.get("message"), dict):  # OpenAI's chat completion, or Inspect's model output
            self._items.append(choice["message"])
        elif keyword(fields.get("object")) == "response":
            self._items.extend(items_of(fields.get("output")))
        elif isinstance(message := fields_of(fields.get("output")).get("message"), dict):  # Bedrock's response
            self._items.append(message)
        elif "candidates" in fields:
            self._add_gemini_response(fields)
        else:
            self._items.append(item)

    def _add_gemini_response(self, response: Fields) -> None:
        """The SDK's record of the calls that it made itself starts with the contents that it was given."""
        if history := items_of(response.get("automaticfunctioncallinghistory")):
            opening, end = _text(history[0]), len(self._items)
            starts = (at for at in range(max(0, end - len(history)), end) if _text(self._items[at]) == opening)
            self._items[next(starts, end) :] = history
        content = fields_of(next(iter(items_of(response["candidates"])), None)).get("content")
        self._items.append({"role": "model", "parts": fields_of(content).get("parts")})


def _is_part(item: Any) -> bool:
    fields = fields_of(item)
    return isinstance(item, str) or ("role" not in fields and any(fields.get(key) for key in _GEMINI_PARTS))


def _text(content: Any) -> list[str]:
    return visible_texts(parts_of(content))
