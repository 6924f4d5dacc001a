"""Finds in a call's output what became of each of its commands."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from agentscore_core.did import error_text
from agentscore_core.did.effects import CheckReport, Response
from agentscore_core.did.envelopes import unwrap
from agentscore_core.did.error_records import record_error
from agentscore_core.did.lines import clip, line_at
from agentscore_core.did.shell.catalog import Key, index_commands
from agentscore_core.did.shell.plan import Step, Streams
from agentscore_core.lexicon.programs.signs import QUIET_OPTIONS, SIGNS, Signs
from agentscore_core.vocabulary import Act, Outcome, Topic

_SIGNS = index_commands(SIGNS)
_MAX_LINES = 40
_COMPLAINT = re.compile(
    r"^(?:\S{0,40}?(?P<shell>sh|eval\)?):(?: -c:| eval:)?(?: ?(?:line )?\d{1,6}:)? )?"
    r"(?P<subject>[^\s:]{1,200}|cannot (?:create|open) [^\s:]{1,200}|command not found): (?P<rest>[^\n]{0,300})",
    re.MULTILINE,
)
_TROUBLE = re.compile(
    r"(?i)cannot|can't|couldn't|could not|no such|not found|denied|not permitted|fail|error|invalid"
    r"|unrecognized|unknown|unable|missing|illegal|is a directory|not a directory|exists|not empty|read-only|no space"
    r"|unterminated|nonexistent"
)
_TRACEBACK = re.compile(r'^(?:Traceback \(most recent call last\):\n)?  File "([^"\n]{1,300})", line \d', re.MULTILINE)
_CRASH = re.compile(
    r"^(?:[^\n]{0,120}(?:Segmentation fault|\(core dumped\))|Killed$|Aborted$|Node\.js v\d|Execution halted|panic: "
    r"|thread '[^'\n]{1,80}' panicked|Exception in thread \"main\"|\S{1,200}: (?:can't open file|No module named))",
    re.MULTILINE,
)
_CRASH_HINTS = (
    "Segmentation",
    "core dumped",
    "Killed",
    "Aborted",
    "Node.js",
    "halted",
    "panic",
    "in thread",
    "can't open",
    "No module",
)


@dataclass(slots=True)
class Evidence:
    """What the output shows of one step."""

    text: str = ""  # the part of the output that may be the step's
    worked: bool | None = None
    line: str = ""
    decisive: bool = False  # the sign outweighs the exit code
    suspect: bool = False  # it is one of several that an error may come from
    absent: bool = False  # what it prints whenever it works is missing
    report: CheckReport | None = None


Findings = dict[Step, Evidence]


def find_signs(steps: list[Step], output: str, response: Response, findings: Findings) -> None:
    """Add the signs of success and failure that programs and the shell print."""
    _find_own_signs(steps, output, response, findings)
    if ": " in output:
        _find_complaints(steps, output, findings)
    runners = [step for step in steps if step.effects[0].opaque or step.effects[0].act is Act.TEST]
    for line, script in _crashes(output) if runners else ():
        named = [step for step in runners if _runs(step, script)]
        _blame([step for step in named or runners if not findings[step].report], line, findings)
    for step in steps:
        if step.key[0] in ("curl", "http", "xh") and findings[step].worked is None:
            _read_http_reply(step, steps, findings)


def _find_own_signs(steps: list[Step], output: str, response: Response, findings: Findings) -> None:
    groups: dict[Signs, list[Step]] = {}
    for step in steps:
        if signs := _signs_for(step.key[:3]):
            groups.setdefault(signs, []).append(step)
    for signs, group in groups.items():
        successes = list(_lines(signs.success, output))
        if failures := list(_lines(signs.failure, output)):
            if len(group) > 1 and len(successes) == len(group) - 1 and _retries(group, output, failures, successes):
                successes, group, retry = successes, group[:1], group[1:]
                _credit(retry, successes, findings)
            _blame(group, failures[0], findings, decisive=len(group) == 1)
        elif signs.always and not successes and response.outcome is Outcome.FAILED and output.strip():
            for step in group:
                is_heard = step.streams == Streams() and QUIET_OPTIONS.isdisjoint(step.effects[0].argv)
                findings[step].absent = is_heard
        _credit([step for step in group if findings[step].worked is None], successes, findings)


def _retries(group: list[Step], output: str, failures: list[str], successes: list[str]) -> bool:
    """Whether the first try failed and the later ones worked."""
    return output.find(failures[-1]) < output.find(successes[0])


def _credit(group: list[Step], lines: list[str], findings: Findings) -> None:
    if len(lines) >= len(group):
        for step, line in zip(group, lines, strict=False):
            findings[step].worked, findings[step].line, findings[step].suspect = True, line, False


def _find_complaints(steps: list[Step], output: str, findings: Findings) -> None:
    """Lines such as `rm: cannot remove ...`, `sh: 1: foo: not found` and git's `fatal: ...`."""
    by_name: dict[str, list[Step]] = {}
    for step in steps:
        files = [stream.file.rpartition("/")[2] for stream in step.streams if stream.file]
        for name in {step.key[0], step.head.rpartition("/")[2], *step.wrappers, *(f">{file}" for file in files)}:
            by_name.setdefault(name, []).append(step)
    seen = 0
    for found in _COMPLAINT.finditer(output):
        subject, rest = found["subject"], found["rest"]
        name = (rest if subject == "command not found" else subject.rpartition(" ")[2]).rpartition("/")[2]
        if subject in ("fatal", "error") and not any(findings[step].worked is False for step in by_name.get("git", ())):
            accused = by_name.get("git", [])
            accused = accused if subject == "fatal" or all(step.complains for step in steps) else []
        elif found["shell"]:
            accused = by_name.get(name) or by_name.get(f">{name}", [])
        else:
            accused = [step for step in by_name.get(name, ()) if step.complains or step.key[0] != name]
        is_trouble = accused and _TROUBLE.search(found[0]) and not rest.lower().startswith("warning")
        if accused and (is_trouble or subject == "fatal") and (seen := seen + 1) <= _MAX_LINES:
            _blame(accused, clip(found[0]), findings, from_shell=bool(found["shell"]))


