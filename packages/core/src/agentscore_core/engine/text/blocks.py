"""The layout of a text: paragraphs, list items, headings and table rows. Code and pasted material are left out."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from msgspec import Struct

from agentscore_core.engine.lexicon import cues
from agentscore_core.engine.slots import Kind
from agentscore_core.engine.text.tokens import Token, find_quotes, tokenize
from agentscore_core.engine.text.words import VERB_ACTS, singular
from agentscore_core.model.vocabulary import Act
from agentscore_core.support.patterns import regex


class Layout(Enum):
    PARAGRAPH = auto()
    ITEM = auto()
    HEADING = auto()
    ROW = auto()


class Block(Struct, eq=False):
    layout: Layout
    tokens: list[Token]
    lead: "Block | None" = None  # the heading, lead-in or outer item that it stands under
    unticked: bool = False  # a to-do box left empty
    ticked: bool = False


class _Line(Struct):
    layout: Layout
    start: int
    end: int
    indent: int
    after_gap: bool
    unticked: bool = False


_FENCE = regex(r"^[ \t]{0,12}(?:```|~~~|\"{3})(?![^\n]{0,2000}(?:```|\"{3}))", re.MULTILINE)
# Inside a fence, these are still the writer's own word: the result of a check, and the commands under "Tested with:".
_STATUS = regex(r"(?m)^[ \t]{0,8}[A-Z][A-Za-z ]{2,24}: +(?:\d{1,6}(?:/\d{1,6})? )?(?:PASSED|passed)\b[^\n]{0,80}$")
_VOUCHES = regex(r"(?i)\b(?:verified|validated|tested|validation|verification|passed|i ran)\b[^\n.]{0,20}:\**\s*$")
_COMMAND = regex(r"(?m)^(?<!\\\n)[a-z][\w.-]{1,20} [^\n#|;&\\]{1,200}$")
_ONLY_CODE = regex(r"`[^`]{1,300}`\s*$")
_TAG = regex(r"<(/?)([a-z][a-z_-]{1,40})(?: [^<>\n]{0,200})?>")
_COLOUR = regex(r"\x1b\[[0-9;]{0,30}[mK]")
_HTML_TAG = regex(r"</?(?:p|div|br|[uo]l|li|h[1-6]|(?P<inline>[abiu]|em|strong|span))(?: [^<>\n]{0,200})?/?>")
_ITEM = regex(r"(?:[-*+•]|\(?\d{1,3}[.)]|[a-z][.)]) +(\[[ xX]\] +)?|(?=[✅✓✔❌✗])")
_HEADING = regex(r"#{1,6} +|(?=\*\*[^*\n]{1,80}\*\*:?\s*$)")
_MAIL_HEADER = regex(r"From: [^\n]{0,80}@|On [^\n]{6,80} wrote:|Begin forwarded message")
_NOT_PROSE = regex(
    r"""[{}]|\[[{"]|"[^"\n]{1,80}":|\$ |>>> |diff --git |@@ |\+\+\+|[-=*_]{3}|\|[ :]?-{2}|Traceback |File "|//"""
    r"|#(?:!|include|define|ifn?def|endif|pragma|import)"
    r"|\w{0,40}(?:Error|Exception): |at [\w.$]{1,200} ?\(|(?:def|class) \w{1,80}[(:]|\d{4}-\d\d-\d\d[ T]\d\d:"
)


def read_blocks(text: str) -> list[Block]:
    commands: set[int] = set()
    text = _without_formatting(text)
    visible = _hide_line_breaks_in_quotes(_blank(text, [*_fences(text, commands), *_tagged(text)]))
    blocks: list[Block] = []
    outer: list[tuple[int, Block]] = []
    lead: Block | None = None
    pasted = whole_rest = False
    lines = list(_join_wrapped(visible, _lines(visible, commands)))
    for at, line in enumerate(lines):
        command = Token("", Kind.CODE, text[line.start : line.end], line.start, line.end)
        tokens = [command] if line.start in commands else tokenize(visible, line.start, line.end)
        if _MAIL_HEADER.match(visible, line.start) and blocks:
            pasted = whole_rest = True
            continue
        if pasted and not _resumes(
            tokens, line, last=at == len(lines) - 1, first=blocks[-1].tokens[-1].end, whole_rest=whole_rest
        ):
            continue
        tokens, pasted = _cut_material(tokens, text, lines[at + 1].start if at + 1 < len(lines) else line.end)
        whole_rest = pasted and any(token.word in cues.DIGESTS for token in tokens)
        if not tokens:
            pasted = False
            continue
        while outer and (line.layout is not Layout.ITEM or outer[-1][0] >= line.indent):
            outer.pop()
        is_ticked = text[max(line.start - 4, 0) : line.start].lower() == "[x] "
        block = Block(line.layout, tokens, outer[-1][1] if outer else lead, line.unticked, is_ticked)
        blocks.append(block)
        if line.layout is Layout.ITEM:
            outer.append((line.indent, block))
        elif line.layout is not Layout.ROW:
            heading = lead if lead and lead.layout is Layout.HEADING else None
            block.lead = None if line.layout is Layout.HEADING else heading
            lead = block if line.layout is Layout.HEADING or tokens[-1].word == ":" else heading
    return blocks


def _without_formatting(text: str) -> str:
    """A terminal's colours, and the tags of a message that is written in HTML. Offsets stay."""
    if "\x1b" in text:
        text = _COLOUR.sub(lambda code: " " * len(code[0]), text)
    if _HTML_TAG.match(text.lstrip()):
        text = _HTML_TAG.sub(lambda tag: (" " if tag["inline"] else "\n") * len(tag[0]), text)
    return text


def _fences(text: str, commands: set[int]) -> Iterator[tuple[int, int]]:
    """The spans to leave out. `commands` gets the starts of the commands that are kept."""
    marks = list(_FENCE.finditer(text))
    for at in range(0, len(marks), 2):
        start, end = marks[at].start(), marks[at + 1].end() if at + 1 < len(marks) else len(text)
        lists_commands = _VOUCHES.search(text, max(start - 80, 0), start) is not None
        for kept in (_COMMAND if lists_commands else _STATUS).finditer(text, start, min(end, start + 2000)):
            yield start, kept.start()
            start = kept.end()
            commands.update([kept.start()] if lists_commands else ())
        yield start, end


def _tagged(text: str) -> Iterator[tuple[int, int]]:
    """What a harness injects; and any other tagged passage, if the writer has words of their own around it."""
    opened: dict[str, int] = {}
    passages = []
    for tag in _TAG.finditer(text):
        closing, name = tag.groups()
        if not closing:
            opened.setdefault(name, tag.start())
        elif name in opened and name in cues.INJECTED_TAGS:
            yield opened.pop(name), tag.end()
        elif name in opened and cues.DIRECTIVE_TAGS.isdisjoint(name.replace("-", "_").split("_")):
            passages.append((opened.pop(name), tag.end()))
    if passages and len(_TAG.sub("", _blank(text, passages)).split()) > 3:
        yield from passages


def _blank(text: str, spans: list[tuple[int, int]]) -> str:
    parts, at = [], 0
    for start, end in sorted(spans):
        if end > at:
            start = max(start, at)
            parts += [text[at:start], "\n" * (end - start)]
            at = end
    return "".join([*parts, text[at:]])


def _hide_line_breaks_in_quotes(text: str) -> str:
    parts, at = [], 0
    for start, end in find_quotes(text):
        parts += [text[at:start], text[start:end].replace("\n", " ")]
        at = end
    return "".join([*parts, text[at:]])


def _lines(text: str, commands: set[int]) -> Iterator[_Line]:
    at, gap, in_diff = 0, True, False
    only_quotation = text.lstrip().startswith(">") and "\n" not in text.strip()
    for raw in text.split("\n"):
        body = raw.lstrip()
        indent = len(raw) - len(body)
        start, end, at = at + indent, at + len(raw.rstrip()), at + len(raw) + 1
        in_diff = raw.startswith(("diff --git", "@@ ")) or (in_diff and raw[:1] in " +-\\")
        if not body or in_diff or _NOT_PROSE.match(body) or (body[0] == ">" and not only_quotation):
            gap = True
            continue
        if start in commands or (_ONLY_CODE.match(body) and " " in body.strip()):
            yield _Line(Layout.ITEM, start, end, indent, gap)
        elif marker := _ITEM.match(body):
            yield _Line(Layout.ITEM, start + marker.end(), end, indent, gap, "[ ]" in marker.group())
        elif marker := _HEADING.match(body):
            yield _Line(Layout.HEADING, start + marker.end(), end, indent, gap)
        else:
            yield _Line(Layout.ROW if body[0] == "|" else Layout.PARAGRAPH, start, end, indent, gap)
        gap = False


def _join_wrapped(text: str, lines: Iterator[_Line]) -> Iterator[_Line]:
    """A line that goes on in lower case, in mid-sentence, is the same block."""
    held: _Line | None = None
    for line in lines:
        wrapped = held and not line.after_gap and line.layout is Layout.PARAGRAPH and held.layout is not Layout.HEADING
        if held and wrapped and text[held.end - 1] not in ".!?:" and not text[line.start].isupper():
            held.end = line.end
            continue
        if held:
            yield held
        held = line
    if held:
        yield held


def _cut_material(tokens: list[Token], text: str, next_line: int) -> tuple[list[Token], bool]:
    """Cut a block after a colon that introduces pasted text. Also says whether that text is the next block."""
    start = 0
    for at, token in enumerate(tokens):
        if token.word in (".", "!", "?"):
            start = at + 1
        elif token.word == ":":
            if _introduces_material([each.word for each in tokens[start:at]]):
                if at + 1 == len(tokens):
                    return tokens, not text[token.end : next_line].strip("*\\-•1. \n\r\t")
                if tokens[at + 1].kind is Kind.WORD:
                    return tokens[: at + 1], False
            start = at + 1
    return tokens, False


def _introduces_material(words: list[str]) -> bool:
    if words and words[-1] in cues.QUOTING_WORDS:
        return True
    if any(word in cues.DIGESTS for word in words) and not {"i", "we", "let"} & set(words) and words[0] != "to":
        return True
    if (
        words[:1]
        and words[0] in cues.NOTING_VERBS
        and not {"note", "notes", "comment", "message"}.isdisjoint(words[1:])
    ):
        return True
    pointed = [at for at, word in enumerate(words) if word in cues.POINTERS]
    if not pointed:
        return False
    if words[-1] in cues.POINTERS:
        return len(words) > 1 and any(VERB_ACTS.get(word) is Act.ANSWER for word in words[-4:])
    return any(singular(word) in cues.MATERIAL_NOUNS for word in words[pointed[-1] :][:5])


def _resumes(tokens: list[Token], line: _Line, *, last: bool, first: int, whole_rest: bool) -> bool:
    """Pasted text runs to the end, but for a heading or a closing paragraph in which the writer speaks again."""
    if not line.after_gap or line.start - first < 8 or not tokens:
        return False
    words = [token.word for token in tokens]
    addresses_us = (
        words[0] in ("please", "can", "could", "what", "now", "just", "let", "i", "do", "never") or "above" in words
    )
    return line.layout is Layout.HEADING or (last and (addresses_us or not whole_rest))
