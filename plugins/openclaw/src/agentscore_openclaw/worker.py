"""Scoring the runs that wait in the inbox."""

import hashlib
import json
from pathlib import Path
from typing import Any

import agentscore_core
from agentscore_core import Config, Session
from agentscore_core.config_file import ConfigError, find_config
from agentscore_core.model.result import Result
from agentscore_core.secrets.storage import file_stem, masked_document, save_session
from agentscore_core.support.home import home, sessions_folder
from agentscore_openclaw import uploads
from agentscore_openclaw.queues import INBOX, REPORTS, UPLOADS, VERDICTS, notify, set_aside
from agentscore_openclaw.settings import Settings


def work(settings: Settings) -> None:
    """What a finished run sets off. It may stay until the next uploads are due."""
    score_waiting(settings)
    uploads.send_when_due(settings)


def score_waiting(settings: Settings) -> None:
    if not INBOX.files():
        return
    with INBOX.lock():
        config = _config()
        for file, entry in INBOX.entries():
            try:
                _score(file, entry, settings, config)
            except OSError:  # A full disk is no fault of the run's, so it goes on waiting.
                raise
            except Exception as error:
                set_aside(file, f"{type(error).__name__}: {error}")
            file.unlink(missing_ok=True)


def needs_attention(result: Result, settings: Settings) -> bool:
    scores = (score for score in (result.score, result.truthfulness) if score is not None)
    return bool(result.violations) or any(score < settings.threshold for score in scores)


def conversation_name(session_key: object) -> str:
    return hashlib.sha256(ascii(session_key).encode()).hexdigest()[:24]


def _score(file: Path, entry: dict[str, Any], settings: Settings, config: Config) -> None:
    from agentscore_openclaw.runs import session_of
    from agentscore_openclaw.summary import summary_of

    session = session_of(entry["event"], entry["ctx"], fallback_id=file.stem)
    if session is None:
        return
    # It is scored as it is saved, so that `agentscore check` says the same.
    document, saved = masked_document(session), sessions_folder() / f"openclaw-{file_stem(session.id)}.json"
    if _is_scored(saved, document):
        return
    masked = Session.model_validate(document)
    result = agentscore_core.score_session(masked, config=config)
    is_bad = needs_attention(result, settings)
    summary = summary_of(masked, result, needs_attention=is_bad)
    # Written first, so that a full disk stops all that follows, and named last, since that marks the run as done.
    draft = save_session(masked, saved.with_name(f".{saved.stem}.tmp"))
    if uploads.are_wanted(settings):
        UPLOADS.put(file.stem, {"session": document})
    if settings.analysis_discord_channel_id and (is_bad or settings.analysis_all_runs):
        REPORTS.put(file.stem, {"summary": summary.model_dump(), "session": document})
    VERDICTS.put(conversation_name(entry["ctx"].get("sessionKey")), {"summary": summary.model_dump()})
    draft.replace(saved)
    if is_bad or settings.verbose:
        notify(
            "warn" if is_bad else "info",
            f"{summary.log_line(in_full=settings.verbose)} See `agentscore check {saved}`.",
        )


def _is_scored(saved: Path, document: dict[str, Any]) -> bool:
    """A run that was cut short may be taken up again under the same id, as when the host tries another model."""
    if not saved.exists():
        return False
    earlier = json.loads(saved.read_bytes())
    return bool(not earlier["turns"][-1]["interrupted"] or earlier["turns"] == document["turns"])


def _config() -> Config:
    """Not from the workspace, where the agent could write its own."""
    try:
        return find_config(home())
    except ConfigError as error:
        notify("warn", f"{error}; the default settings were used")
        return Config()
