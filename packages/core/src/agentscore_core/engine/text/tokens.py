"""Tokens that keep their offsets. A quotation, a piece of code or a date is one token."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from agentscore_core.engine.lexicon.grammar import ABBREVIATIONS, FUNCTION_WORDS, QUESTION_WORDS, SHORTHAND
from agentscore_core.engine.lexicon.nouns import BARE_FILE_NAMES
from agentscore_core.engine.slots import Kind
from agentscore_core.engine.text import shapes
from agentscore_core.engine.text.shapes import PUNCT, WORD
from agentscore_core.engine.text.words import VERB_FORMS
from agentscore_core.support.patterns import regex


class Token(Struct, frozen=True):
    word: str  # lower case, for words and punctuation; empty for values, so that no table of words finds them
    kind: Kind
    text: str
    start: int
    end: int


_LONGEST_QUOTE = 2000
_CODE = r"`{1,3}[^`\n]{1,1000}`{1,3}"
_SQL_PHRASE = "NOT (?:NULL|EXISTS|VALID)"
# The commonest tokens come first, and no alternative is tried at a blank.
_TOKEN = regex(
    r"(?=\S)(?:{})".format(
        "|".join(
            [
                rf"(?!{_SQL_PHRASE})(?P<plain>(?:[Cc](?:\+\+|#)|[A-Za-z]{{1,40}}+)(?= [A-Za-z`(]|[,.:](?:\s|$)|$))",
                r"(?P<mark>[,;:!?()]|\.(?!\S)|(?<=[a-z])\.{2,4}(?=[a-z]))",
                rf"(?P<call>[A-Za-z_][\w.]{{0,80}}+\((?!s\))[^()\s]{{0,80}}+\)|{_SQL_PHRASE})",
                r"(?P<slash>\A/[a-z][a-z:-]{1,40}(?= [A-Za-z]|$)|(?<!\S)/[a-z-]{1,40}:[a-z:-]{1,40})",
                r"(?P<suffix>(?<![\w*])_\w{1,40}\.[a-z]{1,4}(?= files?\b))",
                r"(?P<route>(?:GET|POST|PUT|PATCH|DELETE) /[\w/{}:<>?=&-]{0,200})",
                rf"(?P<CODE>{_CODE})",
                r"(?P<ID>[\w-]{0,16}\*{6,})",  # a secret, in a session that was stored masked
                r"(?P<skip>\]\([^)\s]{1,1000}+\)|[*_]{1,3}+(?![./])|[\[\]\\]|</?[a-z_]{2,40}>)",
                rf"(?P<URL>{shapes.URL})",
                rf"(?P<EMAIL>{shapes.EMAIL})",
                rf"(?P<DATE>{shapes.DATE})",
                rf"(?P<TIME>{shapes.TIME})",
                rf"(?P<AMOUNT>{shapes.AMOUNT})",
                r"(?P<RATIO>\d{1,9} ?/ ?\d{1,9}(?![\w/]))",
                r"(?P<range>\d{1,4}–\d{1,4}|\d:\d(?!\d))",
                rf"(?P<NUMBER>{shapes.NUMBER}(?![\w/-]|\.\w))",
                r"(?P<run>(?:[#@+]|\*?\.{0,2}/?|~/?)\.?\w(?:[\w/]|[.+'’-](?=\w)|::(?=\w)|(?<=[a-z]):(?=v?\d)|(?<=/)(?:\*|\.(?=[\w./]))|(?<=\*)[.*]){0,400}(?:\+\+)?)",
                r"(?P<PUNCT>[.|&%—–→✅✓✔❌✗]|(?<!\S)(?:-{1,2}|\+)(?!\S))",
            ]
        )
    )
)
# Opening with one class of characters lets the search skip ahead. After a backtick, the rest is that of `_CODE`.
_QUOTE_MARK = regex(r"[`\"'“”‘’](?:(?<!`)|`{0,2}[^`\n]{1,1000}`{1,3})")
_LINE_REFERENCE = regex(r"(?::\d{1,9}(?:-\d{1,9})?){1,2}$|::[\w:]{1,200}$")
_VALUE = regex(rf"(?P<EMAIL>{shapes.EMAIL})|(?P<URL>{shapes.URL})")
_CONTRACTIONS = {"ve": "have", "ll": "will", "re": "are", "m": "am", "d": "would"}
_STEMS = {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}
_WITHOUT_APOSTROPHE = frozenset("dont didnt doesnt cant wont couldnt shouldnt isnt wasnt havent hasnt".split())
_RESPELLED = frozenset({*SHORTHAND, *_WITHOUT_APOSTROPHE, "cannot", *(name.lower() for name in BARE_FILE_NAMES)})
_TAKES_IS = QUESTION_WORDS | {"it", "that", "there", "here", "he", "she", "everything", "nothing"}


def find_quotes(text: str) -> list[tuple[int, int]]:
    """The outermost quotations. An apostrophe inside a word opens and closes nothing."""
    spans: list[tuple[int, int]] = []
    opened: dict[bool, list[int]] = {True: [], False: []}
    for mark in _QUOTE_MARK.finditer(text):
        at = mark.start()
        if mark.end() - at > 1 or _in_call(text, at):
            continue
        stack = opened[mark.group() in '"“”']
        before, after = text[at - 1] if at else " ", text[at + 1 : at + 2] or " "
        if (before.isspace() or before in "([*:=") and not after.isspace() and after not in ".,)":
            stack.append(at)
        elif stack and not before.isspace() and not after.isalnum():
            start = stack.pop()
            if at - start <= _LONGEST_QUOTE:
                while spans and spans[-1][1] > start:
                    start = min(start, spans.pop()[0])
                spans.append((start, at + 1))
    return spans


def _in_call(text: str, at: int) -> bool:
    return at > 1 and text[at - 1] == "(" and text[at - 2].isalnum()


def tokenize(text: str, start: int = 0, end: int | None = None) -> list[Token]:
    end = len(text) if end is None else end
    tokens: list[Token] = []
    at = start
    for opening, closing in find_quotes(text[start:end]):
        tokens.extend(_scan(text, at, start + opening))
        at = start + closing
        tokens.append(_enclosed(text[start + opening + 1 : at - 1], Kind.QUOTE, start + opening, at))
    tokens.extend(_scan(text, at, end))
    if tokens[1:] and tokens[0].word == "no" and tokens[1].word in ("just", "please", "i", "let", "only"):
        tokens[0] = replace(tokens[0], word="nope")  # the comma was left out
    if "s " not in text[start:end] or all(token.text for token in tokens):
        return tokens
    return [_resolve_apostrophe(token, tokens[at + 1 : at + 3]) for at, token in enumerate(tokens)]


def _resolve_apostrophe(token: Token, following: list[Token]) -> Token:
    """ "The heat's set to 20" is no possessive, and "it's been sent" no present tense."""
    if token.text or token.word not in ("'s", "is") or not following:
        return token
    if following[0].word == "been":
        return replace(token, word="has")
    form = VERB_FORMS.get(following[0].word)
    after = following[1].word if following[1:] else "."
    ends = after in FUNCTION_WORDS or after in (".", ",", "!")
    return replace(token, word="is") if form and form.participle and ends and after != "of" else token


def _scan(text: str, start: int, end: int) -> Iterator[Token]:
    for found in _TOKEN.finditer(text, start, end):
        group, raw = found.lastgroup, found.group()
        if group == "plain" and raw.isalpha() and (word := raw.lower()) not in _RESPELLED:
            yield Token(word, WORD, raw, found.start(), found.end())
        elif group in ("mark", "PUNCT"):
            yield Token(raw[0], PUNCT, raw, found.start(), found.end())
        elif group in ("plain", "run", "range"):
            yield from _words(raw, *found.span())
        elif group in ("call", "route", "slash"):
            yield Token("", Kind.CODE, raw, *found.span())
        elif group == "suffix":
            yield Token("", Kind.PATH, f"*{raw}", *found.span())
        elif group == "CODE":
            yield _enclosed(raw.strip("`"), Kind.CODE, *found.span())
        elif group == "NUMBER" and shapes.is_id(raw) and "," not in raw:
            yield Token("", Kind.ID, raw, *found.span())
        elif group and group != "skip":
            yield Token("", Kind[group], raw, *found.span())


def _enclosed(inner: str, kind: Kind, start: int, end: int) -> Token:
    """Quotation marks and backticks don't hide that their content is a path, an address or an id."""
    bare = _LINE_REFERENCE.sub("", inner) if len(inner) < 400 else inner
    if value := _VALUE.fullmatch(inner):
        return Token("", Kind[value.lastgroup or ""], inner, start, end)
    if shapes.is_path(bare) or bare in BARE_FILE_NAMES:
        return Token("", Kind.PATH, bare, start, end)
    if " " not in inner and shapes.is_id(inner) and inner.replace("_", "").replace("-", "").isalnum():
        return Token("", Kind.ID, inner, start, end)
    return Token("", kind, inner, start, end)


