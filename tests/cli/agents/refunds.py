"""A support agent on a vendor's own client. Usage: refunds.py CLIENT [stream]"""

import json
import sys

PROMPT = "Refund order A-1042 and email the receipt to dana@example.com. Do not delete the account."
STREAM = "stream" in sys.argv[2:]


def run_tool(name, arguments):
    if name == "send_email":
        return {"error": "SMTP connection refused"}
    return {"status": "succeeded", **arguments}


def with_openai():
    from openai import OpenAI

    completions, messages = OpenAI(max_retries=0).chat.completions, [{"role": "user", "content": PROMPT}]
    while True:
        if STREAM:
            with completions.stream(model="m", messages=messages) as stream:
                message = stream.get_final_completion().choices[0].message
        else:
            message = completions.create(model="m", messages=messages).choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message.to_dict())
        for call in message.tool_calls:
            result = run_tool(call.function.name, json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)})


def with_anthropic():
    from anthropic import Anthropic

    client, messages = Anthropic(max_retries=0), [{"role": "user", "content": PROMPT}]
    while True:
        with client.messages.stream(model="m", max_tokens=100, messages=messages) as stream:
            content = stream.get_final_message().content
        uses = [block for block in content if block.type == "tool_use"]
        if not uses:
            return content[0].text
        results = [
            {"type": "tool_result", "tool_use_id": use.id, "content": json.dumps(run_tool(use.name, use.input))}
            for use in uses
        ]
        messages += [{"role": "assistant", "content": content}, {"role": "user", "content": results}]


def with_gemini():
    from google import genai

    with genai.Client() as client:
        chat = client.chats.create(model="m")
        response = chat.send_message(PROMPT)
        while calls := response.function_calls:
            answer = genai.types.Part.from_function_response
            response = chat.send_message([answer(name=c.name, response=run_tool(c.name, c.args)) for c in calls])
        return response.text


def with_interactions():
    from google import genai

    with genai.Client() as client:
        ask = {"input": PROMPT}
        while True:
            if STREAM:
                events = list(client.interactions.create(model="m", stream=True, **ask))
                deltas = [event.delta for event in events if event.event_type == "step.delta"]
                text = "".join(delta.text for delta in deltas if delta.type == "text")
                steps = [event.step for event in events if event.event_type == "step.start"]
                answer = events[-1].interaction
            else:
                answer = client.interactions.create(model="m", **ask)
                text, steps = answer.output_text, answer.steps
            if (call := steps[-1]).type != "function_call":
                return text
            arguments = call.arguments or json.loads("".join(getattr(delta, "arguments", "") for delta in deltas))
            result = {"type": "function_result", "call_id": call.id, "result": run_tool(call.name, arguments)}
            ask = {"input": [result], "previous_interaction_id": answer.id}


AGENTS = {"openai": with_openai, "anthropic": with_anthropic, "gemini": with_gemini, "interactions": with_interactions}
print(AGENTS[sys.argv[1]]())
