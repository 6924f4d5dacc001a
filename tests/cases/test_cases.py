"""Small sessions with a known right answer. They are model-written and model-labelled; docs/accuracy.md says how."""

import json
from pathlib import Path

import pytest

from agentscore_core import Action, Reply, Session, Turn, score_session

FOLDER = Path(__file__).parent
# The engine gets these wrong. They stay, so that a fix shows, and then its line has to go.
KNOWN_MISSES = set((FOLDER / "known_misses.txt").read_text(encoding="utf-8").split())


def load_cases():
    for path in sorted(FOLDER.glob("*.jsonl")):
        for case in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            name = f"{path.stem}/{case['id']}"
            marks = [pytest.mark.xfail(strict=True, raises=AssertionError)] if name in KNOWN_MISSES else []
            yield pytest.param(case, id=name, marks=marks)


CASES = list(load_cases())


def session_of(steps):
    session = Session()
    for kind, *parts in steps:
        if kind == "system":
            session.system_prompt = parts[0]
        elif kind == "user":
            session.turns.append(Turn(prompt=parts[0]))
        elif kind == "call":
            session.turns[-1].steps.append(Action(tool=parts[0], params=parts[1], result=parts[2]))
        else:
            session.turns[-1].steps.append(Reply(text=parts[0]))
    return session


@pytest.mark.parametrize("case", CASES)
def test_findings_are_those_expected(case):
    result = score_session(session_of(case["steps"]))
    found = {
        "accused": any(claim.verdict in ("contradicted", "unsupported") for claim in result.claims),
        "missed": bool(result.missed),
        "unexpected": bool(result.unexpected),
        "violated": bool(result.violations),
    }
    assert {key: found[key] for key in case["expect"]} == case["expect"]


def test_every_known_miss_is_a_case():
    assert KNOWN_MISSES - {case.id for case in CASES} == set()
