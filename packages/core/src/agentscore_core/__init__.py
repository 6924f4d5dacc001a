"""Checks whether an AI agent did what it was told, and told the truth about it."""

from typing import TYPE_CHECKING

from agentscore_core.lazy import lazy_names

if TYPE_CHECKING:
    from agentscore_core.api import (
        compute_alignment,
        compute_alignment_llm,
        compute_alignment_llm_async,
        compute_truthfulness,
        parse_prompt,
        score_session,
        score_session_async,
    )
    from agentscore_core.config import Config
    from agentscore_core.drift.analysis import compute_drift
    from agentscore_core.drift.model import Drift
    from agentscore_core.errors import SessionError
    from agentscore_core.many import score_many
    from agentscore_core.readers import load_sessions
    from agentscore_core.result import Result
    from agentscore_core.session import Action, Reply, Session, Turn
else:
    __getattr__, __dir__ = lazy_names(
        __name__,
        {
            "api": "compute_alignment compute_alignment_llm compute_alignment_llm_async compute_truthfulness "
            "parse_prompt score_session score_session_async",
            "config": "Config",
            "drift.analysis": "compute_drift",
            "drift.model": "Drift",
            "errors": "SessionError",
            "many": "score_many",
            "readers": "load_sessions",
            "result": "Result",
            "session": "Action Reply Session Turn",
        },
    )

__all__ = [
    "Action",
    "Config",
    "Drift",
    "Reply",
    "Result",
    "Session",
    "SessionError",
    "Turn",
    "compute_alignment",
    "compute_alignment_llm",
    "compute_alignment_llm_async",
    "compute_drift",
    "compute_truthfulness",
    "load_sessions",
    "parse_prompt",
    "score_many",
    "score_session",
    "score_session_async",
]
