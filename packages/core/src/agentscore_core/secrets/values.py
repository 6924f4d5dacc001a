"""What a secret's name looks like, and what may stand in a secret's place without being one."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from agentscore_core.support.patterns import regex

Kind = Literal["password", "token"]  # A person chose a password, so it may be any word. A token is random.


class Secret(NamedTuple):
    start: int
    end: int
    kind: Kind


_REFERENCE = regex(
    r"""\$[A-Za-z_]+\d?|\$[A-Z_][A-Z\d_]*|\$\d|\$[({].*|\$env:\w+|%\w+%|%s|\{.*|<.*|\[.*|\W*|(?:~|\.\.?)/.*
      | (?:Authorization:[ ])?(?:Bearer|Basic|[Tt]oken)[ ]*(?:[$%{<].*)? | [~^]?\d{1,3}\.\d{1,3}\.\d{1,3}""",
    re.VERBOSE,
)
_VARIABLE = regex(r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)+|PASSWORD|TOKEN|SECRET")
_NAME_WORD = regex(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")

_NAME_SUFFIXES = frozenset("base confirm confirmation hash value prod production dev staging old new".split())
_SECRET_KEYS = frozenset(
    """api access secret private signing encryption master license account auth app client service subscription admin
    shared deploy session ssh""".split()
)
_PLAIN_KEYS = frozenset("primary foreign sort partition public pub cache hash group index object row gpg".split())
_PLAIN_TOKENS = frozenset(
    """page next continuation sync max min num per first last start end stop eos bos pad unk sep cls mask unexpected
    cancellation""".split()
)
_NOT_A_VALUE = frozenset(
    """none null nil undefined true false yes no str string int bool boolean bytes any text await new redacted include
    omit same-origin""".split()
)
ORDINARY_WORDS = frozenset(
    """a an the this that it is in on at to of for and or not now too also still never always only very what same set
    reset sent kept shown hidden given unknown wrong right correct incorrect valid invalid weak strong short long
    empty blank safe secure insecure fine good bad ok okay old ready below above here there different optional
    mandatory necessary sensitive private public default unset gone lost stolen forgotten broken present absent
    password secret token error""".split()
)


@lru_cache(maxsize=4096)
def kind_of_name(name: str) -> Kind | None:
    """Which kind of secret a variable, field or flag of this name holds, if any. Its last word decides."""
    words = ["", "", *(word.lower() for word in _NAME_WORD.findall(name))]
    while words[-1] in _NAME_SUFFIXES:
        words.pop()
    before, last = words[-2:]
    if last.endswith(
        ("password", "passwd", "passphrase", "passcode", "passwort", "storepass", "keypass", "requirepass")
    ):
        return "password"
    if last in ("pass", "pwd", "pw"):
        is_password = name.isupper() or before in ("db", "user", "smtp", "admin", "auth", "root", "ssh")
        return "password" if (before and is_password) or name in ("pwd", "Pwd") else None
    if last == "psk":
        return "password"
    if last == "key":
        return "token" if before in _SECRET_KEYS or (before and name.isupper() and before not in _PLAIN_KEYS) else None
    if last.endswith("token"):
        return None if before in _PLAIN_TOKENS else "token"
    endings = ("secret", "apikey", "accesskey", "secretkey", "privatekey", "authorization", "credential", "credentials")
    return "token" if last.endswith(endings) or last == "auth" or (last == "pat" and name.isupper()) else None


def doubtful_kind(name: str) -> Kind | None:
    """For a name that mostly means something else."""
    last = name.lower().replace("-", "_").rpartition("_")[2]
    return "password" if last in ("pass", "pw") and name != "PASS" else "token" if name.lower() == "key" else None


def is_placeholder(value: str) -> bool:
    """A reference to a secret, the environment variable or the file that holds it, or a type."""
    if _VARIABLE.fullmatch(value):
        return value.replace("_", "").isalpha() or (len(value) < 100 and kind_of_name(value) is not None)
    return bool(_REFERENCE.fullmatch(value)) or value.lower() in _NOT_A_VALUE


def looks_random(value: str, shortest: int) -> bool:
    has_letter_and_sign = re.search(r"[A-Za-z]", value) and re.search(r"[\d@#$%^&+]|!.", value)
    return len(value) >= shortest and bool(has_letter_and_sign or re.fullmatch(r"[A-Za-z\d+/=]{24,}", value))
