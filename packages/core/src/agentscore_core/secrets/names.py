"""Secrets that a name gives away: in an assignment, after a flag, in a pair or a table, or in a sentence."""

import re
from collections.abc import Iterable, Iterator

from agentscore_core.secrets.values import (
    ORDINARY_WORDS,
    Kind,
    Secret,
    doubtful_kind,
    is_placeholder,
    kind_of_name,
    looks_random,
)
from agentscore_core.support.patterns import regex

CUES = frozenset({"pass", "pw", "psk", "secret", "token", "key", "auth", "credential", "_pat", " pat "})

# But for those of code and of names, the patterns read lower-cased text.
_NAME_START = regex(r"[\w.-]{0,60}")
_BREAK = r"(?:\s|\\{1,4}[nr])"
_LINE_PREFIX = r"(?:[+-]|[\w./-]{0,200}?\d{1,7}[-:\t→])"  # of a diff, a search or a numbered listing
_NAME_END = regex(
    rf"""[\w-]{{0,30}}+(?P<link>
        (?P<pair>(?:\\*["'])?(?:</\w{{1,20}}>)?,?(?:{_BREAK}{{0,80}}"type":[ ]?"\w{{1,20}}",)?
            {_BREAK}{{0,80}}(?:{_LINE_PREFIX}[ \t]{{1,80}})?(?:\\*["']|<|--)?
            (?:parameter)?value(?:\\*["'])?(?:[ ]?[:=>][ ]{{0,20}}|(?<=--value)[ ])
          | "[ ]\{{(?:\s{{1,20}}(?:type|description|sensitive)[ ].{{1,200}}){{0,3}}\s{{1,20}}default[ ]{{1,20}}=[ ])
      | :[ ]&?(?:str|string)[ ]=[ ]
      | (?P<below>(?:\*\*)?:(?:\*\*)?(?:[ ][|>]-?)?[ ]?(?=[\r\n]){_BREAK}{{1,40}}(?:```\w{{0,10}}\s{{1,40}})?)
      | (?:\\*["'`]|\*\*)?\]?[ \t]{{0,20}}(?::=|=>|=(?!=)|:(?!:)(?:\*\*(?=\s))?)[ \t]{{0,20}}
      | [ ](?:(?:for|of|on)[ ](?:\S{{1,40}}[ ]){{1,3}}?)?(?:is|ist|was|to|as|are)(?:[ ]now)?:?[ ]
      | [ ](?:for|of|on)[ ](?:\S{{1,40}}[ ]){{0,2}}?[^\s:]{{1,40}}:[ ]
      | (?P<beside>(?:\\*["'],|["'\])]{{0,2}}[ ](?:\|\||\?\?|or))[ ]?(?=\\*["'])
          | (?:`|\*\*)?[ ]{{0,60}}[|│][ ]{{1,60}} | [ ]{{2,60}} | \t{{1,8}} | "?\r?\n)
      | [ >]
    )""",
    re.VERBOSE,
)
_VALUE = regex(
    r"""(?:\\*["'])?(?:bearer|basic|token|digest)[ ]+(?P<header>[^\s"'`\\,;]+)
      | \\+"(?P<escaped>(?:[^\\\n]|\\+[^"\\\n])*)\\+"
      | "(?P<double>(?:[^"\\\n]|\\.)*)" | '(?P<single>[^'\n]*)' | [`“‘](?P<other>[^`“”‘’\n]*)[`”’]
      | (?:\\*["'])?(?P<bare>(?:(?!&[\w-]{1,40}=|&&|,\w{1,40}[=:]|\\{1,8}[nrt"]|</)[^\s"'`;])+)""",
    re.VERBOSE,
)
_NAMED_AFTER = regex(r"""([^\s"'`]{6,200})["'`]? (?:as|is) (?:the|my|our|your|its) (?:[a-z]{1,20} )?$""")
_ANNOUNCEMENT = regex(r"([a-z]{3,12})[ ,.][^\n]{0,70}?[:?]\s{1,8}(?:[a-z]{1,12}: )?(\S{7,200})(?=\r?\n|\Z)")
_CODE = regex(
    r"""[&*!(]*(?:[A-Za-z_.?]+|\w+(?:(?:::|\??\.)\w+)+)(?:[(\[<{]|![(\[]).*
      | [&*!]*(?:[A-Za-z]*(?:(?:[._?]|::)+[A-Za-z]+)+!?|[a-z]+(?:[A-Z][a-z]+)+)
      | &(?:[A-Z][a-z]+)+ | (?:[A-Z][a-z]+)+(?:Str|String|Bytes|Type|Field)
      | (?:Big)?(?:Uint|Int|Float)\d+\w*Array.* | /[a-z.].* | \([\d.]+m?s | \d+-[a-z]+ | \w+-encoded""",
    re.VERBOSE,
)
_CHOSEN = regex(r"(?!.*(?i:pass|pwd|secret|hash|value))[a-z]+(?:_[a-z]+|[A-Z][a-z]+)+")
_BASE64 = regex(r"(?=.*\d)(?=.*[A-Z].*[A-Z].*[A-Z])[A-Za-z\d+/]+=*")
_WORD_BEFORE = regex(r"\b[A-Za-z]+ \Z")
_IDENTIFIER = regex(r"[A-Za-z]?[a-z]+\d*(?:[A-Z][a-z]{2,})+")
_ADDRESS = regex(r"[\w.+-]+@[\w-]+\.[\w.-]+|https?://.*")
_KEY_LIKE = regex(r"(?![\da-f]{40}$)(?=.*\d\D+\d)(?=.*[A-Za-z])(?=.*[A-Za-z\d]{8})[\w+/=-]+")  # but for a commit


