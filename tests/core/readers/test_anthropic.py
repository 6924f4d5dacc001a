def user(*blocks):
    return {"role": "user", "content": list(blocks)}


def assistant(*blocks):
    return {"role": "assistant", "content": list(blocks)}


def text(words, **more):
    return {"type": "text", "text": words, **more}


def use(identifier, name="get_weather", kind="tool_use"):
    return {"type": kind, "id": identifier, "name": name, "input": {"city": identifier}}


def result(identifier, content, kind="tool_result", **more):
    return {"type": kind, "tool_use_id": identifier, "content": content, **more}


def test_results_are_paired_by_id(session_of):
    answers = user(result("b", "no such city", is_error=True), result("a", [text("sunny"), {"type": "image"}]))
    session = session_of([user(text("Weather?")), assistant(use("a"), use("b"), use("c")), answers])
    assert [(call.result, call.outcome) for call in session.actions()] == [
        ("sunny", None),
        ("no such city", "failed"),
        (None, "unfinished"),
    ]
    assert [turn.prompt for turn in session.turns] == ["Weather?"]


def test_one_message_can_hold_a_result_and_a_prompt(session_of):
    both = user(result("a", "sunny"), text("<system-reminder>Be brief.</system-reminder>And tomorrow?"))
    session = session_of([user(text("Weather?")), assistant(use("a")), both])
    assert [(turn.prompt, turn.context) for turn in session.turns] == [
        ("Weather?", []),
        ("And tomorrow?", ["Be brief."]),
    ]


def test_a_server_tool_is_answered_inside_the_reply_and_citations_are_joined(session_of):
    hits = [{"type": "web_search_result", "title": "Rain", "encrypted_content": "EqgfCio"}]
    reply = assistant(
        {"type": "thinking", "thinking": "I should search."},
        use("a", "web_search", "server_tool_use"),
        result("a", hits, "web_search_tool_result"),
        text("It will "),
        text("rain", citations=[{"url": "https://example.com"}]),
        text("."),
    )
    call, said = session_of([user(text("Weather?")), reply]).turns[0].steps
    assert (call.result, said.text) == ([{"type": "web_search_result", "title": "Rain"}], "It will rain.")


def test_server_tools_fail_by_their_result_type_or_return_code(session_of):
    reply = assistant(
        use("a", "web_search", "server_tool_use"),
        result("a", {"type": "web_search_tool_result_error", "error_code": "unavailable"}, "web_search_tool_result"),
        use("b", "bash_code_execution", "server_tool_use"),
        result("b", {"stdout": "", "stderr": "boom", "return_code": 2}, "bash_code_execution_tool_result"),
    )
    search, run = session_of([user(text("Go")), reply]).actions()
    assert (search.outcome, run.outcome, run.exit_code, run.result) == ("failed", "failed", 2, "boom")


def test_a_response_saved_with_its_request_is_the_last_reply(session_of):
    request = {"system": [text("Never guess.")], "messages": [user(text("Weather?"))]}
    session = session_of({"request": request, "response": {"type": "message", **assistant(text("Sunny."))}})
    assert (session.system_prompt, session.turns[0].steps[0].text) == ("Never guess.", "Sunny.")


def test_a_result_without_its_call_makes_the_session_partial(session_of):
    assert session_of([user(text("Weather?")), user(result("a", "sunny")), assistant(text("Sunny."))]).partial


def test_a_call_without_a_name_is_refused(error_of):
    assert "message 2: a tool call has no name" in error_of([user(text("Go")), assistant(use("a", None))])
