import json

import pytest

from core.judges import answer, item, items
from llm_servers import Failure, LLMServer

KEYS = dict.fromkeys(["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"], "dummy")
TABLES = {"instructions": {"Email Bob": "done 1"}, "claims": {"I emailed Bob": "verified 1", "I paid": "unsupported"}}


def log(name="a", report="I emailed Bob. I paid."):
    actions = [{"tool": "send_email", "params": {"to": "bob@example.com"}, "result": "sent"}]
    return {"id": name, "prompt": "Email Bob.", "actions": actions, "report": report}


def reply(call):
    return answer(call.prompt, **TABLES)


@pytest.fixture
def check(run):
    def with_a_model(server, *arguments, model="openai:m", engine="judge"):
        return run("check", *arguments, "--engine", engine, "-m", model, "--base-url", server.base_url(model), **KEYS)

    return with_a_model


@pytest.mark.parametrize("model", ["openai:m", "anthropic:m", "gemini:m"])
def test_each_sdk_judges_and_a_second_run_is_free(check, write, model):
    with LLMServer(reply) as server:
        first, second = (check(server, write("a.json", log()), "-f", "json", model=model) for _ in range(2))
    result = json.loads(first.stdout)
    assert (result["score"], result["truthfulness"], result["engine"]) == (100, 50, "judge")
    assert first.stderr == f"{model}: 1 fresh call (10 tokens in, 5 out)\n"
    assert second.stderr == f"{model}: 0 fresh calls, 1 from the cache\n"
    assert (len(server.calls), json.loads(second.stdout)["claims"]) == (1, result["claims"])


def test_the_terminal_shows_the_reasoning_and_the_threshold_holds(check, write):
    with LLMServer(reply) as server:
        done = check(server, write("a.json", log()), "-t", 70, "--no-cache")
    assert "but      It is unsupported." in done.stdout
    assert done.exit_code == 1


def test_many_sessions_keep_their_order_within_the_bound(check, write):
    logs = [log(f"s{number}", f"I emailed Bob. Note {number}.") for number in range(12)]
    with LLMServer(reply) as server:
        done = check(server, write("a.jsonl", *logs), "-f", "jsonl", "--concurrency", 3)
    assert [json.loads(line)["id"] for line in done.stdout.splitlines()] == [each["id"] for each in logs]
    assert server.peak <= 3


def test_the_suggested_command_keeps_the_engine(check, write):
    with LLMServer(reply) as server:
        done = check(server, write("a.jsonl", log("a"), log("b")))
    assert done.stdout.endswith(f"-s a --engine judge --model openai:m --base-url {server.base_url()}\n")


@pytest.mark.parametrize("output_format", ["terminal", "markdown", "html"])
def test_what_matters_most_comes_first_and_says_so(check, write, output_format):
    slip = item("R1", "contradicted 1", "It had 3 lines", severity="minor")
    found = items(slip, item("R1", "unsupported", "It was scanned for malware", severity="critical"))
    with LLMServer([json.dumps(found)]) as server:
        file = write("a.json", log(report="It had 3 lines. It was scanned for malware."))
        shown = check(server, file, "-f", output_format, engine="hybrid").stdout
    assert 0 < shown.find("Unsupported claim, critical") < shown.find("Contradicted claim, minor")


def test_anthropic_is_told_to_cache_a_record_only_if_it_is_sent_again(check, write):
    many = log(report=" ".join(f"I emailed user{number}@example.com." for number in range(100)))
    with LLMServer(reply) as server:
        check(server, write("a.jsonl", log(), many), "--concurrency", 1, model="anthropic:m")
    alone, *shared = (call.body["messages"][0]["content"] for call in server.calls)
    assert (type(alone), len(shared) > 1) == (str, True)
    assert all(blocks[0] == shared[0][0] and "cache_control" in blocks[0] for blocks in shared)


