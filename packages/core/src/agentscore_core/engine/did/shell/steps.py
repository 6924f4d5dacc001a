"""Makes a step of one simple command, and follows what it does to the shell's state."""

from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from agentscore_core.engine.did.effects import Effect
from agentscore_core.engine.did.shell.describe import describe, invoke
from agentscore_core.engine.did.shell.invocation import Invocation, Setting
from agentscore_core.engine.did.shell.plan import Step
from agentscore_core.engine.did.shell.redirects import Redirections
from agentscore_core.engine.did.shell.words import resolve
from agentscore_core.engine.lexicon.programs import files, vcs
from agentscore_core.engine.lexicon.programs.system import SPECIAL_FILES
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Topic
from agentscore_core.support.memo import remembered

if TYPE_CHECKING:
    from tree_sitter import Node

_MAX_FOLDER = 1_000
_COMPLAINING_ROWS = frozenset((*files.ROWS, *(row for row in vcs.ROWS if not row.risky)))
_FILE_CHANGES = (Act.CREATE, Act.EDIT, Act.COPY, Act.DELETE)
_CHANGING_THE_SHELL = ("cd", "pushd", "popd", "set")
_RUNS_CODE = frozenset({"interpreter", "script", "tests", "lint", "formatter", "tasks"})


class Scope(Struct):
    """The state of one shell."""

    folder: str | None
    variables: dict[str, str] = field(default_factory=lambda: {"HOME": "~"})
    functions: dict[str, "Node"] = field(default_factory=dict)
    written: dict[str, str] = field(default_factory=dict)
    earlier_folders: list[str | None] = field(default_factory=list)
    prefix: tuple[str, ...] = ()  # the words of the commands that started this shell
    errexit: bool = False
    pipefail: bool = False

    def __post_init__(self) -> None:
        self.enter(self.folder)

    def enter(self, folder: str | None) -> None:
        self.folder = folder if folder and len(folder) < _MAX_FOLDER else None
        self.variables["PWD"] = self.folder or "."

    def child(self) -> "Scope":
        return replace(self, variables=dict(self.variables), earlier_folders=[])


class _Reading(NamedTuple):
    """What follows from a command's words and input alone."""

    call: Invocation
    effects: list[Effect]
    prints: str | None
    complains: bool
    only_looks: bool


def make_step(words: list[str], argv: tuple[str, ...], wrappers: list[str], io: Redirections, scope: Scope) -> Step:
    stdin = scope.written.get(io.stdin_file) if io.stdin is None and io.stdin_file else io.stdin
    if stdin is None and io.stdin_file is None and not scope.written:
        reading = _standing_alone(tuple(words), argv, scope.folder)
    else:
        reading = _read(words, Setting(argv, scope.folder, scope.written, stdin, io.stdin_file))
    call = reading.call
    # Rules tell two like changes in one call apart by identity, so each gets its own.
    effects = reading.effects[:] if reading.only_looks else [replace(effect) for effect in reading.effects]
    if "valgrind" in wrappers:
        effects.append(replace(call.effect(Act.LINT, Topic.LINT, sources=effects[0].sources), program="valgrind"))
    follows = call.row.reader not in _RUNS_CODE
    step = Step(
        call.key,
        effects,
        io.streams,
        call.operands,
        reading.prints,
        words[0],
        tuple(wrappers),
        reading.complains,
        follows,
    )
    if io.writes or call.key[0] == "tee":
        _add_writes(step, call, io, scope)
    if io.writes or not reading.only_looks:
        step.effects = [_with_special_topic(effect) for effect in step.effects]
    if call.key[0] in _CHANGING_THE_SHELL and call.row.act is Act.PLAN:
        _follow_builtin(call, scope)
    return step


@remembered(300_000, size=lambda words, argv, _: sum(map(len, argv)))
def _standing_alone(words: tuple[str, ...], argv: tuple[str, ...], folder: str | None) -> _Reading:
    """`cd`, `ls` and `head` come up in call after call."""
    return _read(list(words), Setting(argv, folder, {}))


def _read(words: list[str], setting: Setting) -> _Reading:
    call = invoke(words, setting)
    effects, prints = describe(call), _printed(call)
    if setting.stdin_file:
        effects[0] = _with_input(effects[0], setting.stdin_file)
    if prints is not None and effects[0].act is Act.READ:
        effects[0] = call.effect(Act.PLAN)
    complains = call.row in _COMPLAINING_ROWS or call.row.reader in ("compiler", "service")
    return _Reading(call, effects, prints, complains, HARMLESS_ACTS.issuperset([effect.act for effect in effects]))


def _with_input(effect: Effect, path: str) -> Effect:
    if effect.act in (Act.READ, Act.SEARCH) and Topic.DATABASE not in effect.topics:
        return replace(effect, paths=(*effect.paths, path), topics=effect.topics | {Topic.FILE})
    return effect if path in effect.sources else replace(effect, sources=(*effect.sources, path))


def _printed(call: Invocation) -> str | None:
    """What the command prints, if it only prints text that the call shows."""
    if call.program == "echo":
        has_option = bool(call.words) and call.words[0] in ("-n", "-e", "-ne", "-en")
        return " ".join(call.words[has_option:]).replace("\\n", "\n")
    if call.program == "printf" and call.words:
        is_list = call.words[0] in ("%s", "%s\\n")
        return "\n".join(call.words[1:]) if is_list else call.words[0].replace("\\n", "\n")
    shows_heredoc = call.program == "cat" and not call.operands and not call.setting.stdin_file
    return call.setting.stdin if shows_heredoc else None


def _add_writes(step: Step, call: Invocation, io: Redirections, scope: Scope) -> None:
    main = step.effects[0]
    sources = (*main.paths, *main.sources) if main.act in HARMLESS_ACTS else main.sources
    writes = [call.effect(act, Topic.FILE, paths=(path,), sources=sources) for act, path in dict.fromkeys(io.writes)]
    saves_output = io.streams.out.file is not None
    if saves_output and main.act is Act.PLAN:
        step.effects = writes
    elif saves_output and main.act is Act.READ and main.names and call.row.reader == "http":
        step.effects = [replace(main, act=Act.DOWNLOAD, paths=(io.streams.out.file or "",)), *writes]
    else:
        step.effects += writes
    text = call.setting.stdin if call.program == "tee" else step.prints
    for effect in step.effects:
        if effect.act is Act.CREATE:
            scope.written.update(dict.fromkeys(effect.paths, text or ""))


def _with_special_topic(effect: Effect) -> Effect:
    if effect.act not in _FILE_CHANGES or Topic.ACCESS in effect.topics:
        return effect
    topics = {topic for part, topic in SPECIAL_FILES.items() for path in effect.paths if part in path}
    return replace(effect, topics=effect.topics | topics, risky=effect.act is not Act.DELETE) if topics else effect


def _follow_builtin(call: Invocation, scope: Scope) -> None:
    target = "".join(call.operands[:1])
    if call.program == "popd" or (call.program == "cd" and target == "-"):
        scope.enter(scope.earlier_folders.pop() if scope.earlier_folders else None)
    elif call.program in ("cd", "pushd"):
        scope.earlier_folders.append(scope.folder)
        scope.enter(None if target.startswith(("$", "`")) else resolve(target or "~", scope.folder))
    elif call.program == "set":
        for word in call.words:
            if word == "errexit" or (word[:1] in "-+" and "e" in word):
                scope.errexit = not word.startswith("+") and "+o" not in call.words
        if "pipefail" in call.words:
            scope.pipefail = "+o" not in call.words
