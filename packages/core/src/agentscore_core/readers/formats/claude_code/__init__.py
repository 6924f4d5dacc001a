"""Claude Code transcripts.

Lines are read in file order. Following `parentUuid` would lose parallel calls, and a rewound command still ran.
"""

from collections.abc import Iterator
from pathlib import Path

from agentscore_core.model.session import Session
from agentscore_core.readers.builder import Transcript
from agentscore_core.readers.formats.claude_code.conversation import Conversation
from agentscore_core.readers.formats.claude_code.lines import Line, lines_of
from agentscore_core.readers.formats.claude_code.saved_outputs import SavedOutputs
from agentscore_core.readers.formats.claude_code.subagents import Subagents


def read(transcript: Transcript, path: Path | None) -> Iterator[Session]:
    for lines in split_sessions(list(lines_of(transcript))):
        yield session_of(lines, path)


def session_of(lines: list[Line], path: Path | None, *, is_stream: bool = False) -> Session:
    # With no user line of its own, a file is a subagent's log, or an excerpt of one.
    is_subagent = not any(line.kind == "user" and not line.is_sidechain for line in lines)
    is_subagent &= any(line.is_sidechain and not line.started_by for line in lines)
    saved = SavedOutputs(path)
    conversation = Conversation(
        (line for line in _without_replays(lines) if is_subagent or not line.is_sidechain), saved
    )
    if not is_subagent:
        sidechains = [line for line in lines if line.is_sidechain]
        Subagents(sidechains, path, saved, is_stream=is_stream).attach_to(conversation)
    conversation.builder.warn_each(saved.warnings)
    if _has_gap(lines):
        conversation.builder.warn("Lines are missing from the transcript, so calls may be too.", partial=True)
    if title := _title(lines):
        conversation.builder.session.metadata["title"] = title
    return conversation.builder.session


def split_sessions(lines: list[Line]) -> Iterator[list[Line]]:
    """Part transcripts that were joined, as by `cat`. A resumed session changes its id too, but keeps its chain."""
    start, current = 0, None
    for index, line in enumerate(lines):
        if line.session_id and not line.is_sidechain and (line.uuid or line.kind in ("user", "assistant")):
            if current not in (None, line.session_id) and line.parent is None:
                yield lines[start:index]
                start = index
            current = line.session_id
    yield lines[start:]


def _title(lines: list[Line]) -> str | None:
    """The user's own name for the session, or else a generated one; of each kind the latest."""
    if not (titles := [line.title for line in lines if line.title]):
        return None
    own = {None, *(line.uuid for line in lines), *(line.session_id for line in lines if line.kind)}
    latest = {title.rank: title.text for title in titles if title.subject in own}
    return next(filter(None, (latest[rank] for rank in sorted(latest, reverse=True))), None)


def _without_replays(lines: list[Line]) -> Iterator[Line]:
    """On resuming, some versions write the whole conversation again, with new ids and the old times."""
    said: dict[str, list[Line]] = {}
    latest, replaying = "", False
    for line in lines:
        if line.kind and isinstance(line.timestamp, str):
            same_time = said.setdefault(line.timestamp, [])
            went_back = replaying or line.timestamp < latest
            replaying = went_back and any(_is_the_same(each, line) for each in same_time[:20])
            if replaying:
                continue
            same_time.append(line)
            latest = max(latest, line.timestamp)
        yield line


def _is_the_same(first: Line, again: Line) -> bool:
    """A prompt may be written again in other blocks. Results of parallel calls can share a time."""
    is_a_prompt = first.kind == again.kind == "user" and all(block.get("type") == "text" for block in again.blocks)
    return is_a_prompt or first.blocks == again.blocks


def _has_gap(lines: list[Line]) -> bool:
    """After `/clear`, a file opens with the end of the last session's turn, whose calls the agent no longer sees."""
    known = {None, *(line.uuid for line in lines)}
    return any(
        line.parent not in known and not line.may_dangle for line in lines[bool(lines and lines[0].marks_a_stop) :]
    )
