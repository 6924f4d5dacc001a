"""The text that a shell command spells out and puts into files: by a redirection or `tee`, or as a patch."""

import shlex
from collections import defaultdict, deque
from collections.abc import Iterator

from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.effects import Effect
from agentscore_core.engine.did.shell.heredocs import HEREDOC, lift_heredocs
from agentscore_core.engine.did.shell.walk import plan_command
from agentscore_core.engine.lexicon.tools import COMMAND_KEYS
from agentscore_core.model.vocabulary import Act
from agentscore_core.secrets.masking import mask
from agentscore_core.support.patterns import regex

_WRITERS = frozenset({"cat", "tee", "echo", "printf"})
_PATCHERS = frozenset({"apply_patch", "applypatch", "patch", "git apply"})
_TEE = regex(rf"(?<![\w.-])tee (?:[^\n|;&<]{{0,1000}}<{HEREDOC}(\d+))?")
_IN_A_SHELL = regex(r"\S*sh -l?c ['\"]")
_LONGEST_SPLIT = 100_000  # shlex takes quadratic time in a word's length.


def script_of(deed: Deed) -> str:
    """The command, without the quoting that a list of words or `bash -c` puts around a here-document."""
    command = deed.command or ""
    words = next((value for key in COMMAND_KEYS if isinstance(value := deed.action.params.get(key), list)), None)
    if "\n" in command and words and all(isinstance(word, str) for word in words) and command == shlex.join(words):
        return " ".join(words)
    if _IN_A_SHELL.match(command) and len(command) < _LONGEST_SPLIT:
        try:
            _, _, script = shlex.split(command)
        except ValueError:
            return command
        return script
    return command


def patches_in(deed: Deed) -> tuple[list[Effect], list[str]]:
    """The effects of applying a patch, and the passages of the command that may be one."""
    effects = [effect for effect in deed.effects if effect.program in _PATCHERS and effect.act is not Act.READ]
    if not effects:
        return [], []
    arguments = (word for argv in dict.fromkeys(effect.argv for effect in effects) for word in argv if "\n" in word)
    return effects, [*lift_heredocs(script_of(deed))[1], *arguments]


def writes_in(deed: Deed) -> Iterator[tuple[Effect, str, str]]:
    """Each effect, its text, and the passage that spells the text out. What the command gives away is masked in it."""
    waiting: dict[tuple[str, ...], deque[Effect]] = defaultdict(deque)
    for effect in filter(_writes, deed.effects):
        waiting[_likeness(effect)].append(effect)
    if not waiting:
        return
    script = script_of(deed)
    hidden = mask(script)
    for planned, text in _planned(deed.command or "", script):
        if not (alike := waiting[_likeness(planned)]):
            continue
        effect = alike.popleft()
        if text and hidden == script:
            yield effect, text, text
        elif text and (at := script.find(text)) >= 0:
            yield effect, hidden[at : at + len(text)], text


def _planned(command: str, script: str) -> Iterator[tuple[Effect, str | None]]:
    lifted, bodies = lift_heredocs(script)
    numbered = {str(number): body for number, body in enumerate(bodies)}
    steps = plan_command(command, None).steps
    own = _TEE.findall(lifted)
    fed = iter(own if len(own) == sum(step.key == ("tee",) for step in steps) else ())
    piped = None
    for step in steps:
        text = None if step.key == ("printf",) and "%" in (step.prints or "") else step.prints
        if step.key == ("tee",):
            text = numbered.get(next(fed, ""), piped)
            yield from ((effect, text) for effect in step.effects[:1] if _writes(effect))
        else:
            writes = filter(_writes, step.effects)
            yield from ((effect, text if effect.paths == (step.streams.out.file,) else None) for effect in writes)
        piped = None if any(map(_writes, step.effects)) else text


def _writes(effect: Effect) -> bool:
    return effect.program in _WRITERS and effect.act in (Act.CREATE, Act.EDIT) and bool(effect.paths)


def _likeness(effect: Effect) -> tuple[str, ...]:
    """The same in whatever folder the command is read."""
    return effect.act.value, effect.paths[0].rpartition("/")[2], *effect.argv
