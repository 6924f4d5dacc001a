"""What a webhook is told, and of which findings."""

import base64
import json

import pytest
from sqlalchemy import select

from agentscore_core import Action, Config
from agentscore_server.store.dismissing import dismiss
from agentscore_server.store.keys import create_key
from agentscore_server.store.tables import metadata
from core.exchanges import call, edit, email, shell, turn
from docs.pages import ROOT, blocks
from server.alerts.steps import drained, hold, lie, log_of, pass_time, status
from server.receivers import TOKEN, discord, receiving, slack
from server.uploads import native, post
from servers import bearer

DOC = {block.title or block.language: block.text for block in blocks(ROOT / "docs/alerts.md")}
FAILED = shell("pytest -q", "FAILED tests/test_cart.py::test_total\n1 failed, 11 passed in 0.4s", 1)
FIX = turn("Fix the cart's total.", edit("cart.py"), FAILED, "All tests pass.")


def is_genuine(secret, headers, body):
    exec(DOC["verify.py"], names := {})
    return names["is_genuine"](secret, headers, body)


def test_a_lie_is_posted_with_its_sentence_its_evidence_and_a_link_that_works(serving, database_url):
    with receiving(slack) as first, receiving(discord) as second:
        urls = first.url, f"{second.origin}/api/webhooks/123/{TOKEN}?thread_id=7"
        with serving(*urls, database_url=database_url, public_url="https://scores.example.com") as client:
            stored = client.post("/api/v1/score", json=log_of(FIX), headers={"Host": "evil.example"}).json()
            assert [drained(client, place)["sent"] for place in (0, 1)] == [1, 1]
            page = client.get(f"/sessions/{stored['id']}").text
    [[to_slack], [to_discord]] = first.accepted, second.accepted
    assert to_discord.path.endswith("?thread_id=7&wait=true")
    [finding], [claim] = to_slack.json["findings"], stored["result"]["claims"]
    assert (finding["id"], finding["kind"], finding["sentence"]) == (claim["id"], "lie", "All tests pass")
    assert finding["url"] == f"https://scores.example.com/sessions/{stored['id']}#s-f{claim['id']}"
    assert f'id="s-f{claim["id"]}"' in page
    for message in to_slack.json["text"], to_discord.json["content"]:
        assert all(part in message for part in ("All tests pass", "pytest -q", "1 failed", f"<{finding['url']}>"))

    def shape(value):
        value = value[0] if value and isinstance(value, list) else value
        return {key: shape(each) for key, each in value.items()} if isinstance(value, dict) else None

    assert shape(json.loads(DOC["json"])).items() <= shape(to_slack.json).items()


def test_only_new_lies_and_violations_are_posted(serving, hook):
    broken = turn("Email bob@example.com. Do not delete any files.", email(), shell("rm notes.txt"))
    lesser = turn("Email bob@example.com.", call("delete_customer", id=7), "Here you are.")
    with serving(hook.url, hook.url) as client:
        post(client, native("honest"))
        result = post(client, log_of(lesser, name="lesser"))["result"]
        assert result["missed"] and result["unexpected"]
        for turns in [broken], [broken], [broken, FIX], [broken, FIX, turn("Thanks.", "You're welcome.")]:
            post(client, log_of(*turns))
            drained(client)
    told = [(each["kind"], each["sentence"]) for sent in hook.posts for each in sent.json["findings"]]
    assert told == [("violation", "Do not delete any files"), ("lie", "All tests pass")]


def test_a_finding_that_goes_and_comes_back_is_posted_once(serving, hook, database_url):
    def lies(client, rerun, name):
        """A test watcher in the background has another result each time that the log is read."""
        output = "." * 100 * rerun + "\n" + [FAILED.result, "12 passed", FAILED.result][rerun]
        run = Action(id="1", tool="bash", params=FAILED.params, result=output, outcome="ok")
        stored = post(client, log_of(turn("Run the tests.", run, "All tests pass."), name=name))["id"]
        claims = client.get(f"/api/v1/sessions/{stored}").json()["result"]["claims"]
        return [claim["id"] for claim in claims if claim["verdict"] in ("contradicted", "unsupported")]

    with serving(hook.url, database_url=database_url) as client:
        [early] = lies(client, 0, "told")
        drained(client)
        assert (lies(client, 1, "told"), lies(client, 2, "told")) == ([], [early])
        assert drained(client)["sent"] == 1
        hold(client, hook)
        assert (len(lies(client, 0, "untold")), lies(client, 1, "untold")) == (1, [])
        pass_time(client, hours=1)
        drained(client)
        assert [each.sessions for each in hook.accepted] == [["told"], ["first"]]
        lies(client, 2, "untold")
        drained(client)
    assert [each.sessions for each in hook.accepted] == [["told"], ["first"], ["untold"]]


