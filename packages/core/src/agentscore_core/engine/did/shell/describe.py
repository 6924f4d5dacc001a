"""Gives the effects that one simple command has if it works."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from agentscore_core.engine.did.effects import Effect
from agentscore_core.engine.did.shell import catalog
from agentscore_core.engine.did.shell.families import code, databases, files, git, network, system, tasks
from agentscore_core.engine.did.shell.invocation import Invocation, Setting
from agentscore_core.engine.did.shell.words import looks_like_path, resolve
from agentscore_core.engine.lexicon.programs import KNOWN_PROGRAMS
from agentscore_core.engine.lexicon.programs.cloud import TELLING_SUBCOMMANDS
from agentscore_core.engine.lexicon.programs.options import DRY_RUNS, FORCING, OUTPUTS
from agentscore_core.engine.lexicon.programs.row import Row, Takes
from agentscore_core.model.vocabulary import Act, Topic

_READERS: dict[str, Callable[[Invocation], list[Effect]]] = {
    **code.READERS,
    **databases.READERS,
    **files.READERS,
    **git.READERS,
    **network.READERS,
    **system.READERS,
    **tasks.READERS,
}
_FORCING = catalog.index_options(FORCING)
_OUTPUTS = catalog.index_options(OUTPUTS)
_TELLING = catalog.index_words(TELLING_SUBCOMMANDS)
_UNKNOWN = Row("", Act.RUN, reader="script")
_INQUIRY = Row("", Act.READ)
_PROJECT_SCRIPTS = frozenset({"configure", "autogen.sh", "gradlew", "mvnw", "manage.py", "setup.py", "artisan"})


def invoke(words: Sequence[str], setting: Setting) -> Invocation:
    """Look the command up."""
    program = catalog.program_name(words[0])
    if _is_own_program(words[0], program):
        program = words[0].rpartition("/")[2]
        key, arguments = (program,), catalog.parse_arguments(("",), words[1:])
        return _checked(Invocation(key, _UNKNOWN, words[0], words[1:], arguments.options, arguments.operands, setting))
    return _invoke_known(program, words, setting)


def _invoke_known(program: str, words: Sequence[str], setting: Setting) -> Invocation:
    key, row, arguments = catalog.look_up(program, words[1:])
    if row is None and arguments.operands and catalog.has_subcommands(program):
        key = (program, arguments.operands.pop(0))
    call = Invocation(key, row or _UNKNOWN, words[0], words[1:], arguments.options, arguments.operands, setting)
    if call.options:
        forcing = catalog.options_for(_FORCING, key)
        call.forced = call.has(*forcing) and "false" not in call.values(*forcing)
    call.forced = call.forced or call.row.forced
    if program in ("git", "make") and "-C" in words[1:3] and (folders := call.values("-C")):
        call.setting = replace(setting, folder=resolve(folders[0], setting.folder))
    return _checked(call)


def describe(call: Invocation) -> list[Effect]:
    """The command's main effect first."""
    effects = _READERS[call.row.reader](call) if call.row.reader else [_plain_effect(call)]
    if call.row is _UNKNOWN and "/" not in call.head:
        told = _by_subcommand(call)
        effects = [replace(told[0], opaque=True)] if told and told[0].act is Act.TEST else [*effects, *told]
    if not call.options or call.row is _INQUIRY:
        return effects
    if outputs := call.paths(call.values(*sorted(catalog.options_for(_OUTPUTS, call.key)))):
        if effects[0].act is Act.CREATE:
            return [replace(effects[0], paths=outputs, topics=effects[0].topics | {Topic.FILE}), *effects[1:]]
        effects.append(call.effect(Act.CREATE, Topic.FILE, paths=outputs, sources=effects[0].sources))
    return effects


def _by_subcommand(call: Invocation) -> list[Effect]:
    """A program that the tables lack may say what it does in its first words: `expo install`, `acme site deploy`."""
    words = [*(word.partition("_")[0] for word in [*call.key[1:], *call.operands][:2]), *list(call.options)[:8]]
    at = next((at for at, word in enumerate(words) if word in _TELLING), None)
    if at is None:
        return []
    row = _TELLING[words[at]]
    return [call.effect(row.act, row.topic, names=call.operands[at + 2 - len(call.key) :], risky=row.risky)]


def _is_own_program(head: str, program: str) -> bool:
    """`./test` and `/app/convert` are the project's, whatever they are called."""
    folder = head.rpartition("/")[0]
    installed = folder.endswith(("bin", "Scripts")) or folder.startswith(("/usr/", "/opt/", "$"))
    return program not in KNOWN_PROGRAMS or (bool(folder) and not installed and program not in _PROJECT_SCRIPTS)


def _checked(call: Invocation) -> Invocation:
    if call.words and call.row.act is not Act.PLAN and _only_inquires(call):
        call.row, call.forced = _INQUIRY, False
    return call


def _only_inquires(call: Invocation) -> bool:
    words = call.words
    if "--help" in call.options or (words[-1] in ("--version", "-version") and words[-1] in call.options):
        return True
    if len(words) == 1 and words[0] in ("-h", "-V", "-v", "version", "help"):
        takes_names = call.row.takes is not Takes.NOTHING and words[0][0] != "-"
        is_verbose = words[0] == "-v" and call.row.reader in ("tests", "tasks", "script")
        return not takes_names and not (is_verbose and call.program not in ("npm", "yarn", "pnpm"))
    if words[0] == "help" and catalog.has_subcommands(call.program):
        return True
    return call.has(*DRY_RUNS) and not {"false", "none"} & set(call.values(*DRY_RUNS))


def _plain_effect(call: Invocation) -> Effect:
    operands = call.operands
    match call.row.takes:
        case Takes.NAMES:
            return call.effect(names=operands, sources=call.likely_paths(call.values("-r", "-f", "--requirement")))
        case Takes.PATHS:
            return call.effect(paths=call.paths(operands))
        case Takes.PATHS_AFTER_FIRST:
            operands = [word for word in operands if word]  # BSD sed takes an empty suffix after -i
            given_as_option = call.has("-e", "-f", "--regexp", "--expression", "--files") and call.program != "jq"
            return call.effect(paths=call.paths(operands if given_as_option else operands[1:]))
        case Takes.SOME_PATHS:
            return call.effect(paths=call.likely_paths(operands))
        case Takes.SOURCES:
            return call.effect(sources=call.likely_paths([*operands, *call.values("-in")]))
        case Takes.OUTPUT_FIRST:
            paths = call.paths(operands[1:] if call.program in ("ar", "jar") else operands)
            return call.effect(paths=paths[:1], sources=paths[1:])
        case Takes.OUTPUT_LAST:
            return _conversion(call, [*call.values("-i"), *operands])
    return call.effect()


def _conversion(call: Invocation, operands: list[str]) -> Effect:
    if len(operands) > 1 and operands[-1] not in ("-", "stdout", "/dev/null"):
        inputs = filter(looks_like_path, operands[:-1])
        return call.effect(Act.CREATE, Topic.FILE, paths=call.paths(operands[-1:]), sources=call.paths(inputs))
    return call.effect(Act.READ, Topic.FILE, paths=call.likely_paths(operands))
