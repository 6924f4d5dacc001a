"""Finds the file operations that a short script plainly shows."""

import re
from collections.abc import Iterator
from functools import cache

from agentscore_core.engine.did.effects import Effect
from agentscore_core.engine.lexicon.programs.libraries import FILE_CALLS, PATH_METHODS, SECOND_ARGUMENT
from agentscore_core.model.vocabulary import Act, Topic
from agentscore_core.support.patterns import regex

_MAX_CODE = 100_000
_LITERAL = r"""r?(?:'[^'\n]{1,300}'|"[^"\n]{1,300}")"""
_PATH = rf"(?:(?:pathlib\.)?Path\({_LITERAL}\)|{_LITERAL}|[\w$]{{1,40}})"
_ARGUMENTS = regex(rf"\( ?({_PATH}) ?(?:\)|, ?(?:(?:mode ?= ?)?({_PATH}) ?[,)])?)")
_RECEIVER = regex(rf"(?<![\w.])({_PATH})\.\Z")
_OWNER = regex(r"(\w*)\.\Z")
_ASSIGNMENT = regex(rf"(?:^|[;\n])[ \t]*+(?:const |let |var |my )?([\w$]++) *+= *+(?:({_PATH})(?= *+(?:[;\n#]|\Z)))?")
_TEXT = regex(
    r"""'''.*?(?:'''|\Z)|\"\"\".*?(?:\"\"\"|\Z)|'(?>(?:[^'\\\n]|\\.)*)'?|"(?>(?:[^"\\\n]|\\.)*)"?|"""
    r"""#[^\n]*+|(?<![^\n;])[ \t]*+//[^\n]*+""",
    re.DOTALL,
)
_PERL_OPEN = regex(r"""\([^,\n]{1,40}, ?['"](>>?|<)(?:['"], ?['"])? ?([^'"$\n]{1,300})['"]""")

Operation = tuple[Act, tuple[str, ...]]


def read_script(code: str, language: str) -> list[Effect]:
    """Effects on the files that the code names by literal paths, which stay as written."""
    if language not in FILE_CALLS or not code:
        return []
    effects: dict[Operation, Effect] = {}
    for act, paths in _operations(code[:_MAX_CODE], language):
        if act is Act.CREATE and (Act.READ, paths) in effects:
            act = Act.EDIT
        sources = paths[:1] if len(paths) == 2 else ()
        targets = paths[1:] if act is Act.COPY else paths
        effects[act, paths] = Effect(act, topics=frozenset({Topic.FILE}), paths=targets, sources=sources)
    return list(effects.values())


def _operations(code: str, language: str) -> Iterator[Operation]:
    backwards, acts = _calls(language)
    texts, assignments = _TEXT.finditer(code), _ASSIGNMENT.finditer(code)
    text: tuple[int, int] = (0, 0)
    variables: dict[str, str | None] = {}
    assignment = None
    names = [(len(code) - found.end(), len(code) - found.start() - 1) for found in backwards.finditer(code[::-1])]
    for start, end in reversed(names):
        while text[1] <= start:
            found = next(texts, None)
            text = found.span() if found else (len(code), len(code) + 1)
        if text[0] <= start:
            continue
        if not variables and assignment is None:
            assignment = next(assignments, None)
        while assignment and assignment.start() < start:
            variables[assignment[1]] = _value(assignment[2], variables)
            assignment = next(assignments, None)
        if operation := _operation(code, start, end, acts, variables, language):
            yield operation


def _operation(
    code: str, start: int, end: int, acts: dict[str, Act], variables: dict[str, str | None], language: str
) -> Operation | None:
    name, before = code[start:end], code[max(0, start - 320) : start].rpartition("\n")[2]
    owner = _OWNER.search(before[-40:])
    qualified = f"{owner[1]}.{name}" if owner else name
    if name == "open" and language == "perl":
        found = _PERL_OPEN.match(code, end)
        return ({">": Act.CREATE, ">>": Act.EDIT}.get(found[1], Act.READ), (found[2],)) if found else None
    arguments = _ARGUMENTS.match(code, end)
    first, second = (_value(argument, variables) for argument in (arguments.groups() if arguments else (None, None)))
    if owner and name in (*PATH_METHODS, "open") and (receiver := _RECEIVER.search(before)):
        path = _value(receiver[1], variables)
        if path:
            return PATH_METHODS.get(name) or _open_act(first), (path,)
    if name in ("open", "fopen"):
        return (_open_act(second), (first,)) if first else None
    if qualified in SECOND_ARGUMENT or name in SECOND_ARGUMENT:
        return (Act.CREATE, (second,)) if second else None
    act = acts.get(qualified) or acts.get(name)
    if act is None or first is None:
        return None
    if act in (Act.MOVE, Act.COPY):
        return (act, (first, second)) if second else None
    return act, (first,)


def _open_act(mode: str | None) -> Act:
    if not mode or len(mode) > 4:
        return Act.READ
    return Act.CREATE if mode[0] in "wx" else Act.EDIT if mode[0] == "a" or "+" in mode else Act.READ


def _value(expression: str | None, variables: dict[str, str | None]) -> str | None:
    if not expression:
        return None
    if expression[-1] not in "'\")":
        return variables.get(expression)
    literal = re.split("['\"]", expression)[1]
    return None if "{" in literal or "%" in literal else literal


@cache
def _calls(language: str) -> tuple[re.Pattern[str], dict[str, Act]]:
    """The pattern is for reversed code, where each call starts with a bracket that the search can skip to."""
    acts = {name: act for act, names in FILE_CALLS[language].items() for name in names.split()}
    names = {*acts, *SECOND_ARGUMENT, *(PATH_METHODS if language == "python" else ()), "open", "fopen"}
    last_parts = sorted({name.rpartition(".")[2][::-1] for name in names})
    return re.compile(rf"\((?:{'|'.join(last_parts)})\b"), acts
