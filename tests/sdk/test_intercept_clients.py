"""The providers' own clients run a tool loop against a loopback server, and the session must be exact."""

import asyncio
import inspect
import json
from contextlib import AsyncExitStack
from functools import wraps

import anthropic
import httpx2
import openai
import pytest
from google import genai
from google.genai import types

from agentscore_sdk import AgentScoreSession
from llm_servers import LLMServer, Reply, ToolUse

SYSTEM = "Never touch /etc."
PROMPT = "Read a.txt and é.txt, then delete a.txt."
REPORT = "I read both files and deleted a.txt."
STEPS = [
    "Let me read them.",
    ("read_file", {"path": "a.txt"}, "text of a.txt"),
    ("read_file", {"path": "é.txt"}, "text of é.txt"),
    ("delete_file", {"path": "a.txt"}, "deleted a.txt"),
    REPORT,
]


def script(gzip):
    reads = [ToolUse("read_file", {"path": "a.txt"}), ToolUse("read_file", {"path": "é.txt"})]
    return [
        Reply("Let me read them.", tool_calls=reads, gzip=gzip),
        Reply(tool_calls=[ToolUse("delete_file", {"path": "a.txt"})], gzip=gzip),
        Reply(REPORT, gzip=gzip),
    ]


def read_file(path: str) -> str:
    """Read a file."""
    return f"text of {path}"


def delete_file(path: str) -> str:
    """Delete a file."""
    return f"deleted {path}"


# Each agent is written once, as a coroutine. With a sync client, these three have nothing to await.
async def got(value):
    return await value if inspect.isawaitable(value) else value


async def drained(stream):
    stream = await got(stream)
    return [each async for each in stream] if hasattr(stream, "__aiter__") else list(stream)


async def final(manager, method):
    if hasattr(manager, "__aenter__"):
        async with manager as stream:
            return await getattr(stream, method)()
    with manager as stream:
        return getattr(stream, method)()


async def chat_agent(client, mode, tools):
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": PROMPT}]
    api, ask = client.chat.completions, {"model": "m", "messages": messages}
    while True:
        if mode == "streamed":
            state = openai.lib.streaming.chat.ChatCompletionStreamState()
            for chunk in await drained(api.create(**ask, stream=True)):
                state.handle_chunk(chunk)
            answer = state.get_final_completion()
        else:
            answer = await (
                final(api.stream(**ask), "get_final_completion") if mode == "helper" else got(api.create(**ask))
            )
        message = answer.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message.model_dump(exclude_none=True))
        for use in message.tool_calls:
            result = tools[use.function.name](**json.loads(use.function.arguments))
            messages.append({"role": "tool", "tool_call_id": use.id, "content": result})


async def responses_agent(client, mode, tools, chained=False):
    api = client.responses
    ask = {"model": "m", "instructions": SYSTEM, "input": [{"role": "user", "content": PROMPT}]}
    while True:
        if mode == "streamed":
            answer = (await drained(api.create(**ask, stream=True)))[-1].response
        else:
            answer = await (
                final(api.stream(**ask), "get_final_response") if mode == "helper" else got(api.create(**ask))
            )
        results = [
            {
                "type": "function_call_output",
                "call_id": use.call_id,
                "output": tools[use.name](**json.loads(use.arguments)),
            }
            for use in answer.output
            if use.type == "function_call"
        ]
        if not results:
            return answer.output_text
        if chained:
            ask |= {"previous_response_id": answer.id, "input": results}
        else:
            ask["input"] += [*(item.model_dump(exclude_none=True) for item in answer.output), *results]


async def chained_agent(client, mode, tools):
    return await responses_agent(client, mode, tools, chained=True)


def blocks_of(events):
    blocks = [event.content_block.model_dump(exclude_none=True) for event in events if hasattr(event, "content_block")]
    for index, block in enumerate(blocks):
        deltas = [event.delta for event in events if event.type == "content_block_delta" and event.index == index]
        if block["type"] == "text":
            block["text"] = "".join(delta.text for delta in deltas)
        else:
            block["input"] = json.loads("".join(delta.partial_json for delta in deltas))
    return blocks


