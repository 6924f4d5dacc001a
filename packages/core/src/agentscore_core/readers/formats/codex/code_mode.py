"""Code mode: the model's one tool, `exec`, runs JavaScript that calls the real tools.

Those inner calls are the agent's own, and take the script's place among the steps. They are known from events where
the rollout has them, and otherwise from the script's text and what it printed.
"""

import re
from dataclasses import dataclass, field

from agentscore_core.model.session import Action, Session
from agentscore_core.readers.fields import fields_of, first, integer, label, text_of
from agentscore_core.readers.formats.codex.endings import SHELL_TOOLS, is_denial
from agentscore_core.readers.formats.codex.javascript import read_script
from agentscore_core.readers.formats.codex.processes import Processes, typed_text
from agentscore_core.readers.formats.openai_responses.outputs import Output, exited, json_object, read_text

SCRIPT_ERROR = "Script error:"


@dataclass(slots=True)
class _Inner:
    call: Action
    place: float
    is_confirmed: bool = False


@dataclass(slots=True)
class _Script:
    call: Action
    inner: list[_Inner]
    is_plain: bool
    printed: list[str] = field(default_factory=list)
    last_confirmed: float = -1
    has_command_events: bool = False
    has_own_output: bool = False  # which none of its calls accounts for


class Scripts:
    def __init__(self) -> None:
        self._scripts: dict[int, _Script] = {}
        self._latest: _Script | None = None
        self._awaited: dict[str, list[tuple[_Script, _Inner]]] = {}

    def start(self, call: Action) -> None:
        calls, is_plain = read_script(text_of(call.params.get("input")))
        inner = [
            _Inner(Action(tool=tool, params=params, outcome="unfinished", timestamp=call.timestamp), place)
            for place, (tool, params) in enumerate(calls)
        ]
        self._latest = self._scripts[id(call)] = script = _Script(call, inner, is_plain)
        for each in reversed(inner):
            self._awaited.setdefault(_key(each.call), []).append((script, each))

    def note_printed(self, call: Action, texts: list[str]) -> None:
        if script := self._scripts.get(id(call)):
            script.printed.extend(texts)

    def confirm(self, reported: Action, ending: Output) -> Action | None:
        """The inner call that an event reports on. A slow command's event can come during a later script."""
        if (latest := self._latest) is None:
            return None
        awaited = self._awaited.get(_key(reported), [])
        while awaited and awaited[-1][0] is not latest and not _may_report_late(*awaited[-1], latest):
            awaited.pop()
        if awaited:
            script, inner = awaited.pop()
            script.last_confirmed = inner.place
        else:
            latest.inner.append(inner := _Inner(reported, latest.last_confirmed + 0.5))
            latest.has_command_events |= reported.tool in SHELL_TOOLS
        inner.is_confirmed = True
        ending.give_to(inner.call)
        return inner.call

    def finish(self, processes: Processes) -> dict[int, list[Action]]:
        """The calls that stand for each script, by the script's identity."""
        return {key: _own_calls(script, processes) for key, script in self._scripts.items()}


def _own_calls(script: _Script, processes: Processes) -> list[Action]:
    """The script stays, ahead of its calls, only if it has more to tell than they do."""
    made = _settled(script, processes)
    calls = [call for call in made if call.tool != "write_stdin" or typed_text(call)]
    for call in calls:
        call.id, call.timestamp = script.call.id, call.timestamp or script.call.timestamp
    is_complete = script.is_plain or script.has_command_events
    broke = script.call.outcome in ("failed", "denied") and all(
        each.outcome not in ("failed", "denied") for each in calls
    )
    if calls and is_complete and len(calls) == len(made) and not (broke or script.has_own_output):
        return calls
    if calls or is_complete:
        script.call.subagent = Session(partial=not is_complete)  # An empty log says that it hides no call.
    return [script.call, *calls]


def _key(call: Action) -> str:
    """An event has a tool's own name, and a script the identifier that is made of it."""
    return f"$ {_command(call)}" if call.tool in SHELL_TOOLS else re.sub(r"\W", "_", call.tool)


def _command(call: Action) -> str:
    return text_of(first(fields_of(call.params), "cmd", "command")).strip()


