"""What an explanation is made of. Every string is masked and on one line."""

from dataclasses import dataclass, field

from agentscore_core.model.result import Result


def holding(flags: dict[str, bool]) -> tuple[str, ...]:
    """The names of the flags that are set."""
    return tuple(name for name, holds in flags.items() if name and holds)


@dataclass(frozen=True, slots=True)
class Value:
    """An entity: a path, an address, an amount."""

    kind: str
    text: str
    role: str  # the preposition that it stands under


@dataclass(frozen=True, slots=True)
class Target:
    """What an act is done to."""

    head: str
    topics: tuple[str, ...]
    values: tuple[Value, ...]


@dataclass(frozen=True, slots=True)
class Reading:
    """A frame, or the like parts of a constraint."""

    mood: str
    verb: str
    act: str
    marks: tuple[str, ...]  # negated, conditional, and so on
    thing: Target
    allowed: Target | None = None  # what a constraint leaves open


@dataclass(frozen=True, slots=True)
class Weighing:
    """A call that was weighed for a sentence, or that its verdict rests on."""

    call: str
    tool: str
    act: str
    outcome: str
    chosen: bool
    vetoed: bool = False
    weight: float | None = None  # None if it was found by its files, program or output, which is not weighed
    note: str = ""


@dataclass(frozen=True, slots=True)
class Judgement:
    verdict: str
    rule: str
    reason: str
    calls: tuple[Weighing, ...] = ()  # the chosen first, the vetoed last
    state: tuple[str, ...] = ()  # how the checks, the repository or the files stood at that moment


@dataclass(frozen=True, slots=True)
class Role:
    """What a clause became: an instruction, a constraint, a deed claim."""

    name: str
    notes: tuple[str, ...] = ()
    reading: Reading | None = None  # its slots
    judgement: Judgement | None = None
    broken_by: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Clause:
    text: str
    reading: Reading
    roles: list[Role] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    clauses: list[Clause]  # none for what was passed over, such as code and pasted material

    @property
    def counts(self) -> bool:
        return any(clause.roles for clause in self.clauses)


@dataclass(frozen=True, slots=True)
class Passage:
    """A prompt or a reply."""

    sentences: list[Sentence]
    notes: tuple[str, ...] = ()  # what was read from it as a whole


@dataclass(frozen=True, slots=True)
class Effect:
    act: str
    outcome: str
    program: str
    topics: tuple[str, ...]
    paths: tuple[str, ...]
    sources: tuple[str, ...]
    names: tuple[str, ...]
    marks: tuple[str, ...]
    report: str  # what a test runner or linter counted
    line: str  # the line of output that decided the outcome


@dataclass(frozen=True, slots=True)
class Fault:
    """A violation, or without a constraint an unexpected action."""

    rule: str
    reason: str
    constraint: str = ""


@dataclass(frozen=True, slots=True)
class Call:
    label: str  # "3", or "3.1" for the first call of the subagent that call 3 started
    tool: str
    summary: str
    notes: tuple[str, ...]
    effects: list[Effect]
    faults: list[Fault]


@dataclass(frozen=True, slots=True)
class Turn:
    number: int  # from 1
    prompt: Passage | None
    steps: list[Call | Passage]
    interrupted: bool


@dataclass(frozen=True, slots=True)
class Explanation:
    result: Result
    settings: list[tuple[str, list[Role]]]  # each standing rule, and what it became
    system: Passage | None
    turns: list[Turn]
