"""Knowing a secret again without keeping it. The span that gives it away is stored masked, and another may repeat it.

A hash is ten bits of the secret's start, which pass over most places in a text, its length and a 32-bit digest.
"""

import hashlib
import zlib
from collections import defaultdict
from collections.abc import Iterable

from agentscore_core.secrets.known import forms_of
from agentscore_core.support.search import folded

_SHORTEST, _LONGEST = 6, 200  # as for any echo of a secret


def hashes_of(secret: str, salt: str) -> set[str]:
    return {_hash(form, salt) for form in forms_of(secret) if _SHORTEST <= len(form) <= _LONGEST}


def matches_in(texts: Iterable[str], hashes: set[str], salt: str) -> set[str]:
    lengths: defaultdict[int, set[int]] = defaultdict(set)
    for each in hashes:
        head, length, _ = each.split()
        lengths[int(head)].add(int(length))
    found = set()
    for text in texts if hashes else ():
        lower = folded(text)
        for start in range(len(lower) - _SHORTEST + 1):
            for size in lengths.get(_head(lower[start : start + _SHORTEST]), ()):
                if _hash(lower[start : start + size], salt) in hashes:
                    found.add(text[start : start + size])
    return found


def _head(start: str) -> int:
    return zlib.crc32(start.encode()) % 1024


def _hash(form: str, salt: str) -> str:
    hashed = hashlib.blake2b(f"{salt}\n{form}".encode(), digest_size=4).hexdigest()
    return f"{_head(form[:_SHORTEST])} {len(form)} {hashed}"
