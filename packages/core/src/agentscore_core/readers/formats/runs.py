"""What the event streams of unattended runs share: a turn has a marked end, and seldom a prompt."""

from agentscore_core.model.session import Action, Reply, Turn
from agentscore_core.readers.builder import SessionBuilder

FAILED = "A run ended in an error before the agent had finished."
CUT_SHORT = "The events stop before the end of a run, so the agent had not finished."


class TurnEnds:
    def __init__(self, builder: SessionBuilder) -> None:
        self._builder = builder
        self._ended = 0

    def mark(self, fault: str = "") -> None:
        """The next step opens a turn of its own. `fault` says why this one ended early, if it did."""
        turns = self._builder.session.turns
        if len(turns) == self._ended:
            if not fault:
                return
            turns.append(Turn())  # It failed before its first step, and the turn before it stays as it ended.
        if fault:
            self._builder.warn(fault)
        was_interrupted = turns[-1].interrupted
        self._builder.interrupt(for_good=True)
        turns[-1].interrupted = was_interrupted or bool(fault)
        self._ended = len(turns)


def lost_a_result(turn: Turn) -> bool:
    """For hosts that answer every call, even an aborted one, before the model goes on."""
    went_on = bool(turn.steps) and isinstance(turn.steps[-1], Reply) and not turn.interrupted
    return went_on and any(isinstance(step, Action) and not step.has_result for step in turn.steps)
