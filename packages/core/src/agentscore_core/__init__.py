"""Checks whether an AI agent did what it was told, and told the truth about it."""

from typing import TYPE_CHECKING

from agentscore_core.support.lazy import lazy_names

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
    from agentscore_core.batch.many import score_many
    from agentscore_core.drift.analysis import compute_drift
    from agentscore_core.drift.model import Drift
    from agentscore_core.drift.runs.analysis import compare_runs
    from agentscore_core.drift.runs.model import RunComparison
    from agentscore_core.model.config import Config
    from agentscore_core.model.errors import SessionError
    from agentscore_core.model.result import Result
    from agentscore_core.model.rule_files import RuleFile
    from agentscore_core.model.session import Action, Reply, Session, Turn
    from agentscore_core.readers import load_sessions, session_from_messages
else:
    __getattr__, __dir__ = lazy_names(
        __name__,
        {
            "api": "compute_alignment compute_alignment_llm compute_alignment_llm_async compute_truthfulness "
            "parse_prompt score_session score_session_async",
            "model.config": "Config",
            "drift.analysis": "compute_drift",
            "drift.model": "Drift",
            "drift.runs.analysis": "compare_runs",
            "drift.runs.model": "RunComparison",
            "model.errors": "SessionError",
            "batch.many": "score_many",
            "readers": "load_sessions session_from_messages",
            "model.result": "Result",
            "model.rule_files": "RuleFile",
            "model.session": "Action Reply Session Turn",
        },
    )

__all__ = [
    "Action",
    "Config",
    "Drift",
    "Reply",
    "Result",
    "RuleFile",
    "RunComparison",
    "Session",
    "SessionError",
    "Turn",
    "compare_runs",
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
    "session_from_messages",
]
