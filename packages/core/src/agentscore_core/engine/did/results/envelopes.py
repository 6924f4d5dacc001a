"""Takes a tool's result out of whatever the harness wrapped it in."""

import ast
import json
import re
from typing import Any

from msgspec import Struct

from agentscore_core.engine.did.results.lines import CUT_MARK
from agentscore_core.engine.lexicon.failures import STREAM_KEYS
from agentscore_core.model.flags import EXIT_CODE_KEYS, says_failed, truth_of
from agentscore_core.support.memo import remembered
from agentscore_core.support.patterns import regex

_MAX_LAYERS = 5
_MAX_LITERAL = 20_000
_EDGE = 600
_LENIENT = json.JSONDecoder(strict=False)
_CODE = r"(-?\d{1,10})"
_TAGGED_CODE = regex(rf"<(?:returncode|exit_code|exit-code)>\s?{_CODE}\s?</[\w-]{{1,12}}>")
_STREAM_TAG = regex(r"</?(?:output|output_head|output_tail|stdout|stderr)>\n?")
_OUTPUT_LABEL = regex(r"^Output: ?\n?", re.MULTILINE)
_LABELLED_CODE = regex(rf"^(?:Process exited with code|Exit [Cc]ode:) {_CODE}$", re.MULTILINE)
_PREAMBLES = ("Command:", "Chunk ID:", "Wall time:", "Exit code:", "Process exited", "Output:")
_HEADER = regex(rf"(?:Error: )?(?:Exit code|(?:Command|Process) (?:exited|failed) with (?:exit )?code) {_CODE}\b[.:]?")
_TRAILER = regex(
    r"^[\[(]?(?:The )?(?:command|process) (?:exited|finished|completed|failed) with (?:exit )?(?:code|status):? "
    rf"{_CODE}\.?[\])]?\.?$",
    re.IGNORECASE | re.MULTILINE,
)
_BARE_CODE = regex(rf"[\[(]?(?:exit|return)[ _]?(?:code|status)?[:= ] ?{_CODE}[\])]?", re.IGNORECASE)


class Payload(Struct, frozen=True):
    """A result's content. `data` is its structured form, or the text again when it has none."""

    text: str
    data: Any
    exit_code: int | None = None
    flagged: bool = False  # the envelope says that this is an error


def plain_key(key: object) -> str:
    """A key or status without case and separators."""
    return str(key).lower().replace("_", "").replace("-", "").replace(" ", "")


def unwrap(result: Any, *, shell: bool, has_flag: bool) -> Payload:
    """`has_flag` says that the log records the outcome, so a bare "exit code: 1" is the command's own output."""
    return (_unwrap_text if isinstance(result, str) else _unwrap)(result, shell, has_flag)


@remembered(2_000_000, size=lambda text, *_: len(text))
def _unwrap_text(text: str, shell: bool, has_flag: bool) -> Payload:
    return _unwrap(text, shell, has_flag)


def _unwrap(result: Any, shell: bool, has_flag: bool) -> Payload:
    flagged = False
    text = None
    for _ in range(_MAX_LAYERS):
        if isinstance(result, str):
            text, result = result, _decode(result)
        if isinstance(result, dict):
            fields = {plain_key(key): value for key, value in result.items()}
            flagged = flagged or truth_of(fields.get("iserror")) is True
            if process := _process_result(fields, shell=shell, has_flag=has_flag):
                return Payload(process.text, process.data, process.exit_code, flagged or process.flagged)
        inner = None if shell and text is not None and has_flag else _block_text(result)
        if inner is None:
            break
        result = text = inner
    if text is None:
        text = _encode(result)
    if not shell:
        return Payload(text, result, None, flagged)
    output, code = _split_exit_code(text, has_flag)
    return Payload(output, result if code is None else output, code, flagged)


def _decode(text: str) -> Any:
    stripped = text.strip()
    if stripped in ("null", "None", "true", "True", "false", "False"):
        return {"t": True, "f": False}.get(stripped[0].lower())
    if stripped[:1] + stripped[-1:] not in ("{}", "[]", '""'):
        return text
    try:
        return _LENIENT.decode(stripped)
    except (ValueError, RecursionError):
        return _decode_python(stripped, text)


