"""Putting the hook into a host's settings, and taking it out."""

import json
import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from agentscore_cli.exits import CommandError
from agentscore_cli.hook import json_text
from agentscore_cli.hook.hosts import CLAUDE_CODE, HOSTS, Host
from agentscore_cli.hook.settings_file import SettingsFile, settings_paths

_NOTIFY = "--notify"
_NEVER_BLOCK = ["exit", "1"]
_COULD_NOT_START = {"type": "progress", "message": "AgentScore did not check this turn: its hook could not start."}
_SAY_SO = ["echo", json.dumps(_COULD_NOT_START)]
_LAUNCHERS: tuple[list[str], ...] = ([], ["-m", "agentscore_cli"], ["-P", "-m", "agentscore_cli"])
_MENTION = re.compile(rf"""agentscore(?:_cli|\.exe)?["']? +hook +(?:{"|".join(HOSTS)})\b""")


class _Entry(NamedTuple):
    address: json_text.Address
    key: str
    command: str


def hook_command(host: Host = CLAUDE_CODE, *, notify: bool = False) -> str:
    """This interpreter, whatever the host's PATH. -P keeps a project's files from standing in for our modules."""
    return _command(f"{shlex.quote(Path(sys.executable).as_posix())} -P -m agentscore_cli", host, notify)


def shared_command(host: Host, *, notify: bool) -> str | None:
    """For a file that a team shares: no path of this machine. None if it would not run here."""
    return _command("agentscore", host, notify) if shutil.which("agentscore") else None


def install(settings: SettingsFile, command: str) -> bool:
    """False if nothing had to change. An entry of ours with another path or mode is updated where it stands."""
    entries = _entries(settings)
    text = settings.text if entries else _with_a_new_entry(settings, command)
    own = [entry for entry in entries if _is_only_the_hook(entry.command)]
    if any(entry not in own and (_NOTIFY in entry.command) != (_NOTIFY in command) for entry in entries):
        settings.refuse(f"the hook is part of a longer command; add or remove {_NOTIFY} there by hand")
    for entry in reversed(own[1:]):
        text = json_text.removed(text, entry.address)
    if own and own[0].command != command:
        text = json_text.replaced(text, (*own[0].address, own[0].key), command)
    return _save(settings, text)


def uninstall(settings: SettingsFile) -> bool:
    """False if the hook was not there."""
    text = settings.text
    for entry in reversed(_entries(settings)):
        if not _is_only_the_hook(entry.command):
            settings.refuse("the hook is part of a longer command; take it out by hand")
        text = json_text.removed(text, entry.address)
    return _save(settings, text)


def files_with_the_hook(host: Host, folder: Path) -> Iterator[Path]:
    """In any scope. A file that can't be read has none."""
    for path in dict.fromkeys(settings_paths(host, folder)):
        with suppress(CommandError):
            if _entries(SettingsFile(path, host)):
                yield path


def off_switch(settings: SettingsFile) -> str | None:
    """The setting by which this file keeps every hook from running, if it does."""
    keys, off = settings.host.off_switch
    value: Any = settings.values
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return f"{'.'.join(keys)} is {str(off).lower()}" if value is off else None


def _command(program: str, host: Host, notify: bool) -> str:
    """Python exits with 2 on some failures to start, and a shell with 127, which a host may take for a block."""
    fallback = _SAY_SO if host.shows_only_progress else _NEVER_BLOCK
    return f"{program} {shlex.join(['hook', host.name, *[_NOTIFY] * notify])} || {shlex.join(fallback)}"


def _save(settings: SettingsFile, text: str) -> bool:
    if text != settings.text:
        settings.save(text)
    return text != settings.text


def _with_a_new_entry(settings: SettingsFile, command: str) -> str:
    host = settings.host
    hook = {"type": "command", host.command_key: command, **host.options}
    item = {"hooks": [hook]} if host.has_groups else hook
    if "hooks" not in settings.values:
        return json_text.appended(settings.text, (), "hooks", {host.event: [item]})
    if host.event not in settings.values["hooks"]:
        return json_text.appended(settings.text, ("hooks",), host.event, [item])
    return json_text.appended(settings.text, ("hooks", host.event), None, item)


def _entries(settings: SettingsFile) -> list[_Entry]:
    """The stop hooks that run ours."""

    def shaped(value: Any, kind: type, *address: str | int) -> Any:
        if not isinstance(value, kind):
            name = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in address)[1:]
            settings.refuse(f"{name} is not {'a list' if kind is list else 'an object'}")
        return value

    host, hooks = settings.host, dict[json_text.Address, Any]()
    events = shaped(settings.values.get("hooks", {}), dict, "hooks")
    for number, item in enumerate(shaped(events.get(host.event, []), list, "hooks", host.event)):
        address = ("hooks", host.event, number)
        if "hooks" in shaped(item, dict, *address) or host.has_groups:
            group = shaped(item.get("hooks"), list, *address, "hooks")
            hooks |= {(*address, "hooks", at): hook for at, hook in enumerate(group)}
        else:
            hooks[address] = item
    entries = []
    for place, hook in hooks.items():
        key = host.command_key if host.command_key in shaped(hook, dict, *place) else "command"
        if isinstance(hook.get(key), str) and _MENTION.search(hook[key]):
            entries.append(_Entry(place, key, hook[key]))
    return entries


def _is_only_the_hook(command: str) -> bool:
    """Ours to change: the hook by any path, with nothing of the user's around it."""
    try:
        words = shlex.split(command)
    except ValueError:
        return False
    for ending in (["||", *_NEVER_BLOCK], ["||", *_SAY_SO], [_NOTIFY]):
        words = words[: -len(ending)] if words[-len(ending) :] == ending else words
    return words[1:-2] in _LAUNCHERS and words[-2:-1] == ["hook"] and words[-1] in HOSTS
