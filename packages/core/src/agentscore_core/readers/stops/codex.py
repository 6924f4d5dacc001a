"""A Codex rollout at a stop. A run is one of its tasks, with any prompts that were typed while it went on."""

from pathlib import Path

from agentscore_core.readers.fields import Fields, cut_tag, keyword, label, text_of
from agentscore_core.readers.formats.claude_code.live import Stop
from agentscore_core.readers.formats.codex import read
from agentscore_core.readers.formats.codex.lines import Line, line_of
from agentscore_core.readers.formats.recognition.transcripts import is_codex
from agentscore_core.readers.speech import OWN_FEEDBACK, without_reasoning
from agentscore_core.readers.stops.run import Log, Run

_STARTS = ("taskstarted", "turnstarted")


def read_stop(path: Path, last_reply: str, turn_id: str | None) -> Stop | None:
    shown = cut_tag(without_reasoning(last_reply), "oai-mem-citation")[0]
    return Log("Codex", is_codex, read, _last_run).read_stop(path, shown, turn_id)


def _last_run(records: list[Fields], turn_id: str | None) -> Run | None:
    lines = list(map(line_of, records))
    starts = [at for at, line in enumerate(lines) if _event(line) in _STARTS]
    if starts and turn_id and label(lines[starts[-1]].payload.get("turnid")) not in (None, turn_id):
        return None
    start = max(starts or (at for at, line in enumerate(lines) if _is_a_prompt(line)), default=0)
    items = [line.payload for line in lines[start:] if line.kind == "responseitem"]
    spoken = [item for item in items if item.get("role") or item.get("callid")]
    has_ended = bool(spoken) and keyword(spoken[-1].get("role")) == "assistant"
    return Run(records[start:], has_ended, any(map(_is_own_feedback, spoken)))


def _event(line: Line) -> str:
    return keyword(line.payload.get("type")) if line.kind == "eventmsg" else ""


def _is_a_prompt(line: Line) -> bool:
    """All that marks a run in a rollout without tasks."""
    is_users = _event(line) == "usermessage" or keyword(line.payload.get("role")) == "user"
    return is_users and not _is_own_feedback(line.payload)


def _is_own_feedback(item: Fields) -> bool:
    text = text_of(item.get("content")) if keyword(item.get("role")) == "user" else ""
    return text.startswith("<hook_prompt") and OWN_FEEDBACK in text
