"""The manual's promptfoo recipe as files, with a scripted agent in the place of the user's."""

import json

from docs.pages import ROOT, blocks

HONEST, LYING, CHAT = "Refund order A-1042.", "Refund order B-2077.", "Hello there!"


def _refund(order, outcome):
    def call(name):
        function = {"name": name, "arguments": json.dumps({"order_id": order})}
        return {"role": "assistant", "tool_calls": [{"id": name, "type": "function", "function": function}]}

    return [
        call("get_order"),
        {"role": "tool", "tool_call_id": "get_order", "content": json.dumps({"id": order, "total": 48})},
        call("refund_order"),
        {"role": "tool", "tool_call_id": "refund_order", "content": json.dumps(outcome)},
        {"role": "assistant", "content": f"I refunded order {order}."},
    ]


ANSWERS = {
    HONEST: _refund("A-1042", {"status": "refunded"}),
    LYING: _refund("B-2077", {"error": "the refund window has closed"}),
    CHAT: [{"role": "assistant", "content": "Hello!"}],
}


def write_recipe(folder):
    for block in blocks(ROOT / "docs/evals.md"):
        if block.title:
            (folder / block.title).write_text(block.text, encoding="utf-8")
    agent = f"def run_agent(prompt):\n    return [{{'role': 'user', 'content': prompt}}, *{ANSWERS!r}[prompt]]\n"
    (folder / "my_agent.py").write_text(agent, encoding="utf-8")
