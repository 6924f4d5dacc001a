"""Masking spans and log records, whose attributes hold JSON in strings, and whose secrets cross requests."""

import json
import re
from typing import Any

from agentscore_core.readers.fields import decoded
from agentscore_core.secrets.masker import Masker
from agentscore_core.secrets.masking import with_texts_changed
from agentscore_core.secrets.values import Kind
from agentscore_server.otlp.secret_hashes import hashes_of, matches_in

_IDS = ("trace_id", "span_id", "parent_span_id")
_MOST_LAYERS = 8  # of JSON in a string in JSON
_MOST_HASHES = 200
_STARS = re.compile(r"\*+")
# A user who says that "assistant" is their password must not make the messages unreadable.
_VOCABULARY = frozenset(
    """assistant system developer function exception tool_call tool_call_response tool_use tool_result function_call
    function_call_output execute_tool invoke_agent generate_content message output_text input_text""".split()
)


class Contents:
    """Some spans or log records of one conversation. A secret that any of them gives away is masked in all."""

    def __init__(self, documents: list[dict[str, Any]], salt: str) -> None:
        self.hashes: set[str] = set()  # of what `masked` has hidden
        self._documents = documents
        self._salt = salt
        self._values = [{name: value for name, value in each.items() if name not in _IDS} for each in documents]
        self._held: dict[str, Any] = {}  # each text, with the JSON that it holds or else itself
        self._masker = Masker()
        self._masked: dict[tuple[str, Kind | None], str] = {}
        layer: list[Any] = self._values
        for depth in range(_MOST_LAYERS + 1):
            self._masker.learn(*layer)
            layer = self._open(layer, is_last=depth == _MOST_LAYERS)

    def repeats_of(self, hashes: set[str]) -> list[dict[str, str]]:
        """The secrets with these hashes that stand here unmasked, as sources for `masked`."""
        texts = (text for text, held in self._held.items() if isinstance(held, str))
        return [{"password": secret} for secret in sorted(matches_in(texts, hashes, self._salt))]

    def masked(self, *sources: Any) -> list[dict[str, Any]]:
        """`sources` may give away more secrets. Ids stay whole, and JSON in a string stays JSON."""
        self._masker.learn(*sources)
        values = with_texts_changed(self._values, self._text)
        return [document | value for document, value in zip(self._documents, values, strict=True)]

    def _open(self, layer: list[Any], *, is_last: bool) -> list[Any]:
        inner: list[Any] = []
        while layer:
            texts = [each for each in layer if isinstance(each, str) and each not in self._held]
            for text in dict.fromkeys(texts):
                self._held[text] = text if is_last else decoded(text)
                inner += [] if isinstance(self._held[text], str) else [self._held[text]]
            holders = (
                each.values() if isinstance(each, dict) else each for each in layer if isinstance(each, dict | list)
            )
            layer = [item for holder in holders for item in holder]
        return inner

    def _text(self, text: str, kind: Kind | None) -> str:
        if (masked := self._masked.get((text, kind))) is None:
            masked = text if not kind and text in _VOCABULARY else self._masker.text(text, kind)
            if not isinstance(held := self._held.get(text, text), str):
                value = with_texts_changed(held, self._text)
                if value != (held if masked == text else decoded(masked)):  # Otherwise it can keep its layout.
                    masked = json.dumps(value, ensure_ascii=False)
            elif masked != text:
                self._note(text, masked)
            self._masked[text, kind] = masked
        return masked

    def _note(self, text: str, masked: str) -> None:
        for stars in _STARS.finditer(masked):
            secret = text[stars.start() : stars.end()]
            # A common word is hidden only where it is called a secret.
            if len(self.hashes) < _MOST_HASHES and self._masker.text(secret) != secret:
                self.hashes |= hashes_of(secret, self._salt)
