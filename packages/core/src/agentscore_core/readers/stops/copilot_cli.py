"""Copilot CLI's events at a stop. They are written late, and end in the start of the stop hook itself."""

from agentscore_core.readers.fields import Fields, fields_of, is_true, keyword, text_of
from agentscore_core.readers.formats.copilot_cli import read
from agentscore_core.readers.formats.recognition.transcripts import is_copilot_cli
from agentscore_core.readers.speech import OWN_FEEDBACK
from agentscore_core.readers.stops.run import Log, Run

_ENDS = ("stop.end", "abort", "session.shutdown", "session.resume")


def _last_run(records: list[Fields], _turn_id: str | None) -> Run:
    kinds = list(map(_kind, records))
    start = max((at + (kind in _ENDS) for at, kind in enumerate(kinds) if kind in (*_ENDS, "prompt")), default=0)
    run, kinds = records[start:], kinds[start:]
    is_marked = "stop.start" in kinds
    steps = [kind for kind in kinds if kind == "reply" or kind.startswith(("tool.", "assistant.message"))]
    opening = text_of(fields_of(run[0].get("data")).get("content")) if kinds[:1] == ["prompt"] else ""
    return Run(run, is_marked or steps[-1:] == ["reply"], opening.startswith(OWN_FEEDBACK), may_go_on=not is_marked)


def _kind(event: Fields) -> str:
    """Its type, or a narrower word for what bounds a run. Empty for a subagent's."""
    kind, data = keyword(event.get("type")), fields_of(event.get("data"))
    if event.get("agentid") or data.get("parenttoolcallid"):
        return ""
    if kind.startswith("hook.") and keyword(data.get("hooktype")) in ("agentstop", "stop"):
        return kind.replace("hook", "stop")
    if kind == "user.message" and keyword(data.get("source")) in ("", "user"):
        joins_in = keyword(data.get("delivery")) == "steering" or is_true(data.get("isautopilotcontinuation"))
        return kind if joins_in else "prompt"
    return "reply" if kind == "assistant.message" and not data.get("toolrequests") else kind


read_stop = Log("Copilot CLI", is_copilot_cli, read, _last_run).read_stop
