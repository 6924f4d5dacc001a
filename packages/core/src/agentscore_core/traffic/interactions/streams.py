"""From the events of a stream to the interaction that they spell out."""

from dataclasses import dataclass, field
from typing import Any

from agentscore_core.readers.fields import items_of
from agentscore_core.traffic.bodies import is_whole_json
from agentscore_core.traffic.interactions.steps import Json


@dataclass(slots=True)
class _Step:
    fields: Json
    texts: list[str] = field(default_factory=list)
    arguments: list[str] = field(default_factory=list)
    output: list[str] = field(default_factory=list)
    is_stopped: bool = False

    def add(self, delta: Json) -> None:
        kind = delta.get("type")
        if kind == "text":
            self.texts.append(delta.get("text") or "")
        elif kind == "arguments_delta":
            self.arguments.append(delta.get("arguments") or "")
        elif kind == self.fields.get("type"):  # A tool that Google runs sends the step's own fields.
            self.fields |= {name: value for name, value in delta.items() if value is not None}
            if isinstance(delta.get("result"), str):
                self.output.append(delta["result"])

    def joined(self) -> Json:
        content = [*items_of(self.fields.get("content")), "".join(self.texts)]
        pieces = {"arguments": "".join(self.arguments), "result": "".join(self.output)}
        return self.fields | {"content": content} | {name: text for name, text in pieces.items() if text}


def interaction_in(events: list[Any]) -> Json:
    """Its status is `in_progress` if the stream broke off, and it has a token only if it can go on from there."""
    interaction: Json = {"status": "in_progress", "continuation_token": None}
    steps: dict[int, _Step] = {}
    for event in filter(None, events):
        kind = event.get("event_type") or ""
        interaction["continuation_token"] = event.get("continuation_token")
        if kind == "step.start":
            steps[event.get("index", 0)] = _Step(event["step"])
        elif kind == "step.delta":
            steps[event.get("index", 0)].add(event["delta"])
        elif kind == "step.stop":
            steps[event.get("index", 0)].is_stopped = True
        elif kind.startswith("interaction."):
            interaction |= event.get("interaction") or {"status": event.get("status") or interaction["status"]}
    has_all_text = interaction["continuation_token"] or interaction["status"] not in ("in_progress", "failed")
    whole = (
        step.joined()
        for step in steps.values()
        if step.is_stopped or interaction["status"] in ("completed", "requires_action") or (has_all_text and step.texts)
    )
    return interaction | {"steps": interaction.get("steps") or [s for s in whole if is_whole_json(s.get("arguments"))]}
