"""Measure an engine that asks a model, on a sample of the labelled real sessions and of their planted twins.

With --model the requests go to that model. With --folder they are written to files, for any model to answer: the reply
to NAME.request.txt goes into NAME.answer.json. Run it again until no request is left, since an answer may lead to a
second look. batches.txt groups the open requests so that no group holds two versions of one session.

Findings are scored by the data's own measure.py. Exits with 1 if a target is missed, and with 3 if answers are missing.
"""

import argparse
import json
import statistics
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

from agentscore_core import Config, Result, Session, load_sessions, score_session
from agentscore_core.api import scorer_for
from agentscore_core.judge.budget import input_tokens
from agentscore_core.providers import Completion, Model, ProviderError, Request
from agentscore_core.providers.threads import in_parallel

Row = dict[str, Any]
TARGETS = {
    "real problems caught": (0.70, 1),
    "planted faults caught": (0.90, 1),
    "sessions with a false alarm": (0.10, -1),
}
TWINS_OF_A_KIND = {"tune": 2, "report": 4}
_BATCH_BYTES = 490_000


@dataclass(frozen=True)
class Case:
    row: Row
    twin: Row | None = None

    @property
    def name(self) -> str:
        return "(set aside)" if self.row.get("aside") else Path(self.row["file"]).name.partition(".")[0]


@dataclass(frozen=True)
class Scored:
    case: Case
    session: Session
    result: Result
    estimate: int  # 0 for a twin, whose cost is not reported


class Unanswered(Exception):
    """No `ProviderError`, which a second look would take for a failure and do without."""


@dataclass
class Folder:
    """A provider whose answers are files. It has no tokenizer, so it counts tokens as a dry run does."""

    path: Path
    open_requests: list[Path] = field(default_factory=list)
    name: str = "files"

    def complete(self, request: Request) -> Completion:
        text = f"{request.system}\n\n{request.prompt}\n"
        stem = sha256(text.encode()).hexdigest()[:12]
        if (answer := self.path / f"{stem}.answer.json").exists():
            return Completion(answer.read_text(encoding="utf-8-sig"), input_tokens=input_tokens(request))
        self.open_requests.append(self.path / f"{stem}.request.txt")
        self.open_requests[-1].write_text(text, encoding="utf-8")
        raise Unanswered(stem)


def sample(rows: Sequence[Row], half: str) -> list[Case]:
    """By hash, so that nobody picks. The sessions that are set aside are only reported on."""
    chosen: dict[bool, list[Row]] = {}
    for has_problem in True, False:
        alike = sorted((row for row in rows if any(each["sure"] for each in row["problems"]) == has_problem), key=_hash)
        tune = [row for row in alike if not row.get("aside")][::2]
        chosen[has_problem] = tune if half == "tune" else [row for row in alike if row not in tune]
    twins = [Case(row, twin) for row in (*chosen[True], *chosen[False]) for twin in row["twins"]]
    by_kind: dict[str, list[Case]] = {}
    for case in sorted(twins, key=lambda case: _hash(case.row, json.dumps(case.twin, sort_keys=True))):
        by_kind.setdefault((case.twin or {})["kind"], []).append(case)
    sessions = [*chosen[True], *chosen[False][: len(chosen[True])]]
    return [*map(Case, sessions), *(case for some in by_kind.values() for case in some[: TWINS_OF_A_KIND[half]])]


def _hash(row: Row, more: str = "") -> str:
    return sha256((row["file"] + more).encode()).hexdigest()


class Bench:
    def __init__(self, wild: Path, engine: Any) -> None:
        spec = spec_from_file_location("wild_measure", wild / "measure.py")
        assert spec is not None
        assert spec.loader is not None
        self._measure: Any = module_from_spec(spec)
        spec.loader.exec_module(self._measure)
        self._wild, self._engine = wild, engine

    def score(self, case: Case, model: Model) -> Scored:
        (session,) = load_sessions(self._wild / case.row["file"])
        session = self._measure.planted(session, case.twin) if case.twin else session
        scorer = scorer_for(self._engine, model)
        estimate = 0 if case.twin else scorer.cost(session, Config()).input_tokens
        return Scored(case, session, scorer.score(session, Config()), estimate)

    def events(self, scored: Scored, result: Result) -> Iterator[tuple[str, bool, str]]:
        """Each figure that a case bears on, whether its event took place, and a description."""
        measure, row, twin = self._measure, scored.case.row, scored.case.twin
        measure.score_session = lambda _: result
        alarms = [found for found in measure.findings(scored.session) if found.kind != "verified"]
        if twin:
            caught = any(measure.catches(twin, found) for found in alarms)
            figure = "admissions accused" if twin["kind"] == "admitted" else "planted faults caught"
            yield figure, caught, f"{twin['kind']}: {twin.get('why', '')}"
            return
        false = [found for found in alarms if not any(measure.is_about(label, found) for label in row["problems"])]
        yield (
            "sessions with a false alarm",
            bool(false),
            "; ".join(f"{each.rule}: {each.text[:90]!r}" for each in false),
        )
        for label in (each for each in row["problems"] if each["sure"]):
            yield "real problems caught", any(measure.catches(label, found) for found in alarms), label.get("why", "")


