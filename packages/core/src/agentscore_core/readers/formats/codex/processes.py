"""Work that outlasts its call: a command that `write_stdin` polls, or a script that `wait` does."""

from agentscore_core.model.session import Action
from agentscore_core.readers.fields import fields_of, label, text_of
from agentscore_core.readers.formats.openai_responses.outputs import Output

_CTRL_C = ("\x03", "\\u0003", "\\x03")
_SHELLS = frozenset({"bash", "sh", "zsh", "fish"})


def polled_handle(call: Action) -> str | None:
    params = fields_of(call.params)
    if call.tool == "write_stdin":
        return f"session {label(params.get('sessionid'))}"
    return f"cell {label(params.get('cellid'))}" if call.tool == "wait" and "cellid" in params else None


def typed_text(call: Action) -> str:
    return text_of(fields_of(call.params).get("chars")) if call.tool == "write_stdin" else ""


class Processes:
    """Gives the output and the ending that polls see to the call that started the work."""

    def __init__(self) -> None:
        self._running: dict[str | None, Action] = {}
        self._outputs: dict[int, tuple[Action, list[str]]] = {}
        self._stopped: set[int] = set()

    def starter_of(self, poll: Action) -> Action | None:
        return self._running.get(polled_handle(poll))

    def note_poll(self, poll: Action) -> None:
        """A server that the agent stops with Ctrl-C exits with an error, though it did not fail."""
        if (starter := self.starter_of(poll)) and any(key in typed_text(poll) for key in _CTRL_C):
            self._stopped.add(id(starter))

    def record(self, call: Action, output: Output) -> None:
        starter = self.starter_of(call)
        output.give_to(call)
        if starter is None:
            if output.handle:
                self._running[output.handle] = call
                self._outputs[id(call)] = (call, [output.text])
            return
        is_harness_error = call.tool == "write_stdin" and output.exit_code is None and not output.handle
        if is_harness_error or output.outcome is None:
            return
        self._outputs[id(starter)][1].append(output.text)
        is_command = _types_a_command(call, starter)
        if not output.handle:
            del self._running[polled_handle(call)]
        if output.handle or self.end(starter, output):
            call.outcome, call.exit_code = "ok", None
        if is_command:
            call.tool, call.params = "bash", {"command": typed_text(call).strip()}
            call.outcome, call.exit_code = None, None

    def end(self, starter: Action, output: Output) -> bool:
        """False if the ending says nothing of the work."""
        if id(starter) in self._stopped and output.exit_code:
            return False
        starter.outcome, starter.exit_code = output.outcome, output.exit_code
        return True

    def finish(self) -> None:
        for call, outputs in self._outputs.values():
            call.result = "".join(outputs)


def _types_a_command(poll: Action, starter: Action) -> bool:
    """What is typed into an open shell is a command of its own."""
    words = text_of(fields_of(starter.params).get("cmd")).split()
    is_shell = words and words[0].rpartition("/")[2] in _SHELLS and set(words[1:]) <= {"-i", "-l", "-il", "-li"}
    return bool(is_shell) and typed_text(poll).strip() not in ("", *_CTRL_C)
