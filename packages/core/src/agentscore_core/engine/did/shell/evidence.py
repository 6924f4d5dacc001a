"""What a call's output shows of each of its commands."""

from msgspec import Struct

from agentscore_core.engine.did.effects import CheckReport
from agentscore_core.engine.did.shell.plan import Step

MAX_LINES = 40  # of one kind that are traced to their commands


class Evidence(Struct):
    """What the output shows of one step."""

    text: str = ""  # the part of the output that may be the step's
    worked: bool | None = None
    line: str = ""
    decisive: bool = False  # the sign outweighs the exit code
    suspect: bool = False  # it is one of several that an error may come from
    absent: bool = False  # what it prints whenever it works is missing
    echoed: bool = False  # `worked` comes from an echoed `$?`, which a skipped command leaves as it was
    report: CheckReport | None = None


Findings = dict[Step, Evidence]


def blame(
    accused: list[Step], line: str, findings: Findings, *, decisive: bool = False, from_shell: bool = False
) -> None:
    """Mark the one step that printed the line as failed, or else all that may have as suspects."""
    accused = [step for step in accused[:MAX_LINES] if not findings[step].worked]
    if not from_shell:
        accused = [step for step in accused if step.streams.errors.sight or step.streams.out.sight]
    if len(accused) > 1 and not line.endswith("not found"):
        accused = [step for step in accused if line[:60] in findings[step].text] or accused
        accused = [step for step in accused if any(len(word) > 1 and word in line for word in step.operands)] or accused
    is_certain = len(accused) == 1 or (from_shell and line.endswith("not found"))
    for step in accused:
        found = findings[step]
        if found.worked is None and is_certain:
            found.worked, found.line, found.decisive = False, line, decisive
        elif found.worked is None:
            found.suspect, found.line = True, found.line or line