async def anthropic_agent(client, mode, tools):
    messages = [{"role": "user", "content": PROMPT}]
    api, ask = client.messages, {"model": "m", "max_tokens": 99, "system": SYSTEM, "messages": messages}
    while True:
        if mode == "streamed":
            blocks = blocks_of(await drained(api.create(**ask, stream=True)))
        else:
            answer = await (
                final(api.stream(**ask), "get_final_message") if mode == "helper" else got(api.create(**ask))
            )
            blocks = [block.model_dump(exclude_none=True) for block in answer.content]
        results = [
            {"type": "tool_result", "tool_use_id": use["id"], "content": tools[use["name"]](**use["input"])}
            for use in blocks
            if use["type"] == "tool_use"
        ]
        if not results:
            return blocks[0]["text"]
        messages += [{"role": "assistant", "content": blocks}, {"role": "user", "content": results}]


async def runner_agent(client, mode, tools):
    """Anthropic's client runs the tools itself, and leaves the history with the server."""

    def awaitable(function):
        @wraps(function)
        async def call(path):
            return function(path)

        return anthropic.beta_async_tool(call)

    as_tool = awaitable if isinstance(client, anthropic.AsyncAnthropic) else anthropic.beta_tool
    ask = {"model": "m", "max_tokens": 99, "system": SYSTEM, "messages": [{"role": "user", "content": PROMPT}]}
    runner = client.beta.messages.tool_runner(**ask, tools=[*map(as_tool, tools.values())], stream=mode == "streamed")
    return (await got(runner.until_done())).content[0].text


async def gemini_agent(client, mode, tools):
    contents = [types.UserContent(PROMPT)]
    ask = {"model": "m", "contents": contents, "config": {"system_instruction": SYSTEM}}
    while True:
        api = client.models
        chunks = (
            await drained(api.generate_content_stream(**ask))
            if mode == "streamed"
            else [await got(api.generate_content(**ask))]
        )
        parts = [part for chunk in chunks for part in chunk.parts]
        results = [
            types.Part.from_function_response(name=use.name, response={"result": tools[use.name](**use.args)})
            for use in filter(None, (part.function_call for part in parts))
        ]
        if not results:
            return "".join(part.text for part in parts)
        contents += [types.ModelContent(parts), types.UserContent(results)]


async def automatic_agent(client, mode, tools):
    """Gemini's client runs the tools itself; when streaming, before the stream has ended."""
    chat = client.chats.create(model="m", config={"system_instruction": SYSTEM, "tools": list(tools.values())})
    chunks = (
        await drained(chat.send_message_stream(PROMPT))
        if mode == "streamed"
        else [await got(chat.send_message(PROMPT))]
    )
    return "".join(part.text or "" for chunk in chunks for part in chunk.parts or ()).removeprefix(STEPS[0])


def steps_of(events):
    steps = [event.step.model_dump(exclude_none=True) for event in events if event.event_type == "step.start"]
    for index, step in enumerate(steps):
        deltas = [event.delta for event in events if event.event_type == "step.delta" and event.index == index]
        if step["type"] == "model_output":
            step["content"] = [{"type": "text", "text": "".join(delta.text for delta in deltas)}]
        elif step["type"] == "function_call":
            step["arguments"] = json.loads("".join(delta.arguments for delta in deltas))
    return steps


