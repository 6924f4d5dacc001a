"""Uses what a call echoes to tell which commands ran, and to divide its output among them."""

import re

from agentscore_core.engine.did.results.lines import line_at
from agentscore_core.engine.did.shell.evidence import Evidence, Findings
from agentscore_core.engine.did.shell.plan import Sight, Step
from agentscore_core.support.patterns import regex

_MAX_MARKERS = 100
_CUT = regex(r"truncated|omitted|elided|too large|\[Showing lines", re.IGNORECASE)


def divide_output(steps: list[Step], output: str) -> Findings:
    findings = {step: Evidence(output) for step in steps}
    since_marker: list[Step] = []
    start = markers = 0
    for at, step in enumerate(steps):
        marker = _marker(step) if markers < _MAX_MARKERS else None
        if marker is None:
            since_marker.append(step)
            continue
        markers += 1
        position = _find(marker, output, start)
        if position < 0:
            findings[step].absent = marker[0] not in output and not _is_cut(output)
            continue
        findings[step].worked = True
        section = output[start:position]
        for earlier in since_marker:
            findings[earlier].text = section
        if marker[1] and at:
            _read_status(steps[at - 1], output, position + len(marker[0]), findings)
        line_end = output.find("\n", position)
        start, since_marker = len(output) if line_end < 0 else line_end + 1, []
    rest = output[start:]
    for step in since_marker:
        findings[step].text = rest
    return findings


def _marker(step: Step) -> tuple[str, bool, bool] | None:
    """The literal start of what an `echo` shows, whether `$?` comes next, and whether it is the whole line."""
    if not step.prints or step.streams.out.sight is not Sight.ALL or step.background or step.key == ("cat",):
        return None
    line = step.prints.strip("\n").partition("\n")[0]
    literal = re.split(r"[$`\\%*]", line, maxsplit=1)[0]
    shows_status = line.startswith("$?", len(literal))
    return (literal, shows_status, literal == line) if len(literal.strip()) > 1 else None


def _find(marker: tuple[str, bool, bool], output: str, start: int) -> int:
    text, _, is_whole_line = marker
    if not is_whole_line:
        return output.find(text, start)
    if output.startswith(text + "\n", start):
        return start
    position = output.find(f"\n{text}\n", start)
    if position >= 0:
        return position + 1
    # The command before may not have ended its line, and harnesses trim the last one.
    ending = output.rstrip()
    return (
        len(ending) - len(text.rstrip()) if ending.endswith(text.rstrip(), start) else output.find(text + "\n", start)
    )


def _is_cut(output: str) -> bool:
    return _CUT.search(output) is not None


def _read_status(step: Step, output: str, position: int, findings: Findings) -> None:
    if status := re.match(r"\d+", output[position : position + 3]):
        findings[step].worked, findings[step].echoed = status[0] == "0", True
        findings[step].line = line_at(output, position)
