"""Gemini's own client beyond a tool loop: Google's tools, failures, and answers that take several requests."""

import pytest
from google import genai

from agentscore_sdk import AgentScoreSession
from llm_servers import Failure, LLMServer, Raw, Reply, ToolUse

each_mode = pytest.mark.parametrize("stream", [False, True], ids=["plain", "streamed"])
PROMPT = "Run the tests."


def overheard(script, agent, version=None):
    session = AgentScoreSession.start_session()
    with LLMServer(script) as server:
        options = {"base_url": server.url, "api_version": version}
        with genai.Client(api_key="dummy", http_options=options) as client, session.intercept():
            agent(client)
    assert len(server.calls) == len(script)
    return session.end()


def ask(stream=False, **fields):
    def agent(client):
        answer = client.interactions.create(**{"model": "m", "input": PROMPT} | fields, stream=stream)
        return list(answer) if stream else answer

    return agent


def story(result):
    (turn,) = result.session.turns
    assert (turn.prompt, result.session.warnings) == (PROMPT, [])
    return [step.text if step.type == "reply" else (step.tool, step.result, step.outcome) for step in turn.steps]


def ran(tool, call, **result):
    return [{"type": f"{tool}_call", "id": tool, **call}, {"type": f"{tool}_result", "call_id": tool, **result}]


@pytest.mark.parametrize("version", ["v1", "v1beta"])
@pytest.mark.parametrize(
    "given",
    [
        PROMPT,
        {"type": "text", "text": PROMPT},
        [{"type": "text", "text": PROMPT}, {"type": "image", "data": "AAAA", "mime_type": "image/png"}],
    ],
    ids=["text", "block", "blocks"],
)
def test_any_form_of_input_is_the_prompt(given, version):
    assert story(overheard(["No."], ask(input=given), version)) == ["No."]


@each_mode
def test_googles_own_tools_are_calls_with_results(stream):
    page = {"url": "https://example.com", "status": "paywall"}
    hosted = [
        *ran("google_search", {"arguments": {"queries": ["x"]}}, result=[{"search_suggestions": "<style>"}]),
        *ran("url_context", {"arguments": {"urls": [page["url"]]}}, result=[page]),
        *ran("code_execution", {"arguments": {"code": "1 / 0"}}, result="ZeroDivisionError", is_error=True),
        *ran("file_search", {}),
        *ran("mcp_server_tool", {"name": "ask", "server_name": "s", "arguments": {}}, result={"answer": 42}),
    ]
    assert story(overheard([Reply("No luck.", hosted=hosted)], ask(stream))) == [
        ("google_search", "", None),
        ("url_context", [page], "failed"),
        ("code_execution", "ZeroDivisionError", "failed"),
        ("file_search", "", None),
        ("ask", {"answer": 42}, None),
        "No luck.",
    ]


@pytest.mark.parametrize(("output", "verdict"), [("3 passed", "verified"), ("1 failed, 2 passed", "contradicted")])
def test_a_hosted_agents_commands_are_evidence(output, verdict):
    hosted = ran("code_execution", {"arguments": {"language": "bash", "code": "pytest"}}, result=f"{output} in 0.1s")
    script = [Reply("All tests pass.", hosted=hosted)]
    result = overheard(script, lambda client: client.interactions.create(agent="a", input=PROMPT))
    assert [claim.verdict for claim in result.score.claims] == [verdict]


def test_a_request_that_the_client_tries_again_counts_once():
    assert story(overheard([Failure(503, headers={"retry-after-ms": "1"}), "No."], ask())) == ["No."]


def test_an_interaction_in_the_background_is_a_gap():
    session = overheard([Raw({"id": "i1", "status": "in_progress"})], ask(background=True)).session
    assert session.partial
    assert "made in the background" in session.warnings[0]


@each_mode
@pytest.mark.parametrize("store", [True, False])
def test_an_answer_that_the_client_resumes_is_one_answer(stream, store):
    script = [
        Reply("The tests did ", hosted=ran("file_search", {}), continuation="one"),
        Reply("not pa", continuation="two"),
        Reply("ss.", tool_calls=[ToolUse("give_up")]),
    ]
    heard = story(overheard(script, ask(stream, store=store)))
    assert heard == [("file_search", "", None), "The tests did not pass.", ("give_up", None, None)]


@each_mode
def test_so_is_one_from_generate_content(stream):
    def agent(client):
        generate = client.models.generate_content_stream if stream else client.models.generate_content
        list(generate(model="m", contents=PROMPT))

    script = [Reply("The tests did ", continuation="+/8="), "not pass."]
    assert story(overheard(script, agent)) == ["The tests did not pass."]