def _may_report_late(script: _Script, inner: _Inner, latest: _Script) -> bool:
    has_run_on = inner.call.tool in SHELL_TOOLS and script.call.outcome == "ok"
    return script.call.outcome == "running" or (has_run_on and (latest.is_plain or latest.call.has_result))


def _settled(script: _Script, processes: Processes) -> list[Action]:
    """The script's calls in order, with the best that the log says of those that no event reported on."""
    inner = sorted(script.inner, key=lambda each: each.place)
    printed = [text for text in script.printed if not text.startswith(SCRIPT_ERROR)]
    if script.call.outcome in ("failed", "denied"):
        inner = _up_to_the_error(inner, text_of(script.call.result).rpartition(SCRIPT_ERROR)[2].strip())
    if script.call.outcome in ("unfinished", "running"):
        for each in (each for each in inner if not each.is_confirmed):
            each.call.outcome = script.call.outcome
        return [each.call for each in inner]
    printing = [each for each in inner if each.call.tool not in ("apply_patch", "update_plan")]
    if len(printed) == len(inner):
        printing = inner
    elif len(printed) != len(printing):
        printed = [text for text in printed if text.strip() != "{}"]  # What a patch returns.
    shares = dict(zip(map(id, printing), printed, strict=True)) if len(printed) == len(printing) else {}
    commands = [each for each in inner if not each.is_confirmed and each.call.tool in SHELL_TOOLS]
    if len(printing) == 1 and not shares:
        shares = {id(printing[0]): "\n".join(printed)}
    elif commands and not shares:
        inner = _joined(inner, commands)
        shares = {id(commands[0]): "\n".join(printed)}
    has_outputs = all(each.is_confirmed and each.call.result for each in printing) and len(printed) <= len(inner)
    script.has_own_output = any(text.strip() for text in printed) and not (shares or has_outputs)
    for each in inner:
        if each.is_confirmed and not each.call.result:  # An event may leave the output out.
            each.call.result = _printed_output(shares.get(id(each), "")).result
    for each in (each for each in inner if not each.is_confirmed):
        processes.note_poll(each.call)
        processes.record(each.call, _printed_output(shares.get(id(each), "")))
        if each.call.tool == "apply_patch" and script.call.outcome == "ok":  # A patch that fails throws.
            each.call.outcome = "failed" if "verification failed" in text_of(script.call.result) else "ok"
    return [each.call for each in inner]


def _up_to_the_error(inner: list[_Inner], error: str) -> list[_Inner]:
    """A call that throws ends the script, so those after it were not made."""
    is_patch_error, is_denied = "patch" in error[:40], is_denial(error)
    if any(each.is_confirmed and each.call.outcome == "denied" for each in inner) or error.startswith("SyntaxError"):
        return [each for each in inner if each.is_confirmed]
    if not (is_patch_error or is_denied or error.startswith(("exec_command", "write_stdin")) or len(inner) == 1):
        return inner
    if error.startswith(("TypeError", "ReferenceError")):  # The script's own, which may come after the call.
        return inner
    suspects = [each for each in inner if not each.is_confirmed and (each.call.tool == "apply_patch") == is_patch_error]
    if not suspects:
        return [each for each in inner if each.is_confirmed]
    thrower = suspects[0]
    Output(error, "denied" if is_denied else "failed").give_to(thrower.call)
    thrower.is_confirmed = True
    return [each for each in inner if each.is_confirmed or each.place < thrower.place]


def _joined(inner: list[_Inner], commands: list[_Inner]) -> list[_Inner]:
    """Commands whose outputs can't be told apart are read as one command of several lines, where the last stood."""
    call = commands[0].call
    call.params["cmd" if "cmd" in call.params else "command"] = "\n".join(_command(each.call) for each in commands)
    commands[0].place = commands[-1].place
    others = set(map(id, commands[1:]))
    return sorted((each for each in inner if id(each) not in others), key=lambda each: each.place)


def _printed_output(text: str) -> Output:
    """A script prints a command's output alone, or the whole object that the tool returned."""
    fields = json_object(text)
    fields = fields_of(fields.get("value")) or fields  # As `Promise.allSettled` gives it.
    if isinstance(output := fields.get("output"), str):
        if (exit_code := integer(fields.get("exitcode"))) is not None:
            return exited(output, exit_code)
        if session := label(fields.get("sessionid")):
            return Output(output, "running", handle=f"session {session}")
    return read_text(text)
