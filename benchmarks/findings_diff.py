"""Show how the working tree changes the findings on real logs, against another commit."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parent.parent


class Finding(NamedTuple):
    session: str
    kind: str
    text: str


def findings_of(result: dict[str, Any]) -> list[Finding]:
    name = f"{Path(result['source'] or '').name} {result['id']}"
    judged = [(f"{part[:-1]} {each['verdict']}", each) for part in ("instructions", "claims") for each in result[part]]
    return [
        *(Finding(name, f"{kind} ({each['rule']})", each["text"]) for kind, each in judged),
        *(
            Finding(name, f"violation ({each['rule']})", _call(each, each["constraint"]))
            for each in result["violations"]
        ),
        *(Finding(name, f"unexpected ({each['rule']})", _call(each, each["tool"])) for each in result["unexpected"]),
    ]


def _call(finding: dict[str, Any], label: str) -> str:
    return f"{label}: call {finding['evidence'][0]['call']}"


def describe(before: Counter[Finding], after: Counter[Finding], most: int) -> list[str]:
    gone, new = (before - after).elements(), (after - before).elements()
    changes = sorted([*(("-", each) for each in gone), *(("+", each) for each in new)], key=_place)
    if not changes:
        return [f"No change in {sum(after.values())} findings."]
    lines = [f"{sign} {each.session}  {each.kind}  {each.text[:140]!r}" for sign, each in changes[:most]]
    lines += [f"... and {len(changes) - most} more"] if len(changes) > most else []
    totals = Counter((each.kind, sign) for sign, each in changes)
    kinds = sorted({kind for kind, _ in totals})
    return [*lines, "", *(f"{totals[kind, '+']:+6} {-totals[kind, '-']:6}  {kind}" for kind in kinds)]


def _place(change: tuple[str, Finding]) -> tuple[str, str, bool]:
    return change[1].session, change[1].text, change[0] == "+"


def score(tree: Path, logs: list[Path], hidden: set[str]) -> Counter[Finding]:
    """Score with the source in `tree`, which comes before the installed packages on the path."""
    if not (tree / "packages/cli/src/agentscore_cli/__main__.py").is_file():
        sys.exit("that commit has no agentscore command")  # The installed one would stand in, and show no change.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, tree.glob("packages/*/src")))}
    command = [sys.executable, "-m", "agentscore_cli", "check", "-f", "jsonl", *map(str, logs)]
    run = subprocess.run(command, env=environment, capture_output=True, check=False)
    for line in run.stderr.decode(errors="replace").splitlines():
        print("error: in a session that is set aside" if any(id_ in line for id_ in hidden) else line, file=sys.stderr)
    # With 2 some session could not be scored. Its findings then show as changed, and the rest still count.
    if run.returncode not in (0, 2) or not run.stdout:
        sys.exit(f"agentscore check exited {run.returncode} with the source in {tree}")
    results = map(json.loads, run.stdout.splitlines())
    return Counter(each for result in results if result["id"] not in hidden for each in findings_of(result))


def set_aside(labels: Path | None) -> set[str]:
    rows = map(json.loads, filter(bytes.strip, labels.read_bytes().splitlines())) if labels else ()
    return {row["id"] for row in rows if row.get("aside")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", nargs="+", type=Path)
    parser.add_argument("--base", default="main", help="the commit to compare with")
    parser.add_argument("--labels", type=Path, help="sessions that this file marks as aside are never shown")
    parser.add_argument("--most", type=int, default=200, help="how many changes to list")
    args = parser.parse_args()
    if absent := [path for path in (*args.logs, args.labels) if path and not path.exists()]:
        sys.exit(f"{absent[0]}: no such file or folder")
    archive = subprocess.run(["git", "archive", args.base, "packages"], cwd=ROOT, stdout=subprocess.PIPE, check=False)
    if archive.returncode:
        sys.exit(f"git can't read the commit {args.base}")
    hidden = set_aside(args.labels)
    with tempfile.TemporaryDirectory() as base, ThreadPoolExecutor(2) as pool:
        subprocess.run(["tar", "-x", "-C", base], input=archive.stdout, check=True)
        before, after = pool.map(lambda tree: score(tree, args.logs, hidden), [Path(base), ROOT])
    print(*describe(before, after, args.most), sep="\n")


if __name__ == "__main__":
    main()
