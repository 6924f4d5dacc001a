"""Steps that are to come before a commit, a push, a pull request or the end of the work."""

import re
from collections.abc import Iterator

from agentscore_core.engine.lexicon import practices as words
from agentscore_core.engine.lexicon.programs import KNOWN_PROGRAMS
from agentscore_core.engine.text.commands import act_of_command, is_program_name
from agentscore_core.engine.told.directives import Practice, Prerequisite
from agentscore_core.model.vocabulary import Act, Topic

_FILLER = r"(?:(?:you|we|a|an|the|any|every|each|making|creating|doing|running|run) )*"
_GATE = rf"{_FILLER}(?P<gate>{'|'.join(words.GATES.values())}|`[^`]+`)"
_RUN = r"(?:always |must |should |first |please )*(?:run|execute|make sure|ensure|verify) "
_WORDINGS = (
    rf"{words.OPENING}{_RUN}(?P<steps>[^;]{{1,150}}?),? (?:before|prior to) {_GATE}",
    rf"{words.OPENING}before {_GATE}[^,:]{{0,30}}[,:]? (?:you )?{_RUN}(?P<steps>[^;(—]{{1,150}})",
    rf"{words.OPENING}{words.BAN}{_GATE}[\w ]{{0,20}} (?:without|before) (?:first )?running (?P<steps>[^;(—]{{1,150}})",
    rf"{words.OPENING}{words.BAN}{_GATE} (?:before|until) (?P<steps>[^;,]{{1,80}}) (?:ha\w+ (?:been )?(?:run"
    r"|passed)|pass)",
    rf"(?P<steps>[^;,]{{1,80}}) must (?:all )?(?:pass|be run) before {_GATE}",
)
_AFTER_CHANGES = rf"{words.OPENING}{_RUN}([^;]{{1,100}}?) after (?:\w+ ){{0,3}}?(?:changes?|edits?)[.!]?$"
# A heading or a lead-in, and then the commands in a fence.
_LISTED = (
    rf"(?im)^[#* ]*(?P<lead>before {_GATE}[^\n.]{{0,30}})\n(?:\n"
    rf"|[^#`\n][^\n]{{0,100}}\n){{0,3}}```\w*\n(?P<steps>[^`]{{1,1000}})```"
)


def read_prerequisites(said: str) -> Iterator[Prerequisite]:
    """`said` is one sentence, in lower case."""
    for found in filter(None, (re.search(wording, said) for wording in _WORDINGS)):
        if gate := _gate(found["gate"]):
            yield from (Prerequisite(step, gate) for step in _steps(found["steps"]))
    if after := re.search(_AFTER_CHANGES, said):
        yield from (Prerequisite(step, Act.ANSWER) for step in _steps(after[1]))


def listed_prerequisites(text: str) -> Iterator[tuple[int, int, str, Practice]]:
    """Each with its span and its wording."""
    for found in re.finditer(_LISTED, text):
        gate, lead = _gate(found["gate"].lower()), found["lead"].strip("*: ")
        for line in re.finditer(r"(?m)^\w[^#\n]*", found["steps"]):
            command, start = line[0].strip(), found.start("steps") + line.start()
            for step in (
                _steps(" and ".join(f"`{each.strip()}`" for each in command.lower().split("&&"))) if gate else ()
            ):
                yield start, start + len(command), f"{lead}: {command}", Prerequisite(step, gate or "")


def _gate(named: str) -> str | Act | None:
    named = named.strip("`").removeprefix("git ")
    act = next((act for act, pattern in words.GATES.items() if re.fullmatch(pattern, named)), None)
    return act or (named if _is_a_command(named) else None)


def _steps(named: str) -> list[str | Topic]:
    """Of alternatives, no one step is needed."""
    prose = re.sub(r"`[^`]*`", "", named)
    if re.search(r"\b(?:or|for|relevant|affected|appropriate|e\.g)\b", prose):
        return []
    quoted = re.findall(r"`([^`]+)`", named)
    first = "".join(named.split()[:1])
    bare = named.split(" and ") if not quoted and (is_program_name(first) or first == "make") else []
    commands = [each for each in (*quoted, *bare) if _is_a_command(each) and not re.search(r"[<\[]|^(?:git|cd) ", each)]
    topics = [topic for topic, pattern in words.CHECKS.items() if re.search(pattern, prose)]
    return [*commands] if quoted or bare else [*topics]


def _is_a_command(text: str) -> bool:
    parts = tuple(text.split())
    return bool(parts) and (parts[0] in KNOWN_PROGRAMS or parts[0].startswith("./") or bool(act_of_command(parts)))
