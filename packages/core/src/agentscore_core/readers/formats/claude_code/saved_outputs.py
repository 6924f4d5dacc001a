"""Long outputs. The transcript holds a preview, and the whole is a file in the session's `tool-results` folder."""

import os
import stat
from pathlib import Path

from agentscore_core.readers.fields import Fields, decoded, fields_of, items_of, keyword, text_of
from agentscore_core.readers.formats.claude_code.layout import saved_output_file
from agentscore_core.readers.io.records import tidy
from agentscore_core.support.patterns import regex

MAX_OUTPUT_SIZE = 16 * 2**20
MAX_TOTAL_SIZE = 128 * 2**20

_NOTICE = regex(
    r"(?P<status>(?:Error: )?Exit code -?\d{1,10}\n)?(?:<(?:persisted|truncated)-output>\n?"
    r"|Error: result \([^\n]{1,60}\) exceeds maximum allowed tokens)(?P<note>[^\n]{0,2000})"
)
_SAVED_WHOLE = regex(r"(?:Full output|Output has been) saved to.{0,1500}[/\\]([\w.-]{1,200}\.(?:txt|json))\b")
_STATED_SIZE = regex(r"too large \((\d{1,9}(?:\.\d{1,3})?) ?([KM])B\)")


class SavedOutputs:
    """Those of one session, its subagents' included."""

    def __init__(self, transcript: Path | None) -> None:
        self._transcript = transcript
        self._room = MAX_TOTAL_SIZE
        self.warnings: dict[str, None] = {}

    def whole(self, text: str, details: Fields, *, is_command: bool) -> str:
        """The output that a result stands for. A preview stays as it is, with its tag, if the whole is not at hand."""
        if not (notice := _NOTICE.match(text)):
            return text
        named = _SAVED_WHOLE.search(notice["note"])
        output = self._read(named[1]) if named else None
        output = output or _kept_in_the_line(notice["note"], details)
        if output:
            return (notice["status"] or "") + output
        if is_command:
            warning = "Only a preview of a command's output could be read: its file in tool-results/ is"
            self.warnings[f"{warning} absent, incomplete or too large."] = None
        return text

    def _read(self, name: str) -> str | None:
        path = saved_output_file(self._transcript, name) if self._transcript else None
        data = _contents(path, min(MAX_OUTPUT_SIZE, self._room)) if path else None
        if data is None:
            return None
        self._room -= len(data)
        text: str = tidy(data.decode(errors="replace"))
        blocks = items_of(decoded(text)) if name.endswith(".json") else []
        return text_of(blocks) if blocks and all(keyword(fields_of(b).get("type")) == "text" for b in blocks) else text


def _contents(path: Path, most: int) -> bytes | None:
    try:
        status = path.lstat()
        if not stat.S_ISREG(status.st_mode) or status.st_size > most:
            return None
        with path.open("rb") as file:
            return file.read(most) if os.path.samestat(status, os.fstat(file.fileno())) else None
    except OSError:
        return None


def _kept_in_the_line(note: str, details: Fields) -> str | None:
    """Early versions also keep a command's whole output beside the preview. Later ones keep only its start."""
    streams = [text for name in ("stdout", "stderr") if isinstance(text := details.get(name), str) and text]
    if "persistedoutputpath" in details or not (size := _STATED_SIZE.search(note)):
        return None
    output, unit = "\n".join(streams), 2**10 if size[2] == "K" else 2**20
    return output if len(output) >= (float(size[1]) - 0.1) * unit else None
