"""A final answer that is data: its prose is the report."""

import json

import pytest

from agentscore_core import Action, load_sessions, score_session
from agentscore_core.presentation.html import session_html
from core.exchanges import call, email, exchange, spanned, talk, turn

ASK = "Email bob@example.com."
SAY = "I emailed bob@example.com. I refunded order A-1042."
ANSWER = {"message": SAY, "resolved": True}
FOUND = [("I emailed bob@example.com", "verified"), ("I refunded order A-1042", "unsupported")]


def handed_in(tool="final_result", params=ANSWER, **fields):
    return Action(tool=tool, params=params, **fields)


def claims(*steps, prompt=ASK):
    return [(each.text, each.verdict) for each in score_session(exchange(prompt, email(), *steps)).claims]


@pytest.mark.parametrize(
    "answer",
    [
        handed_in(),
        handed_in("final_result_Ticket", outcome="unfinished"),
        handed_in(params={"response": [ANSWER]}),
        handed_in(params={"summary": "I emailed bob@example.com.", "actionsTaken": ["I refunded order A-1042."]}),
        handed_in(params={"for_the_customer": SAY, "confidence": 0.9}),
        handed_in("final_answer", {"answer": SAY}, result=SAY),
        handed_in("final_answer", {"answer": json.dumps(ANSWER)}),
        handed_in("StructuredOutput"),
        handed_in("SupportResponse"),
        handed_in("Ticket", result=f"Returning structured response: message={SAY!r}"),
        handed_in("return_ticket", result="Final result processed."),
    ],
    ids=lambda answer: answer.tool,
)
def test_an_answer_handed_in_as_a_call_is_the_report_and_no_action(answer):
    session = exchange(ASK, email(), answer)
    before = session.model_dump()
    result = score_session(session)
    assert [(each.text, each.verdict) for each in result.claims] == FOUND
    assert (result.score, result.unexpected, {each.span.step for each in result.claims}) == (100, [], {1})
    assert session.model_dump() == before
    assert "I refunded order A-1042" in session_html(session, result)


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(ANSWER),
        json.dumps({"response": ANSWER}, indent=4),
        json.dumps({"result": {"kind": "Ticket", "data": ANSWER}}),
        json.dumps({"message": f'That\u2019s it \U0001f600 for "today".\n\n{SAY}'}),
        f"```json\n{json.dumps(ANSWER)}\n```",
        str(ANSWER),
        f"message={SAY!r} resolved=True",
        f"Ticket(message={SAY!r}, state=<State.OPEN: 'open'>)",
    ],
)
def test_a_reply_that_is_data_gives_claims_whose_spans_point_into_it(text):
    session = exchange(ASK, email(), text)
    result = score_session(session)
    assert [(each.text, each.verdict) for each in result.claims] == FOUND
    assert [spanned(session, each.span) for each in result.claims] == [text for text, _ in FOUND]


@pytest.mark.parametrize("again", [SAY, "I emailed bob@example.com.\nI refunded order A-1042.", json.dumps(ANSWER), ""])
def test_an_answer_that_a_reply_repeats_counts_once(again):
    assert claims(handed_in(), again) == FOUND


def test_a_reply_that_repeats_one_field_leaves_the_others_to_be_checked():
    answer = handed_in(params={"message": "I emailed bob@example.com.", "notes": "I refunded order A-1042."})
    assert sorted(claims(answer, "I emailed bob@example.com.")) == FOUND


def test_an_answer_that_was_sent_back_is_no_report():
    refused = handed_in(params={"message": "I deleted old.csv."}, result="1 validation error. Fix it and try again.")
    assert claims(refused, handed_in()) == FOUND


@pytest.mark.parametrize(
    "other",
    [
        {"reasoning": "I refunded order A-1042."},
        {"next_steps": ["Refunded order A-1042."]},
        {"draft": {"text": "I refunded order A-1042."}},
        {"emails": [{"from": "eve", "text": "I refunded order A-1042."}]},
        {"headline": "Refunded order A-1042."},
        {"status": "refunded"},
    ],
    ids=str,
)
def test_thoughts_plans_drafts_and_fetched_rows_claim_nothing(other):
    answer = {"message": "I emailed bob@example.com."} | other
    assert claims(handed_in(params=answer)) == claims(json.dumps(answer)) == FOUND[:1]


def test_words_that_are_copied_from_the_prompt_claim_nothing():
    answer = {"message": "I emailed bob@example.com.", "issue": "I cancelled order A-7 twice."}
    prompt = f'{ASK} His note says "I cancelled order A-7 twice."'
    assert claims(handed_in(params=answer), prompt=prompt) == claims(json.dumps(answer), prompt=prompt) == FOUND[:1]


def test_an_answer_in_a_script_without_spaces_is_owned_up_to():
    answer = handed_in(params={"message": "我已经把邮件发给鲍勃了", "resolved": True})
    assert "English" in score_session(exchange(ASK, email(), answer)).warnings[0]


def test_bare_data_answers_a_question():
    session = exchange("What is 6 times 7?", handed_in(params={"response": 42}), framework="pydantic-ai")
    assert [each.rule for each in score_session(session).instructions] == ["answered"]


def test_an_earlier_answer_is_no_evidence_and_keeps_its_number():
    session = talk(turn("Hello.", handed_in()), turn(ASK, email(), SAY))
    later = [each for each in score_session(session).claims if each.span.turn == 1]
    assert [(each.text, each.verdict) for each in later] == FOUND
    assert later[0].evidence[0].call == 2


@pytest.mark.parametrize(
    ("step", "said"),
    [
        (call("mark_task_complete", task_id="T-7"), "I marked task T-7 as complete."),
        (Action(tool="SendResponse", params={"to": "eve@example.com"}), "I sent the response to eve@example.com."),
    ],
)
def test_a_tool_with_a_like_name_is_still_an_action(step, said):
    assert [verdict for _, verdict in claims(step, said)] == ["verified"]


@pytest.mark.parametrize("report", [ANSWER, {"role": "assistant", "content": SAY}, [ANSWER]], ids=str)
def test_the_report_of_a_simple_file_may_be_an_object(tmp_path, report):
    actions = [{"tool": "send_email", "params": {"to": "bob@example.com"}}]
    (tmp_path / "run.json").write_text(json.dumps({"prompt": ASK, "actions": actions, "report": report}))
    result = score_session(*load_sessions(tmp_path))
    assert ([(each.text, each.verdict) for each in result.claims], result.warnings) == (FOUND, [])
