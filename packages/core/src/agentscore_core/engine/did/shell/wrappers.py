"""Finds the command inside a command that only runs another."""

from typing import NamedTuple

from agentscore_core.engine.did.shell.catalog import index_commands, parse_arguments, program_name, valued_options
from agentscore_core.engine.did.shell.families.files import found_paths
from agentscore_core.engine.lexicon.programs import KNOWN_PROGRAMS
from agentscore_core.engine.lexicon.programs.options import SHELLS, WRAPPERS
from agentscore_core.model.vocabulary import Act
from agentscore_core.support.patterns import regex

_WRAPPERS = index_commands(WRAPPERS)
_WRAPPER_PROGRAMS = frozenset(key[0] for key in _WRAPPERS)
_MAX_WRAPPERS = 12
_ASSIGNMENT = regex(r"[A-Za-z_]\w*=")
_LAUNCHED_SCRIPTS = frozenset({"manage.py", "setup.py", "artisan"})


class Inner(NamedTuple):
    """What a shell, `ssh`, `docker exec` or `find -exec` runs: shell text, or commands that are already split."""

    script: str | None = None
    commands: tuple[list[str], ...] = ()
    elsewhere: bool = False  # on another machine or in a container
    outer: int = 0  # how many of the words are the outer command's own


def unwrap(words: list[str], fed: list[str]) -> tuple[list[str], list[str]]:
    """The innermost command, and the programs around it. `fed` is what `xargs` would read."""
    wrappers: list[str] = []
    while len(wrappers) < _MAX_WRAPPERS:
        program = program_name(words[0])
        inner = _wrapped(program, words)
        if not inner:
            break
        if program in ("xargs", "parallel"):
            inner = _filled(inner, fed) if any("{}" in word for word in inner) else [*inner, *fed]
        wrappers.append(program)
        words = inner
    return words, wrappers


def _wrapped(program: str, words: list[str]) -> list[str]:
    if program in ("python", "pypy", "py", "php"):
        start = _skip_options(words, 1, frozenset({"-W", "-X"}), stop="-m")
        if words[start : start + 1] == ["-m"]:
            return words[start + 1 :]
        is_launcher = "-c" not in words[:start] and program_name("".join(words[start : start + 1])) in _LAUNCHED_SCRIPTS
        return words[start:] if is_launcher else []
    if program == "mise" and words[1:2] in (["x"], ["exec"]) and "--" in words:  # after the tools to load
        return words[words.index("--") + 1 :]
    if program == "pnpm" and "exec" in words[2:6]:  # after its own options
        return words[words.index("exec") + 1 :]
    if program in ("yarn", "pnpm") and words[1:2] and KNOWN_PROGRAMS.get(words[1]) in (Act.TEST, Act.LINT):
        return words[1:]
    if program not in _WRAPPER_PROGRAMS or (program == "command" and words[1:2] in (["-v"], ["-V"])):
        return []
    for length in (3, 2, 1):
        if wrapper := _WRAPPERS.get((program, *words[1:length])):
            start = _skip_options(words, length, frozenset(wrapper.valued.split())) + wrapper.skips
            while start < len(words) and (words[start] == "--" or _ASSIGNMENT.match(words[start])):
                start += 1
            return words[start:]
    return []


def _skip_options(words: list[str], start: int, valued: frozenset[str], stop: str = "") -> int:
    while start < len(words) and words[start].startswith("-") and words[start] not in (stop, "-"):
        start += 2 if words[start] in valued else 1
    return start


def _filled(words: list[str], paths: list[str]) -> list[str]:
    filled = ([word.replace("{}", paths[0])] if word != "{}" else paths for word in words) if paths else [words]
    return [word for group in filled for word in group]


def inner_command(words: list[str], stdin: str | None) -> Inner | None:
    program = program_name(words[0])
    if program in SHELLS or program in ("su", "runuser"):
        return _shell_script(program, words, stdin)
    if program == "eval":
        return Inner(" ".join(words[1:]), outer=1) if any(words[1:]) else None
    if program == "ssh":
        start = _skip_options(words, _skip_options(words, 1, valued_options(("ssh",))) + 1, valued_options(("ssh",)))
        script = " ".join(words[start:])
        script = stdin or "" if script in ("", "bash", "sh", "bash -s", "sh -s") else script
        return Inner(script, elsewhere=True, outer=start) if script else None
    if program in ("docker", "podman", "docker-compose", "kubectl", "oc"):
        return _container_command(program, words)
    if program == "find":
        return _find_commands(words)
    return None


def _shell_script(program: str, words: list[str], stdin: str | None) -> Inner | None:
    arguments = parse_arguments(("bash",), words[1:])
    options = arguments.options
    if "-n" in options:
        return None
    if script := options.get("-c"):
        # In `bash -ce 'cmd'` the letters after the c are options too.
        text = (
            arguments.operands[0] if len(script[0]) < 3 and script[0] not in words and arguments.operands else script[0]
        )
        return Inner("set -e\n" * ("-e" in options) + text, outer=words.index(text) if text in words else 1)
    reads_stdin = not arguments.operands or "-s" in options or program not in SHELLS
    return Inner(stdin, outer=len(words)) if stdin and reads_stdin else None


def _container_command(program: str, words: list[str]) -> Inner | None:
    if program in ("kubectl", "oc"):
        start = words.index("--") + 1 if "exec" in words and "--" in words else len(words)
    else:
        verb = next((at for at, word in enumerate(words[:8]) if word in ("exec", "run")), len(words))
        start = _skip_options(words, verb + 1, valued_options(("docker", "run"))) + 1
    has_command = start < len(words) and not words[start].startswith("-")
    return Inner(commands=(words[start:],), elsewhere=True, outer=start) if has_command else None


def _find_commands(words: list[str]) -> Inner | None:
    commands: list[list[str]] = []
    outer, inside = 0, False
    for at, word in enumerate(words):
        if inside and word not in (";", "+"):
            commands[-1].append(word)
        elif inside := word in ("-exec", "-execdir", "-ok"):
            commands.append([])
            outer = outer or at
    if not any(commands):
        return None
    found = found_paths(words[1:outer])
    return Inner(commands=tuple(_filled(command, found) for command in commands if command), outer=outer)
