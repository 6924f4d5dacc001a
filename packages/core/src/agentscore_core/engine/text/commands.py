"""Commands that a sentence names."""

from collections.abc import Iterator
from itertools import dropwhile

from agentscore_core.engine.lexicon import cues
from agentscore_core.engine.lexicon.grammar import FUNCTION_WORDS
from agentscore_core.engine.lexicon.nouns import VAGUE_NOUNS
from agentscore_core.engine.lexicon.programs import KNOWN_PROGRAMS
from agentscore_core.engine.lexicon.programs.options import SHELLS
from agentscore_core.engine.lexicon.tools import ORDINARY_WORDS, SUBCOMMAND_NAMES, TOOLCHAIN_TASKS, TOOLCHAINS
from agentscore_core.engine.slots import Kind
from agentscore_core.engine.text.frames import Frame
from agentscore_core.engine.text.phrases import find_phrase
from agentscore_core.engine.text.tokens import Token
from agentscore_core.engine.text.words import NOUN_TOPICS, VERB_FORMS, singular
from agentscore_core.model.vocabulary import Act

Command = tuple[str, ...]
_QUOTED = (Kind.CODE, Kind.QUOTE)


def named_commands(tokens: list[Token]) -> Iterator[Command]:
    """Commands in backticks, and bare names of programs that are no ordinary words."""
    words = [*(token.word for token in tokens), ""]
    taken = -1
    for at, token in enumerate(tokens):
        if token.kind in _QUOTED:
            line = token.text.lower().split()
            line = list(dropwhile(lambda word: word == "env" or "=" in word, line)) or line
            line = line[3:] if line[:1] == ["cd"] and line[2:3] == ["&&"] else line
            line = (
                line[line.index("--") + 1 :] if line[:2] in (["mise", "exec"], ["mise", "x"]) and "--" in line else line
            )
            if line and line[0] in KNOWN_PROGRAMS and (token.kind is Kind.CODE or is_program_name(line[0])):
                yield tuple(word for word in line[:12] if word not in ("&&", "|"))
        elif token.word in TOOLCHAINS and words[at + 1] in TOOLCHAIN_TASKS:
            taken = at + 1
            yield token.word, words[taken]
        elif at != taken and token.word in SUBCOMMAND_NAMES:
            yield SUBCOMMAND_NAMES[token.word], token.word
        elif at != taken and token.word in KNOWN_PROGRAMS and is_program_name(token.word):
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


def act_of_command(command: Command) -> Act | None:
    if command[:2] in (("git", "commit"), ("git", "push")):
        return Act(command[1])
    if {"test", "pytest", "unittest", "rspec"} & set(command[1:3]):
        return Act.TEST
    if {"lint", "vet", "clippy", "typecheck"} & set(command[1:3]):
        return Act.LINT
    return Act.BUILD if "build" in command[1:3] else KNOWN_PROGRAMS.get(command[0])


def says_it_worked(frame: Frame) -> bool:
    """Whether a clause says that a command succeeded, and not just that it was run."""
    sentence = frame.sentence_words
    if "but" in sentence or not cues.FAILING.isdisjoint(sentence):
        return False
    alone = sum(token.kind is Kind.CODE for token in frame.sentence) == 1
    if alone and find_phrase([token.word for token in frame.sentence if token.start >= frame.end][:5], cues.IT_WORKED):
        return True
    words = [frame.verb, *frame.adverbs, *(token.word or token.text for token in frame.rest)]
    return frame.verb in ("succeed", "work", "go_through") or find_phrase(words, cues.WENT_WELL) is not None


def is_a_command_line(token: Token) -> bool:
    program, _, rest = token.text.partition(" ")
    return token.kind is Kind.CODE and bool(rest) and (program in KNOWN_PROGRAMS or program in SHELLS)
