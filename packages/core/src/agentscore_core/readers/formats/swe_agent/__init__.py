"""SWE-agent's `.traj` files: `trajectory` holds the steps, and `history` tells the same story as a chat."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from agentscore_core.model.session import Action, Session
from agentscore_core.readers.builder import SessionBuilder
from agentscore_core.readers.calls import call_of
from agentscore_core.readers.fields import (
    Fields,
    fields_of,
    first,
    is_true,
    items_of,
    keyword,
    label,
    params_of,
    text_of,
)
from agentscore_core.readers.formats.harness_steps import add_response
from agentscore_core.readers.formats.harness_text import own_system_prompt, task_in
from agentscore_core.readers.formats.swe_agent.commands import call_for, give_observation, name_open_file
from agentscore_core.readers.io.records import FormatError

# The harness writes these as if the model had said them.
_EXIT_THOUGHTS = ("Exit due to ", "Exit because ")
_EXIT_ACTIONS = frozenset("exit exitcost exitcontext exiterror exitapi exitformat exitforfeit".split())


def matches(fields: Fields) -> bool:
    return _is_run(fields) or any(_is_run(fields_of(run)) for run in items_of(fields.get("attempts"))[:1])


def _is_run(fields: Fields) -> bool:
    steps = items_of(fields.get("trajectory"))
    if not steps:
        chat = map(fields_of, items_of(fields.get("history"))[:2])
        return any("role" in message and ("agent" in message or "trajectory" in fields) for message in chat)
    is_step = fields_of(steps[0]).keys() >= {"action", "observation"}
    return "history" in fields or (is_step and not fields.keys().isdisjoint(("environment", "replayconfig")))


def read(fields: Fields) -> Iterator[Session]:
    """A run that was retried gives a session for each attempt."""
    attempts = items_of(fields.get("attempts"))
    for number, run in enumerate(map(fields_of, attempts or [fields]), 1):
        session = _read_run(run, fields_of(params_of(first(fields | run, "replayconfig"))))
        if len(attempts) > 1:
            session.id = f"{session.id}:attempt-{number}"
        yield session


def _read_run(run: Fields, config: Fields) -> Session:
    if not isinstance(run.get("trajectory"), list | None):
        raise FormatError('"trajectory" is not a list of steps')
    steps, history = items_of(run.get("trajectory")), _own_messages(run.get("history"))
    if not steps and not history:
        raise FormatError('not a SWE-agent run: it has no "trajectory" and no "history"')
    builder = SessionBuilder()
    if not all(isinstance(message, dict) for message in items_of(run.get("history"))):
        builder.warn('A message of the "history" is not an object, and was not read.', partial=not steps)
    opening = history or _own_messages(first(fields_of(steps[0]), "query", "messages"))
    _add_task(builder, opening, config)
    responses = {_action(message): message for message in history if keyword(message.get("role")) == "assistant"}
    for number, step in enumerate(steps or _steps_in(history), 1):
        if not isinstance(step, dict | None) or not isinstance(fields_of(step).get("action"), str | None):
            raise FormatError(f'step {number}: it is not an object with a command line as its "action"')
        if step is None:
            builder.note_null("step")
        _add_step(builder, fields_of(step), responses)
    if status := label(fields_of(run.get("info")).get("exitstatus")):
        builder.session.metadata["exit_status"] = status
        if "exit" in status and "forfeit" not in status:  # `exit_cost`, `submitted (exit_context)`, `early_exit`
            builder.interrupt(for_good=True)
    return builder.finish()


def _own_messages(messages: Any) -> list[Fields]:
    """Without the demonstration, which is of another task."""
    return [each for each in map(fields_of, items_of(messages)) if each and not is_true(each.get("isdemo"))]


def _add_task(builder: SessionBuilder, messages: list[Fields], config: Fields) -> None:
    def said_by(role: str) -> str:
        return next((text_of(each.get("content")) for each in messages if keyword(each.get("role")) == role), "")

    problem, session = fields_of(config.get("problemstatement")), builder.session
    session.framework = "swe-agent"
    session.model = label(fields_of(fields_of(config.get("agent")).get("model")).get("name"))
    session.system_prompt = own_system_prompt(said_by("system")) or None
    if identifier := label(problem.get("id")):
        session.id = identifier
    if task := said_by("user") or text_of(problem.get("text")):
        builder.prompt(task_in(task))
    else:
        builder.warn("The log does not hold the task.")


def _steps_in(history: list[Fields]) -> Iterator[Fields]:
    for message, following in pairwise([*history, {}]):
        if keyword(message.get("role")) == "assistant":
            is_answered = keyword(following.get("role")) in ("user", "tool")
            observation = text_of(following.get("content")).removeprefix("OBSERVATION:\n") if is_answered else None
            yield {"response": message.get("content"), "observation": observation} | message


def _add_step(builder: SessionBuilder, step: Fields, responses: dict[str, Fields]) -> None:
    action, thought = _action(step), text_of(first(step, "thought", "response"))
    if thought.startswith(_EXIT_THOUGHTS):
        builder.interrupt(for_good=False)
        return
    state = fields_of(params_of(step.get("state")))
    builder.session.cwd = builder.session.cwd or label(state.get("workingdir"))
    if not action or keyword(action) in _EXIT_ACTIONS:
        add_response(builder, thought, [])
        if not action and text_of(step.get("observation")).strip():
            builder.note_stray_result()
        return
    call = _native_call(responses.get(action, {})) or call_for(action)
    observation = step.get("observation")
    if responses and action not in responses and not observation and step.get("executiontime") == 0:
        # A blocked or malformed command is dropped from the chat, and the model is asked again.
        call.result, call.outcome = "The harness did not run this command.", "denied"
    elif observation is None:
        call.outcome = "unfinished"
    else:
        give_observation(call, text_of(observation))
    name_open_file(call, label(state.get("openfile")))
    add_response(builder, thought, [call])


def _action(step: Fields) -> str:
    return text_of(step.get("action")).strip()


def _native_call(response: Fields) -> Action | None:
    calls = items_of(response.get("toolcalls"))
    call = call_of(fields_of(calls[0])) if len(calls) == 1 else None
    if call:
        call.id = None  # Responses are looked up by their command, which may have been run more than once.
    return call
