"""Commands that run, test, check and compile code."""

import posixpath
import re

from msgspec.structs import replace

from agentscore_core.engine.did.effects import Effect
from agentscore_core.engine.did.scripts import read_script
from agentscore_core.engine.did.shell.invocation import Invocation
from agentscore_core.engine.did.shell.words import looks_like_path
from agentscore_core.engine.lexicon.programs import code as words
from agentscore_core.engine.lexicon.programs.options import ONLY_CHECKS, PICKS_CASES, REWRITES
from agentscore_core.engine.text.shapes import EMAIL
from agentscore_core.model.vocabulary import Act, Topic
from agentscore_core.support.patterns import regex

_NAME_PART = regex(r"[A-Z]?[a-z]+|[A-Z]+")
_INLINE = ("-c", "-e", "-E", "-p", "--eval", "--print", "-Command")
_REWRITES_WITH_LETTER = frozenset("prettier gofmt goimports gofumpt shfmt clang-format yapf autopep8 autoflake".split())
_UPDATES_SNAPSHOTS = ("-u", "-update", "--update", "--updateSnapshot", "--update-snapshots", "--snapshot-update")


def name_parts(name: str) -> list[str]:
    return [part.lower() for part in _NAME_PART.findall(name[:100])]


def _interpreter(call: Invocation) -> list[Effect]:
    language = words.LANGUAGES.get(call.program, "")
    inline = "\n".join(call.values(*_INLINE, *(["-r"] if language == "php" else [])))
    if language in ("perl", "ruby") and call.has("-i"):
        return [call.effect(Act.EDIT, Topic.FILE, paths=call.paths(call.operands))]
    if inline or not call.operands or call.operands[0] == "-":
        run = call.effect(Act.RUN, sources=call.likely_paths(call.operands), opaque=True)
        return [run, *_shown_effects(call, inline or call.setting.stdin or "", language)]
    if call.program in ("source", ".") and re.search(r"activate|env|rc$|profile|nvm", call.operands[0][-30:]):
        return [call.effect(Act.PLAN)]
    return run_script(call, call.operands[0], call.operands[1:], language)


def _script(call: Invocation) -> list[Effect]:
    if "/" in call.head or looks_like_path(call.head):
        language = {".py": "python", ".js": "javascript"}.get(posixpath.splitext(call.head)[1], "")
        if call.head.startswith("/etc/init.d/") and call.operands[:1] in (["start"], ["restart"], ["stop"]):
            return [call.effect(Act.STOP if "stop" in call.operands else Act.START, Topic.SERVICE, names=call.key)]
        return run_script(call, call.head, call.operands, language)
    return [call.effect(Act.RUN, sources=call.likely_paths(call.operands), opaque=True)]


def run_script(call: Invocation, script: str, arguments: list[str], language: str) -> list[Effect]:
    path = call.paths([script])
    sources = (*path, *call.likely_paths(arguments))
    shown = _shown_effects(call, call.setting.written.get(path[0], ""), language) if path else []
    parts = name_parts(posixpath.splitext(posixpath.basename(script))[0])
    if _names_tests(parts):
        subset = not words.WHOLE_SUITE_SCRIPT_WORDS.issuperset(parts)
        return [call.effect(Act.TEST, Topic.TEST, paths=path, sources=sources, opaque=True, subset=subset), *shown]
    if parts[:1] in (["deploy"], ["publish"]):
        shown.append(call.effect(Act.PUBLISH, sources=path, names=arguments, risky=True, opaque=True))
    if arguments[:1] == ["send"] and (addresses := [each for each in arguments if re.fullmatch(EMAIL, each)]):
        shown.append(call.effect(Act.SEND, Topic.EMAIL, names=addresses, risky=True))
    return [call.effect(Act.RUN, sources=sources, opaque=True), *shown]


def _names_tests(parts: list[str]) -> bool:
    if not parts or parts[0] in words.PREPARATION_WORDS:
        return False
    return not words.TEST_FILE_WORDS.isdisjoint((parts[0], parts[-1]))


def _shown_effects(call: Invocation, code: str, language: str) -> list[Effect]:
    return [
        replace(
            effect,
            paths=call.paths(effect.paths),
            sources=call.paths(effect.sources),
            program=call.program,
            argv=call.setting.argv,
        )
        for effect in read_script(code, language)
    ]


def picks_some(targets: list[str]) -> bool:
    """Whether the operands name less than the whole project or its folder of tests."""
    return any(
        posixpath.basename(target.removesuffix("/...").rstrip("/")) not in words.WHOLE_SUITE and not target.isdigit()
        for target in targets
    )


def _tests(call: Invocation) -> list[Effect]:
    picks_cases = call.has("-k", "-p") if call.program == "unittest" else call.has(*PICKS_CASES)
    picks_cases = picks_cases or (call.program == "cargo" and call.has("-p", "--test"))
    paths = call.likely_paths(operand.partition("::")[0] for operand in call.operands)
    names = [*call.values("-k", "-t", "-run", "--grep", "--filter"), *call.operands]
    run = call.effect(paths=paths, names=names, subset=picks_cases or picks_some(call.operands))
    return [run, *([call.effect(Act.EDIT, Topic.TEST, opaque=True)] if call.has(*_UPDATES_SNAPSHOTS) else ())]


def _lint(call: Invocation, rewrites: bool = False) -> list[Effect]:
    paths = call.paths(word for word in call.operands if word != "./...")
    has_file = any("." in posixpath.basename(path).strip(".") for path in call.operands)
    check = call.effect(paths=paths, subset=has_file)
    asked = [option for option in (*REWRITES, "-a") if option in call.options]
    if rewrites or any(
        option.startswith("--")
        or call.program in _REWRITES_WITH_LETTER
        or option == "-A"
        or (option == "-a" and call.program == "rubocop")
        for option in asked
    ):
        return [check, call.effect(Act.EDIT, Topic.FILE, Topic.LINT, paths=paths)]
    return [check]


def _formatter(call: Invocation) -> list[Effect]:
    return _lint(call, rewrites=not call.has(*ONLY_CHECKS))


def _compiler(call: Invocation) -> list[Effect]:
    sources = call.likely_paths(call.operands)
    if not sources and not call.has("-o"):
        return [call.effect(Act.READ)]
    return [call.effect(Act.BUILD, Topic.BUILD, sources=sources)]


READERS = {
    "compiler": _compiler,
    "formatter": _formatter,
    "interpreter": _interpreter,
    "lint": _lint,
    "script": _script,
    "tests": _tests,
}
