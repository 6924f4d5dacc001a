"""The part of the doctor that runs in the plugin's own Python, with its home and settings, as its jobs do."""

import os
from collections.abc import Iterator
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, NamedTuple

from agentscore_core.presentation.wording import count
from agentscore_core.support.home import sessions_folder
from agentscore_openclaw.queues import FAILED, INBOX, NOTICES, REPORTS, UPLOADS, NewerEntryError, read_entry
from agentscore_openclaw.settings import PLUGIN_ID, Settings

_MOST_NOTICES = 5


class Check(NamedTuple):
    level: Literal["ok", "note", "problem"]  # Only a problem keeps runs from being scored.
    text: str
    advice: tuple[str, ...] = ()


def set_command(setting: str, value: str) -> str:
    return f"`openclaw config set plugins.entries.{PLUGIN_ID}.{setting} {value}`"


def checkup(_asked: dict[str, Any], settings: Settings) -> dict[str, Any]:
    checks = [_home(), _dashboard(settings), _verifier(settings), *_queues(), *_notices()]
    return {"version": version("agentscore-openclaw"), "checks": checks}


def _home() -> Check:
    for folder in (INBOX.folder, sessions_folder()):
        nearest = next(each for each in (folder, *folder.parents) if os.path.lexists(each))
        if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
            advice = f"Mend that, or run {set_command('config.home', 'FOLDER')}."
            return Check("problem", f"Runs can't be saved: {nearest} is not a writable folder.", (advice,))
    return Check("ok", f"Sessions are saved in {sessions_folder()}")


def _dashboard(settings: Settings) -> Check:
    try:
        dashboard = settings.dashboard()
    except ValueError as error:
        return Check("note", f"Runs wait to be uploaded: {error}.")
    if dashboard:
        return Check("ok", f"Runs are uploaded to {dashboard.url}")
    if settings.api_key:
        advice = f"There is no default. Run {set_command('config.dashboardUrl', 'URL')}."
        return Check("note", "There is an apiKey but no dashboardUrl, so nothing is uploaded.", (advice,))
    return Check("ok", "No dashboard is set, so nothing is uploaded.")


def _verifier(settings: Settings) -> Check:
    from agentscore_core.providers.endpoint import resolve

    advice = (f"Run {set_command('config.verifierModel', 'openai:MODEL')}.",)
    if not settings.verifier_model:
        return Check("note", "There is no verifierModel, so the tools score and select will fail.", advice)
    try:
        endpoint = resolve(settings.verifier_model, settings.verifier_base_url or None, None)
    except ValueError as error:
        return Check("note", f"The verifier's model can't be used: {error}")
    service = endpoint.service
    if service.adapter == "anthropic":
        return Check("note", "The verifier needs logprobs, which Anthropic's models don't give.", advice)
    if not _has_module(service.package.replace("-", ".")):
        fix = f"Run `pip install {service.package}` with the plugin's Python."
        return Check("note", f"The verifier's model needs the {service.package} package.", (fix,))
    if not (endpoint.key or endpoint.is_own):
        return Check("note", f"{service.key_variable} is not set here. The verifier needs it where OpenClaw runs.")
    return Check("ok", f"The verifier's model is {endpoint.name}")


def _has_module(name: str) -> bool:
    try:
        return find_spec(name) is not None
    except ImportError:
        return False


def _queues() -> Iterator[Check]:
    waits = [
        (INBOX, "run", "to be scored", "The next run, or a running gateway, takes them up."),
        (UPLOADS, "run", "to be uploaded", "They go out in batches, once a dashboard is set."),
        (REPORTS, "report", "to be posted", "Only a running gateway with Discord can post them."),
    ]
    for queue, noun, purpose, advice in waits:
        if files := queue.files():
            why = "A newer AgentScore wrote the first; upgrade this one." if _is_newer(files[0]) else advice
            yield Check("note", f"Waiting {purpose}: {count(len(files), noun)}.", (why,))
    if files := FAILED.files():
        yield Check("note", f"Set aside as unusable: {count(len(files), 'file')} in {FAILED.folder}")


def _is_newer(file: Path) -> bool:
    try:
        read_entry(file)
    except (OSError, ValueError, RecursionError) as error:
        return isinstance(error, NewerEntryError)
    return False


def _notices() -> Iterator[Check]:
    if not (files := NOTICES.files()):
        return
    texts = []
    for file in files[-_MOST_NOTICES:]:
        try:
            texts.append(f"- {read_entry(file).get('text')}")
        except (OSError, ValueError):  # A gateway may just have taken it.
            continue
    yield Check("note", f"Waiting for a gateway's log: {count(len(files), 'notice')}. The newest:", tuple(texts))
