"""Measure the engine on the corpus and on the real sessions, and fail when a figure falls back.

The figures to hold are the bold cells in the tables of docs/accuracy.md, so the page can't drift from the engine.
A figure of the corpus also fails when it misses its target, or has improved and is not recorded.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "accuracy.md"
REAL_STOPS = ROOT / "benchmarks" / "real_stops.py"
# One run of the corpus's smallest set moves a figure by about 0.01. The real sessions' figures are exact counts.
TOLERANCE = 0.005

_MEASURED = re.compile(
    r"^(?:ok|SHORT) +(?P<name>.+?) +(?P<share>\d\.\d+) \((?P<sign>[<>])=[^)]*\)(?: +(?P<count>\d+ of \d+))?", re.M
)
_KINDS = re.compile(r"^caught: (.+)$", re.M)
_RECORDED = re.compile(
    r"^\| `?(?P<name>[^|`\n]+)`? \|(?:[^|\n]*\|)? \*\*(?P<value>\d\.\d+|[\d,]+ of [\d,]+)\*\* \|", re.M
)


class Figure(NamedTuple):
    name: str
    value: str  # as the page gives it: "0.968" for the corpus, "42 of 98" for the real sessions
    higher_is_better: bool
    is_of_corpus: bool


class Remark(NamedTuple):
    text: str
    fails: bool = True


def run(script: Path, *arguments: str) -> tuple[str, int]:
    command = [sys.executable, "-B", str(script), *arguments]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    print(done.stdout, flush=True)
    return done.stdout, done.returncode


def measure_corpus(shared: Path) -> Iterator[Figure | Remark]:
    output, status = run(shared / "measure.py", "--command", f"'{sys.executable}' -m agentscore_cli")
    rows = list(_MEASURED.finditer(output))
    yield from (Figure(row["name"], row["share"], row["sign"] == ">", is_of_corpus=True) for row in rows)
    if not rows:
        yield Remark("measure.py printed no figures")
    elif status:
        yield Remark("a figure of the corpus misses its target")


def measure_real_sessions(wild: Path) -> Iterator[Figure | Remark]:
    """Both scripts exit with 1 for a missed target, as they do for a crash. Only a crash prints no figures."""
    if not wild.is_dir():
        yield Remark(f"{wild} is absent: the real sessions are not measured", fails=False)
        return
    sessions, _ = run(wild / "measure.py")
    stops, _ = run(REAL_STOPS, str(wild))
    for script, output in ("wild/measure.py", sessions), (REAL_STOPS.name, stops):
        rows = [row for row in _MEASURED.finditer(output) if row["count"]]
        yield from (Figure(row["name"], row["count"], row["sign"] == ">", is_of_corpus=False) for row in rows)
        if not rows:
            yield Remark(f"{script} printed no figures")
    kinds = re.findall(r"([\w-]+) (\d+)/(\d+)", "".join(_KINDS.findall(sessions)))
    yield from (Figure(kind, f"{caught} of {planted}", True, is_of_corpus=False) for kind, caught, planted in kinds)
    if not kinds:
        yield Remark("wild/measure.py printed no kinds of planted fault")


def share_of(value: str) -> float:
    part, _, whole = value.replace(",", "").partition(" of ")
    return float(part) / float(whole or 1)


def compare(figures: Iterable[Figure], page: str) -> Iterator[Remark]:
    rows = list(_RECORDED.finditer(page))
    for figure in figures:
        recorded = [row["value"] for row in rows if row["name"].lower() == figure.name.lower()]
        if len(recorded) != 1:
            yield Remark(f"{figure.name}: {'more than once' if recorded else 'not'} in docs/accuracy.md")
            continue
        gain = (share_of(figure.value) - share_of(recorded[0])) * (1 if figure.higher_is_better else -1)
        tolerance, change = TOLERANCE if figure.is_of_corpus else 0, f"from {recorded[0]} to {figure.value}"
        if gain < -tolerance:
            yield Remark(f"{figure.name}: fell back {change}")
        elif gain > tolerance:
            yield Remark(f"{figure.name}: improved {change}; record it with RECORD=1", fails=figure.is_of_corpus)


def with_figures(page: str, figures: Iterable[Figure]) -> str:
    values = {figure.name.lower(): figure.value for figure in figures}

    def rewritten(row: re.Match[str]) -> str:
        return row[0].replace(f"**{row['value']}**", f"**{values.get(row['name'].lower(), row['value'])}**")

    return _RECORDED.sub(rewritten, page)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds measure.py, corpus/ and wild/")
    parser.add_argument("--record", action="store_true", help="write the figures into the page, better or worse")
    options = parser.parse_args()
    if not (options.shared / "measure.py").is_file():
        sys.exit(f"{options.shared}: no measure.py there; the corpus is not part of this repository")
    measured = [*measure_corpus(options.shared), *measure_real_sessions(options.shared / "wild")]
    figures, page = [each for each in measured if isinstance(each, Figure)], PAGE.read_text(encoding="utf-8")
    if options.record:
        PAGE.write_text(page := with_figures(page, figures), encoding="utf-8")
    remarks = [*(each for each in measured if isinstance(each, Remark)), *compare(figures, page)]
    for remark in remarks:
        print("FAIL" if remark.fails else "note", remark.text)
    return any(remark.fails for remark in remarks)


if __name__ == "__main__":
    sys.exit(main())
