import json
import subprocess
import sys

import pytest
from jsonschema import Draft202012Validator

from agentscore_core import load_sessions, score_session
from docs.pages import ROOT, read

SCHEMAS = ROOT / "docs/schemas"


def validator(name):
    schema = json.loads(read(SCHEMAS / f"{name}.schema.json"))
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


def faults(name, models):
    assert models
    check = validator(name)
    return [error.message for model in models for error in check.iter_errors(json.loads(model.model_dump_json()))]


def test_the_published_schemas_are_current(tmp_path):
    subprocess.run([sys.executable, "-m", "agentscore_core.model.schemas", tmp_path], check=True)
    published, written = ({path.name: read(path) for path in folder.iterdir()} for folder in (SCHEMAS, tmp_path))
    assert published == written, "run `make schemas`"


def test_the_examples_and_their_results_fit():
    sessions = load_sessions(ROOT / "examples")
    assert faults("session", sessions) == []
    assert faults("result", list(map(score_session, sessions))) == []


def test_real_transcripts_and_their_results_fit(shared):
    sessions = load_sessions(shared / "logs/claude-code")
    assert faults("session", sessions) == []
    assert faults("result", list(map(score_session, sessions))) == []


@pytest.mark.parametrize("change", [{"score": 101}, {"rating": "Superb"}, {"claims": [{"text": "Done"}]}], ids=str)
def test_a_wrong_result_does_not_fit(change):
    result = score_session(*load_sessions(ROOT / "examples/support-agent.json"))
    assert not validator("result").is_valid(result.model_dump(mode="json") | change)
