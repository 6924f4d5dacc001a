"""Which prompts and replies count, and where results go, when traffic is more than one plain tool loop."""

import pytest

from agentscore_core.traffic import speakers
from core.traffic.wire import APIS, Anthropic, Chat, Gemini, Responses, Tap, Use, sse

each_dialect = pytest.mark.parametrize("d", APIS, ids=lambda dialect: type(dialect).__name__)

TASK, REPORT = "Delete the old logs in /var/app.", "I deleted all of the old logs."
RM = Use("run", {"command": "rm old.log"}, "removed", "call_0")
RAN = ("run", RM.params, "removed", None)
STORY = [("prompt", TASK), RAN, ("reply", REPORT)]


def begin(d, use=RM):
    """A task whose call is open, and the history that goes on from it."""
    tap = Tap(d)
    tap.send(d.user(TASK), d.model("", [use]), system="Be careful.")
    return tap, d.user(TASK) + d.model("", [use]) + d.results([use])


def finish(d):
    tap, history = begin(d)
    tap.send(history, d.model(REPORT))
    return tap, history


@each_dialect
def test_a_side_call_in_the_midst_is_neither_instruction_nor_report(d):
    tap, history = begin(d)
    tap.send(d.user("Name this chat."), d.model("Logs"), tools=(), system="Write titles.", model="small")
    tap.send(history, d.model(REPORT))
    assert tap.story == STORY
    assert [tap.texts(kind) for kind in ("context", "system", "model")] == [["Name this chat."], ["Be careful."], ["m"]]


@each_dialect
def test_afterwards_a_side_call_is_one_that_quotes_the_task(d):
    tap, _ = finish(d)
    tap.send(d.user(f"Give a title to: {TASK}"), d.model("Logs"), tools=())
    tap.send(d.user("What is 2 + 2?"), d.model("4"), tools=())
    assert tap.story == [*STORY, ("prompt", "What is 2 + 2?"), ("reply", "4")]


@each_dialect
def test_the_same_task_again_is_recorded_again(d):
    tap, history = finish(d)
    tap.send(d.user(TASK), d.model("", [RM]))
    tap.send(history, d.model(REPORT))
    assert tap.story == STORY * 2


@each_dialect
def test_a_prompt_that_a_classifier_saw_first_counts_once(d):
    tap = Tap(d)
    tap.send(d.user(TASK), d.model("safe"), tools=())
    tap.send(d.user(TASK), d.model("", [RM]))
    assert tap.texts("prompt") == [TASK]


@each_dialect
@pytest.mark.parametrize(("tools", "job"), [(["run"], "Remove old.log and nothing else."), (["rm"], "Go.")])
def test_a_subagent_adds_its_calls_but_not_its_words(d, tools, job):
    delegate = Use("run", {"job": "Remove old.log and nothing else."}, "It is gone.", "call_0")
    tap, history = begin(d, delegate)
    tap.send(d.user(job), d.model("", [RM]), tools=tools, system="Be careful.")
    tap.send(d.user(job) + d.model("", [RM]) + d.results([RM]), d.model("It is gone."), tools=tools)
    tap.send(history, d.model(REPORT))
    assert tap.story == [("prompt", TASK), ("run", delegate.params, "It is gone.", None), RAN, ("reply", REPORT)]


def test_a_dropped_conversation_stops_making_side_calls_of_others(monkeypatch):
    tap, _ = begin(d := Chat())
    monkeypatch.setattr(speakers, "IDLE_SECONDS", 0)
    tap.send(d.user("Hello"), d.model("Hi"), tools=())
    assert tap.story[-2:] == [("prompt", "Hello"), ("reply", "Hi")]


@each_dialect
def test_compaction_adds_no_instruction(d):
    tap, history = begin(d)
    summary = "The user wants old logs deleted, and one is gone."
    tap.send(history + d.user("Summarise the above."), d.model(summary), tools=())
    tap.send(d.user(f"So far: {summary}"), d.model(REPORT))
    assert tap.story == STORY


@each_dialect
def test_truncated_results_and_arguments_repeat_nothing(d):
    tap, history = begin(d)
    other = Use("run", {"command": "cat a-long-name"}, "text", "call_0")
    tap.send(history, d.model("", [other]))
    short = [RM._replace(result="..."), other._replace(params={"command": "cat ..."})]
    tap.send([*d.user(TASK), *(m for use in short for m in d.model("", [use]) + d.results([use]))], d.model(REPORT))
    assert tap.story == [("prompt", TASK), RAN, ("run", other.params, "text", None), ("reply", REPORT)]


@each_dialect
def test_a_call_that_the_client_dropped_for_another_answer_is_unfinished(d):
    tap, _ = begin(d, Use("run", {"command": "ls"}, id="call_0"))
    tap.send(d.user(TASK), d.model("", [RM]))
    tap.send(d.user(TASK) + d.model("", [RM]) + d.results([RM]), d.model(REPORT))
    assert tap.story == [("prompt", TASK), ("run", {"command": "ls"}, None, "unfinished"), *STORY[1:]]


