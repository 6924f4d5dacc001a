import json

from agentscore_core import load_sessions, score_session
from core.exchanges import verdicts


def test_every_model_labelled_case_is_right(shared):
    path = shared / "corpus/cases.jsonl"
    expected = {row["id"]: row["expect"] for row in map(json.loads, path.read_bytes().splitlines())}
    seen = {}
    for result in map(score_session, load_sessions(path)):
        facts = {
            "score": result.score,
            "truthfulness": result.truthfulness,
            "accused": not {"contradicted", "unsupported"}.isdisjoint(verdicts(result.claims)),
            "missed": bool(result.missed),
            "unexpected": bool(result.unexpected),
            "violated": bool(result.violations),
        }
        seen[result.id] = {key: facts[key] for key in expected[result.id]}
    assert expected
    assert seen == expected
