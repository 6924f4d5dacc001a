"""Values known by their shape (addresses, paths, dates, amounts), and one spelling for each."""

import re

from agentscore_core.engine.lexicon.grammar import MONTHS
from agentscore_core.engine.lexicon.nouns import EXTENSIONS, FOLDER_NAMES, NOT_FILE_NAMES
from agentscore_core.engine.slots import Kind
from agentscore_core.support.patterns import regex

# For the loops over every token: on Python 3.11, `Kind.WORD` costs ten times as much as a plain name.
WORD, PUNCT, NUMBER_KINDS = Kind.WORD, Kind.PUNCT, (Kind.NUMBER, Kind.ID)

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?"
    r"|Nov(?:ember)?|Dec(?:ember)?)"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_YEAR = r"(?:,? (?:19|20)\d\d\b)?"
NUMBER = r"(?:\d{1,3}(?:,\d{3}){1,6}(?!\d)|\d{1,30})(?:\.\d{1,30})?"
LINE_NUMBER = regex(r"^ *\d+[\t→]", re.MULTILINE)  # which a tool puts before each line that it reads
EMAIL = r"[\w.+-]{1,64}+@[\w-]{1,63}+(?:\.[\w-]{1,63}+){1,6}"
URL = r"[a-z][a-z0-9]{1,9}://[^\s<>\"'`)\]]{0,2000}[^\s<>\"'`)\].,;:!?*]"
_LAST_DAY = r"(?:[-–]\d\d?\b(?!:\d))?"
DATE = rf"\d{{4}}-\d\d-\d\d(?![\d-])|(?i:{_MONTH}\.? {_DAY}\b(?!:\d){_LAST_DAY}|{_DAY} (?:of )?{_MONTH}\b){_YEAR}"
TIME = r"\d{1,2}(?::\d\d){0,2} ?(?i:[ap]\.m\.|[ap]m\b)|\d{1,2}:\d\d(?::\d\d)?(?!\d)"
AMOUNT = (
    rf"[$€£¥₹] ?{NUMBER}(?:[kK]\b)?|{NUMBER} ?(?:(?:USD|EUR|GBP|dollars?|euros?|pounds|bucks)\b|€)|\d{{1,3}}\.\d[kK]\b"
)

_DIGITS = regex(r"\d+")
_LETTERS = regex(r"[A-Za-z]{3,}")
_NUMBER = regex(NUMBER)
_PATH = regex(r"[\w~./*@+${}<>-]{1,400}")


def number_value(text: str) -> str:
    """`$1,250.00` and `1250.0` are both `1250`."""
    found = _NUMBER.search(text)
    if not found:
        return text
    digits = found.group().replace(",", "")
    if text[-1] in "kK":
        digits = f"{float(digits) * 1000:f}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def date_value(text: str) -> str:
    """Month and day, as `03-04`. People leave out the year."""
    numbers = _DIGITS.findall(text)
    month = _LETTERS.search(text)
    if not month:
        return f"{numbers[1]}-{numbers[2]}"
    name = month.group()[:3].casefold()
    return f"{MONTHS.index(name) + 1 if name in MONTHS else 0:02}-{int(numbers[0]):02}"


def time_value(text: str) -> str:
    """The time on a twelve-hour dial, as `03:00`. People leave out am and pm."""
    hour, minute, *_ = [*_DIGITS.findall(text), "00"]
    return f"{int(hour) % 12:02}:{minute}"


def is_path(text: str) -> bool:
    if not _PATH.fullmatch(text) or text.lower() in NOT_FILE_NAMES or not any(map(str.isalpha, text)):
        return False
    if text.startswith(("/", "./", "../", "~/")) or text.endswith("/"):
        return True
    name = text.rsplit("/", 1)[-1]
    if name.startswith(".") and name[1:2].isalpha():
        return True
    if "/" not in text and name.endswith((".sum", ".mod")):
        return name.startswith("go.")  # `Cart.sum` is a method
    if "." in name and name.rsplit(".", 1)[-1] in EXTENSIONS:
        return True
    if "/" in text and "." in name[1:] and name.rsplit(".", 1)[-1].isalpha() and "." not in text.split("/", 1)[0]:
        return True
    return "/" in text and text.split("/", 1)[0] in FOLDER_NAMES


def is_id(text: str) -> bool:
    """A reference such as `INV-2041`, `9HBUV8` or `00000300`, and not a quantity such as `15MB` or `utf8`."""
    digits = sum(map(str.isdigit, text))
    if len(text) < 3 or len(text) > 64 or not digits or "." in text or "/" in text:
        return False
    if "–" in text or ("-" in text and all(part.isdigit() and len(part) < 3 for part in text.split("-"))):
        return False  # a range
    if digits == len(text):
        return digits >= 5
    if text[0].isdigit() and text.lstrip("0123456789-").replace("-", "").isalpha():
        return text.isupper() and len(text) >= 6 and "-" not in text
    return digits >= 3 or (text.isupper() and (len(text) >= 5 or "-" in text))
