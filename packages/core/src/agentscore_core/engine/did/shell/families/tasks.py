"""Task runners, whose tasks are known only by their names."""

from agentscore_core.engine.did.effects import Effect
from agentscore_core.engine.did.shell.catalog import index_words
from agentscore_core.engine.did.shell.families.code import name_parts, picks_some, run_script
from agentscore_core.engine.did.shell.invocation import Invocation
from agentscore_core.engine.lexicon.programs import KNOWN_PROGRAMS
from agentscore_core.engine.lexicon.programs.code import CHECK_MEANS_TESTS, TASK_WORDS
from agentscore_core.engine.lexicon.programs.options import PICKS_CASES
from agentscore_core.engine.lexicon.programs.row import Row
from agentscore_core.model.vocabulary import Act, Topic

_TASKS = index_words(TASK_WORDS)
_TAKE_ONE_TASK = frozenset("npm pnpm yarn bun composer deno just poe nx mise".split())
_SUITE_WORDS = frozenset("test tests all ci run cov coverage check verify py spec".split())
_MAX_TASKS = 8


def _tasks(call: Invocation) -> list[Effect]:
    tasks = [word for word in call.operands if "=" not in word and not word.isdigit()]
    if call.program in ("tox", "nox"):
        tasks = [name for names in call.values("-e", "-s") for name in names.split(",")] or ["test"]
    if call.program == "yarn" and tasks[:1] == ["workspace"]:
        tasks = tasks[2:]
    if not tasks:
        act, topic = (Act.INSTALL, Topic.PACKAGE) if call.key == ("yarn",) else (call.row.act, call.row.topic)
        return [call.effect(act, topic, opaque=act is not Act.INSTALL)]
    if call.program == "bun" and tasks[0].endswith((".ts", ".js", ".tsx")):
        return run_script(call, tasks[0], tasks[1:], "javascript")
    if call.program in _TAKE_ONE_TASK:
        return _task_effects(call, tasks[0], tasks[1:])
    effects = [effect for task in tasks[:_MAX_TASKS] for effect in _task_effects(call, task, [])]
    # The last task is the goal: `make clean all` is a build.
    return [effects[-1], *effects[:-1]]


def _task_effects(call: Invocation, task: str, arguments: list[str]) -> list[Effect]:
    parts = [] if "." in task and call.row.act is Act.BUILD else name_parts(task)
    row = _meaning(call, task, parts)
    if row and row.act is Act.TEST and task in call.values("-x", "--exclude-task"):
        return [call.effect(Act.PLAN)]
    if row is None:
        return [call.effect(names=[task], opaque=True)]
    picked = call.has(*PICKS_CASES, "-Dtest") and call.program not in ("tox", "make")
    subset = row.act is Act.TEST and (picked or picks_some(arguments) or not _SUITE_WORDS.issuperset(parts))
    paths = call.likely_paths(arguments) if row.act in (Act.TEST, Act.LINT) else ()
    opaque = row.act not in (Act.TEST, Act.LINT, Act.READ)
    effects = [
        call.effect(row.act, row.topic, paths=paths, names=[task], risky=row.risky, opaque=opaque, subset=subset)
    ]
    rewrites = "fix" in parts or call.has("--fix") or (parts[0] in ("format", "fmt") and "check" not in parts)
    if row.act is Act.LINT and rewrites:
        effects.append(call.effect(Act.EDIT, Topic.FILE, Topic.LINT, paths=paths))
    return effects


def _meaning(call: Invocation, task: str, parts: list[str]) -> Row | None:
    if task == "check" and call.program in CHECK_MEANS_TESTS:
        return _TASKS["test"]
    if task in ("install", "package") and call.program in ("mvn", "mvnw"):
        return _TASKS["build"]
    if "check" in parts and not {"type", "types"}.isdisjoint(parts):
        return _TASKS["types"]
    if parts[-1:] == ["status"]:
        return _TASKS["status"]
    for part in parts:
        if part in _TASKS:
            return _TASKS[part]
        if (act := KNOWN_PROGRAMS.get(part)) in (Act.TEST, Act.LINT) and part == task:
            return _TASKS["test" if act is Act.TEST else "types" if task in ("mypy", "pyright") else "lint"]
    return None


READERS = {"tasks": _tasks}