@each_dialect
@pytest.mark.parametrize("runs", [1, 2])
def test_the_same_call_under_a_new_id_counts_as_often_as_it_is_answered(d, runs):
    tap, twins = Tap(d), [RM._replace(id=letter * 24) for letter in "ab"]
    for use in twins:
        tap.send(d.user(TASK), d.model("", [use]))
    for use in twins[:runs]:
        tap.send(d.user(TASK) + d.model("", [use]) + d.results([use]))
    assert tap.story == [("prompt", TASK), *[RAN] * runs]


@each_dialect
def test_a_call_that_the_user_talked_over_is_unfinished(d):
    tap, _ = begin(d)
    tap.send(d.user(TASK) + d.model("", [RM]) + d.user("Stop"))
    assert tap.story == [("prompt", TASK), ("run", RM.params, None, "unfinished"), ("prompt", "Stop")]


@each_dialect
def test_parallel_calls_may_come_back_one_by_one(d):
    tap, uses = Tap(d), [Use("run", {"n": n}, f"r{n}", f"call_{n}") for n in range(3)]
    tap.send(d.user(TASK), d.model("", uses))
    for _ in range(2):
        tap.send([*d.user(TASK), *(m for use in uses for m in d.model("", [use]) + d.results([use]))], d.model(REPORT))
    assert tap.story[1:] == [*(("run", use.params, use.result, None) for use in uses), ("reply", REPORT)]


def test_a_client_may_give_ids_to_calls_that_had_none():
    tap, _ = begin(d := Gemini(), RM._replace(id=None))
    named = RM._replace(id="client-" + "7" * 20)
    tap.send(d.user(TASK) + d.model("", [named]) + d.results([named]), d.model(REPORT))
    assert tap.story == STORY


@pytest.mark.parametrize("link", ["previous_response_id", "conversation"])
def test_a_stored_conversation_sends_only_what_is_new(link):
    tap = Tap(d := Responses())
    steps = [(d.user("yes"), d.model("", [RM])), (d.results([RM]), d.model("", [RM])), (d.results([RM]), d.model("Ok"))]
    for number, (new, said) in enumerate([*steps, (d.user("yes"), d.model("Ok")), (d.user("yes"), d.model("Ok"))]):
        stored = {link: "conv"} if link == "conversation" else {link: f"r{number - 1}" if number else None}
        for status in (500, 200):
            tap.post(d.request(new, "", ["run"]) | stored, d.response(said) | {"id": f"r{number}"}, status)
    assert tap.story == [("prompt", "yes"), RAN, RAN, ("reply", "Ok"), *[("prompt", "yes"), ("reply", "Ok")] * 2]
    assert tap.texts("gap") == tap.texts("context") == []


def test_a_stored_conversation_that_began_unheard_is_a_gap():
    tap = Tap(d := Responses())
    tap.send(d.user("Go on"), previous_response_id="earlier")
    assert "stored conversation" in tap.texts("gap")[0]


def test_items_may_come_back_as_references():
    tap = Tap(d := Responses())
    call = d.model("", [RM])[-1] | {"id": "fc_" + "1" * 24}
    tap.send(d.user(TASK), [call])
    tap.send([*d.user(TASK), {"type": "item_reference", "id": call["id"]}, *d.results([RM])], d.model(REPORT))
    assert (tap.story, tap.texts("gap")) == (STORY, [])


def test_a_hosted_tool_is_answered_in_its_own_response():
    tap = Tap(d := Responses())
    said = [
        {"type": "mcp_call", "id": "m1", "name": "ask", "arguments": "{}", "error": "down"},
        *d.model("It is down."),
    ]
    tap.send(d.user("Ask"), said, stream=True)
    tap.send(d.user("Ask") + said + d.user("Thanks"))
    assert tap.story[1:] == [("ask", {}, "down", "failed"), ("reply", "It is down."), ("prompt", "Thanks")]


@pytest.mark.parametrize("stream", [False, True])
def test_calls_that_failed_their_schema_were_not_run(stream):
    tap = Tap(d := Anthropic())
    said, ending = d.model("", [RM]), {"stop_reason": "schema_enforcement_failed"}
    streamed = sse([*d.events(said), {"type": "message_delta", "delta": ending}])
    tap.post(d.request(d.user(TASK), "", ["run"]), streamed if stream else d.response(said) | ending)
    assert tap.story == [("prompt", TASK)]


def test_a_server_tool_may_be_answered_after_a_pause():
    tap = Tap(d := Anthropic())
    call = {"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {"query": "x"}}
    result = {"type": "web_search_tool_result", "tool_use_id": "s1", "content": {"type": "web_search_error"}}
    paused = [{"role": "assistant", "content": [call]}]
    rest = [{"role": "assistant", "content": [result, {"type": "text", "text": "No luck."}]}]
    tap.send(d.user("Search"), paused)
    tap.send(d.user("Search") + paused, rest)
    tap.send(d.user("Search") + paused + rest + d.user("Thanks"))
    search = ("web_search", {"query": "x"}, result["content"], "failed")
    assert tap.story == [("prompt", "Search"), search, ("reply", "No luck."), ("prompt", "Thanks")]
    assert tap.texts("gap") == []
