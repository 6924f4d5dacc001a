"""What an agent said to the user in a turn: its replies, and a final answer that it handed in as a call."""

import json

from agentscore_core.engine.text.structured import passages_in, prose_in_place
from agentscore_core.model.answer_calls import is_answer
from agentscore_core.model.session import Action, Reply, Turn
from agentscore_core.support.patterns import regex

_MOST_PASSAGES = 200  # that are looked for in a reply or a prompt
_PADDING = regex(r"(?<=\S) +")


def end_of_work(turn: Turn) -> int:
    """The index of the turn's last call that is no answer, or -1."""
    steps = turn.steps
    calls = (at for at in reversed(range(len(steps))) if isinstance(step := steps[at], Action) and not is_answer(step))
    return next(calls, -1)


def said_in(turn: Turn) -> dict[int, str]:
    """The texts by the index of their step, in order. A reply that is data keeps its length and its prose."""
    said = {at: step.text for at, step in enumerate(turn.steps) if isinstance(step, Reply)}
    prompt, end = turn.prompt or "", end_of_work(turn)
    for at, text in said.items():
        if at > end and (passages := passages_in(text)):
            own = [each for n, each in enumerate(passages) if n > _MOST_PASSAGES or not _holds(prompt, each.text)]
            said[at] = prose_in_place(text, own) if own else text
    # An earlier answer was sent back to the model, to be put right.
    answers = [(at, step) for at, step in enumerate(turn.steps) if isinstance(step, Action) and is_answer(step)]
    if answers and answers[-1][1].outcome not in ("failed", "denied"):
        at, call = answers[-1]
        repeated = " ".join(word for later, text in said.items() if later > at for word in text.split())
        if text := _answer_text(call, prompt, repeated):
            return dict(sorted({**said, at: text}.items()))
    return said


def last_said(turn: Turn) -> str:
    return next(reversed(said_in(turn).values()), "")


def _answer_text(call: Action, prompt: str, repeated: str) -> str:
    """Without what the agent copied from the prompt, and what a reply after it says again."""
    try:
        data = json.dumps(call.params, ensure_ascii=False, default=str, skipkeys=True)
    except (ValueError, RecursionError):
        return ""
    lone = next(iter(call.params.values())) if len(call.params) == 1 else None
    if isinstance(lone, str):
        texts = [each.text for each in passages_in(lone)] or [lone]
    else:
        texts = [_PADDING.sub(" ", each.text) for each in passages_in(data)]
    if not texts:  # Bare data makes no claim, and still answers a question.
        return data if call.params and not repeated else ""
    known = f"{repeated}\n{prompt}" if len(texts) > 1 else repeated
    return "\n\n".join(text.strip() for n, text in enumerate(texts) if n > _MOST_PASSAGES or not _holds(known, text))


def _holds(whole: str, part: str) -> bool:
    return " ".join(part.split()) in whole
