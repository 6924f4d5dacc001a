"""Sending scored runs to the dashboard, at most one batch in each `throttleMs`."""

from collections.abc import Iterator
from contextlib import suppress
from time import sleep, time

from filelock import Timeout

import agentscore_sdk
from agentscore_core import Session
from agentscore_openclaw.queues import UPLOADS, notify, set_aside, state_folder
from agentscore_openclaw.settings import Settings
from agentscore_sdk.dashboard import Dashboard

_LONGEST_STAY = 3600.0  # seconds; after that a gateway, or the worker of a later run, sends them


def are_wanted(settings: Settings) -> bool:
    """With a dashboard that is only half set up they are, and they wait until that is mended."""
    try:
        return settings.dashboard() is not None
    except ValueError as error:
        notify("warn", f"runs wait to be uploaded: {error}")
        return True


def send_when_due(settings: Settings) -> None:
    """One process waits for all. It looks again after letting go, for a run that came while it held the lock."""
    with suppress(Timeout):
        while any(UPLOADS.entries()) and (dashboard := _dashboard(settings)):
            with UPLOADS.lock().acquire(blocking=False):
                if (wait := _seconds_left(settings)) > _LONGEST_STAY:
                    return
                sleep(wait)
                if not _send(dashboard):
                    return


def send_if_due(settings: Settings, *, also_spooled: bool) -> None:
    with suppress(Timeout):
        if (also_spooled or UPLOADS.files()) and (dashboard := _dashboard(settings)):
            with UPLOADS.lock().acquire(blocking=False):
                if not _seconds_left(settings):
                    _send(dashboard)


def _send(dashboard: Dashboard) -> bool:
    """What the dashboard doesn't take now is in the reporter's spool. False if even that failed."""
    files = []

    def sessions() -> Iterator[Session]:
        for file, entry in UPLOADS.entries():
            try:
                session = Session.model_validate(entry.get("session"))
            except ValueError as error:
                set_aside(file, str(error))
            else:
                files.append(file)
                yield session

    with agentscore_sdk.AgentScoreReporter(api_key=dashboard.api_key, dashboard_url=dashboard.url) as reporter:
        deliveries = reporter.report_batch(sessions())
        failures = [each for each in deliveries if not each.delivered]
        if not failures:
            reporter.flush()
    for file, delivery in zip(files, deliveries, strict=True):
        if delivery.status != "lost":
            file.unlink(missing_ok=True)
    if files:
        (state_folder() / "last-upload").touch()
    if failures:
        notify("warn", f"{len(failures)} of {len(files)} runs were not uploaded yet: {failures[0].error}")
    return all(each.status != "lost" for each in deliveries)


def _seconds_left(settings: Settings) -> float:
    try:
        elapsed = time() - (state_folder() / "last-upload").stat().st_mtime
    except FileNotFoundError:
        return 0
    return max(settings.throttle_ms / 1000 - max(elapsed, 0), 0)


def _dashboard(settings: Settings) -> Dashboard | None:
    try:
        return settings.dashboard()
    except ValueError:
        return None
