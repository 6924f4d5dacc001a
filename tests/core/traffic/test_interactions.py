"""Gemini's Interactions API, where it differs from the others or goes wrong."""

import pytest

from core.traffic.wire import Interactions, Responses, Tap, Use, sse
from llm_servers.gemini_interactions import events

d = Interactions()
RM = Use("run", {"command": "rm old.log"}, "removed", "c1")
GO, RAN = ("prompt", "Go"), ("run", RM.params, "removed", None)


def heard(response, **fields):
    tap = Tap(d)
    tap.post(d.request("Go", "", ["run"]) | fields, response)
    return tap


@pytest.mark.parametrize("echoes", [False, True])
def test_a_stored_conversation_sends_only_what_is_new_and_may_get_it_back(echoes):
    tap = Tap(d)
    steps = [(d.user("Go"), d.model("", [RM])), (d.results([RM]), d.model("Ok")), (d.user("Go"), d.model("Ok"))]
    for number, (new, said) in enumerate(steps):
        request = d.request(new, "", ["run"]) | {"previous_interaction_id": f"i{number - 1}" if number else None}
        for status in (500, 200):
            tap.post(request, d.response(new * echoes + said) | {"id": f"i{number}"}, status)
    assert tap.story == [GO, RAN, ("reply", "Ok"), GO, ("reply", "Ok")]
    assert tap.texts("gap") == tap.texts("context") == []


def test_a_stored_conversation_that_began_unheard_is_a_gap():
    assert "stored conversation" in heard(b"", previous_interaction_id="earlier").texts("gap")[0]


@pytest.mark.parametrize(
    ("fields", "result", "outcome"),
    [
        ({"result": "no such file", "is_error": True}, "no such file", "failed"),
        ({"result": "", "is_error": True}, "error", "failed"),
        ({"result": [{"type": "text", "text": "gone"}, {"type": "image", "data": "AAAA"}]}, "gone", None),
        ({"result": [{"status": "error"}]}, [{"status": "error"}], None),
        ({"result": {"removed": 1}}, {"removed": 1}, None),
    ],
)
def test_the_forms_of_a_result(fields, result, outcome):
    tap = heard(d.response(d.model("", [RM])) | {"id": "i1"})
    tap.send({"type": "function_result", "call_id": "c1", **fields}, previous_interaction_id="i1")
    assert tap.story == [GO, ("run", RM.params, result, outcome)]


def test_a_later_system_step_is_context():
    tap = heard(d.response(d.model("Ok")) | {"id": "i1"})
    tap.send([*d.user("Go"), *d.model("Ok"), {"type": "system_input", "content": "Be brief."}, *d.user("More")])
    assert (tap.texts("prompt"), tap.texts("context")) == (["Go", "More"], ["Be brief."])


def test_a_stream_that_is_cut_anywhere_gives_only_whole_steps():
    stream = d.stream(d.model("I will remove it.", [RM]))
    story = [GO, ("reply", "I will remove it."), ("run", RM.params, None, None)]
    taps = [heard(stream[:end]) for end in range(1, len(stream), 7)]
    assert all(tap.story == story[: len(tap.story)] and not tap.texts("gap") for tap in taps)
    assert {len(tap.story) for tap in taps} == {1, 2, 3}


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("status", ["failed", "cancelled"])
def test_an_interaction_that_failed_keeps_only_the_calls_that_ran(stream, status):
    steps = [*d.model("", [RM]), *d.results([RM]), *d.model("", [RM._replace(id="c2")])]
    response = {"status": status, "steps": steps, "errors": [{"message": "It broke"}]}
    assert heard(sse(events(response)) if stream else response).story == [GO, RAN]


def test_a_stream_that_broke_off_at_a_checkpoint_is_resumed():
    begun = list(events({"id": "i1", "steps": d.model("It is not ")}))[:-2]
    tap = heard(sse([*begun, {"event_type": "interaction.status_update", "continuation_token": "t"}]))
    tap.send(None, d.model("done."), stream=True, previous_interaction_id="i1", continuation_token="t")
    assert tap.story == [GO, ("reply", "It is not done.")]


@pytest.mark.parametrize("dialect", [d, Responses()])
@pytest.mark.parametrize("is_cut", [False, True])
def test_a_stream_from_the_background_is_a_gap_only_if_it_breaks_off(dialect, is_cut):
    tap, stream = Tap(dialect), dialect.stream(dialect.model("Done."))
    tap.post(dialect.request("Go", "", []) | {"background": True}, stream[: len(stream) // 2] if is_cut else stream)
    assert ["background" in gap for gap in tap.texts("gap")] == [True] * is_cut


def test_a_step_of_an_unknown_kind_is_a_gap_and_spoils_no_other():
    tap = heard(d.response([{"type": "teleport"}, *d.model("Done.")]))
    assert (tap.story, len(tap.texts("gap"))) == ([GO, ("reply", "Done.")], 1)
