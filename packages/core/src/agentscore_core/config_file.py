"""Reading settings from `agentscore.toml` or `pyproject.toml`."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from agentscore_core.model.config import Config, ToolConfig
from agentscore_core.model.dismissals import dismissed_in
from agentscore_core.model.errors import ConfigError as ConfigError
from agentscore_core.model.rule_files import RuleFile
from agentscore_core.secrets.masking import mask
from agentscore_core.support.text_files import read_text

_OWN_FILE = "agentscore.toml"
_PYPROJECT = "pyproject.toml"
_MOST_MEGABYTES = 4
_VERSION = 1
_EXPECTED = {
    "list_type": "a list, in square brackets",
    "dict_type": "a table",
    "model_type": "a table",
    "int_type": "a whole number",
    "bool_type": "true or false",
    "string_type": "text in quotes",
}


def load_config(path: str | os.PathLike[str]) -> Config:
    """The settings in a file: its `[tool.agentscore]` table if it has one, or else the whole file."""
    file = Path(path)
    document = _parse(_read(file), file)
    if not _has_section(document):
        if file.name == _PYPROJECT:
            raise ConfigError(file, "it has no [tool.agentscore] table")
        return _validate(document, file, ())
    stray = [key for key in document if key.replace("-", "_") in Config.model_fields]
    if stray and file.name != _PYPROJECT:
        raise ConfigError(file, f"{stray[0]}: it stands outside [tool.agentscore], where the other settings are")
    return _validate(document["tool"]["agentscore"], file, ("tool", "agentscore"))


def find_config(start: Path) -> Config:
    """The settings nearest to a folder, looking upwards, or else the defaults; with what its project has dismissed."""
    file = settings_file(start)
    return (load_config(file) if file else Config()).with_dismissed(dismissed_in(start))


def settings_file(start: Path) -> Path | None:
    nearest = Path(os.path.realpath(start))
    for folder in (nearest, *nearest.parents):
        if os.path.lexists(folder / _OWN_FILE):
            return folder / _OWN_FILE
        if _holds_settings(folder / _PYPROJECT):
            return folder / _PYPROJECT
    return None


def _holds_settings(pyproject: Path) -> bool:
    """A broken pyproject.toml that never mentions us is not ours to complain about."""
    if not os.path.isfile(pyproject):  # noqa: PTH113 - Path.is_file can raise.
        return False
    text = _read(pyproject, errors="replace")
    return "agentscore" in text and _has_section(_parse(text, pyproject))


def _has_section(document: dict[str, Any]) -> bool:
    return isinstance(document.get("tool"), dict) and "agentscore" in document["tool"]


def _read(file: Path, errors: str = "strict") -> str:
    try:
        with file.open("rb") as stream:
            return read_text(stream, _MOST_MEGABYTES, errors)
    except OSError as error:
        raise ConfigError(file, (error.strerror or str(error)).lower()) from None
    except ValueError as error:
        raise ConfigError(file, str(error)) from None


def _parse(text: str, file: Path) -> dict[str, Any]:
    import tomllib  # Most projects have no settings.

    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise ConfigError(file, f"not valid TOML: {error}") from None
    except RecursionError:
        raise ConfigError(file, "it is nested too deeply") from None


def _validate(settings: Any, file: Path, table: tuple[str, ...]) -> Config:
    version = settings.pop("version", _VERSION) if isinstance(settings, dict) else _VERSION
    if type(version) is not int or version != _VERSION:
        advice = "upgrade it" if type(version) is int and version > _VERSION else f"write version = {_VERSION}"
        raise ConfigError(file, f"{'.'.join([*table, 'version'])}: this AgentScore reads version {_VERSION}; {advice}")
    try:
        # Strict, or `true` would be a penalty of 1; as JSON, since only there does strict mode take an enum's name.
        text = json.dumps(_with_dashes(settings, file), default=str)
        return Config.model_validate_json(text, strict=True, context={"folder": file.parent})
    except ValidationError as error:
        raise ConfigError(file, mask("; ".join(_fault(each, table) for each in error.errors()[:5]))) from None
    except RecursionError:
        raise ConfigError(file, "it is nested too deeply") from None


def _with_dashes(settings: Any, file: Path) -> Any:
    """Keys in one spelling. The names of tools are the user's own, and stay as they are."""
    settings = _dashed(settings, file)
    if isinstance(settings, dict) and isinstance(settings.get("tools"), dict):
        settings["tools"] = {name: _dashed(tool, file) for name, tool in settings["tools"].items()}
    return settings


def _dashed(table: Any, file: Path) -> Any:
    if not isinstance(table, dict):
        return table
    dashed: dict[str, Any] = {}
    for key, value in table.items():
        if (name := key.replace("_", "-")) in dashed:
            raise ConfigError(file, f"{key}: it is set twice, with dashes and with underscores")
        dashed[name] = value
    return dashed


def _fault(error: Mapping[str, Any], table: tuple[str, ...]) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in (*table, *error["loc"]))
    return f"{''.join(steps).removeprefix('.') or 'settings'}: {_cause(error)}"


def _cause(error: Mapping[str, Any]) -> str:
    if error["type"] == "extra_forbidden":
        model = Config if len(error["loc"]) == 1 else ToolConfig if error["loc"][0] == "tools" else RuleFile
        return _unknown("key", error["loc"][-1], [name.replace("_", "-") for name in model.model_fields])
    given = json.dumps(error["input"], ensure_ascii=False)
    given = given if len(given) <= 200 else "that"
    if error["type"] == "enum":
        return _unknown(f"name {given}", given, error["ctx"]["expected"].split("'")[1::2])
    if error["type"] in _EXPECTED:
        return f"expected {_EXPECTED[error['type']]}, not {given}"
    return str(error["msg"]).removeprefix("Value error, ").removeprefix("Input ").removeprefix("String ")


def _unknown(what: str, given: str, known: list[str]) -> str:
    from difflib import get_close_matches

    if close := get_close_matches(given[:100].lower(), known, n=1):
        return f"unknown {what} (did you mean {close[0]}?)"
    return f"unknown {what} (choose from {', '.join(known)})"
