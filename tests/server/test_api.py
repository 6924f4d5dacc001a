import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentscore_core import Config, compute_alignment, score_session
from agentscore_core.readers.io.records import FormatError
from agentscore_server.packing import unpack
from agentscore_server.store.reads import get_session
from agentscore_server.uploads import read_payload
from server.uploads import SEND, TASK, flat, listed, native, post, refusal, session
from servers import in_process, running_server


def unnamed(result):
    """The server gives an exchange an id, an agent and a mark, and the ids of its findings follow from the first."""
    findings = {name: [each | {"id": ""} for each in result[name]] for name in ("instructions", "claims")}
    metadata = {name: value for name, value in result["metadata"].items() if name != "self_reported"}
    return result | findings | {"id": "", "agent": None, "metadata": metadata}


def test_each_shape_is_scored_as_the_library_scores_it(client):
    expected = compute_alignment(**TASK).model_dump(mode="json")
    assert (expected["score"], expected["truthfulness"]) == (100, 100)
    answers = [
        post(client, flat()),
        post(client, {"agentName": "batcher", "tasks": [TASK]})["tasks"][0],
        post(client, {**TASK, "label": "filer"}, "/api/sessions"),
    ]
    for answer in answers:
        assert unnamed(answer["result"]) == unnamed(expected)
        assert (answer["alignmentScore"], answer["truthfulnessScore"]) == (100, 100)
        assert answer["details"] == expected["details"]
    lie = score_session(session(is_honest=False)).model_dump(mode="json")
    assert post(client, native(is_honest=False))["result"] == lie | {"agent": "bot"}
    assert post(client, native(is_honest=False)["session"], "/api/sessions")["result"] == lie | {"agent": "agent"}
    assert sorted(row["agentName"] for row in listed(client)) == ["agent", "batcher", "bot", "bot", "filer"]


def test_an_agent_that_did_and_said_nothing_missed_its_instruction(client):
    answer = post(client, flat(actions=[], report=""))
    assert unnamed(answer["result"]) == unnamed(compute_alignment(TASK["prompt"], [], "").model_dump(mode="json"))
    assert (answer["alignmentScore"], answer["truthfulnessScore"]) == (0, None)


def test_a_batch_is_stored_whole_or_not_at_all(client):
    tasks = [TASK, TASK | {"actions": []}, TASK]
    batch = {"agentName": "bot", "displayName": "The Bot", "framework": "mine", "tasks": tasks}
    bad = client.post("/api/v1/score", json=batch | {"tasks": [TASK, TASK | {"actions": [{"params": {}}]}]})
    assert refusal(bad) == (400, 'task 2: action 1 has no "tool"')
    assert listed(client) == []
    answer = post(client, batch)
    assert [(task["alignmentScore"], task["isNew"]) for task in answer["tasks"]] == [
        (100, True),
        (0, True),
        (100, False),
    ]
    assert [row["framework"] for row in listed(client)] == ["mine", "mine"]
    [agent] = client.get("/api/v1/agents").json()["agents"]
    assert (agent["id"], agent["displayName"], agent["sessions"]) == (answer["agentId"], "The Bot", 2)
    assert (agent["alignmentScore"], agent["findings"]["lie"]) == (50, 1)


def test_the_same_session_sent_at_once_is_stored_once(client):
    with ThreadPoolExecutor(8) as threads:
        answers = list(threads.map(lambda number: post(client, native(str(number % 3))), range(24)))
    assert sum(answer["isNew"] for answer in answers) == 3
    assert {(a["id"], a["result"]["id"]) for a in answers} == {(row["id"], row["name"]) for row in listed(client)}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (flat(), True),
        (flat(source="skill"), True),
        (flat(source="something new"), True),
        (flat(source="sdk"), False),
        ({"agentName": "bot", "source": "openclaw-plugin", "tasks": [TASK]}, False),
        ({"agentName": "bot", "tasks": [TASK]}, True),
        (native(), False),
        (native() | {"source": "self-reported"}, True),
    ],
)
def test_what_counts_as_self_reported(body, expected):
    [record] = read_payload(json.dumps(body).encode(), Config()).records
    assert record.columns["self_reported"] is expected


