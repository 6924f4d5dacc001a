"""A finding's id: twelve hexadecimal digits, of which the last is a check on the others."""

import hashlib

from agentscore_core.support.patterns import regex

_ID = regex(r"[0-9a-f]{12}")


def finding_id(*facts: object) -> str:
    digits = hashlib.sha256(ascii(facts).encode()).hexdigest()[:11]
    return digits + _check_digit(digits)


def is_finding_id(text: str) -> bool:
    """False for an id with one digit mistyped."""
    return bool(_ID.fullmatch(text)) and text[-1] == _check_digit(text[:-1])


def _check_digit(digits: str) -> str:
    return f"{(7 + sum(int(digit, 16) * (2 * place + 1) for place, digit in enumerate(digits))) % 16:x}"
