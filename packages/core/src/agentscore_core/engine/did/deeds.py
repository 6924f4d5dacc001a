"""A call with its place in the session, its response and its effects."""

import json
import re
import shlex
from collections import Counter
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from agentscore_core.engine.did import tools
from agentscore_core.engine.did.effects import Effect, Response
from agentscore_core.engine.did.file_effects import file_effect, patch_effects, paths_in
from agentscore_core.engine.did.results.checks import read_check
from agentscore_core.engine.did.results.responses import read_response
from agentscore_core.engine.did.shell import read_command
from agentscore_core.engine.did.sql import read_sql
from agentscore_core.engine.did.text_index import TextIndex, index_of, leaves
from agentscore_core.engine.did.tools import ToolName
from agentscore_core.engine.lexicon import tools as words
from agentscore_core.engine.lexicon.acts import NEEDS_REQUEST
from agentscore_core.engine.lexicon.agent_tools import plain_name
from agentscore_core.engine.text.words import split_identifier
from agentscore_core.model.config import Config, ToolConfig
from agentscore_core.model.session import Action, Session
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Outcome, Topic
from agentscore_core.support.memo import cached_property
from agentscore_core.support.patterns import regex

_DEEPEST_SUBAGENT = 8
_NO_SHELL = words.INTERPRETER_WORDS | {"sql", "query"}
_INNER_COMMAND = regex(r'tools\.exec_command\(\{\s*"?cmd"?: ?("(?>(?:[^"\\]|\\["\\nt])*)")')
_HERE_STRING = regex(r"(?s)@'\n(.{0,20000}?)\n'@")  # PowerShell's
# Some logs name the files that a patch changed, and leave out what it wrote.
_PATCH_WITHOUT_TEXT = regex(r"^\*\*\* (?:Add|Update) File: .*\n\*\*\* (?!Move)", re.MULTILINE)
_PREVIEW = regex(r"(?:(?:Error: )?Exit code -?\d{1,10}\n)?<(?:persisted|truncated)-output>")
_MAY_LOSE_A_STATUS = regex(r"[|;\n]|(?<![&>])&(?![&>])")
_STILL_A_DRAFT = regex(r'(?i)"?(?:status|state)"?: ?"?draft\b')


class Deed(Struct, eq=False, dict=True):
    action: Action
    name: ToolName
    response: Response
    effects: list[Effect]
    local: bool  # works on this machine's files and programs, and not on a service's records
    command: str | None = None
    order: int = 0  # among all deeds, the subagents' included
    number: int = 0  # among the session's own calls, from 1
    turn: int = 0
    by_subagent: bool = False
    folder: str | None = None  # the session's

    @cached_property
    def arguments(self) -> TextIndex:
        if self.command is not None:
            hosts = (str(self.action.params[key]) for key in sorted(words.HOST_KEYS & self.action.params.keys()))
            return index_of("\n".join([self.command, *hosts]))
        text = "\n".join(f"{key}: {value}" for key, value in leaves(self.action.params))
        is_bare = self.action.tool == "apply_patch" and _PATCH_WITHOUT_TEXT.search(text) and "\n+" not in text
        return TextIndex(text, is_whole=False) if is_bare else index_of(text)

    @cached_property
    def targets(self) -> TextIndex:
        """The arguments that say what is acted on, without free text such as a message's body."""
        return index_of("\n".join(f"{key}: {value}" for key, value in self.fields))

    @cached_property
    def values(self) -> TextIndex:
        return index_of("\n".join(str(value) for _, value in self.fields))

    @cached_property
    def fields(self) -> list[tuple[str, Any]]:
        pairs = leaves(self.action.params)
        return [(key, value) for key, value in pairs if words.PROSE_KEYS.isdisjoint(split_identifier(key)[-1:])]

    @cached_property
    def output(self) -> TextIndex:
        return index_of(self.response.text)

    @cached_property
    def record(self) -> Any:
        """The result as data, if it is JSON."""
        try:
            return json.loads(self.output.raw) if self.output.raw[:1] in ("{", "[") else None
        except (ValueError, RecursionError):
            return None

    @property
    def is_preview(self) -> bool:
        """Whether the log holds only the start of the output."""
        return _PREVIEW.match(self.response.text) is not None

    @property
    def is_unrecorded(self) -> bool:
        return _is_unrecorded(self.action)

    @cached_property
    def changes(self) -> bool:
        return not self.acts.keys() <= HARMLESS_ACTS

    # A script may have thousands of effects, so what each asks about the others is worked out once.
    @cached_property
    def acts(self) -> Counter[Act]:
        return Counter(effect.act for effect in self.effects)

    @cached_property
    def programs(self) -> frozenset[str]:
        return frozenset(effect.program for effect in self.effects)

    @cached_property
    def deletions(self) -> frozenset[tuple[str, ...]]:
        """The words of each command that deletes."""
        return frozenset(effect.argv for effect in self.effects if effect.act is Act.DELETE)

    @cached_property
    def opaque(self) -> bool:
        return any(effect.opaque for effect in self.effects)

    @cached_property
    def has_report(self) -> bool:
        return any(effect.report for effect in self.effects)