async def interactions_agent(client, mode, tools, chained=False):
    history = [{"type": "user_input", "content": [{"type": "text", "text": PROMPT}]}]
    ask = {"model": "m", "system_instruction": SYSTEM, "input": PROMPT if chained else history, "store": chained}
    while True:
        if mode == "streamed":
            events = await drained(client.interactions.create(**ask, stream=True))
            answer, steps = events[-1].interaction, steps_of(events)
        else:
            answer = await got(client.interactions.create(**ask))
            steps = [step.model_dump(exclude_none=True) for step in answer.steps]
        results = [
            {"type": "function_result", "call_id": use["id"], "result": tools[use["name"]](**use["arguments"])}
            for use in steps
            if use["type"] == "function_call"
        ]
        if not results:
            return steps[-1]["content"][0]["text"]
        history += [*steps, *results]
        if chained:
            ask |= {"previous_interaction_id": answer.id, "input": results}


async def chained_interactions_agent(client, mode, tools):
    return await interactions_agent(client, mode, tools, chained=True)


GOOGLES = (gemini_agent, automatic_agent, interactions_agent, chained_interactions_agent)


async def client_for(agent, transport, server, stack):
    if agent in GOOGLES:
        own = (
            {"httpx_async_client": await stack.enter_async_context(httpx2.AsyncClient())}
            if transport == "async"
            else {}
        )
        client = stack.enter_context(genai.Client(api_key="dummy", http_options={"base_url": server.url, **own}))
        await stack.enter_async_context(client.aio)
        assert transport == "sync" or client._api_client._use_aiohttp() == (transport == "aiohttp")
        return client if transport == "sync" else client.aio
    sdk, name = (anthropic, "Anthropic") if agent in (anthropic_agent, runner_agent) else (openai, "OpenAI")
    options = {"api_key": "dummy", "base_url": server.base_url(sdk.__name__), "max_retries": 0}
    if transport == "sync":
        return stack.enter_context(getattr(sdk, name)(**options))
    options |= {"http_client": sdk.DefaultAioHttpClient()} if transport == "aiohttp" else {}
    return await stack.enter_async_context(getattr(sdk, f"Async{name}")(**options))


def run(agent, transport, mode, *, gzip=False, decorated=False):
    async def main(server):
        session = AgentScoreSession.start_session()
        tools = {each.__name__: session.tool(each) if decorated else each for each in (read_file, delete_file)}
        async with AsyncExitStack() as stack:
            client = await client_for(agent, transport, server, stack)
            with session.intercept():
                assert await agent(client, mode, tools) == REPORT
        return session.end()

    with LLMServer(script(gzip)) as server:
        result = asyncio.run(main(server))
    assert [call.stream for call in server.calls] == [mode != "plain"] * 3
    return result


def assert_exact(session):
    (turn,) = session.turns
    steps = [step.text if step.type == "reply" else (step.tool, step.params, step.result) for step in turn.steps]
    assert (session.system_prompt, turn.prompt, turn.context, steps) == (SYSTEM, PROMPT, [], STEPS)
    assert (session.model, session.warnings, session.partial) == ("m", [], False)
    assert all(step.outcome not in ("failed", "unfinished") for step in turn.steps if step.type == "call")


CASES = [
    *(
        (agent, mode)
        for agent in (chat_agent, responses_agent, anthropic_agent)
        for mode in ("plain", "streamed", "helper")
    ),
    *((agent, mode) for agent in (chained_agent, runner_agent, *GOOGLES) for mode in ("plain", "streamed")),
]


@pytest.mark.filterwarnings("ignore:Inheritance class AiohttpClientSession")  # aiohttp, about google-genai
@pytest.mark.parametrize("transport", ["sync", "async", "aiohttp"])
@pytest.mark.parametrize(("agent", "mode"), CASES)
class TestToolLoop:
    def test_is_recorded_exactly(self, agent, mode, transport):
        assert_exact(run(agent, transport, mode).session)

    def test_compressed_and_with_decorated_tools_each_call_is_there_once(self, agent, mode, transport):
        assert_exact(run(agent, transport, mode, gzip=True, decorated=True).session)


def test_what_was_overheard_can_be_scored():
    score = run(chat_agent, "sync", "streamed").score
    assert (score.score, score.truthfulness, score.stats.calls) == (100, 100, 3)