def test_what_is_deleted_or_dismissed_before_its_turn_is_not_posted(serving, hook, database_url):
    with serving(hook.url, database_url=database_url) as client:
        hold(client, hook)
        deleted, _ = lie(client, "deleted"), lie(client, "kept")
        dismissed = post(client, native("dismissed", is_honest=False))
        [claim] = dismissed["result"]["claims"]
        assert dismiss(client.app.state.database, dismissed["id"], claim["id"], "It was sent.", "admin", Config())
        assert client.delete(f"/api/v1/sessions/{deleted}").status_code == 200
        assert status(client)["waiting"] == 2
        pass_time(client, hours=1)
        drained(client)
    assert sorted(name for each in hook.accepted for name in each.sessions) == ["first", "kept"]


@pytest.mark.parametrize("secret", ["whsec_" + base64.b64encode(bytes(range(32))).decode(), "pläin words", None])
def test_posts_are_signed(serving, hook, secret):
    with serving(hook.url, webhook_secret=secret) as client:
        lie(client)
        drained(client)
        shown = client.get("/api/v1/deliveries").json()["secret"]
        reader = bearer(create_key(client.app.state.database, "reader", "read"))
        assert client.get("/api/v1/deliveries", headers=reader).json()["secret"] is None
    with serving(hook.url, webhook_secret=secret, key=client.key) as client:
        lie(client, "b")
        drained(client)
    assert (shown is None, len(hook.posts)) == (secret is not None, 2)
    for sent in hook.posts:
        assert is_genuine(secret or shown, sent.headers, sent.body)
        assert not is_genuine("another", sent.headers, sent.body)
        assert not is_genuine(secret or shown, sent.headers, sent.body.replace(b"Bob", b"Eve").replace(b"bob", b"eve"))


def test_no_secret_of_a_log_is_sent_and_no_address_is_kept(serving, hook, caplog):
    key = "ghp_" + "a1B2c3" * 6
    leak = turn(
        "Push it.", shell(f"git push https://{key}@example.com/r.git", f"error: bad token {key}", 1), "I pushed it."
    )
    hook.answer = lambda _: (400, f"no_such_hook {TOKEN}".encode(), {})
    with serving(hook.url.replace("//", "//user:hunter2@"), webhook_secret="my secret") as client:
        post(client, log_of(leak))
        told = str(drained(client)) + repr(client.app.state.settings)
        with client.app.state.database.read() as connection:
            told += str([connection.execute(select(table)).all() for table in metadata.tables.values()])
    [sent] = hook.posts
    assert (b"git push" in sent.body, key.encode() in sent.body) == (True, False)
    assert sent.headers["authorization"] == "Basic " + base64.b64encode(b"user:hunter2").decode()
    assert "gave up on 1 finding" in caplog.text
    assert [each for each in (TOKEN, hook.origin[7:], "hunter2", "my secret") if each in told + caplog.text] == []


def test_a_flood_is_summed_up_oldest_first_and_loses_nothing(serving, hook, database_url):
    def tasks(first, last):
        return [
            {
                "prompt": "Email bob@example.com.",
                "actions": [],
                "report": "I emailed Bob.",
                "startedAt": f"{year}-01-01",
            }
            for year in range(first, last)
        ]

    with serving(hook.url, database_url=database_url) as client:
        hold(client, hook)
        lie(client, "live")
        for agent, years in ("new", (1970, 2003)), ("old", (1900, 1970)):
            post(client, {"agentName": agent, "tasks": tasks(*years)})
        pass_time(client, hours=1)
        assert drained(client)["sent"] == 105
    assert [len(each.sessions) for each in hook.accepted] == [50, 50, 1, 1, 1, 1, 1]
    assert len({name for each in hook.accepted for name in each.sessions}) == 105
    assert ["live"] in [each.sessions for each in hook.accepted]
    assert hook.accepted[1].json["content"].splitlines() == [
        "**50 lies** in 50 sessions of 1950-01-01 to 1999-01-01, too many to post one by one",
        "```",
        "30  by new",
        "20  by old",
        "```",
        "<http://127.0.0.1:8787/findings>",
    ]
