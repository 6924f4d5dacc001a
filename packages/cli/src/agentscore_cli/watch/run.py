"""A watched run from start to end."""

import os
import sys
import tempfile
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path

from agentscore_cli.exits import BAD_INPUT, CommandError
from agentscore_cli.terminal.screen import Screen
from agentscore_cli.watch.child import Ending, StartError, run_agent
from agentscore_cli.watch.live import LiveView
from agentscore_cli.watch.output import Output
from agentscore_cli.watch.recording import Recording
from agentscore_cli.watch.signals import Signals
from agentscore_cli.watch.verdict import Verdict, explain_silence, upload
from agentscore_core import Config, Session
from agentscore_core.secrets.storage import save_session
from agentscore_core.support.home import sessions_folder

_STDOUT, _STDERR = 1, 2
_SWITCH_INTERVAL = 0.0005  # the longest that the proxy's threads wait for the worker to let them run


@dataclass(frozen=True, slots=True)
class Plan:
    command: list[str]
    prompt: str | None
    labels: Session  # the agent's name, framework and model
    config: Config
    folder: str | None
    threshold: int | None
    as_json: bool
    verbose: bool
    may_upload: bool


@dataclass(frozen=True, slots=True)
class _Run:
    ending: Ending
    sessions: list[Session]
    has_evidence: bool
    requests: int


def watch_command(plan: Plan) -> int:
    """The exit code. Once the agent has failed, nothing that goes wrong here changes it."""
    _check_folder(plan.folder)
    sys.setswitchinterval(_SWITCH_INTERVAL)
    stderr = Screen(sys.stderr)
    try:
        run = _record(plan, stderr)
    except StartError as error:
        stderr.error(str(error))
        return error.code
    try:
        return _conclude(plan, run, stderr)
    except Exception as error:
        with suppress(OSError):
            stderr.error(f"could not give the verdict: {type(error).__name__}: {error}")
        _discard_unwritten()
        return run.ending.code or (0 if plan.threshold is None else BAD_INPUT)


def _record(plan: Plan, stderr: Screen) -> _Run:
    """Signals stay ours until the sessions are saved, so a second Ctrl-C can't lose them."""
    template = plan.labels.model_copy(update={"cwd": _cwd(), "metadata": {"command": _as_text(plan.command)}})
    with ExitStack() as stack:
        view = stack.enter_context(closing(LiveView(stderr, plan.config, template.cwd)))
        prompt = None if plan.prompt is None else _as_text([plan.prompt])[0]
        recording = stack.enter_context(closing(Recording(template, prompt, view)))
        output = Output(_STDERR if plan.as_json else _STDOUT, recording.read_output)
        signals = stack.enter_context(closing(Signals(output.resize)))
        ending = run_agent(plan.command, recording.environment, output, signals)
        sessions, has_evidence = recording.finish(ending)
        for session in sessions:
            session.source = _save(session, plan.folder, stderr)
        return _Run(ending, sessions, has_evidence, recording.requests)


def _conclude(plan: Plan, run: _Run, stderr: Screen) -> int:
    verdict = Verdict(run.sessions, plan.config, plan.threshold, has_evidence=run.has_evidence)
    with suppress(OSError):  # The terminal may be gone, and the exit code still matters.
        if not run.has_evidence:
            explain_silence(run.sessions[0], run.requests, stderr)
        elif not plan.as_json:
            verdict.show(stderr, verbose=plan.verbose)
        for session in run.sessions:
            if session.source:
                stderr.line(("Saved ", "dim"), session.source)
    if plan.as_json:
        verdict.write_json(sys.stdout)
    if plan.may_upload and run.has_evidence:
        upload(run.sessions, stderr)
    code = run.ending.code or verdict.gate(stderr)
    _discard_unwritten()
    return code


def _check_folder(folder: str | None) -> None:
    """Better now than after an hour's run."""
    if folder == "":
        raise CommandError("the folder of -o is empty")
    if folder is not None:
        try:
            Path(folder).mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            cause = "it is not a folder" if isinstance(error, FileExistsError) else (error.strerror or "").lower()
            raise CommandError(f"{folder}: cannot save sessions there: {cause}") from None


def _save(session: Session, folder: str | None, stderr: Screen) -> str | None:
    for is_last_resort in (False, True):
        try:
            place = tempfile.gettempdir() if is_last_resort else folder or sessions_folder()
            return str(save_session(session, f"{place}/"))
        except Exception as error:
            with suppress(OSError):
                stderr.error(f"could not save the session: {error}")
    return None


def _cwd() -> str | None:
    try:
        return _as_text([str(Path.cwd())])[0]
    except OSError:  # The current folder has been deleted.
        return None


def _as_text(arguments: list[str]) -> list[str]:
    """An argument may be any bytes, and a session holds only text."""
    return [os.fsencode(argument).decode(errors="replace") for argument in arguments]


def _discard_unwritten() -> None:
    """Python would exit with 120 over a stream that it can't flush."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
