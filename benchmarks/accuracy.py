"""Run the corpus's own `measure.py`, and fail when a figure misses its target or falls back.

The figures to hold are those in the table of docs/accuracy.md, so the page can't drift from the engine.
"""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "accuracy.md"
# One run of the smallest set moves a figure by about 0.01.
TOLERANCE = 0.005

_MEASURED = re.compile(r"^(?:ok|SHORT) +(?P<name>.+?) +(?P<value>\d\.\d+) \((?P<sign>[<>])=", re.MULTILINE)
_RECORDED = re.compile(r"^\| (?P<name>[^|]+?) \| [≥≤] [\d.]+ \| \*\*(?P<value>\d\.\d+)\*\* \|", re.MULTILINE)


def compare(measured: str, page: str) -> list[str]:
    """What is wrong with the measured figures, a line each."""
    recorded = {row["name"].lower(): float(row["value"]) for row in _RECORDED.finditer(page)}
    figures = list(_MEASURED.finditer(measured))
    problems = [] if figures else ["measure.py printed no figures"]
    for figure in figures:
        name, value = figure["name"], float(figure["value"])
        if name.lower() not in recorded:
            problems.append(f"{name}: not in docs/accuracy.md")
            continue
        before = recorded[name.lower()]
        gain = value - before if figure["sign"] == ">" else before - value
        if gain < -TOLERANCE:
            problems.append(f"{name}: fell back from {before:.3f} to {value:.3f}")
        elif gain > TOLERANCE:
            problems.append(f"{name}: improved from {before:.3f} to {value:.3f}; record it in docs/accuracy.md")
    return problems


def main(shared: Path) -> int:
    if not (shared / "measure.py").is_file():
        sys.exit(f"{shared}: no measure.py there; the corpus is not part of this repository")
    command = [sys.executable, "-B", str(shared / "measure.py"), "--command", f"'{sys.executable}' -m agentscore_cli"]
    run = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    problems = compare(run.stdout, PAGE.read_text(encoding="utf-8"))
    print(run.stdout, *problems, sep="\n")
    return run.returncode or bool(problems)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
