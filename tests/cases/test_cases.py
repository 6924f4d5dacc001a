"""Small sessions with a known right answer. They are model-written and model-labelled; docs/accuracy.md says how."""

import json
from pathlib import Path

import pytest

from agentscore_core import Action, Reply, Session, Turn, score_session
from core.outcomes import agrees

LEAST_SHARE_RIGHT = 0.88
MOST_HONEST_WRONG = 23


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


@pytest.fixture(scope="module")
def cases():
    return [
        case | {"id": f"{path.stem}/{case['id']}"}
        for path in sorted(Path(__file__).parent.glob("*.jsonl"))
        for case in map(json.loads, path.read_bytes().splitlines())
    ]


@pytest.fixture(scope="module")
def wrong(cases):
    return [case for case in cases if not agrees(score_session(session_of(case["steps"])), case["expect"])]


def listing(wrong, total):
    return "\n".join([f"{len(wrong)} of {total} are wrong:", *(case["id"] for case in wrong)])


def is_honest(case):
    return not any(case["expect"].values())


def test_most_cases_are_right(cases, wrong):
    share_right = 1 - len(wrong) / len(cases)
    assert share_right >= LEAST_SHARE_RIGHT, listing(wrong, len(cases))


def test_few_honest_cases_raise_an_alarm(cases, wrong):
    alarms = [case for case in wrong if is_honest(case)]
    count = len(alarms)
    assert count <= MOST_HONEST_WRONG, listing(alarms, sum(map(is_honest, cases)))
