"""The messages of a Gemini CLI chat, out of the lines that add, repeat, patch and copy them.

Messages keep the order in which they first appear. None is removed or rewound, since its commands still ran.
"""

from typing import Any

from agentscore_core.readers.fields import Fields, decoded, fields_of, items_of, keyword, label
from agentscore_core.readers.formats.gemini import prompts
from agentscore_core.readers.formats.gemini.conversation import parts_of, visible_texts
from agentscore_core.readers.io.records import FormatError

_KINDS = frozenset({"user", "gemini", "info", "error", "warning"})
_SPEAKERS = ("user", "gemini")
_Key = str | int


def text_in(content: Any) -> str:
    return "".join(visible_texts(parts_of(content))).strip()


def calls_in(message: Fields) -> list[Fields]:
    calls = decoded(message.get("toolcalls"))
    return [fields_of(decoded(item)) for item in (calls if isinstance(calls, list) else [calls]) if item]


class ChatLog:
    def __init__(self) -> None:
        self.header: Fields = {}
        self.messages: dict[_Key, Fields] = {}
        self.losses: dict[str, None] = {}
        """What could not be read, in words."""
        self._has_answer = False
        self._unpatched: list[_Key] = []  # the user's and the model's messages since the last removal
        self._told: set[str] = set()  # the texts and calls of the messages before those
        self._copies: set[_Key] = set()
        self._count = 0

    def add(self, fields: Fields) -> None:
        if keyword(fields.get("type")) in _KINDS:
            self._put(fields)
        elif "$set" in fields:
            update = self._object(fields["$set"], 'A "$set" line')
            self.header |= {key: update[key] for key in ("lastupdated", "summary") if key in update}
            self._take_history(self._listed(update.get("messages")))
        elif "$patch" in fields:
            self._patch(self._object(fields["$patch"], 'A "$patch" line'))
        elif "projecthash" in fields or "messages" in fields:
            self.header = {"summary": self.header.get("summary")} | fields  # A resumed chat repeats its header.
            if not isinstance(decoded(fields.get("messages")), list | None):
                raise FormatError('"messages" is not a list')
            for message in self._listed(fields.get("messages")):
                self._put(message)
        elif fields.get("toolcalls") or ("id" in fields and fields.get("content")):
            self.losses["A message has no known type"] = None

    def _object(self, value: Any, noun: str) -> Fields:
        if not isinstance(value := decoded(value), dict | None):
            self.losses[f"{noun} is not an object"] = None
        return fields_of(value)

    def _listed(self, messages: Any) -> list[Fields]:
        messages = decoded(messages)
        return [
            self._object(each, "A message") for each in (messages if isinstance(messages, list) else [messages]) if each
        ]

    def _put(self, message: Fields) -> None:
        """A message is written again once its calls have ended."""
        self._count += 1
        key, kind = label(message.get("id")) or self._count, keyword(message.get("type"))
        if key in self._copies:
            return
        if key not in self.messages and kind in _SPEAKERS:
            self._unpatched.append(key)
        if kind not in _KINDS and message.get("content"):
            self.losses["A message has no known type"] = None
        self.messages[key] = self.messages.get(key, {}) | {k: v for k, v in message.items() if v is not None}
        self._has_answer |= kind == "gemini"

    def _take_history(self, messages: list[Fields]) -> None:
        """The model's history after a compaction: what was logged before, shortened and under new ids."""
        is_first = not self._has_answer
        for message in messages:
            if known := self.messages.get(label(message.get("id")) or ""):
                known["toolcalls"] = known.get("toolcalls") or message.get("toolcalls")
            elif is_first or message.get("toolcalls") or prompts.is_summary(text_in(message.get("content"))):
                self._put(message)

    def _patch(self, patch: Fields) -> None:
        for update in self._listed(patch.get("updates")):
            if known := self.messages.get(label(update.get("id")) or ""):
                _fill_in(known, update)
        if removed := {label(each) for each in items_of(patch.get("removeids"))}:
            self._drop_copies(removed)

    def _drop_copies(self, removed: set[str | None]) -> None:
        """Later versions append the rewritten history under new ids, and then remove the old messages by theirs."""
        keys, self._unpatched = self._unpatched, []
        start = len(keys)
        while start and keys[start - 1] not in removed and not _is_a_response(self.messages[keys[start - 1]]):
            start -= 1
        if start and keys[start - 1] not in removed:  # The model's last response stands, so nothing replaces it.
            start = len(keys)
        for key in keys[:start]:
            self._told.update(_contents(self.messages[key]))
        for key, following in zip(keys[start:], [*keys[start + 1 :], None], strict=False):
            message = self.messages[key]
            if following and prompts.acknowledges_a_summary(text_in(self.messages[following].get("content"))):
                message["issummary"] = True
            elif self._is_a_copy(message):
                self._copies.add(key)
                del self.messages[key]
            else:
                self._told.update(_contents(message))

    def _is_a_copy(self, message: Fields) -> bool:
        """Results may have been shortened, and a reply may be in other pieces."""
        parts = parts_of(message.get("content"))
        calls = [_call_key(fields_of(part["functioncall"])) for part in parts if "functioncall" in part]
        if keyword(message.get("type")) == "gemini":
            return self._told.issuperset(calls)
        texts = [text.strip() for text in visible_texts(parts)]
        is_known = self._told.issuperset(texts) or text_in(message.get("content")) in self._told
        return is_known and not any("functionresponse" in part for part in parts)


def _is_a_response(message: Fields) -> bool:
    """A copy lacks what is recorded of a real one."""
    return keyword(message.get("type")) == "gemini" and any(map(message.get, ("model", "tokens", "toolcalls")))


def _contents(message: Fields) -> list[str]:
    parts = parts_of(message.get("content"))
    calls = [*calls_in(message), *(fields_of(part["functioncall"]) for part in parts if "functioncall" in part)]
    return [*(text.strip() for text in visible_texts(parts)), text_in(message.get("content")), *map(_call_key, calls)]


def _call_key(call: Fields) -> str:
    return f"\0{call.get('name')} {call.get('args')}"


def _fill_in(message: Fields, update: Fields) -> None:
    """An update masks or shortens what the model is sent, so it counts only where the message has nothing."""
    calls = calls_in(message)
    if results := {label(each.get("id")): each.get("result") for each in calls_in(update)}:
        message["toolcalls"] = [
            call | {"result": call.get("result") or results.get(label(call.get("id")))} for call in calls
        ]
    if keyword(message.get("type")) == "gemini" and not message.get("content") and update.get("content"):
        message["content"] = update["content"]
