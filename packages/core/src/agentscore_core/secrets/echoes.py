"""Secrets that come back without the words that gave them away, as when an error repeats a password."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from agentscore_core.secrets.masking import mask_value

_HIDDEN = re.compile(r"\*{6,200}")
_MOST_SECRETS = 100


def secrets_in(value: Any) -> list[str]:
    """What masking hides in a JSON-like value, longest first. A plain word is left out: it would hide too much."""
    found = dict.fromkeys(secret for secret in _hidden(value) if not secret.isalpha() and secret.strip("*"))
    return sorted(islice(found, _MOST_SECRETS), key=len, reverse=True)


def without(text: str, secrets: Iterable[str]) -> str:
    for secret in secrets:
        text = text.replace(secret, "*" * len(secret))
    return text


def _hidden(value: Any) -> Iterator[str]:
    pending, seen = [(value, mask_value(value))], set()
    while pending:
        plain, masked = pending.pop()
        if isinstance(plain, str) and plain != masked:
            yield from (plain[run.start() : run.end()] for run in _HIDDEN.finditer(masked))
        elif isinstance(plain, dict | list | tuple) and id(plain) not in seen:
            seen.add(id(plain))
            pairs = (plain.values(), masked.values()) if isinstance(plain, dict) else (plain, masked)
            pending += zip(*pairs, strict=False)