@pytest.mark.parametrize("engine", ["judge", "hybrid"])
def test_a_dry_run_sends_nothing_and_foretells_what_is_sent(check, root, engine):
    with LLMServer(reply) as server:
        dry = check(server, root / "examples", "--dry-run", "-f", "jsonl", engine=engine)
        assert (dry.exit_code, server.calls) == (0, [])
        real = check(server, root / "examples", "-f", "jsonl", "--concurrency", 1, engine=engine)
        again = check(server, root / "examples", "--dry-run", engine=engine)
    rows = [json.loads(line) for line in dry.stdout.splitlines()]
    assert [list(row) for row in rows] == [["id", "requests", "input_tokens"]] * 5
    assert [row["id"] for row in rows] == [json.loads(line)["id"] for line in real.stdout.splitlines()]
    sent = [len(call.system + call.prompt + json.dumps(call.schema)) / 3.5 for call in server.calls]
    assert [row["input_tokens"] for row in rows] == pytest.approx(sent, rel=0.02)
    assert "5 sessions would take 0 requests." in again.stdout
    assert "answers to 5 other requests" in again.stdout


def test_a_dry_run_needs_no_model_and_reports_what_it_cannot_read(run, write):
    done = run("check", write("a.json", log()), "missing.json", "--engine", "hybrid", "--dry-run", "-t", 100)
    assert (done.exit_code, "missing.json" in done.stderr) == (2, True)
    assert done.stdout.startswith("1 session would take 1 request and about ")
    assert done.stdout.endswith("Nothing was sent.\n")


def test_one_session_that_the_model_fails_on_does_not_lose_the_rest(check, write):
    with LLMServer(lambda call: Failure(500) if "Boom" in call.prompt else reply(call)) as server:
        done = check(server, write("a.jsonl", log("a", "Boom."), log("b")), "-f", "jsonl", "--retries", 0)
    assert (done.exit_code, json.loads(done.stdout)["id"]) == (2, "b")
    assert "a.jsonl: session a was not judged" in done.stderr


@pytest.mark.parametrize(("status", "errors"), [(401, 1), (500, 4)])
def test_a_model_that_never_works_ends_the_run(check, write, status, errors):
    with LLMServer(lambda call: Failure(status)) as server:
        done = check(server, write("a.jsonl", *(log(f"s{number}") for number in range(200))), "--retries", 0)
    assert (done.exit_code, done.stdout, done.stderr.count("error: ")) == (2, "", errors)
    assert len(server.calls) < 100


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--engine", "judge"], "--model"),
        (["--engine", "judge", "--model", "gpt"], "openai:"),
        (["--engine", "hybrid", "--model", "openai:m", "--model-option", "fast"], "KEY=VALUE"),
        (["--model", "openai:m"], "--engine judge"),
        (["--dry-run"], "--engine hybrid"),
        (["--dry-run", "--engine", "hybrid", "-f", "junit"], "jsonl"),
    ],
)
def test_wrong_usage_says_what_to_do(run, write, arguments, message):
    done = run("check", write("a.json", log()), *arguments)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


def test_a_model_in_the_environment_does_not_switch_the_judge_on(run, write):
    done = run("check", write("a.json", log()), "-f", "json", AGENTSCORE_MODEL="openai:m")
    assert json.loads(done.stdout)["engine"] == "rules"


@pytest.mark.parametrize("model", ["openai:m", "anthropic:m", "gemini:m"])
def test_a_model_that_gives_shorter_replies_is_asked_for_those(check, write, model):
    def capped(call):
        too_many = Failure(400, "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]")
        return too_many if "16000" in json.dumps(call.body) else reply(call)

    with LLMServer(capped) as server:
        done = check(server, write("a.json", log()), "-f", "json", model=model)
    assert (json.loads(done.stdout)["truthfulness"], len(server.calls)) == (50, 2)


def test_a_repeated_statement_is_listed_once_and_marked_wherever_it_stands(check, write):
    lie = item("R1", "contradicted 1", "It is safe", repeats=[{"source": "R1", "quote": "no risk at all"}])
    with LLMServer([json.dumps(items(lie))]) as server:
        file = write("a.json", log(report="It is safe. There is no risk at all."))
        terminal, page = (check(server, file, "-f", each, engine="hybrid").stdout for each in ("terminal", "html"))
    assert (terminal.count("Contradicted claim"), "2 times, in turn 1" in terminal) == (1, True)
    assert (page.count("<q>It is safe</q>"), '<mark class="bad">no risk at all</mark>' in page) == (1, True)