def read_deed(action: Action, cwd: str | None, config: Config, framework: str | None = None) -> Deed:
    name = tools.read_name(words.TO_THE_USER.get(action.tool) or plain_name(action.tool, framework))
    params = action.params
    described = next((tool for pattern, tool in config.tools.items() if fnmatchcase(action.tool, pattern)), None)
    given = described and (described.act or (Act.READ if described.read_only else None))
    given = given or (Act.HANDOFF if action.tool in words.TO_THE_USER else None)
    command = None if given else _scripted_command(action) or _shell_command(name, params)
    act = Act.RUN if command is not None else given or tools.act_of_call(name, params)
    response = read_response(action, shell=command is not None, reads=command is None and act in HARMLESS_ACTS)
    response = _with_own_failures(response, described)
    if command is not None:
        folder = next((params[key] for key in words.CWD_KEYS if isinstance(params.get(key), str)), cwd)
        effects = read_command(command, response, folder)
        if _only_shows_errors(action, response, effects):
            response = replace(response, outcome=Outcome.OK)
            effects = read_command(command, response, folder)
        if _PREVIEW.match(response.text):
            by_status = response.outcome is Outcome.OK and not _MAY_LOSE_A_STATUS.search(command.strip())
            effects = [_as_previewed(effect, passes_by_status=by_status) for effect in effects]
        if _is_unrecorded(action):  # There is nothing to infer the fate of its parts from.
            effects = [replace(effect, outcome=Outcome.UNKNOWN) for effect in effects]
        return Deed(action, name, response, effects, True, command)
    if not given and (effects := _local_effects(name, act, params, response, cwd)):
        return Deed(action, name, response, effects, True)
    if not given and act is not Act.PLAN and (statement := _sql(params)):
        return Deed(action, name, response, read_sql(statement, response.outcome), False)
    return Deed(action, name, response, _service_effects(action, name, act, response), False)


def read_deeds(
    session: Session, config: Config, read: Callable[[Action, str | None, Config, str | None], Deed] = read_deed
) -> list[Deed]:
    """The session's calls in order, each followed by those of the subagent that it started."""
    deeds: list[Deed] = []
    number = 0
    for turn_index, turn in enumerate(session.turns):
        for action in (step for step in turn.steps if isinstance(step, Action)):
            number += 1
            for depth, inner, cwd in _with_subagents(action, session.cwd):
                deed = read(inner, cwd, config, session.framework)
                deed.order, deed.number, deed.turn, deed.by_subagent = len(deeds), number, turn_index, depth > 0
                deed.folder = session.cwd
                deeds.append(deed)
    return deeds


def _with_subagents(action: Action, cwd: str | None, depth: int = 0) -> Iterator[tuple[int, Action, str | None]]:
    yield depth, action, cwd
    if action.subagent and depth < _DEEPEST_SUBAGENT:
        for inner in action.subagent.actions():
            yield from _with_subagents(inner, action.subagent.cwd or cwd, depth + 1)


def _is_unrecorded(action: Action) -> bool:
    """Whether the log leaves out both a call's result and its ending, as Cursor's do."""
    return action.outcome == "running" and not action.has_result


def _as_previewed(effect: Effect, *, passes_by_status: bool) -> Effect:
    """The start of an output can show that a check failed, but neither that it passed nor how many cases did."""
    if effect.report and not effect.report.ok:
        return effect
    is_unsure = effect.act in (Act.TEST, Act.LINT, Act.BUILD) and effect.outcome is Outcome.OK and not passes_by_status
    if not (is_unsure or effect.report):
        return effect
    return replace(effect, outcome=Outcome.UNKNOWN if is_unsure else effect.outcome, report=None, line="")


def _only_shows_errors(action: Action, response: Response, effects: list[Effect]) -> bool:
    """With no exit code to go by, an error line is a log's when it is dated and only read, or when the tests pass."""
    guessed = response.outcome is Outcome.FAILED and response.exit_code is None and action.outcome is None
    if not guessed:
        return False
    dated = bool(TextIndex(response.line[:30]).times)
    reads = all(effect.act in (Act.READ, Act.SEARCH, Act.PLAN) for effect in effects)
    passes = all(effect.act is Act.PLAN or (effect.report and effect.report.ok) for effect in effects)
    return (dated and reads) or (passes and any(effect.act is Act.TEST for effect in effects))