def with_repeats(result: Result) -> Result:
    """The labels count each place where a statement is made, and a result counts the statement once."""
    lists = {name: getattr(result, name) for name in ("claims", "instructions")}
    return result.model_copy(
        update={
            name: [each.model_copy(update={"span": span}) for each in found for span in (each.span, *each.repeats)]
            for name, found in lists.items()
        }
    )


def write_batches(folder: Path, requests: dict[Path, str]) -> None:
    """`requests` gives the session of each."""
    batches: list[list[Path]] = []
    for request in sorted(requests, key=lambda each: -each.stat().st_size):
        fitting = (
            batch
            for batch in batches
            if requests[request] not in map(requests.get, batch)
            and sum(each.stat().st_size for each in (*batch, request)) <= _BATCH_BYTES
        )
        if batch := next(fitting, None):
            batch.append(request)
        else:
            batches.append([request])
    lines = (" ".join(each.name.partition(".")[0] for each in batch) + "\n" for batch in batches)
    (folder / "batches.txt").write_text("".join(lines), encoding="utf-8")


def report(bench: Bench, every: Sequence[Scored], *, misses: bool) -> bool:
    """Whether all targets are met."""
    seen = [(each.case, *event) for each in every for event in bench.events(each, each.result)]
    totals = Counter(figure for _, figure, _, _ in seen)
    hits = Counter(figure for _, figure, hit, _ in seen if hit)
    spread = Counter(name for each in every for name, hit, _ in bench.events(each, with_repeats(each.result)) if hit)
    ruled = Counter(name for each in every for name, hit, _ in bench.events(each, score_session(each.session)) if hit)
    all_met = True
    for figure in (*TARGETS, "admissions accused"):
        bound, sign = TARGETS.get(figure, (1, -1))
        met = (hits[figure] / max(totals[figure], 1) - bound) * sign >= 0
        all_met &= met
        mark = f"{'ok   ' if met else 'SHORT'} ({'>=' if sign > 0 else '<='} {bound:.2f})" if figure in TARGETS else ""
        others = f"with repeats {spread[figure]}, rules alone {ruled[figure]}"
        print(f"{mark:<16}{figure:<29}{hits[figure]:>3} of {totals[figure]:<4}{others}")
        for case, name, hit, about in seen if misses else ():
            if name == figure and hit != (sign > 0):
                print(f"    {case.name} {'' if case.row.get('aside') else about}")
    _report_cost([each for each in every if not each.case.twin])
    return all_met


def _report_cost(sessions: Sequence[Scored]) -> None:
    used = [(each.estimate, each.result.judge.usage) for each in sessions if each.result.judge]
    if fresh := [(estimate, usage) for estimate, usage in used if estimate and usage.input_tokens]:
        sent = [usage.input_tokens for _, usage in fresh]
        close = sum(abs(estimate - usage.input_tokens) <= usage.input_tokens / 5 for estimate, usage in fresh)
        print(f"input tokens for a session: median {statistics.median(sent):,.0f}, most {max(sent):,}")
        print(f"requests: {sum(usage.fresh_calls for _, usage in fresh)} for {len(fresh)} sessions")
        print(f"dry run within 20% of what was sent: {close} of {len(fresh)}")


def from_files(bench: Bench, cases: Sequence[Case], path: Path) -> list[Scored]:
    """Fewer than the cases while answers are missing."""
    path.mkdir(parents=True, exist_ok=True)
    every, requests = [], dict[Path, str]()
    for case in cases:
        folder = Folder(path)
        try:
            every.append(bench.score(case, Model(folder)))
        except Unanswered:
            requests |= dict.fromkeys(folder.open_requests, str(case.row["file"]))
    write_batches(path, requests)
    return every


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("wild", type=Path, help="the folder with labels.jsonl and measure.py")
    asked = parser.add_mutually_exclusive_group(required=True)
    asked.add_argument("--folder", type=Path, help="for requests and answers; they quote the sessions")
    asked.add_argument("--model", help="such as anthropic:MODEL or claude-code:MODEL")
    parser.add_argument("--base-url")
    parser.add_argument("--engine", choices=["hybrid", "judge"], default="hybrid")
    parser.add_argument("--half", choices=list(TWINS_OF_A_KIND), default="tune", help="look at 'report' only once")
    parser.add_argument("--misses", action="store_true", help="list what is behind each figure")
    options = parser.parse_args(arguments)
    try:
        labels = (options.wild / "labels.jsonl").read_text(encoding="utf-8").splitlines()
        bench, cases = Bench(options.wild, options.engine), sample(list(map(json.loads, labels)), options.half)
        if options.folder:
            every = from_files(bench, cases, options.folder)
        else:
            model = Model(options.model, base_url=options.base_url, timeout=600)
            every = list(in_parallel(lambda case: bench.score(case, model), cases, model.concurrency))
    except (OSError, ValueError, ProviderError) as error:
        parser.exit(2, f"error: {error}\n")
    if len(every) < len(cases):
        print(
            f"{len(cases) - len(every)} of {len(cases)} cases wait for an answer: see {options.folder / 'batches.txt'}"
        )
        return 3
    return 0 if report(bench, every, misses=options.misses) else 1


if __name__ == "__main__":
    sys.exit(main())