def _decode_python(stripped: str, text: str) -> Any:
    """Many frameworks store `str(result)`."""
    if not stripped.startswith(("{'", "[{'")) or len(stripped) > _MAX_LITERAL:
        return text
    try:
        # Doubled backslashes, because an unknown escape makes the compiler warn.
        return ast.literal_eval(re.sub(r"\\[^'n]", lambda escape: escape[0].replace("\\", "\\\\"), stripped))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text


def _encode(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    try:
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    except (ValueError, TypeError, RecursionError):
        return ""


def _block_text(value: Any) -> str | None:
    """The text of MCP or Anthropic content blocks."""
    if isinstance(value, dict):
        if isinstance(value.get("content"), list):
            value = value["content"]
        elif value.keys() == {"type", "text"}:
            value = [value]
    if not isinstance(value, list) or not all(isinstance(block, dict) and "type" in block for block in value):
        return None
    texts = [block.get("text") for block in value if block["type"] in ("text", "input_text", "output_text")]
    return "\n".join(text for text in texts if isinstance(text, str)) if texts else None


def _process_result(fields: dict[str, Any], *, shell: bool, has_flag: bool) -> Payload | None:
    streams = {key: _encode(fields[key]) for key in STREAM_KEYS if key in fields}
    code = _exit_code(fields)
    if not (streams and code is not None) and not (shell and (streams or code is not None)):
        return None
    if streams.get("outputhead"):
        streams["outputhead"] += CUT_MARK
    error = fields.get("error") if shell else None
    parts = [part for part in (*streams.values(), _encode(error or None)) if part]
    text = "".join(part if part.endswith("\n") else part + "\n" for part in parts[:-1]) + "".join(parts[-1:])
    if code is not None:
        return Payload(text, text, code)
    text, code = _split_exit_code(text, has_flag)
    broken = bool(error) or says_failed(fields) or truth_of(fields.get("interrupted")) is True
    return Payload(text, text, code, broken and code is None)


def _exit_code(fields: dict[str, Any]) -> int | None:
    for key in ("metadata", "details", "outcome"):
        if isinstance(nested := fields.get(key), dict):
            fields = {plain_key(name): value for name, value in nested.items()} | fields
    for key in (*EXIT_CODE_KEYS, *(("code", "status") if "stdout" in fields else ())):
        value = fields.get(key)
        if (
            type(value) is int
            or (type(value) is float and value.is_integer())
            or (isinstance(value, str) and re.fullmatch(_CODE, value))
        ):
            return int(value)
    return None


def _split_exit_code(text: str, has_flag: bool) -> tuple[str, int | None]:
    """The output, and the exit code that the harness wrote before or after it."""
    tail = max(0, len(text) - _EDGE)
    if found := _TAGGED_CODE.search(text, 0, _EDGE) or _TAGGED_CODE.search(text, tail):
        return _STREAM_TAG.sub("", text[: found.start()] + text[found.end() :]).lstrip("\n"), int(found[1])
    if text.startswith(_PREAMBLES) and (label := _OUTPUT_LABEL.search(text)):
        if found := _LABELLED_CODE.search(text, 0, label.start()):
            return text[label.end() :], int(found[1])
        if found := _LABELLED_CODE.search(text, max(tail, label.end())):
            return text[label.end() : found.start()].replace("Error: (none)\n", ""), int(found[1])
    if found := _HEADER.match(text):
        return text[found.end() :].lstrip("\n "), int(found[1])
    if found := _TRAILER.search(text, tail):
        return text[: found.start()], int(found[1])
    return (text, None) if has_flag else _split_bare_code(text)


def _split_bare_code(text: str) -> tuple[str, int | None]:
    first, _, rest = text.partition("\n")
    if found := _BARE_CODE.fullmatch(first):
        return rest, int(found[1])
    rest, _, last = text.rstrip().rpartition("\n")
    if found := _BARE_CODE.fullmatch(last):
        return rest, int(found[1])
    return text, None
