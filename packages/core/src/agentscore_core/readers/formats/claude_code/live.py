"""A transcript at the moment when the agent stops. Claude Code writes it late, so its end may be missing.

Lines are written in order, so a file that ends in the last reply holds every call too.
"""

from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from agentscore_core.model.session import Action, Reply, Session
from agentscore_core.readers.builder import Transcript
from agentscore_core.readers.calls import call_of
from agentscore_core.readers.fields import label, text_of
from agentscore_core.readers.formats.claude_code import session_of, split_sessions
from agentscore_core.readers.formats.claude_code.content import is_call, is_result
from agentscore_core.readers.formats.claude_code.conversation import Conversation, is_own_feedback
from agentscore_core.readers.formats.claude_code.lines import Line, is_speech, lines_of
from agentscore_core.readers.formats.claude_code.results import INTERRUPTION
from agentscore_core.readers.formats.claude_code.saved_outputs import SavedOutputs
from agentscore_core.readers.formats.claude_code.spoken_calls import text_sent
from agentscore_core.readers.io.records import FormatError, read_records, tidy

# The agent doesn't answer these, so the prompt that it did answer is still to be written.
_UNANSWERED = (INTERRUPTION, "<local-command-", "<bash-input", "<bash-std")


@dataclass(frozen=True, slots=True)
class Stop:
    session: Session
    new_steps: int  # how many of the session's last steps were taken since the agent was last set going
    holds_the_reply: bool  # if not, the reply was added, and the calls just before it may be missing too
    was_sent_back: bool
    may_go_on: bool = False  # nothing shows that the text which ends the file is the last


def read_stop(path: Path, last_reply: str, prompt_id: str | None = None) -> Stop | None:
    """None if more than the last reply is plainly missing. Raises `OSError` or `FormatError`."""
    with path.open("rb") as stream:
        transcript = Transcript(read_records(stream))
        *_, written = split_sessions(list(lines_of(transcript)))
    if not written and not transcript.is_torn and path.stat().st_size:
        raise FormatError("not a Claude Code transcript")
    lines = None if transcript.is_torn else _up_to_the_reply(written, tidy(last_reply))
    if lines is None or not _is_answered(latest := _since_the_last_stop(lines)):
        return None
    prompts = {line.prompt_id for line in written if line.prompt_id}
    if lines is not written and prompt_id and prompts and prompt_id not in prompts:
        return None
    session = session_of(lines, path)
    transcript.annotate(session)
    steps = [step for turn in Conversation(latest, SavedOutputs(None)).builder.session.turns for step in turn.steps]
    started = {step.id for step in steps if isinstance(step, Action)}
    if any(call.id in started and _subagent_lags(call) for call in session.actions()):
        session.partial = True
    return Stop(session, len(steps), lines is written, is_own_feedback(_text(latest[0])), not last_reply.strip())


def _up_to_the_reply(lines: list[Line], reply: str) -> list[Line] | None:
    """The lines themselves if they end in the reply; a copy that does, if only the reply is missing."""
    spoken = _spoken(lines)
    if not spoken:
        return None
    closing = list(takewhile(is_speech, reversed(spoken)))[::-1]
    written, wanted = _squeezed("".join(map(_text, closing))), _squeezed(reply)
    last_words = written or _squeezed(_closing_message(spoken))
    if last_words and last_words.endswith(wanted):
        return lines
    has_stopped = any(line.marks_a_stop for line in takewhile(lambda line: line is not spoken[-1], reversed(lines)))
    if not wanted or not wanted.startswith(written) or has_stopped or _text(spoken[-1]).startswith(_UNANSWERED):
        return None
    begun = set(map(id, closing))
    kept = [replace(line, blocks=[]) if id(line) in begun else line for line in lines]
    return [*kept, Line(kind="assistant", blocks=[{"type": "text", "text": reply}])]


def _closing_message(spoken: list[Line]) -> str:
    """What the agent said in a call, if it stopped once that had its result."""
    calls = (call_of(block) for line in spoken[-2:-1] for block in line.blocks if is_call(block))
    said = [text_sent(call) for call in calls if call]
    return said[-1] if said and any(map(is_result, spoken[-1].blocks)) else ""


def _since_the_last_stop(lines: list[Line]) -> list[Line]:
    """A prompt sets the agent going, and so does a notification or a hook's feedback that follows a reply."""
    spoken = _spoken(lines)
    for at in reversed(range(1, len(spoken))):
        line = spoken[at]
        joins_in = line.is_injected or line.is_queued or line.is_summary
        is_message = line.kind == "user" and not any(map(is_result, line.blocks))
        if is_message and (is_speech(spoken[at - 1]) or not joins_in):
            return spoken[at:]
    return spoken


def _is_answered(lines: list[Line]) -> bool:
    """Whether each call has its result and each result its call. A quick tool's result may be written first."""
    blocks = [block for line in lines for block in line.blocks]
    calls = {label(block.get("id")) for block in blocks if is_call(block)}
    return calls == {label(block.get("tooluseid")) for block in blocks if is_result(block)}


def _subagent_lags(call: Action) -> bool:
    """A subagent that has finished ends in a reply too, or in the data that it was asked for."""
    if call.subagent is None or call.outcome != "ok" or (call.tool == "Workflow" and not call.subagent.turns):
        return False
    steps = call.subagent.turns[-1].steps if call.subagent.turns else []
    return not (steps and (isinstance(steps[-1], Reply) or steps[-1].tool == "StructuredOutput"))


def _spoken(lines: list[Line]) -> list[Line]:
    return [line for line in lines if line.kind and not line.is_sidechain]


def _text(line: Line) -> str:
    return text_of([block for block in line.blocks if not is_result(block)]).strip()


def _squeezed(text: str) -> str:
    return "".join(text.split())