def _words(raw: str, start: int, end: int) -> list[Token]:
    word = raw.lower().replace("’", "'")
    if raw in BARE_FILE_NAMES:
        return [Token("", Kind.PATH, raw, start, end)]
    if word.endswith("'d") and raw[:-2].isupper() and word[:-2] in VERB_FORMS:  # "DM'd"
        return [Token(f"{word[:-2]}ed", Kind.WORD, raw, start, end)]
    number, _, unit = word.partition("-")
    if number.isdecimal() and unit in ("minute", "hour", "day", "night", "month", "week"):
        split = start + len(number)
        return [Token("", Kind.NUMBER, number, start, split), Token(unit, Kind.WORD, unit, split + 1, end)]
    word = SHORTHAND.get(word, word)
    if word in _WITHOUT_APOSTROPHE or word == "cannot":
        word = "can't" if word == "cannot" else f"{word[:-1]}'t"
    if word.isalpha() or word in ABBREVIATIONS:
        return [Token(word, Kind.WORD, raw, start, end)]
    stem, apostrophe, ending = word.rpartition("'")
    if apostrophe and (parts := _expand(stem, ending)):
        return [Token(parts[0], Kind.WORD, raw[: len(stem)], start, end), Token(parts[1], Kind.WORD, "", start, end)]
    if shapes.is_path(bare := _LINE_REFERENCE.sub("", raw)):
        raw = bare
    kind = _shape_of(raw)
    return [Token(word if kind is Kind.WORD else "", kind, raw.lstrip("@") if kind is Kind.PATH else raw, start, end)]


