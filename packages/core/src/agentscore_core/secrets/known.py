"""Secrets that come back without the words that gave them away, as when an error repeats a password."""

import json
import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from string import ascii_lowercase, digits
from urllib.parse import quote, unquote

from agentscore_core.secrets.masking import across_colours, hide
from agentscore_core.secrets.values import ORDINARY_WORDS, Kind
from agentscore_core.support.patterns import regex
from agentscore_core.support.search import Search, folded

_SHORTEST = 6  # anything shorter turns up by chance
_LONGEST = 200  # a longer secret is found by its random words
_END = 8
_RANDOM_WORD = regex(r"(?<![a-z\d])(?:[a-z]{1,7}\d|\d{1,7}[a-z])[a-z\d]*|[a-z\d]{32,}")
_ALPHANUMERIC = ascii_lowercase + digits
_REST_OF_WORD = regex(r"[a-z\d]*")
_WORDS_OR_A_NUMBER = regex(r"[^\W\d]+(?:[ .:/-][^\W\d]+)*|\d+")
_JOINED_BEFORE = regex(r"(?<=[\w/-])(?<!\\[nrt])(?<!%[\da-f]{2})(?<!\s-[a-z])")
_JOINED_AFTER = regex(r"\w|[-./]\w")
# Passwords of local services and examples. They are the names of much else, and protect nothing.
_STOCK_PASSWORDS = ORDINARY_WORDS | frozenset(
    """postgres postgresql mariadb mongodb oracle rabbit rabbitmq elastic grafana keycloak airflow docker ubuntu vagrant
    wordpress minioadmin administrator example development production passwd passphrase username""".split()
)


class KnownSecrets:
    def __init__(self) -> None:
        self._ends: set[str] = set()  # either end of a random word, which gives the rest away where a tool has cut it
        self._wholes: set[str] = set()
        self._searches: list[Search] = []

    def add(self, secrets: Iterable[tuple[str, Kind]]) -> None:
        distinct = {secret.strip() for secret, kind in secrets if _is_distinct(secret.strip(), kind)}
        words = (word for secret in distinct for word in _RANDOM_WORD.findall(folded(unquote(secret))))
        ends = {
            end
            for word in words
            if len(word) >= _END
            for end in (word[:_END], word[-_END:])
            if not (end.isalpha() or end.isdigit())
        }
        wholes = {form for secret in distinct for form in forms_of(secret) if _SHORTEST <= len(form) <= _LONGEST}
        if not (new := (wholes - self._wholes) | (ends - self._ends)):
            return
        self._wholes |= wholes
        self._ends |= ends
        # Merging only searches of like size keeps the time linear when secrets come one by one.
        while self._searches and len(self._searches[-1].needles) <= 2 * len(new):
            new |= self._searches.pop().needles
        self._searches.append(Search(new))

    def hidden(self, masked: str, text: str) -> str:
        """They are looked for in the `text`, since masking may have hidden a part of one."""
        if not self._searches or (without := across_colours(self._without, text)) == text:
            return masked
        return without if masked == text else hide(masked, (stars.span() for stars in re.finditer(r"\*+", without)))

    def _without(self, text: str) -> str:
        return hide(text, self._spans(folded(text)))

    def _spans(self, lower: str) -> Iterator[tuple[int, int]]:
        for search in self._searches:
            word = 0, 0
            for start, end in search.spans(lower):
                found = lower[start:end]
                if found in self._ends:
                    word = word if end <= word[1] else _word_around(lower, start, end)
                    yield word
                elif not _WORDS_OR_A_NUMBER.fullmatch(found) or not _is_part_of_more(lower, start, end):
                    yield start, end


def _word_around(lower: str, start: int, end: int) -> tuple[int, int]:
    """Back to the start of the word, but for the letter of an escape or an option: `\\n`, `-p`."""
    before = lower[max(start - _LONGEST, 0) : start]
    lead, rest = before.rstrip(_ALPHANUMERIC), _REST_OF_WORD.match(lower, end)
    kept = {"\\": 1, "-": 1, "%": 2}.get(lead[-1:], 0)
    return min(start - len(before) + len(lead) + kept, start), rest.end() if rest else end


def _is_distinct(word: str, kind: Kind) -> bool:
    """To hide a common word everywhere would ruin the text, and tell the reader what the secret is."""
    if len(word) < _SHORTEST or len(set(word) - {"*"}) < 3:
        return False
    if word.isalpha() and len(word) < 16 and (word[1:].islower() or word.isupper()):
        return kind == "password" and word.lower() not in _STOCK_PASSWORDS and not word.endswith(("ed", "ing"))
    return True


def forms_of(secret: str) -> Iterator[str]:
    """As it is, and as it stands in a URL, in JSON and in base64."""
    raw = secret.encode(errors="replace")
    forms = [secret, unquote(secret), quote(raw, safe=""), json.dumps(secret)[1:-1], b64encode(raw).decode()]
    return map(folded, forms)


def _is_part_of_more(lower: str, start: int, end: int) -> bool:
    return bool(_JOINED_BEFORE.match(lower, start) or _JOINED_AFTER.match(lower, end))
