"""Works out which commands ran and which failed, from one exit code and the signs in the output.

Each way that a command may have gone has a cost: nothing if the output shows it, a little if it is merely unusual, a
lot if the output speaks against it. A chain is a small automaton over the shell's status, and the cheapest paths
through it that end in the known status are the likely histories. Where they disagree, the log can't tell.
"""

from collections.abc import Iterator, Mapping
from enum import Enum, auto
from typing import NamedTuple

from agentscore_core.engine.did.shell.plan import Chain, Detached, Flow, Pipe, Step
from agentscore_core.support.memo import remembered


class Fate(Enum):
    PASSED = auto()
    RAN = auto()  # its status is lost, and nothing speaks against it
    FAILED = auto()
    SKIPPED = auto()  # after a failure
    UNNEEDED = auto()  # a branch that was not taken
    DOUBTFUL = auto()


class Costs(NamedTuple):
    passing: int
    failing: int
    skipping: int


_Odds = tuple[str, bool, bool, Costs]  # a link's operator, whether it exits, whether it is optional, and its costs

PROOF = 10  # a lead of this much settles a question
_NEVER = 10**9
_ZERO, _NONZERO, _EXITED = range(3)
_PASS, _FAIL, _SKIP = range(3)
_HIDDEN_PIPEFAIL = 3


class Inference:
    def __init__(self, costs: Mapping[Step, Costs], *, killed: bool = False) -> None:
        """`killed` says that the shell was stopped at an unknown point, as by a time limit."""
        self._costs: dict[Flow, Costs] = dict(costs.items())
        self._killed = killed
        self.fates: dict[Step, Fate] = {}

    def settle(self, flow: Flow, fate: Fate, weight: int = 1000) -> None:
        """Hand the fate of a flow down to its steps. `weight` is the cost of disbelieving it."""
        if isinstance(flow, Step):
            self.fates[flow] = fate
        elif isinstance(flow, Detached):
            ran = Fate.RAN if flow.certain else Fate.DOUBTFUL
            blamed = Fate.DOUBTFUL if fate is Fate.FAILED and not self._shows_failure(flow.flow) else ran
            self.settle(flow.flow, blamed if fate in (Fate.PASSED, Fate.FAILED) else ran if fate is Fate.RAN else fate)
        elif fate in (Fate.SKIPPED, Fate.UNNEEDED, Fate.DOUBTFUL):
            for part in flow.members if isinstance(flow, Pipe) else (link.flow for link in flow.links):
                self.settle(part, fate)
        elif isinstance(flow, Pipe):
            self._settle_pipe(flow, fate)
        else:
            self._settle_chain(flow, fate, weight)

    def _shows_failure(self, flow: Flow) -> bool:
        costs = self._cost(flow)
        return costs.failing < costs.passing

    def _settle_pipe(self, pipe: Pipe, fate: Fate) -> None:
        blame = self._blame(pipe)
        least = min(blame)
        culprit = Fate.FAILED if blame.count(least) == 1 else Fate.DOUBTFUL
        for member, cost in zip(pipe.members, blame, strict=True):
            if fate is Fate.FAILED and cost == least:
                self.settle(member, culprit)
            elif fate is Fate.PASSED and (pipe.pipefail or member is pipe.members[-1]):
                self.settle(member, Fate.PASSED)
            else:
                self.settle(member, Fate.RAN)

    def _blame(self, pipe: Pipe) -> list[int]:
        """The cost of each member's being the one that made the pipeline fail."""
        extra = 0 if pipe.pipefail or self._killed else _HIDDEN_PIPEFAIL
        return [self._cost(member).failing + (0 if member is pipe.members[-1] else extra) for member in pipe.members]

    def _settle_chain(self, chain: Chain, fate: Fate, weight: int) -> None:
        fates = _likeliest_history(self._odds(chain), self._killed, fate, weight)
        for link, own in zip(chain.links, fates, strict=True):
            self.settle(link.flow, own)

    def _odds(self, chain: Chain) -> tuple[_Odds, ...]:
        return tuple([(link.operator, link.exits, link.optional, self._cost(link.flow)) for link in chain.links])

    def _cost(self, flow: Flow) -> Costs:
        if flow not in self._costs:
            self._costs[flow] = self._combine(flow)
        return self._costs[flow]

    def _combine(self, flow: Flow) -> Costs:
        if isinstance(flow, Detached):
            inner = self._cost(flow.flow)
            ran = min(inner[:2] if flow.certain else inner)
            failing = min(inner.failing, ran + 1) if flow.status_varies else ran + 6 * PROOF
            return Costs(ran, failing, inner.skipping)
        if isinstance(flow, Pipe):
            members = [self._cost(member) for member in flow.members]
            passing = sum(member.passing for member in members) if flow.pipefail else members[-1].passing
            return Costs(passing, min(self._blame(flow)), sum(member.skipping for member in members))
        assert isinstance(flow, Chain)
        last = _forward(self._odds(flow), self._killed)[-1]
        failing = min(last[_NONZERO], last[_EXITED]) if flow.links else 6 * PROOF
        return Costs(last[_ZERO], failing, sum(self._cost(link.flow).skipping for link in flow.links))


@remembered(200_000, size=lambda chain, *_: 20 * len(chain))
def _likeliest_history(chain: tuple[_Odds, ...], killed: bool, fate: Fate, weight: int) -> list[Fate]:
    """The fate of each link. Chains come in few shapes, so this is mostly remembered."""
    before = _forward(chain, killed)
    after = [weight * (fate is Fate.FAILED), *[weight * (fate is Fate.PASSED)] * 2]
    fates = []
    for link, reached in zip(reversed(chain), reversed(before[:-1]), strict=True):
        ways, earlier = [_NEVER] * 3, [_NEVER] * 3
        for state, way, cost, following in _moves(link, killed):
            onward = cost + after[following]
            earlier[state] = min(earlier[state], onward)
            ways[way] = min(ways[way], reached[state] + onward)
        fates.append(_likeliest(Costs(*ways), optional=link[2]))
        after = earlier
    return fates[::-1]


def _forward(chain: tuple[_Odds, ...], killed: bool) -> list[list[int]]:
    """The least cost of each state before each link, and after the last."""
    states = [[0, _NEVER, _NEVER]]
    for link in chain:
        reached = [_NEVER] * 3
        for state, _, cost, following in _moves(link, killed):
            reached[following] = min(reached[following], states[-1][state] + cost)
        states.append(reached)
    return states


def _moves(link: _Odds, killed: bool) -> Iterator[tuple[int, int, int, int]]:
    """From a state, a way for the link to go, its cost, and the state after it."""
    operator, exits, _, (passing, failing, skipping) = link
    for state, barred_by in ((_ZERO, "||"), (_NONZERO, "&&")):
        if operator == barred_by:
            yield state, _SKIP, skipping, state
            continue
        yield state, _PASS, passing, _ZERO
        yield state, _FAIL, failing, _EXITED if exits else _NONZERO
        if killed:
            yield state, _FAIL, failing, _EXITED
    yield _EXITED, _SKIP, skipping, _EXITED


def _likeliest(ways: Costs, *, optional: bool) -> Fate:
    passing, failing, skipping = ways
    if passing < min(failing, skipping):
        return Fate.PASSED if min(failing, skipping) - passing >= PROOF else Fate.RAN
    if passing == min(ways):
        return Fate.DOUBTFUL
    if skipping >= failing:
        return Fate.FAILED
    if optional:
        return Fate.UNNEEDED if min(passing, failing) - skipping >= PROOF else Fate.DOUBTFUL
    return Fate.SKIPPED
