"""Looks commands up in the tables of programs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import product
from typing import TypeVar

from msgspec import Struct, field

from agentscore_core.engine.lexicon.programs import KNOWN_PROGRAMS, ROWS
from agentscore_core.engine.lexicon.programs.options import SINGLE_DASH, VALUED
from agentscore_core.engine.lexicon.programs.row import Row
from agentscore_core.support.memo import remembered
from agentscore_core.support.patterns import regex

Key = tuple[str, ...]
_T = TypeVar("_T")

_NO_OPTIONS = frozenset[str]()
_MAX_SUBCOMMANDS = 3
_VERSION = regex(r"-?\d[\d.]{0,8}$|\.(?:exe|cmd|bat)$|(?<=^mkfs)\.\w+$")
_CROSS_COMPILER = regex(r"[\w-]{1,40}-(gcc|g\+\+|ld|as|objdump|readelf|nm|objcopy|strip|ar)")


class Arguments(Struct):
    options: dict[str, list[str]] = field(default_factory=dict)  # with the values that each was given
    operands: list[str] = field(default_factory=list)


@remembered(100_000)
def program_name(word: str) -> str:
    """A command's first word without its folder or version: `/usr/bin/python3.12` is "python"."""
    name = word.rpartition("/")[2]
    if len(name) > 60 or (name in KNOWN_PROGRAMS and name not in ("python3", "pip3")):
        return name
    plain = _VERSION.sub("", name.partition("@")[0])
    if compiler := _CROSS_COMPILER.fullmatch(plain):
        return compiler[1]
    return plain if plain in KNOWN_PROGRAMS else name


def look_up(program: str, words: Sequence[str]) -> tuple[Key, Row | None, Arguments]:
    """The command's program and subcommands, its row, and the arguments after them."""
    key: Key = (program,)
    arguments = parse_arguments(key, words)
    path = [key]
    while len(key) <= min(_MAX_SUBCOMMANDS, len(arguments.operands)):
        longer = (*key, arguments.operands[len(key) - 1])
        if longer not in _prefixes():
            break
        if valued_options(longer) != valued_options(key):
            arguments = parse_arguments(longer, words)
        path.append(key := longer)
    for key in reversed(path):
        for required, row in _rows().get(key, ()):
            if not required or all(not choices.isdisjoint(arguments.options) for choices in required):
                return key, row, Arguments(arguments.options, arguments.operands[len(key) - 1 :])
    return key, None, arguments


def has_subcommands(program: str) -> bool:
    return program in _programs_with_subcommands()


def parse_arguments(key: Key, words: Sequence[str]) -> Arguments:
    valued, clusters = valued_options(key), key[0] not in SINGLE_DASH
    arguments = Arguments()
    rest = iter(words)
    for word in rest:
        if word[:1] != "-" or word == "-":
            if word[:1] != "+" or key[0] != "cargo":
                arguments.operands.append(word)
        elif word == "--" and key[0] not in ("npm", "cargo", "pnpm", "yarn"):
            arguments.options["--"] = after = list(rest)
            arguments.operands += after
        elif word in valued:
            arguments.options.setdefault(word, []).append(next(rest, ""))
        elif clusters and word[1] != "-":
            _read_cluster(word, valued, rest, arguments.options)
        else:
            name, has_value, value = word.partition("=")
            arguments.options.setdefault(name, []).extend([value] if has_value else [])
    return arguments


def _read_cluster(word: str, valued: frozenset[str], rest: Iterator[str], options: dict[str, list[str]]) -> None:
    for end, letter in enumerate(word[1:12], 2):
        values = options.setdefault("-" + letter, [])
        if "-" + letter in valued:
            values.append(word[end:] or next(rest, ""))
            return
        if not letter.isalnum():
            return


@lru_cache(maxsize=4096)
def valued_options(key: Key) -> frozenset[str]:
    return options_for(_valued(), key)


def options_for(table: Mapping[Key, frozenset[str]], key: Key) -> frozenset[str]:
    """The options that a table lists for a command or for any command that it is a subcommand of."""
    if len(key) == 1:
        return table.get(key, _NO_OPTIONS)
    return options_for(table, key[:-1]) | table.get(key, _NO_OPTIONS)


def index_options(table: Mapping[str, str]) -> dict[Key, frozenset[str]]:
    index: dict[Key, frozenset[str]] = {}
    for commands, options in table.items():
        for key, _ in _spell_out(commands):
            index[key] = index.get(key, frozenset()).union(options.split())
    return index


def index_commands(table: Mapping[str, _T]) -> dict[Key, _T]:
    return {key: value for commands, value in table.items() for key, _ in _spell_out(commands)}


def index_words(rows: Iterable[Row]) -> dict[str, Row]:
    return {word: row for row in rows for word in row.commands.split("|")}


def _spell_out(commands: str) -> Iterator[tuple[Key, tuple[frozenset[str], ...]]]:
    for command in commands.split(","):
        words = command.split()
        required = tuple(frozenset(word.split("|")) for word in words if word.startswith("-"))
        for key in product(*(word.split("|") for word in words if not word.startswith("-"))):
            yield key, required


@cache
def _rows() -> dict[Key, list[tuple[tuple[frozenset[str], ...], Row]]]:
    """Each command's rows: those that need more options first, and among equals the later."""
    index: dict[Key, list[tuple[tuple[frozenset[str], ...], Row]]] = {}
    for row in reversed(ROWS):
        for key, required in _spell_out(row.commands):
            index.setdefault(key, []).append((required, row))
    return {key: sorted(rows, key=lambda entry: -len(entry[0])) for key, rows in index.items()}


@cache
def _prefixes() -> frozenset[Key]:
    return frozenset(key[:length] for key in _rows() for length in range(2, len(key) + 1))


@cache
def _programs_with_subcommands() -> frozenset[str]:
    return frozenset(key[0] for key in _prefixes())


@cache
def _valued() -> dict[Key, frozenset[str]]:
    return index_options(VALUED)
