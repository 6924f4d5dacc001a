"""Records an AI agent while it runs, and scores it."""

from typing import TYPE_CHECKING

from agentscore_core.support.lazy import lazy_names

if TYPE_CHECKING:
    from agentscore_sdk.asgi import AgentScoreMiddleware
    from agentscore_sdk.delivery import Delivery
    from agentscore_sdk.interceptor.handles import install_interceptor
    from agentscore_sdk.outcome import SessionResult
    from agentscore_sdk.reporter import AgentScoreReporter
    from agentscore_sdk.session import AgentScoreSession, current_session, tool
    from agentscore_sdk.testing import assert_aligned
else:
    __getattr__, __dir__ = lazy_names(
        __name__,
        {
            "asgi": "AgentScoreMiddleware",
            "reporter": "AgentScoreReporter",
            "delivery": "Delivery",
            "testing": "assert_aligned",
            "interceptor.handles": "install_interceptor",
            "outcome": "SessionResult",
            "session": "AgentScoreSession current_session tool",
        },
    )

__all__ = [
    "AgentScoreMiddleware",
    "AgentScoreReporter",
    "AgentScoreSession",
    "Delivery",
    "SessionResult",
    "assert_aligned",
    "current_session",
    "install_interceptor",
    "tool",
]