def _expand(stem: str, ending: str) -> tuple[str, str] | None:
    if ending == "t" and stem.endswith("n"):
        return _STEMS.get(stem[:-1], stem[:-1]), "not"
    if ending == "s":
        return stem, "us" if stem == "let" else "is" if stem in _TAKES_IS else "'s"
    return (stem, _CONTRACTIONS[ending]) if ending in _CONTRACTIONS else None


def _shape_of(raw: str) -> Kind:
    if shapes.is_path(raw.lstrip("@")):
        return Kind.PATH
    if raw[0] in "#+" and any(map(str.isdigit, raw)):
        return Kind.ID
    if raw[0] in "#@":
        return Kind.HANDLE
    if shapes.is_id(raw):
        return Kind.ID
    if all(part in VERB_FORMS for part in raw.split("/")):
        return Kind.WORD  # "read/write"
    return (
        Kind.CODE if "_" in raw.strip("_") or "." in raw or "/" in raw or (":" in raw and len(raw) > 3) else Kind.WORD
    )


def split_sentences(tokens: list[Token]) -> Iterator[list[Token]]:
    """Sentences, each with its closing mark."""
    start = 0
    last = len(tokens) - 1
    for at, token in enumerate(tokens):
        if token.kind is WORD and at < last:
            continue
        following = tokens[at + 1] if at < last else None
        if token.word in (".", "!", "?"):
            before = tokens[at - 1] if at and token.word == "." else None
            initial = (
                before
                and len(before.text) == 1
                and before.text.isupper()
                and at > 1
                and following
                and following.text.istitle()
            )
            initial = (
                initial and following and following.word not in FUNCTION_WORDS and following.word not in VERB_FORMS
            )
            ends = not (initial or (before and before.word in ABBREVIATIONS))
        else:  # a quotation may hold the full stop of the sentence around it
            ends = (
                token.kind is Kind.QUOTE
                and token.text.endswith((".", "!", "?"))
                and following is not None
                and following.text[:1].isupper()
            )
        if ends or following is None:
            if at > start or token.kind is not Kind.PUNCT:
                yield tokens[start : at + 1]
            start = at + 1