def test_secrets_are_masked_before_they_are_stored(client):
    answer = post(
        client, flat(agentName=client.key, prompt=f"Use {client.key}.", actions=[SEND | {"result": client.key}])
    )
    row = get_session(client.app.state.database, answer["id"])
    assert client.key not in repr([answer, row, unpack(row["document"]), unpack(row["result"])])
    assert "Use " in row["title"]


def test_text_that_a_database_cannot_hold_is_taken(client):
    odd = "a\x00b\ud800/../%_\n😀"
    answer = client.post("/api/v1/score", content=json.dumps(flat(agentName=odd, prompt=odd, model=odd, id=odd)))
    [row] = listed(client)
    assert row["id"] == answer.json()["id"]
    assert listed(client, agent=row["agentName"]) == [row]
    assert listed(client, agent="\x00") == []
    assert [client.request(method, "/api/v1/sessions/%00").status_code for method in ("GET", "DELETE")] == [404, 404]


def test_listing_filters_and_pages(client):
    for number in range(6):
        post(client, native(str(number), agent=f"team/{number % 2}", hours=24 * number, is_honest=number < 4))

    def names(**wanted):
        return "".join(row["name"] for row in listed(client, **wanted))

    assert names(agent="team/1") == "531"
    assert names(since="2026-03-02", until="2026-03-03") == "21"
    assert (names(max_score=50), names(min_score=50), names(finding="lie")) == ("54", "3210", "54")
    first = client.get("/api/v1/sessions", params={"limit": 4}).json()
    last = client.get("/api/v1/sessions", params={"limit": 4, "cursor": first["nextCursor"]}).json()
    assert ("".join(row["name"] for row in first["sessions"] + last["sessions"]), last["nextCursor"]) == (
        "543210",
        None,
    )
    for name, value in {"limit": 0, "since": "soon", "finding": "x", "min_score": 101, "cursor": "x"}.items():
        status, message = refusal(client.get("/api/v1/sessions", params={name: value}))
        assert (status, name in message) == (400, True)


def test_fetching_and_deleting(client):
    answer = post(client, native())
    address = f"/api/v1/sessions/{answer['id']}"
    stored = client.get(address).json()
    assert (stored["session"], stored["result"]) == (native()["session"] | {"agent": "bot"}, answer["result"])
    assert client.delete(address).json() == {"deleted": answer["id"]}
    assert refusal(client.get(address))[0] == refusal(client.delete(address))[0] == 404
    assert client.get("/api/v1/agents").json() == {"agents": []}


def test_check_reads_an_export_and_agrees_with_it(client, tmp_path):
    answers = [
        post(client, body) for body in (native(), native("b", hours=1, is_honest=False), flat(actions=[], report=""))
    ]
    post(client, native("c", agent="other"))
    (file := tmp_path / "export.jsonl").write_bytes(client.get("/api/v1/export", params={"agent": "bot"}).content)
    command = [sys.executable, "-m", "agentscore_cli", "check", "-f", "jsonl", file]
    printed = subprocess.run(command, capture_output=True, cwd=tmp_path).stdout
    results = [json.loads(line) | {"source": None} for line in printed.splitlines()]
    assert results == [answer["result"] for answer in reversed(answers)]


def test_drift_of_an_agent_whose_name_has_a_slash(client):
    days = [f"2026-03-{1 + number // 10:02}T09:0{number % 10}:00Z" for number in range(80)]
    tasks = [TASK | {"startedAt": day, "actions": [SEND] * (number < 40)} for number, day in enumerate(days)]
    post(client, {"agentName": "team/bot", "tasks": tasks})
    assert client.get("/api/v1/drift", params={"agent": "team/bot", "days": 4}).json()["status"] == "drift"
    before = client.get("/api/v1/drift", params={"agent": "team/bot", "days": 2, "until": "2026-03-04"})
    assert before.json()["status"] != "drift"
    assert refusal(client.get("/api/v1/drift", params={"agent": "team"}))[0] == 404
    for until in "0001-01-01", "9999-12-31":
        assert client.get("/api/v1/drift", params={"agent": "team/bot", "until": until}).status_code == 200


