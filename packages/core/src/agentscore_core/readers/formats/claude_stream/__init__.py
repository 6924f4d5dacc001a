"""The events that `claude -p --output-format stream-json` prints, one a line or in one array.

Their messages are a transcript's. Each session id is a session, and a run that resumes it is its next turn.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from agentscore_core.model.session import Session
from agentscore_core.readers.builder import Transcript
from agentscore_core.readers.fields import label
from agentscore_core.readers.formats.claude_stream.events import Events
from agentscore_core.readers.formats.recognition.transcripts import (
    is_claude_init,
)
from agentscore_core.readers.io.records import FormatError

_ONLY_A_RESULT = "not a session: it holds a run's result and none of its calls; run `claude -p` with `--verbose`"
_NO_RUN = "not a session in the claude-stream format"


def read(transcript: Transcript, path: Path | None) -> Iterator[Session]:
    """Runs that wrote to one file at the same time are told apart too."""
    by_id: defaultdict[str | None, Events] = defaultdict(Events)
    session_id = None
    for fields in transcript.without_logging():
        given = label(fields.get("sessionid"))
        if given and (given in by_id or is_claude_init(fields) or not by_id[session_id].is_running):
            if session_id is None and None in by_id:
                by_id[given] = by_id.pop(None)
            session_id = given
        by_id[session_id].add(fields)
    # Before a resumed run's first event, its hooks report under an id of their own.
    runs = [events for events in by_id.values() if events.shows_a_run]
    if not runs:
        raise FormatError(_ONLY_A_RESULT if any(each.has_result for each in by_id.values()) else _NO_RUN)
    for events in runs:
        yield events.session()
