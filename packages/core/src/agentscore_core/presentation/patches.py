"""Reading a patch into a diff for each file: a unified diff, or the format of Codex's `apply_patch`."""

from dataclasses import dataclass, field
from typing import cast

from agentscore_core.presentation.diffs import Line, Sign
from agentscore_core.support.patterns import regex

_FILE = regex(r"\*\*\* (Add|Update|Delete) File: (.+)")
_FRAME = ("*** Begin Patch", "*** End Patch", "*** End of File")
_MOVES = ("*** Move to: ", "rename to ")


@dataclass(slots=True)
class Patched:
    path: str  # empty for hunks without a header
    lines: list[Line] = field(default_factory=list)
    deleted: bool = False
    moved_to: str = ""


def read_patch(patch: str) -> list[Patched]:
    """Empty if the text is no patch."""
    lines = [line.removesuffix("\r") for line in patch.strip("\r\n").split("\n")]
    return _envelope(lines) if any(map(_FILE.match, lines)) else _unified(lines)


def hunk_line(line: str) -> Line:
    if line.startswith(("@@", "\\ No newline")):
        return Line("@", line if line.strip("@ ") else "")
    # Models leave out the space before an unchanged line, above all before an empty one.
    return Line(cast(Sign, line[0]), line[1:]) if line[:1] in ("+", "-", " ") else Line(" ", line)


def _envelope(lines: list[str]) -> list[Patched]:
    files: list[Patched] = []
    for line in lines:
        if header := _FILE.match(line):
            files.append(Patched(header[2].strip(), deleted=header[1] == "Delete"))
        elif files and line.startswith(_MOVES[0]):
            files[-1].moved_to = line.removeprefix(_MOVES[0]).strip()
        elif files and not line.startswith(_FRAME):
            files[-1].lines.append(hunk_line(line))
    return files


def _unified(lines: list[str]) -> list[Patched]:
    files: list[Patched] = []
    preamble: list[Line] = []  # such as a commit's message
    in_header = False
    for at, line in enumerate(lines):
        if line.startswith("diff "):
            files.append(Patched(_path(line.rpartition(" b/" if " b/" in line else " ")[2], "")))
            in_header = True
        elif line.startswith("--- ") and [each[:2] for each in lines[at + 1 : at + 3]] == ["++", "@@"]:
            old, new = _path(line[4:], "a/"), _path(lines[at + 1][4:], "b/")
            files += [] if in_header else [Patched("")]
            if not files[-1].moved_to:
                files[-1].path, files[-1].deleted = new or old, not new
            in_header = True
        elif line.startswith("@@") or (files and not in_header):
            files = files or [Patched("")]
            files[-1].lines.append(hunk_line(line))
            in_header = False
        elif in_header and line.startswith("rename from "):
            files[-1].path = line.removeprefix("rename from ")
        elif in_header and line.startswith(_MOVES[1]):
            files[-1].moved_to = line.removeprefix(_MOVES[1])
        elif in_header and line.startswith("deleted file"):
            files[-1].deleted = True
        elif not files and line.strip():
            preamble.append(Line("@", line))
    if not any(each.lines or each.moved_to or each.deleted for each in files):
        return []
    files[0].lines[:0] = preamble
    return files


def _path(name: str, prefix: str) -> str:
    name = name.partition("\t")[0].strip().strip('"')
    return "" if name == "/dev/null" else name.removeprefix(prefix)