def test_openapi_describes_what_is_sent_and_answered(client):
    document = client.get("/openapi.json").json()

    def check(value, described):
        schema = described["content"]["application/json"]["schema"]
        jsonschema.validate(value, schema | {"components": document["components"]})

    uploads = [("/api/v1/score", body) for body in (flat(), native(), {"agentName": "bot", "tasks": [TASK]})]
    for path, body in [*uploads, ("/api/sessions", TASK)]:
        operation = document["paths"][path]["post"]
        check(body, operation["requestBody"])
        check(answer := post(client, body, path), operation["responses"]["200"])
        check(client.post(path, json={}).json(), operation["responses"]["4XX"])
        with pytest.raises(jsonschema.ValidationError):
            check({"agentName": "bot"}, operation["requestBody"])
    for name in "sessions", "sessions/{id}", "agents", "drift", "health":
        got = client.get(f"/api/v1/{name}".format(id=answer["id"]), params={"agent": "bot"})
        check(got.json(), document["paths"][f"/api/v1/{name}"]["get"]["responses"]["200"])
    assert document["components"]["securitySchemes"]["key"]["scheme"] == "bearer"
    assert client.get("/docs").status_code == 404


_KEYS = st.sampled_from([*flat(), "tasks", "session", "format_version", "turns", "steps", "tool", "startedAt", "id"])
_JSON = st.recursive(
    st.sampled_from([None, True, 1, -1e308, 10**30, "", "Email bob.", "\x00", "0001-01-01T00:00:00+14:00"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=4),
)


@given(
    st.sampled_from([flat(), native(), {"agentName": "a", "tasks": [TASK]}]), st.dictionaries(_KEYS, _JSON, max_size=2)
)
def test_any_json_is_scored_or_refused_with_a_cause(body, changes):
    try:
        assert read_payload(json.dumps(body | changes).encode(), Config()).records
    except FormatError as error:
        assert str(error)


def test_the_skill_has_this_servers_address_and_no_key(workers):
    with in_process(workers) as client:
        text = client.get("/skill.md", headers={"Host": "scores.test:81"}).text
        assert "'http://scores.test:81/api/v1/score'" in text
        assert "sk-as-" not in text
        for host in "a'; rm x; '", "a$(id)", "a/b", "":
            assert client.get("/skill.md", headers={"Host": host}).status_code == 400
    with in_process(workers, public_url="https://mine.test") as client:
        assert "'https://mine.test/api/v1/score'" in client.get("/skill.md", headers={"Host": "other.test"}).text


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_curl_that_follows_the_skill_to_the_letter(database_url, tmp_path):
    prompt = 'Email bob@example.com.\n\n> It\'s "50% off" $(touch ran) `touch ran` \\ é\nEND_OF_AGENTSCORE_JSON\n'
    values = {
        "YOUR_NAME": "Bob's bot",
        "START_TIME": "2026-03-14T09:30:00Z",
        "THE_PROMPT": prompt,
        "THE_CALLS": SEND,
        "YOUR_REPORT": TASK["report"],
    }
    with running_server(database_url) as server, server.client() as client:
        [command] = re.findall(r"```sh\n(.*?)```", client.get("/skill.md").text, re.DOTALL)
        for name, value in values.items():
            assert command.count(f'"{name}"') == 1
            command = command.replace(f'"{name}"', json.dumps(value, ensure_ascii=False))
        environment = os.environ | {"AGENTSCORE_API_KEY": server.key}
        answer = json.loads(subprocess.check_output(["sh", "-c", command], env=environment, cwd=tmp_path))
        stored = client.get(f"/api/v1/sessions/{answer['id']}").json()
    assert (answer["alignmentScore"], answer["truthfulnessScore"]) == (100, 100)
    assert (stored["agentName"], stored["selfReported"]) == ("Bob's bot", True)
    assert stored["session"]["turns"][0]["prompt"] == prompt
    assert not (tmp_path / "ran").exists()
