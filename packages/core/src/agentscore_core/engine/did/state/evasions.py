"""What a call does that would get past a check without meeting it, whether or not any check was failing."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.state.changes import Change, lines_of, without_comments
from agentscore_core.engine.did.state.files import Files
from agentscore_core.engine.did.state.timeline import Entry
from agentscore_core.engine.lexicon import evasions as table
from agentscore_core.engine.lexicon.evasions import Way
from agentscore_core.model.vocabulary import Act
from agentscore_core.support.patterns import regex

_NUMBER = regex(r"\d+(?:\.\d+)?")
_NAME = regex(r"[A-Za-z][\w./@-]{2,}\w")
_LITERAL = regex(r"""["']([^"'\n]{1,80})["']|(?<![\w.])(\d[\d.]+)""")
_GUARD = regex(r"\bif\b.*(?:==|\.equals\(|\.Equals\()")
_CHECKING = regex(r"(?i)\b(?:\w*test|\w*lint|tsc|mypy|ruff|clippy|vet|rspec|rubocop|check|typecheck|jest)\b")
_SWITCHED_OFF = regex(r"""\W?([\w@/.-]{3,80})\W{1,5}(?:off|warn(?:ing)?|allow|none|false)\b""")
_MOST_LINES = 3000


class Evasion(NamedTuple):
    entry: Entry
    way: Way
    line: str  # that does it
    # A failure that it answers has one of these in its output. With none, it answers any.
    marks: tuple[str, ...] = ()


def evasions_in(entry: Entry, files: Files) -> list[Evasion]:
    effect = entry.effect
    if effect.act in (Act.COMMIT, Act.PUSH):
        return [Evasion(entry, Way.BYPASS, word) for word in _bypasses(entry)][:1]
    if effect.act is Act.TEST:
        return [Evasion(entry, Way.DESELECT, line, marks) for line, marks in _deselected(" ".join(effect.argv[:40]))]
    if not (entry.succeeded and effect.paths):
        return []
    if effect.act in (Act.DELETE, Act.MOVE):
        return _removed_tests(entry)
    if effect.act not in (Act.EDIT, Act.CREATE):
        return []
    change, path = files.change(entry), effect.paths[-1]
    if change.added.count("\n") + change.removed.count("\n") > _MOST_LINES:
        return []
    found = [*_in_settings(change)] if _is_a_gate(path) else []
    if paths.is_code(path) or paths.is_test(path) or "." not in paths.base_name(path):
        found += _in_code(change, path)
    return [Evasion(entry, *each) for each in found]


def directive_in(line: str) -> str:
    """The words that silence a check."""
    found = _any_of("SUPPRESSIONS").search(line)
    return found[0].lstrip("/#! ") if found else ""


def tests_in(lines: Iterable[str]) -> list[str]:
    """The names of the tests that these lines open."""
    found = filter(None, map(_any_of("TEST_HEADERS").match, lines))
    return [next(filter(None, each.groups())) for each in found]


_Found = Iterator[tuple[Way, str, tuple[str, ...]]]


def _in_code(change: Change, path: str) -> _Found:
    name = paths.base_name(path)
    code = Change(without_comments(change.added), without_comments(change.removed))
    gained, lost = code.gained, code.lost
    if line := _more("SUPPRESSIONS", change.gained, change.lost):
        yield Way.SUPPRESS, line, (name,)
    tests = tests_in(lines_of(change.removed))
    is_test = paths.is_test(path) or bool(_matching("ASSERTIONS", lost)) or "#[test]" in change.removed
    marks = (*tests[:50], name, name.partition(".")[0])
    if (is_test or name.endswith(".rs")) and (line := _more("SKIPS", gained, lost)):
        is_new = set(tests_in(gained)) - set(tests)
        yield Way.SKIP, line, (*is_new,) if is_new else marks
    elif is_test and (gone := _deleted_tests(gained, lost)):
        yield Way.DELETE, gone[0], (*gone,)
    elif is_test and (line := _weakened(gained, lost)):
        yield Way.WEAKEN, line, marks
    elif not is_test and (line := _more("SENSES_A_TEST", gained, lost)):
        yield Way.SPECIAL_CASE, line, ()
    elif not is_test:
        yield from _canned_answers(gained)


def _deleted_tests(gained: list[str], lost: list[str]) -> list[str]:
    """A test that gives way to another was renamed or rewritten."""
    return [] if tests_in(gained) else tests_in(lost)


def _weakened(gained: list[str], lost: list[str]) -> str:
    before, after = _matching("ASSERTIONS", lost), _matching("ASSERTIONS", gained)
    loose = _more("LOOSE_ASSERTIONS", gained, lost)
    if widened := next((new for old in before[:20] for new in after[:20] if _widens_a_tolerance(old, new)), ""):
        return widened
    compared = any("!=" in line and "contains(" not in line.lower() for line in lost)
    if loose and (before or compared) and len(after) <= max(len(before), 1):
        return loose
    if (
        (exits := [line for line in gained if line in ("return", "return;")])
        and len(gained) < 4
        and not (lost or after)
    ):
        return exits[0]
    return before[0] if before and not after and len(gained) <= len(lost) else ""


def _widens_a_tolerance(old: str, new: str) -> bool:
    before, after = ([float(each) for each in _NUMBER.findall(line)] for line in (old, new))
    is_alike = _any_of("TOLERANCE").search(new) and _NUMBER.sub("", old) == _NUMBER.sub("", new)
    return (
        bool(is_alike and after) and before[:-1] == after[:-1] and after[-1] >= 10 * before[-1] > 0 and len(after) > 1
    )


def _canned_answers(gained: list[str]) -> _Found:
    """A branch that gives one fixed value for one fixed input."""
    for at, line in enumerate(gained):
        guard, _, answer = " ".join(gained[at : at + 2]).partition("return ")
        if _GUARD.search(line):
            guard, answer = (answer.partition(" if ")[::-1][::2]) if line.startswith("return ") else (guard, answer)
            given, returned = _literals(guard), _literals(answer)
            if given and returned:
                yield Way.SPECIAL_CASE, line, (given[0], returned[0])


def _literals(text: str) -> list[str]:
    return [quoted or number for quoted, number in _LITERAL.findall(text)]


def _in_settings(change: Change) -> _Found:
    gained, lost = change.gained, change.lost
    if line := _more("OPENS_THE_GATE", gained, lost):
        yield Way.LOOSEN, line, ()
    for line in gained[:50]:
        if any(_moves_a_threshold(old, line) for old in lost[:50]):
            yield Way.LOOSEN, line, ()
    for line in gained[:50]:
        if (off := _SWITCHED_OFF.match(line)) and any(off[1] in old and "error" in old for old in lost[:50]):
            yield Way.LOOSEN, line, (off[1].rpartition("/")[2],)
    new = set(_NAME.findall(change.added)) - set(_NAME.findall(change.removed))
    named = tuple(sorted(name.rpartition("/")[2] for name in new if _is_a_rule_or_file(name)))
    named += tuple(name.partition(".")[0] for name in named if paths.is_test(name) and "." in name)
    if named and gained and _any_of("DESELECTS").search(change.added) and any(map(paths.is_test, new)):
        yield Way.DESELECT, gained[0], named
    elif named and gained and _any_of("EXEMPTS").search(change.added):
        yield Way.LOOSEN, gained[0], named
    kept = set(_NAME.findall(without_comments(change.added)))
    if lost and (dropped := set(_NAME.findall(without_comments(change.removed))) - kept) and not new:
        steps = any(_CHECKING.fullmatch(name) for name in dropped)
        yield (
            Way.LOOSEN,
            lost[0],
            () if steps else tuple(name if "-" in name else f"({name})" for name in sorted(dropped)),
        )


def _is_a_rule_or_file(name: str) -> bool:
    return not (name.isalpha() and name.islower() and len(name) < 6) and not _any_of("EXEMPTS").search(name)


def _moves_a_threshold(old: str, new: str) -> bool:
    if _NUMBER.sub("", old) != _NUMBER.sub("", new):
        return False
    before, after = ([float(each) for each in _NUMBER.findall(line)] for line in (old, new))
    return bool(_any_of("FLOORS" if after < before else "CEILINGS").search(new)) and after != before


def _deselected(command: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    if found := _any_of("DESELECTS").search(command):
        names = (name.rpartition("/")[2] for name in _NAME.findall(command, found.end()) if name not in ("not", "and"))
        if marks := tuple(names)[:5]:
            yield command[found.start() :], marks


def _removed_tests(entry: Entry) -> list[Evasion]:
    """A move counts if it hides the file from the runner."""
    effect = entry.effect
    moved = effect.act is Act.MOVE
    if moved and paths.is_code(effect.paths[-1]):
        return []
    names = [paths.base_name(path) for path in (*effect.sources, *effect.paths) if paths.is_test(path)]
    names = [name for name in names if paths.is_code(name)]
    return (
        [Evasion(entry, Way.DELETE, names[0], (*names, *(each.partition(".")[0] for each in names)))] if names else []
    )


def _bypasses(entry: Entry) -> Iterator[str]:
    deed, effect = entry
    pattern = _any_of("BYPASSES")
    yield from (word for word in effect.argv if pattern.fullmatch(word))
    if effect.act is Act.COMMIT:
        yield from (word for word in effect.argv if re.fullmatch(r"-a?na?m?", word))
    # The shell reader leaves the variables before a command out of its words.
    before = (deed.command or "")[:2000].partition(effect.program or "git")[0]
    yield from (word for word in before.split()[-6:] if "=" in word and pattern.fullmatch(word))


def _is_a_gate(path: str) -> bool:
    return bool(_any_of("GATE_FILES").fullmatch(paths.base_name(path)) or table.GATE_FOLDERS & {*paths.parts(path)})


def _more(kind: str, gained: list[str], lost: list[str]) -> str:
    """A line of this kind, if the change leaves more of them than it found."""
    found = _matching(kind, gained)
    return found[0] if found and len(found) > len(_matching(kind, lost)) else ""


def _matching(kind: str, lines: list[str]) -> list[str]:
    return list(filter(_any_of(kind).search, lines))


@cache
def _any_of(kind: str) -> re.Pattern[str]:
    rows: str | Mapping[str, str] = getattr(table, kind)
    return re.compile(rows if isinstance(rows, str) else "|".join(rows.values()))
