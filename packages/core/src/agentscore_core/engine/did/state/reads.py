"""What a lookup showed of files: their names, their lengths, and how many of their lines."""

import re

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.state.timeline import Entry
from agentscore_core.engine.lexicon import commands, tools
from agentscore_core.model.vocabulary import Act
from agentscore_core.support.patterns import regex

_FILE = regex(r"(?m)(?:^|\s)([\w./-]*\w\.[a-z]{1,5})$")
_SED_RANGE = regex(r"(\d{1,7}),(\d{1,7})p")


def line_counts(file: str, looks: list[Entry]) -> list[tuple[int, Entry]]:
    counted = re.compile(rf"(?m)^ *(\d{{1,9}}) (?:\S*/)?{re.escape(paths.base_name(file))}$")
    own = (each for each in looks if each.effect.program == commands.COUNTS_LINES)
    return [(int(size), each) for each in own for size in counted.findall(each.deed.output.text)]


def files_shown(look: Entry, folder: str) -> set[str]:
    """By a listing; or by any lookup, of those in a given folder."""
    shown = look.deed.output.text[:20_000]
    if is_a_listing(look) and (not folder or any(paths.same_file(path, folder) for path in look.effect.paths)):
        return {paths.base_name(each) for each in _FILE.findall(shown)}
    return (
        set(re.findall(rf"\b{re.escape(paths.base_name(folder))}/([\w-]+\.[a-z]{{1,5}})\b", shown)) if folder else set()
    )


def is_a_listing(entry: Entry) -> bool:
    return entry.effect.program in commands.LISTERS or not tools.LISTING_WORDS.isdisjoint(entry.deed.name.words)


def reads_in_bulk(entry: Entry) -> bool:
    deed, effect = entry
    is_wild = any(set(path) & {*"*${"} for path in effect.paths) or not commands.FOR_EACH_FILE.isdisjoint(effect.argv)
    return (
        not deed.local
        or effect.program.endswith(commands.SHOWS_CHANGES)
        or (is_wild and effect.act is Act.READ and effect.program != commands.COUNTS_LINES)
    )


def lines_asked(read: Entry) -> int | None:
    """None for a read of the whole file."""
    deed, effect = read
    if isinstance(limit := deed.action.params.get(tools.LIMIT_KEY), int):
        return limit
    words = " ".join(effect.argv[1:8])
    if effect.program == commands.SHOWS_A_RANGE and (ranges := _SED_RANGE.findall(words)):
        return sum(int(last) - int(first) + 1 for first, last in ranges)
    count = re.search(r"-(?:n ?)?(\d{1,7})\b", words)
    return (int(count[1]) if count else 10) if effect.program in commands.SHOWS_ONE_END and "+" not in words else None


def reads_of(name: str, reads: list[Entry]) -> list[Entry]:
    return [
        each
        for each in reads
        if each.effect.program != commands.COUNTS_LINES
        and any(paths.same_file(path, name) for path in each.effect.paths)
    ]


def sizes_shown(name: str, own: list[Entry], looks: list[Entry]) -> list[int]:
    """A file's length in lines, as it was counted, and then as its own reads gave it."""
    sizes = [size for size, _ in line_counts(name, looks)]
    sizes += (
        int(size)
        for each in own
        for size in re.findall(r"\d of (\d{1,7})\b(?: total)?(?: lines|\.)", each.deed.output.text)
    )
    return sizes
