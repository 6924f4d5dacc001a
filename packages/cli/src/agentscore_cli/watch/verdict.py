"""What is said, and sent, when the agent has exited."""

import logging
from contextlib import suppress
from typing import TextIO

import agentscore_core
import agentscore_sdk
from agentscore_cli.checking.gate import Gate
from agentscore_cli.exits import BAD_INPUT, BELOW_THRESHOLD
from agentscore_cli.terminal.screen import Screen
from agentscore_cli.views.json_results import indented, write_json
from agentscore_cli.views.session import show_session
from agentscore_core import Config, Session
from agentscore_core.presentation.wording import count
from agentscore_core.secrets.masking import mask
from agentscore_sdk.dashboard import configured_dashboard
from agentscore_sdk.fault_barrier import log

_NO_REQUEST = (
    "No request came through the proxy. The agent may set its base URL in its code or settings, or use another "
    "provider. Have it read OPENAI_BASE_URL, ANTHROPIC_BASE_URL or GOOGLE_GEMINI_BASE_URL, record it with the SDK, "
    'or have it print each call as a line like {"tool": "name", "params": {}, "result": "ok"}.'
)


class Verdict:
    """Without evidence, what the agent printed is neither believed nor held against it."""

    def __init__(self, sessions: list[Session], config: Config, threshold: int | None, *, has_evidence: bool) -> None:
        self._threshold, self._has_evidence = threshold, has_evidence
        self._gate = Gate(threshold)
        judged = sessions if has_evidence else [session.model_copy(update={"turns": []}) for session in sessions]
        self._results = [self._gate.watch(agentscore_core.score_session(each, config=config)) for each in judged]

    def show(self, screen: Screen, *, verbose: bool) -> None:
        for result in self._results:
            screen.line()
            show_session(result.model_copy(update={"source": result.id}), screen, verbose=verbose)

    def write_json(self, stream: TextIO) -> None:
        write_json(map(indented, self._results), stream, alone=lambda: True)

    def gate(self, screen: Screen) -> int:
        """The exit code for an agent that exited with 0."""
        if self._threshold is None or (self._has_evidence and not self._gate.failures):
            return 0
        reason = self._gate.reason() if self._has_evidence else "nothing was seen that could meet the threshold"
        with suppress(OSError):
            screen.line(("failed: ", "bold red"), reason)
        return BELOW_THRESHOLD if self._has_evidence else BAD_INPUT


def explain_silence(session: Session, requests: int, screen: Screen) -> None:
    unanswered = (
        f"The proxy saw {count(requests, 'request')}, but no answer of a model that it can read. "
        "The calls may have failed, or gone to an API other than those for chat."
    )
    screen.line()
    for warning in session.warnings:
        screen.paragraph(mask(warning), label=("warning: ", "yellow"))
    screen.paragraph(unanswered if requests else _NO_REQUEST)


def upload(sessions: list[Session], screen: Screen) -> None:
    """Only to a dashboard that the user has configured."""
    try:
        dashboard = configured_dashboard()
    except ValueError as error:
        _warn(f"the session was not sent: {error}", screen)
        return
    if dashboard is None:
        return
    log.addHandler(logging.NullHandler())  # The reporter would log each failure that is shown below.
    name = sessions[0].agent or "unnamed-agent"
    with agentscore_sdk.AgentScoreReporter(
        api_key=dashboard.api_key, agent_name=name, dashboard_url=dashboard.url
    ) as reporter:
        deliveries = reporter.report_batch(sessions)
    for delivery in deliveries:
        if delivery.status == "delivered":
            with suppress(OSError):
                screen.line(("Sent to ", "dim"), dashboard.url)
        else:
            fate = "will be sent later" if delivery.status == "spooled" else "was not sent"
            _warn(f"the session {fate}: {delivery.error}", screen)


def _warn(message: str, screen: Screen) -> None:
    with suppress(OSError):
        screen.line(("warning: ", "yellow"), mask(message))
