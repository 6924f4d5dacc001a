"""Codex CLI rollouts: bare Responses items, items wrapped among events, and the paginated form of those.

Lines are read in file order, so what was compacted, rolled back or replayed by a fork counts: it still ran.
"""

from collections.abc import Iterator
from pathlib import Path

from agentscore_core.model.session import Session
from agentscore_core.readers.builder import Transcript
from agentscore_core.readers.formats.codex.layout import belongs_to_another_log
from agentscore_core.readers.formats.codex.rollout import rollouts_in
from agentscore_core.readers.formats.codex.subagents import attach_subagents

__all__ = ["belongs_to_another_log", "read"]


def read(transcript: Transcript, path: Path | None) -> Iterator[Session]:
    for rollout in rollouts_in(transcript):
        attach_subagents(rollout, path)
        yield rollout.builder.session