def named_in(text: str, lower: str, cues: Iterable[str]) -> Iterator[Secret]:
    for cue in cues:
        position, word = 0, cue.strip()
        while (found := lower.find(cue, position)) >= 0:
            found += cue.index(word)
            position = found + len(word)
            yield from _before_its_name(text, lower, found, word)
            yield from _announced(text, lower, found)
            if not (ending := _NAME_END.match(lower, position)):
                continue
            name = _name(text, found, ending.start("link"))
            is_doubtful = kind_of_name(name) is None
            if is_doubtful and not (ending["link"].startswith(" is") or (word != "key" and ending["link"][0] in "=:")):
                continue
            kind = kind_of_name(name) or doubtful_kind(name)
            if kind and (value := _VALUE.match(lower, ending.end())):
                form = value.lastgroup or "bare"
                begin, end = value.span(form)
                secret = text[begin:end].rstrip(".,:)]}") if form in ("bare", "header") else text[begin:end]
                following = text[begin + len(secret) : end + 1]
                if is_doubtful or ending["below"] or ending["beside"]:
                    is_secret = stands_out(secret, kind)
                else:
                    link = ": " if ending["pair"] else ending["link"]
                    is_secret = _is_secret(secret, kind, name, link, form, following)
                if is_secret and not is_placeholder(secret):
                    yield Secret(begin, begin + len(secret), kind)
                    position = end
                elif len(secret) > 200:  # Reading a long value again from each cue inside it would be quadratic.
                    position = end - 200


def _name(text: str, cue: int, end: int) -> str:
    """In a sentence, the word before "key" or "token" says what kind it is."""
    start = _NAME_START.match(text[max(0, cue - 60) : cue][::-1])
    name = text[cue - (start.end() if start else 0) : end]
    if name.lower() in ("key", "token") and (before := _WORD_BEFORE.search(text, max(0, cue - 16), cue)):
        both = f"{before[0]}{name}".lower()
        return both if kind_of_name(both) or both == "unexpected token" else name
    return name


def _before_its_name(text: str, lower: str, cue: int, word: str) -> Iterator[Secret]:
    """As in "use hunter2 as the password"."""
    lead = lower[max(0, cue - 32) : cue]
    if lead.endswith(" ") and (" as " in lead or " is " in lead):
        match = _NAMED_AFTER.search(lower, max(0, cue - 240), cue)
        kind: Kind | None = "password" if lower.startswith(("password", "passphrase"), cue) else None
        kind = kind or kind_of_name(_name(text, cue, cue + len(word)))
        if match and kind and stands_out(value := text[match.start(1) : match.end(1)], kind):
            yield from () if is_placeholder(value) else [Secret(*match.span(1), kind)]


def _announced(text: str, lower: str, cue: int) -> Iterator[Secret]:
    """As in "Here is the new API key. Copy it now:", with the key at the end of that line or of the next."""
    if lower[cue - 1 : cue] == " " and (match := _ANNOUNCEMENT.match(lower, cue)):
        kind, value = kind_of_name(_name(text, cue, match.end(1))), text[match.start(2) : match.end(2)]
        is_mixed = value not in (value.lower(), value.upper())  # as no hash, id or version is
        if kind and is_mixed and stands_out(value, kind) and not is_placeholder(value):
            yield Secret(*match.span(2), kind)


def stands_out(value: str, kind: Kind) -> bool:
    """Next to a name, with nothing that says it is the value, only what no word or identifier looks like."""
    if len(value) > 500 or _CODE.fullmatch(value) or _IDENTIFIER.fullmatch(value) or _ADDRESS.fullmatch(value):
        return False
    if kind == "password":
        return (
            looks_random(value, 7)
            and not value.isalpha()
            and not kind_of_name(value)
            and not re.search(r"[\s:=/(]|^\W", value)
        )
    return len(value) >= 12 and bool(_KEY_LIKE.fullmatch(value))


def _is_secret(value: str, kind: Kind, name: str, link: str, form: str, following: str) -> bool:
    is_flag = name.startswith("-") and link == " " and not value.startswith("-")
    is_assigned = "=" in link or (":" in link and not link[1:2].isalpha())
    if form == "header" and is_assigned:
        return value.lower() not in ORDINARY_WORDS
    if form not in ("bare", "header"):
        if value.startswith((",", ")", " +")):  # The quote closed a label, as in print("token:", token).
            return False
        return is_assigned or is_flag or kind == "password" or looks_random(value, 6)
    if link == "=" and (name.isupper() or name.startswith("--")):
        is_a_path = value.startswith("/") and not (len(value) >= 20 and _BASE64.fullmatch(value))
        return not is_a_path and "(" not in value[:40] and "[" not in value[:40]
    if kind == "password" and link == ": " and following in ("", "\r", "\n") and _CHOSEN.fullmatch(value):
        return True  # In YAML. Code would go on with a comma, or name the password.
    if _CODE.fullmatch(value) or value.lower() in ORDINARY_WORDS or (link == " to " and _ADDRESS.fullmatch(value)):
        return False
    if is_flag or link == "=":
        return kind == "password" or not value.isdigit() or len(value) > 5
    if kind == "token":
        return looks_random(value, 6 if is_assigned else 12) and not _IDENTIFIER.fullmatch(value)
    if looks_random(value, 4) or (value.isdigit() and len(value) > 3):
        return True
    ends_the_clause = following != " " and not value.endswith(("ed", "ing", "ble", "ly"))
    return ends_the_clause and len(value) > 3 and (is_assigned or link.endswith((" is ", " is: ", " to ", ">")))
