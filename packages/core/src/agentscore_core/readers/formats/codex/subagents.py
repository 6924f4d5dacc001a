"""Attaching each subagent's rollout to the call that spawned it."""

from pathlib import Path

from agentscore_core.model.session import Action
from agentscore_core.readers.builder import Transcript
from agentscore_core.readers.formats.codex.layout import find_rollout
from agentscore_core.readers.formats.codex.rollout import Rollout, rollouts_in
from agentscore_core.readers.io.compression import records_in
from agentscore_core.readers.io.records import FormatError

_MAX_DEPTH = 8


def attach_subagents(main: Rollout, path: Path | None) -> None:
    taken = {main.header.thread_id}
    waiting = [(main, path, 0)]
    while waiting:
        parent, near, depth = waiting.pop()
        for thread_id, call in parent.results.spawned.items():
            file = find_rollout(thread_id, near) if near and thread_id not in taken and depth < _MAX_DEPTH else None
            taken.add(thread_id)
            if file and (child := _load(file)):
                _drop_inherited_calls(child, parent)
                call.subagent = child.builder.session
                waiting.append((child, file, depth + 1))
                if call.subagent.partial:
                    main.builder.note_incomplete_subagent()
        calls = (*parent.builder.session.actions(), *parent.results.spawned.values())
        if any(map(lacks_its_log, calls)):
            main.builder.note_absent_subagent()


def lacks_its_log(call: Action) -> bool:
    return call.tool == "spawn_agent" and call.subagent is None and call.outcome not in ("failed", "denied")


def _load(path: Path) -> Rollout | None:
    try:
        with records_in(path) as records:
            transcript = Transcript(records)
            rollout = next(rollouts_in(transcript))
    except (OSError, FormatError):
        return None
    transcript.annotate(rollout.builder.session)
    return rollout if rollout.header.thread_id else None


def _drop_inherited_calls(child: Rollout, parent: Rollout) -> None:
    """An older subagent that was forked replays its parent's calls, with no mark of where its own begin."""
    if not child.header.is_fork or child.header.own_history_start:
        return
    inherited = parent.results.by_id
    for turn in child.builder.session.turns:
        turn.steps = [step for step in turn.steps if not (isinstance(step, Action) and step.id in inherited)]
    child.results.spawned = {key: call for key, call in child.results.spawned.items() if call.id not in inherited}
