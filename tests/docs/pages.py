"""The manual's pages, and the fenced blocks in them."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
MANUAL = [ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
PAGES = [ROOT / "README.md", *MANUAL, *sorted(ROOT.glob("p*/*/README.md"))]

_FENCE = re.compile(r"^```(?P<language>\w*)(?: title=\"(?P<title>[^\"]+)\")?\n(?P<text>.*?)^```$", re.M | re.S)


class Block(NamedTuple):
    page: Path
    line: int
    language: str
    title: str | None  # the name of the file that the block shows
    text: str
    output: str  # the `text` block straight after it

    def __str__(self):
        return f"{name_of(self.page)}:{self.line}"


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def read(page):
    return page.read_text(encoding="utf-8")


def prose(page):
    return _FENCE.sub("", read(page))


def blocks(page):
    text = read(page)
    fences = list(_FENCE.finditer(text))
    for fence, after in zip(fences, [*fences[1:], None], strict=False):
        shows_output = after and after["language"] == "text" and not text[fence.end() : after.start()].strip()
        line = text.count("\n", 0, fence.start()) + 1
        yield Block(page, line, *fence.group("language", "title", "text"), after["text"] if shows_output else "")


def examples(language):
    return [block for page in PAGES for block in blocks(page) if block.language == language]


def commands(console):
    """Each `$` line of a console block, with the output under it."""
    before, *parts = re.split(r"^\$ (.*)\n", console, flags=re.M)
    if before or not parts:
        raise ValueError("a console block starts with `$ `")
    return list(zip(parts[::2], parts[1::2], strict=True))


def matches(shown, printed):
    """Whether the output is as shown, where a line of `...` stands for any number of lines."""
    pattern = "".join(r"(?:.*\n)*?" if line.strip() == "..." else re.escape(line) for line in _lines(shown))
    return re.fullmatch(pattern, "".join(_lines(printed))) is not None


def _lines(text):
    return [f"{line.rstrip()}\n" for line in text.rstrip().splitlines()]
