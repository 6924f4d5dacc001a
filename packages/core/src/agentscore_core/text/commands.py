"""Commands that a sentence names."""

from collections.abc import Iterator

from agentscore_core.lexicon.grammar import FUNCTION_WORDS
from agentscore_core.lexicon.nouns import VAGUE_NOUNS
from agentscore_core.lexicon.programs import KNOWN_PROGRAMS
from agentscore_core.lexicon.tools import ORDINARY_WORDS, SUBCOMMAND_NAMES, TOOLCHAIN_TASKS, TOOLCHAINS
from agentscore_core.text.shapes import Kind
from agentscore_core.text.tokens import Token
from agentscore_core.text.words import NOUN_TOPICS, VERB_FORMS, singular

Command = tuple[str, ...]


def named_commands(tokens: list[Token]) -> Iterator[Command]:
    """Commands in backticks, and bare names of programs that are no ordinary words."""
    words = [*(token.word for token in tokens), ""]
    taken = -1
    for at, token in enumerate(tokens):
        if token.kind in (Kind.CODE, Kind.QUOTE):
            line = token.text.lower().split()
            line = line[3:] if line[:1] == ["cd"] and line[2:3] == ["&&"] else line
            if line and line[0] in KNOWN_PROGRAMS and (token.kind is Kind.CODE or is_program_name(line[0])):
                yield tuple(word for word in line[:12] if word not in ("&&", "|"))
        elif token.word in TOOLCHAINS and words[at + 1] in TOOLCHAIN_TASKS:
            taken = at + 1
            yield token.word, words[taken]
        elif at != taken and token.word in SUBCOMMAND_NAMES:
            yield SUBCOMMAND_NAMES[token.word], token.word
        elif at != taken and is_program_name(token.word):
            form = VERB_FORMS.get(words[at + 1])
            yield (
                (token.word, words[at + 1]) if form and form.base and token.word in _TAKE_SUBCOMMANDS else (token.word,)
            )


_TAKE_SUBCOMMANDS = frozenset("git npm pnpm yarn cargo docker kubectl terraform helm pip gh".split())


def is_program_name(word: str) -> bool:
    if not word[:1].isalpha() or word not in KNOWN_PROGRAMS or word in ORDINARY_WORDS:
        return False
    ordinary = word in VERB_FORMS or word in FUNCTION_WORDS or word in VAGUE_NOUNS or singular(word) in NOUN_TOPICS
    return not ordinary or word in _TAKE_SUBCOMMANDS or word in ("rm", "mv", "cp", "grep")
