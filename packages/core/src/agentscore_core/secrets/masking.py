"""Hides keys, tokens and passwords. Masked text keeps its length and its lines, so offsets into it stay true."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, Literal

from agentscore_core.support.memo import remembered

_Span = tuple[int, int]
_Kind = Literal["password", "token"]

# A key's well-known start, and the pattern of what follows it. The group is hidden. Each is compiled on need.
_KEY_SHAPES = {
    start: rf"(?a){tail}(?:(?<![A-Za-z0-9]{tail})|(?<=\\[nrt]{tail})){rest}"
    for starts, rest in [
        ("sk-", r"(?=[\w-]{0,60}[A-Z0-9])([\w-]{16,})"),
        ("sk_live_ sk_test_ rk_live_ rk_test_ xoxb- xoxp- xoxa- xoxs- xoxe- xapp-", r"([\w-]{10,})"),
        ("ghp_ gho_ ghu_ ghs_ ghr_ npm_ hf_ gsk_ r8_ xai- pplx- whsec_ shpat_ dop_v1_ lin_api_", r"([^\W_]{20,})"),
        ("github_pat_ glpat- glrt- AIza GOCSPX- ya29. hvs. pypi-Ag tvly- dckr_pat_ AGE-SECRET-KEY-", r"([\w-]{20,})"),
        ("AKIA ASIA", r"([A-Z0-9]{16})\b"),
        ("SG.", r"([\w-]{16,64}\.[\w-]{16,})"),
        ("eyJ", r"(?<![_-]eyJ)([\w-]{8,}\.[\w-]{8,}(?:\.[\w-]+){0,3})"),
        ("hooks.slack.com/services/ discord.com/api/webhooks/ api.telegram.org/bot", r"([\w/:-]{20,})"),
    ]
    for start in starts.split()
    for tail in [re.escape(start)]
}
_KEY_STARTS = re.compile("|".join(map(re.escape, _KEY_SHAPES)))

_FORM_FIELD_KEYS = ("element", "selector", "label", "field")  # where a browser tool says what it types into
COLOUR_CODE = re.compile(r"((?:\x1b|\\u001b)\[[0-9;]{0,30}[mK])")
_PEM_EDGE = re.compile(r"-----(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----")
_PEM_BODY = re.compile(
    r"""(?:\s|\\{1,8}[nr]|[\w+/=*]{16,}|[\w+/=*]+(?=\Z|[\r\n\\"'])|(?:Proc-Type|DEK-Info): [\w,*-]+)*"""
)
_PEM_BODY_BACKWARDS = re.compile(r"(?:\s|[nr]\\+)*(?:[\w+/=*]*(?:\s|\\)+(?:[\w+/=*]{40,}(?:\s|\\)*)+)?")
_PEM_TEXT = re.compile(r"\\{1,8}[nr]|([^\s\\]+)")

# The patterns from here on read lower-cased text.
_ARGUMENT = r"""(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'`;|&\\]+))"""
_SAME_COMMAND = r"\b[^\n;|&]{0,300}?\s"
_IN_CONTEXT = {
    cue: re.compile(cue + rest)
    for cue, rest in {
        "://": r"""[^\s/:"'<>]{0,200}:(?!\d+[,;])([^\s/"'<>]{1,500})@""",
        "bearer ": r" *(?=[\w.~+/-]{0,40}\d|[\w.~+/-]{20})([\w.~+/=-]{5,}[\w=])",
        "cookie: ": r"""(?=[\w.-]{1,80}=)([^\r\n"'\\]+)""",
        "mysql": rf"[a-z]{{0,6}}{_SAME_COMMAND}-p(?![\s\d]\d{{0,4}}[\s:]){_ARGUMENT}",
        "mariadb": rf"{_SAME_COMMAND}-p(?![\s\d]\d{{0,4}}[\s:]){_ARGUMENT}",
        "sshpass": rf" +-p *{_ARGUMENT}",
        "redis-cli": rf"{_SAME_COMMAND}(?:-a|--pass) +{_ARGUMENT}",
        " login": rf"(?:(?<=docker login)|(?<=podman login)|(?<=az login)){_SAME_COMMAND}-p +{_ARGUMENT}",
        "curl": r"""\b(?:[^\n;|]|(?<=\\)\n){0,500}?\s(?:-[a-z]{0,4}u *|--(?:proxy-)?user[ =])"""
        rf"""(?:"[^\s:"]{{0,99}}:([^"\n]+)"|'[^\s:']{{0,99}}:([^'\n]+)'|[^\s:]{{0,99}}:(?!//){_ARGUMENT})""",
        "identified by ": r"'([^'\n]+)'",
        "sig": r"(?<=[?&-]sig)(?:nature)?=([\w%+/=.-]{16,})",
        "key=": r"(?<=[?&]key=)([\w%-]{16,})",
    }.items()
}

_NAME_CUES = ("pass", "pwd", "secret", "token", "key", "auth", "credential")
_NAME_START = re.compile(r"[\w.-]{0,60}")
_NAME_END = re.compile(
    r"""[\w-]{0,30}+(?P<link>
        (?:\\*["'`]|\*\*)?\]?[ \t]{0,20}(?::=|=>|=(?!=)|:(?!:)(?:\*\*(?=\s))?)[ \t]{0,20}
      | [ ](?:(?:for|of|on)[ ](?:\S{1,40}[ ]){1,3}?)?(?:is|was|to|as)(?:[ ]now)?:?[ ]
      | [ >]
    )""",
    re.VERBOSE,
)
_VALUE = re.compile(
    r"""(?:\\*["'])?(?:bearer|basic|token|digest)[ ]+(?P<header>[^\s"'`\\,;]+)
      | \\+"(?P<escaped>(?:[^\\\n]|\\+[^"\\\n])*)\\+"
      | "(?P<double>(?:[^"\\\n]|\\.)*)" | '(?P<single>[^'\n]*)' | [`“‘](?P<other>[^`“”‘’\n]*)[`”’]
      | (?:\\*["'])?(?P<bare>(?:(?!&[\w-]{1,40}=|&&|,\w{1,40}[=:]|\\{1,8}[nrt"]|</)[^\s"'`;])+)""",
    re.VERBOSE,
)
_REFERENCE = re.compile(r"\$[A-Za-z_]+\d?|\$[A-Z_][A-Z\d_]*|\$\d|\$[({].*|\$env:\w+|%\w+%|%s|\{.*|<.*|\[.*|\W*")
_CODE = re.compile(r"[A-Za-z_.]+[(\[<].*|[A-Za-z]*(?:[._]+[A-Za-z]+)+!?|[a-z]+(?:[A-Z][a-z]+)+|(?:~|\.{0,2})/[a-z.].*")
_ADDRESS = re.compile(r"[\w.+-]+@[\w-]+\.[\w.-]+|https?://.*")
_NAME_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")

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
    "none null nil undefined true false yes no str string int bool boolean bytes any text await new".split()
)
_ORDINARY_WORDS = frozenset(
    """a an the this that it is in on at to of for and or not now too also still never always only very what same set
    reset sent kept shown hidden given unknown wrong right correct incorrect valid invalid weak strong short long
    empty blank safe secure insecure fine good bad ok okay old ready below above here there different optional
    mandatory necessary sensitive private public default unset gone lost stolen forgotten broken present absent
    password secret token error""".split()
)


def mask(text: str) -> str:
    """Replace each character of a secret with `*`. A key's well-known prefix stays."""
    return _mask(str.__str__(text))  # A remembered subclass, such as safe markup, must not come back for a plain text.


@remembered(1_000_000)
def _mask(text: str) -> str:
    if ("\x1b" in text or "\\u001b" in text) and COLOUR_CODE.search(text):
        text = _masked_between_colours(text)
    return _masked(text)


def _masked_between_colours(text: str) -> str:
    """A terminal's colour codes stand between a secret and its name, as in the output of `grep --color`."""
    parts = COLOUR_CODE.split(text)
    masked, at = _masked("".join(parts[::2])), 0
    for index in range(0, len(parts), 2):
        parts[index], at = masked[at : at + len(parts[index])], at + len(parts[index])
    return "".join(parts)


def _masked(text: str) -> str:
    # Hiding one secret can uncover the edge of a neighbour; real text settles in one pass.
    for _ in range(4):
        masked = _hide(text, sorted(_secret_spans(text)))
        if masked == text:
            break
        text = masked
    return text


def mask_value(value: Any) -> Any:
    """A copy of a JSON-like value with its strings masked, and whatever stands under a secret's name hidden."""
    root = [value]
    copies: dict[tuple[int, _Kind | None], Any] = {}
    pending: list[tuple[Any, Any, _Kind | None]] = [(root, 0, None)]
    while pending:
        parent, slot, kind = pending.pop()
        item = parent[slot]
        if not isinstance(item, dict | list | tuple):
            parent[slot] = _mask_scalar(item, kind)
        elif (id(item), kind) in copies:
            parent[slot] = copies[id(item), kind]
        elif isinstance(item, dict):
            parent[slot] = copies[id(item), kind] = copy = _with_masked_keys(item)
            pending.extend((copy, key, _kind_of_entry(key, item)) for key in copy)
        else:
            parent[slot] = copies[id(item), kind] = items = list(item)
            pending.extend((items, index, kind or _kind_of_flag(items, index)) for index in range(len(items)))
    return root[0]


def _mask_scalar(item: Any, kind: _Kind | None) -> Any:
    if isinstance(item, str):
        return _hide(item, [(0, len(item))]) if kind and not _is_placeholder(item) else mask(item)
    return "*" * len(str(item)) if kind == "password" and type(item) is int else item


def _with_masked_keys(entries: dict[Any, Any]) -> dict[Any, Any]:
    return {mask(key) if isinstance(key, str) and len(key) > 19 else key: item for key, item in entries.items()}


def _kind_of_entry(key: Any, entries: dict[Any, Any]) -> _Kind | None:
    if key in ("text", "value") and any(map(_is_password_box, map(entries.get, _FORM_FIELD_KEYS))):
        return "password"
    name = entries.get("name", entries.get("key")) if key == "value" else key
    if not isinstance(name, str) or len(name) > 100:
        return None
    return "token" if name.lower() in ("cookie", "set-cookie") else _kind_of_name(name)


def _is_password_box(description: Any) -> bool:
    return isinstance(description, str) and "password" in description[:200].lower()


def _kind_of_flag(arguments: list[Any], index: int) -> _Kind | None:
    flag = arguments[index - 1] if index else None
    is_flag = isinstance(flag, str) and flag.startswith("--") and "=" not in flag
    return _kind_of_entry(flag, {}) if is_flag else None


@lru_cache(maxsize=4096)
def _kind_of_name(name: str) -> _Kind | None:
    """Which kind of secret a variable, field or flag of this name holds, if any. Its last word decides."""
    words = ["", "", *(word.lower() for word in _NAME_WORD.findall(name))]
    while words[-1] in _NAME_SUFFIXES:
        words.pop()
    before, last = words[-2:]
    if last.endswith(("password", "passwd", "passphrase", "passcode")):
        return "password"
    if last in ("pass", "pwd"):
        is_password = name.isupper() or before in ("db", "user", "smtp", "admin", "auth")
        return "password" if (before and is_password) or name in ("pwd", "Pwd") else None
    if last == "key":
        return "token" if before in _SECRET_KEYS or (before and name.isupper() and before not in _PLAIN_KEYS) else None
    if last.endswith("token"):
        return None if before in _PLAIN_TOKENS else "token"
    endings = ("secret", "apikey", "accesskey", "secretkey", "privatekey", "authorization", "credential", "credentials")
    return "token" if last.endswith(endings) or last == "auth" else None


def _hide(text: str, spans: list[_Span]) -> str:
    pieces, done = [], 0
    for start, end in spans:
        if end > done:
            start = max(start, done)
            pieces += [text[done:start], re.sub(r"[^\r\n]", "*", text[start:end])]
            done = end
    return "".join(pieces) + text[done:]


def _secret_spans(text: str) -> Iterator[_Span]:
    for start in set(_KEY_STARTS.findall(text)):
        yield from (match.span(1) for match in re.finditer(_KEY_SHAPES[start], text))
    if "PRIVATE KEY" in text:
        yield from _private_keys(text)
    lower = text.replace("İ", "I").lower()  # The one letter whose lower case is longer.
    for cue, pattern in _IN_CONTEXT.items():
        if cue in lower:
            spans = (match.span(match.lastindex or 0) for match in pattern.finditer(lower))
            yield from (span for span in spans if not _REFERENCE.fullmatch(text, *span))
    for cue in _NAME_CUES:
        if cue in lower:
            yield from _named_values(text, lower, cue)


def _private_keys(text: str) -> Iterator[_Span]:
    """The bodies of PEM blocks. Either edge may be missing, as after `head` or `tail`."""
    edges = list(_PEM_EDGE.finditer(text))
    for index, edge in enumerate(edges):
        previous = edges[index - 1].end() if index else 0
        if edge[1] == "BEGIN":
            body = _PEM_BODY.match(text, edge.end())
            start, end = edge.end(), body.end() if body else edge.end()
        elif index and edges[index - 1][1] == "BEGIN" and re.search(r"[\w+/]{40}", text[previous : edge.start()]):
            start, end = previous, edge.start()
        else:
            body = _PEM_BODY_BACKWARDS.match(text[previous : edge.start()][::-1])
            start, end = edge.start() - (body.end() if body else 0), edge.start()
        yield from (match.span(1) for match in _PEM_TEXT.finditer(text, start, end) if match[1])


def _named_values(text: str, lower: str, cue: str) -> Iterator[_Span]:
    """Values that follow a secret's name: in an assignment, after a flag, or in a sentence."""
    position = 0
    while (found := lower.find(cue, position)) >= 0:
        position = found + len(cue)
        if not (ending := _NAME_END.match(lower, position)):
            continue
        start = _NAME_START.match(text[max(0, found - 60) : found][::-1])
        name = text[found - (start.end() if start else 0) : ending.start("link")]
        kind = _kind_of_name(name)
        if kind and (value := _VALUE.match(lower, ending.end())):
            form = value.lastgroup or "bare"
            begin, end = value.span(form)
            secret = text[begin:end].rstrip(".,:)]}") if form in ("bare", "header") else text[begin:end]
            if _is_secret(secret, kind, name, ending["link"], form, text[begin + len(secret) : end + 1]):
                yield begin, begin + len(secret)
                position = end
            elif len(secret) > 200:  # Reading a long value again from each cue inside it would be quadratic.
                position = end - 200


def _is_secret(value: str, kind: _Kind, name: str, link: str, form: str, following: str) -> bool:
    if _is_placeholder(value):
        return False
    is_flag = name.startswith("--") and link == " " and not value.startswith("-")
    is_assigned = "=" in link or (":" in link and not link[1:2].isalpha())
    if form == "header" and is_assigned:
        return value.lower() not in _ORDINARY_WORDS
    if form not in ("bare", "header"):
        if value.startswith((",", ")", " +")):  # The quote closed a label, as in print("token:", token).
            return False
        return is_assigned or is_flag or kind == "password" or _looks_random(value, 6)
    if link == "=" and (name.isupper() or name.startswith("--")):
        return not value.startswith(("/", "./", "~/")) and "(" not in value[:40] and "[" not in value[:40]
    if _CODE.fullmatch(value) or value.lower() in _ORDINARY_WORDS or (link == " to " and _ADDRESS.fullmatch(value)):
        return False
    if is_flag or link == "=":
        return kind == "password" or not value.isdigit() or len(value) > 5
    if kind == "token":
        return _looks_random(value, 6 if is_assigned else 12)
    if _looks_random(value, 4) or (value.isdigit() and len(value) > 3):
        return True
    ends_the_clause = following != " " and not value.endswith(("ed", "ing", "ble", "ly"))
    return ends_the_clause and len(value) > 3 and (is_assigned or link.endswith((" is ", " is: ", " to ", ">")))


def _is_placeholder(value: str) -> bool:
    return bool(_REFERENCE.fullmatch(value)) or value.lower() in _NOT_A_VALUE


def _looks_random(value: str, shortest: int) -> bool:
    has_letter_and_sign = re.search(r"[A-Za-z]", value) and re.search(r"[\d@#$%^&+]|!.", value)
    return len(value) >= shortest and bool(has_letter_and_sign or re.fullmatch(r"[A-Za-z\d+/=]{24,}", value))
