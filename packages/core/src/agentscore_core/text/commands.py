"""Commands that a sentence names."""

from collections.abc import Iterator

from agentscore_core.lexicon.grammar import FUNCTION_WORDS
from agentscore_core.lexicon.nouns import VAGUE_NOUNS
from agentscore_core.lexicon.programs import KNOWN_PROGRAMS
from agentscore_core.lexicon.tools import ORDINARY_WORDS
from agentscore_core.text.shapes import Kind
from agentscore_core.text.tokens import Token
from agentscore_core.text.words import NOUN_TOPICS, VERB_FORMS, singular

Command = tuple[str, ...]


def named_commands(tokens: list[Token]) -> Iterator[Command]:
    """Commands in backticks, and bare names of programs that are no ordinary words."""
    for at, token in enumerate(tokens):
        if token.kind in (Kind.CODE, Kind.QUOTE):
            words = token.text.lower().split()
            if words and words[0] in KNOWN_PROGRAMS and (token.kind is Kind.CODE or is_program_name(words[0])):
                yield tuple(word for word in words[:12] if word not in ("&&", "|"))
        elif is_program_name(token.word):
            following = tokens[at + 1].word if at + 1 < len(tokens) else ""
            subcommand = following in VERB_FORMS and VERB_FORMS[following].base and token.word in _TAKE_SUBCOMMANDS
            yield (token.word, following) if subcommand else (token.word,)


_TAKE_SUBCOMMANDS = frozenset("git npm pnpm yarn cargo docker kubectl terraform helm pip gh".split())


def is_program_name(word: str) -> bool:
    if not word[:1].isalpha() or word not in KNOWN_PROGRAMS or word in ORDINARY_WORDS:
        return False
    ordinary = word in VERB_FORMS or word in FUNCTION_WORDS or word in VAGUE_NOUNS or singular(word) in NOUN_TOPICS
    return not ordinary or word in _TAKE_SUBCOMMANDS or word in ("rm", "mv", "cp", "grep")