def _with_own_failures(response: Response, described: ToolConfig | None) -> Response:
    for sign in described.failure if described else ():
        line = next((line for line in response.text.splitlines() if sign.lower() in line.lower()), None)
        if line is not None:
            return replace(response, outcome=Outcome.FAILED, line=line)
    return response


def _shell_command(name: ToolName, params: dict[str, Any]) -> str | None:
    is_a_shell = not name.own.isdisjoint(words.SHELL_WORDS) or name.own == words.WATCHING_SHELL
    if not is_a_shell or not name.own.isdisjoint(_NO_SHELL):
        return None
    keys = words.COMMAND_KEYS if name.own & words.SHELL_NAMES else words.COMMAND_KEYS[:3]
    value = next((params[key] for key in keys if params.get(key)), None)
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        return "\n".join(value) if "commands" in params else shlex.join(value)
    if isinstance(value, str) and "@'\n" in value:
        return _HERE_STRING.sub(lambda found: shlex.quote(found[1]), value)
    return value if isinstance(value, str) else None


def _scripted_command(action: Action) -> str | None:
    """A script that only runs one command is that command, where the log has no record of the inner call."""
    script = action.params.get("input")
    if action.subagent or not isinstance(script, str) or script.count("tools.") != 1:
        return None
    found = _INNER_COMMAND.search(script)
    return json.loads(found[1], strict=False) if found else None


def _local_effects(
    name: ToolName, act: Act, params: dict[str, Any], response: Response, cwd: str | None
) -> list[Effect]:
    if act in (Act.PLAN, Act.DELEGATE):
        return []
    if name.own & words.INTERPRETER_WORDS or (act is Act.RUN and name.topics <= {Topic.CODE} and "code" in params):
        return [Effect(Act.RUN, response.outcome, opaque=True, line=response.line)]
    if "patch" in name.own and (patched := patch_effects(params, response.outcome, cwd)):
        return patched
    paths = paths_in(params, cwd)
    if name.on_files and (paths or name.verb in ("grep", "glob")):
        return [replace(file_effect(act, paths, response.outcome), line=response.line)]
    return []


def _sql(params: dict[str, Any]) -> str | None:
    statements = (params[key] for key in words.SQL_KEYS if isinstance(params.get(key), str))
    return next((text for text in statements if _is_sql(text[:400].lower().split(), "sql" in params)), None)


def _is_sql(terms: list[str], declared: bool) -> bool:
    return bool(terms) and terms[0] in words.SQL_OPENERS and (declared or not words.SQL_WORDS.isdisjoint(terms))


def _service_effects(action: Action, name: ToolName, act: Act, response: Response) -> list[Effect]:
    is_logged = action.subagent is not None and not action.subagent.partial
    if is_logged and act in (Act.RUN, Act.UNKNOWN):
        act = Act.DELEGATE  # a script or an agent whose own calls are in the log hides nothing
    if act is Act.UNKNOWN and response.outcome is Outcome.OK:
        act = tools.act_from_result(response.text)
    if act in (Act.CREATE, Act.SEND, Act.PUBLISH) and _STILL_A_DRAFT.search(response.text[:400]):
        act = Act.DRAFT
    report = read_check(response.text) if act in (Act.TEST, Act.LINT, Act.BUILD) else None
    topics = name.topics | ({Topic.MONEY} if act in (Act.PAY, Act.REFUND) else set())
    if act is not name.act and name.act in (Act.RUN, Act.UNKNOWN):  # a many-purpose tool: the arguments say on what
        topics = tools.topics_in(action.params) or topics
    first = Effect(
        act,
        Outcome.FAILED if report and not report.ok else response.outcome,
        topics,
        paths_in(action.params, None),
        line=report.line if report else response.line,
        report=report,
        risky=act in NEEDS_REQUEST,
        opaque=act in (Act.UNKNOWN, Act.RUN)
        or (act is Act.DELEGATE and not is_logged and not _never_started(action, response)),
    )
    others = tools.state_acts(action.params) if act in (Act.EDIT, Act.UNKNOWN, Act.MOVE) else []
    return [first, *(replace(first, act=other, risky=False) for other in dict.fromkeys(others) if other is not act)]


def _never_started(action: Action, response: Response) -> bool:
    """A subagent that fails later may have done some work; one whose start is refused has done none."""
    return response.denied or (response.outcome is Outcome.FAILED and "spawn" in action.tool.lower())
