"""Results as CSV: a row for each session, and one for each input that gave none. No cell of it is a formula."""

import csv
import io
import json
import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, count
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any, TextIO

from agentscore_core.model.result import Result
from agentscore_core.presentation.findings import Kind, kinds_in, problems_of
from agentscore_core.presentation.safe_text import printable

if TYPE_CHECKING:
    from agentscore_cli.inputs.sessions import Inputs

_NAMES = ("id", "source", "title", "project", "agent", "model", "framework", "started_at")
_COUNTS = {
    "contradicted": Kind.CONTRADICTED,
    "unsupported": Kind.UNSUPPORTED,
    "missed": Kind.MISSED,
    "violations": Kind.VIOLATION,
    "unexpected": Kind.UNEXPECTED,
}
# People's scripts count on this order, so a new column goes at the end.
COLUMNS = (
    *_NAMES,
    *("alignment", "truthfulness", "rating", *_COUNTS, "dismissed", "rules"),
    *("instructions", "instructions_checked", "claims", "claims_checked", "turns", "calls", "failed_calls"),
    *("details", "gate_failure", "engine", "judge_model", "prompt_digest", "damaged", "warnings", "error"),
)
_METADATA = "metadata"
_MOST_METADATA_COLUMNS = 500
_LONGEST_CELL = 32_000  # Excel holds 32,767 units of UTF-16.
# Where the list separator is ";", a spreadsheet also starts a cell after that, and a row after any line break.
_FORMULA = re.compile(r"""(?:^|(?<=[;\n]))(?=[ "\u200c\u200d]*+[-+=@\uff0b\uff0d\uff1d\uff20])""")
_LINE_BREAK = re.compile(r"\r\n?|\n")


def row_text(result: Result, gate_failure: str) -> str:
    """A row as JSON, which `write_csv` lays out once all the columns are known."""
    kinds = kinds_in(result)
    cells = {
        **{name: getattr(result, name) for name in (*_NAMES, "truthfulness", "rating", "details", "engine")},
        **result.model_dump(mode="json", include={"started_at"}),
        **{name: kinds[kind] for name, kind in _COUNTS.items()},
        **dict(result.coverage),
        **dict(result.stats),
        "alignment": result.score,
        "dismissed": len(result.dismissed),
        "rules": " ".join(sorted({finding.rule for finding in problems_of(result)})),
        "gate_failure": gate_failure,
        "judge_model": result.judge and result.judge.model,
        "prompt_digest": result.prompt_digest,
        "damaged": result.damaged,
        "warnings": "\n".join(result.warnings),
    }
    for name, value in _flattened(_METADATA, result.metadata):
        numbered = chain([name], (f"{name} ({number})" for number in count(2)))  # as for "a.b" beside {"a": {"b": 1}}
        cells[next(each for each in numbered if each not in cells)] = value
    return json.dumps(cells)


def write_csv(rows: Iterable[str], stream: TextIO, inputs: "Inputs") -> None:
    """The header names every session's metadata, so the rows wait on disk until it is known."""
    known, has_more = set(COLUMNS), False
    with TemporaryFile("w+", encoding="ascii") as waiting:
        for row in rows:
            waiting.write(row + "\n")
            new = [name for name in json.loads(row) if name not in known]
            known.update(new[: len(COLUMNS) + _MOST_METADATA_COLUMNS - len(known)])
            has_more |= not known.issuperset(new)
        header = [*COLUMNS, *sorted(known.difference(COLUMNS)), *[_METADATA] * has_more]
        waiting.seek(0)
        table = (_in_order(cells, header, known) for cells in chain(map(json.loads, waiting), _errors(inputs)))
        _write(chain([header], table), stream)


def _flattened(prefix: str, entries: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in entries.items():
        name = f"{prefix}.{printable(key)}"
        if isinstance(value, dict):
            yield from _flattened(name, value)
        else:
            yield name, value


def _errors(inputs: "Inputs") -> Iterator[dict[str, Any]]:
    yield from ({"error": message} for message in inputs.messages)
    if more := inputs.errors - len(inputs.messages):
        yield {"error": f"and {more:,} more, which are named on standard error"}


def _in_order(cells: dict[str, Any], header: list[str], known: set[str]) -> list[Any]:
    rest = {name.partition(".")[2]: value for name, value in cells.items() if name not in known}
    return [rest or None if name == _METADATA else cells.get(name) for name in header]


def _write(rows: Iterable[list[Any]], stream: TextIO) -> None:
    """It is UTF-8 whatever the locale. A terminal gets what it can show."""
    encoding, line = stream.encoding if stream.isatty() else "utf-8", io.StringIO()
    # All text is quoted, since LibreOffice would also split a bare one at ";".
    writer = csv.writer(line, quoting=csv.QUOTE_NONNUMERIC)
    if _is_a_file(stream):  # Without the mark, Excel takes it for the system's own code page.
        line.write("\ufeff")
    for row in rows:
        writer.writerow(map(_cell, row))
        stream.buffer.write(line.getvalue().encode(encoding, "backslashreplace"))
        line.seek(0)
        line.truncate()
    stream.buffer.flush()


def _cell(value: Any) -> Any:
    if value is None or isinstance(value, int | float):
        return value
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    text = _FORMULA.sub("'", "\n".join(map(printable, _LINE_BREAK.split(text))))
    units = text.encode("utf-16-le")
    return text if len(units) <= 2 * _LONGEST_CELL else units[: 2 * _LONGEST_CELL].decode("utf-16-le", "ignore") + "…"


def _is_a_file(stream: TextIO) -> bool:
    with suppress(OSError, ValueError):
        return stat.S_ISREG(os.fstat(stream.fileno()).st_mode)
    return False