def _crashes(output: str) -> Iterator[tuple[str, str]]:
    """The last line of each traceback or crash, with the script that it names."""
    end = 0
    for count, found in enumerate(_TRACEBACK.finditer(output) if '  File "' in output else ()):
        if found.start() >= end and count < 10 * _MAX_LINES:
            last = re.compile(r"^\S", re.MULTILINE).search(output, found.end(), found.end() + 20_000)
            end = last.end() if last else len(output)
            if last and (found[0].startswith("Traceback") or error_text.is_exception(line_at(output, last.start()))):
                yield line_at(output, last.start()), found[1]
    if any(hint in output for hint in _CRASH_HINTS) and (found_crash := _CRASH.search(output)):
        line = line_at(output, found_crash.start())
        yield error_text.telling_line(output[: found_crash.start()]) if line.startswith(("Node", "Exec")) else line, ""


def _runs(step: Step, script: str) -> bool:
    main = step.effects[0]
    if script in ("<string>", "<stdin>"):
        return step.key[0] in ("python", "pypy") and ("-c" in main.argv) == (script == "<string>")
    return bool(script) and any(path.rpartition("/")[2] == script.rpartition("/")[2] for path in main.sources[:1])


def _blame(
    accused: list[Step], line: str, findings: Findings, *, decisive: bool = False, from_shell: bool = False
) -> None:
    """Mark the one step that printed the line as failed, or else all that may have as suspects."""
    accused = [step for step in accused[:_MAX_LINES] if not findings[step].worked]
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


def _read_http_reply(step: Step, steps: list[Step], findings: Findings) -> None:
    """curl exits with 0 whatever the server answers."""
    text = findings[step].text.strip()
    printers = [
        other for other in steps if findings[other].text is findings[step].text and other.effects[0].act is not Act.PLAN
    ]
    if not text or any(other is not step and (other.effects[0].paths or not other.complains) for other in printers):
        return
    statuses = re.findall(r"^(?:< )?HTTP/[\d.]{1,3} (\d{3})[^\n]{0,60}|^(\d{3})$", text[:4000], re.MULTILINE)
    if statuses:
        code = "".join(statuses[-1])
        line = line_at(text, text.rfind(code, 0, 4000)) if code[0] in "045" else None
    else:
        reads = step.effects[0].act in (Act.READ, Act.DOWNLOAD) or Topic.WEB not in step.effects[0].topics
        line = record_error(unwrap(text, shell=False, has_flag=True).data, reads=reads, asked="")
    if line:
        findings[step].worked, findings[step].line, findings[step].decisive = False, line, True


def _lines(pattern: str, output: str) -> Iterator[str]:
    if pattern:
        for _, found in zip(range(_MAX_LINES), re.finditer(pattern, output, re.MULTILINE), strict=False):
            yield line_at(output, found.start())


def _signs_for(key: Key) -> Signs | None:
    return _SIGNS.get(key) or _SIGNS.get(key[:2]) or _SIGNS.get(key[:1])
