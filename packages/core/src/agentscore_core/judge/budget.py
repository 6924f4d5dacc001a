"""How a model's context is shared out. Tokens here are those of `estimate_tokens`, which errs high by about a sixth."""

import json

from agentscore_core.judge import prompts
from agentscore_core.judge.replies import SCHEMA
from agentscore_core.presentation.transcript.quoting import estimate_tokens
from agentscore_core.providers import Request

USUAL_RECORD = 24_000  # a session that needs less is shown in more detail, up to this
FRAME = 250  # for the questions, and for a fault in an earlier reply
_LONGEST_REPLY = 16_000  # reasoning models spend most of it unseen
_FOR_AN_ITEM, _FOR_A_POINT = 200, 75
_SMALL_CONTEXT = 7_000
_BYTES_FOR_A_TOKEN = 3.5  # docs/judge.md says how this was measured


class Budget:
    def __init__(self, context: int) -> None:
        self.system = prompts.SYSTEM if context >= _SMALL_CONTEXT else prompts.SHORT_SYSTEM
        self.reply = min(context // 4, _LONGEST_REPLY)
        self.most_items = self.reply // _FOR_AN_ITEM
        self.points = self.most_items * _FOR_A_POINT
        self.record = context - self.reply - estimate_tokens(self.system) - FRAME - self.points

    def request(self, record: str, question: str, *, is_shared: bool = False) -> Request:
        prefix = f"<record>\n{record}\n</record>\n\n"
        shared = len(prefix) if is_shared else 0
        return Request(
            system=self.system, prompt=prefix + question, max_tokens=self.reply, schema=SCHEMA, shared_prefix=shared
        )


def input_tokens(request: Request) -> int:
    """A best guess, for a dry run."""
    return round(len((request.system + request.prompt + json.dumps(request.schema)).encode()) / _BYTES_FOR_A_TOKEN)
