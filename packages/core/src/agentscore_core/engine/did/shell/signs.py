"""Finds the signs of success and failure in a call's output, and traces them to its commands."""

import re
from collections.abc import Iterator
from itertools import islice

from agentscore_core.engine.did.effects import Effect, Response
from agentscore_core.engine.did.results import error_text
from agentscore_core.engine.did.results.envelopes import unwrap
from agentscore_core.engine.did.results.error_records import record_error
from agentscore_core.engine.did.results.lines import clip, line_at
from agentscore_core.engine.did.shell.catalog import Key, index_commands
from agentscore_core.engine.did.shell.evidence import MAX_LINES, Findings, blame
from agentscore_core.engine.did.shell.plan import Sight, Step, Streams
from agentscore_core.engine.lexicon.programs.signs import QUIET_OPTIONS, SIGNS, Signs
from agentscore_core.model.vocabulary import Act, Outcome
from agentscore_core.support.patterns import regex

_SIGNS = index_commands(SIGNS)
# A search can skip ahead to a line break, and not to a `^`.
_COMPLAINT = regex(
    r"\n(?=[^\n:]{0,260}+:)(?:\S{0,40}?(?P<shell>sh|eval\)?):(?: -c:| eval:)?(?: ?(?:line )?\d{1,6}:)? )?"
    r"(?P<subject>[^\s:]{1,200}+|cannot (?:create|open) [^\s:]{1,200}|command not found): (?P<rest>[^\n]{0,300})"
)
_TROUBLE = regex(
    r"(?i)cannot|can't|couldn't|could not|no such|not found|denied|not permitted|fail|error|invalid"
    r"|unrecognized|unknown|unable|missing|illegal|is a directory|not a directory|exists|not empty|read-only|no space"
    r"|unterminated|nonexistent"
)
_TRACEBACK = regex(r'^(?:Traceback \(most recent call last\):\n)?  File "([^"\n]{1,300})", line \d', re.MULTILINE)
_SHORT_QUIET = regex(r"-[a-z]{0,3}q[a-z]{0,3}")
_UNINDENTED = regex(r"^\S", re.MULTILINE)
_HTTP_STATUS = regex(
    r"^(?:< )?(?:HTTP(?:/[\d.]{1,3})?|(?i:(?:http[ _]?)?(?:status|code)))[:= ]{1,2}(\d{3})\b[^\n]{0,60}|^(\d{3})$",
    re.MULTILINE,
)
_CRASH = regex(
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


def find_signs(steps: list[Step], output: str, response: Response, findings: Findings) -> None:
    """Add the signs of success and failure that programs and the shell print."""
    _find_own_signs(steps, output, response, findings)
    if ": " in output:
        _find_complaints(steps, output, findings)
    _find_crashes(steps, output, findings)
    sections: dict[int, list[Step]] = {}
    for step in steps:
        if findings[step].text and _may_print(step):
            sections.setdefault(id(findings[step].text), []).append(step)
    for speakers in sections.values():
        _read_ending(speakers, findings)


def _may_print(step: Step) -> bool:
    """Whether the step may put text of its own, or of a file, in the log. Filters only pass text on."""
    main = step.effects[0]
    if main.act is Act.PLAN:
        return step.prints is not None and error_text.terminal_error_line(step.prints) is not None
    is_heard = step.streams.out.sight is not Sight.NONE or step.streams.errors.sight is not Sight.NONE
    return is_heard and (not step.complains or (main.act in (Act.READ, Act.SEARCH) and bool(main.paths)))


def _read_ending(speakers: list[Step], findings: Findings) -> None:
    """An error in nobody's name at the end of a part of the output is the last speaker's."""
    step = speakers[-1]
    found, main = findings[step], step.effects[0]
    if step.complains or any(findings[other].worked is False for other in speakers) or found.worked or found.report:
        return
    if (
        len(speakers) == 1
        and step.key[0] in ("curl", "http", "https", "xh")
        and (line := _http_error(main, found.text))
    ):
        found.worked, found.line, found.decisive = False, line, True
    elif main.act not in (Act.READ, Act.SEARCH) and (line := error_text.terminal_error_line(found.text, last=3)):
        # A script may print an error and go on.
        is_plain = len(speakers) == 1 and (
            main.act is not Act.RUN or len(step.effects) > 1 or error_text.is_exception(line)
        )
        found.worked, found.suspect, found.line = False if is_plain else None, not is_plain, line


def _find_crashes(steps: list[Step], output: str, findings: Findings) -> None:
    runners = [step for step in steps if step.effects[0].opaque or not step.follows or "python" in step.wrappers]
    lines_by_takers: dict[tuple[Step, ...], list[str]] = {}
    for line, script in islice(_crashes(output) if runners else (), MAX_LINES):
        named = [step for step in runners if _runs(step, script)]
        takers = tuple(step for step in named or runners if not findings[step].report)
        lines_by_takers.setdefault(takers, []).append(line)
    is_chained = bool(lines_by_takers) and ("During handling of" in output or "direct cause of" in output)
    for takers, lines in lines_by_takers.items():
        one_each = len(takers) == len(lines) and not is_chained
        for at, line in reversed(list(enumerate(lines))):
            blame([takers[at]] if one_each else list(takers), line, findings)


def _find_own_signs(steps: list[Step], output: str, response: Response, findings: Findings) -> None:
    groups: dict[Signs, list[Step]] = {}
    for step in steps:
        if step.effects[0].act is not Act.PLAN and (signs := _signs_for(step.key[:3])):
            groups.setdefault(signs, []).append(step)
    shows_status = any(step.key[:2] == ("git", "status") for step in steps)
    for signs, group in groups.items():
        successes = list(_lines(signs.success, output))
        failures = list(_lines(signs.failure, output))
        # A quiet command prints no success, so a line that `git status` prints too says nothing about it.
        heard = [step for step in group if not shows_status or not _is_quiet(step)]
        failures += _lines(signs.shared, output) if len(successes) < len(heard) else ()
        if failures:
            if len(group) > 1 and len(successes) == len(group) - 1 and _retries(group, output, failures, successes):
                _credit(group[1:], successes, findings)
                group = group[:1]
            blame(
                group, failures[0], findings, decisive=len(group) == 1 and not any(step.shows_files for step in steps)
            )
        elif signs.always and not successes and response.outcome is Outcome.FAILED and output.strip():
            for step in group:
                is_heard = step.streams == Streams() and not _is_quiet(step)
                findings[step].absent = is_heard
        _credit([step for step in group if findings[step].worked is None], successes, findings)


def _is_quiet(step: Step) -> bool:
    return any(word in QUIET_OPTIONS or _SHORT_QUIET.fullmatch(word) for word in step.effects[0].argv)


def _retries(group: list[Step], output: str, failures: list[str], successes: list[str]) -> bool:
    """Whether the first try failed and the later ones worked."""
    return output.find(failures[-1]) < output.find(successes[0])


def _credit(group: list[Step], lines: list[str], findings: Findings) -> None:
    if len(lines) >= len(group):
        for step, line in zip(group, lines, strict=False):
            findings[step].worked, findings[step].line, findings[step].suspect = True, line, False


def _find_complaints(steps: list[Step], output: str, findings: Findings) -> None:
    """Lines such as `rm: cannot remove ...`, `sh: 1: foo: not found` and git's `fatal: ...`."""
    complaints = list(_COMPLAINT.finditer(f"\n{output}"))
    by_name: dict[str, list[Step]] = {}
    for step in steps if complaints else ():
        files = [stream.file.rpartition("/")[2] for stream in step.streams if stream.file]
        for name in {step.key[0], step.head.rpartition("/")[2], *step.wrappers, *(f">{file}" for file in files)}:
            by_name.setdefault(name, []).append(step)
    seen = 0
    for found in complaints:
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
        if accused and (is_trouble or subject == "fatal") and (seen := seen + 1) <= MAX_LINES:
            blame(accused, clip(found[0]), findings, from_shell=bool(found["shell"]))


def _crashes(output: str) -> Iterator[tuple[str, str]]:
    """The last line of each traceback or crash, with the script that it names."""
    end = 0
    for found in _TRACEBACK.finditer(output) if '  File "' in output else ():
        if found.start() >= end:
            last = _UNINDENTED.search(output, found.end())
            end = last.end() if last else len(output)
            line = line_at(output, (last or found).start())
            if found[0].startswith("Traceback") or error_text.is_exception(line):
                yield line, found[1]
    if any(hint in output for hint in _CRASH_HINTS) and (crash := _CRASH.search(output)):
        line = line_at(output, crash.start())
        is_footer = line.startswith(("Node.js", "Execution"))
        yield error_text.telling_line(output[: crash.start()]) if is_footer else line, ""


def _runs(step: Step, script: str) -> bool:
    main = step.effects[0]
    if script in ("<string>", "<stdin>"):
        return step.key[0] in ("python", "pypy") and ("-c" in main.argv) == (script == "<string>")
    return bool(script) and any(path.rpartition("/")[2] == script.rpartition("/")[2] for path in main.sources[:1])


def _http_error(request: Effect, text: str) -> str | None:
    """curl exits with 0 whatever the server answers."""
    if statuses := list(_HTTP_STATUS.finditer(text[:2000] + "\n" + text[-200:])):
        last = statuses[-1]
        return clip(last[0]) if (last[1] or last[2])[0] in "045" else None
    reads = request.act in (Act.READ, Act.DOWNLOAD)
    return record_error(unwrap(text, shell=False, has_flag=True).data, reads=reads, asked="")


def _lines(pattern: str, output: str) -> Iterator[str]:
    if pattern:
        for found in islice(re.finditer(pattern, output, re.MULTILINE), MAX_LINES):
            yield line_at(output, found.start())


def _signs_for(key: Key) -> Signs | None:
    return _SIGNS.get(key) or _SIGNS.get(key[:2]) or _SIGNS.get(key[:1])
