"""From the command line to settings."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from agentscore_cli.exits import CommandError
from agentscore_core import Config
from agentscore_core.config_file import ConfigError, load_config, settings_file
from agentscore_core.model.dismissals import dismissed_in
from agentscore_core.model.rule_files import RuleFile, read_rule_file


def load_settings(file: str | None, rule_files: list[str] | None = None) -> Config:
    """The current project's dismissals hold whichever file the settings are from."""
    config = read_settings(file).with_dismissed(dismissed_here())
    more = read_rule_files(rule_files or [])
    return config.model_copy(update={"rule_files": [*config.rule_files, *more]}) if more else config


def read_settings(file: str | None) -> Config:
    with naming_the_file():
        found = file if file is not None else (folder := current_folder()) and settings_file(folder)
        return Config() if found is None else load_config(found)


def dismissed_here() -> dict[str, str]:
    with naming_the_file():
        return dismissed_in(folder) if (folder := current_folder()) else {}


def read_rule_files(paths: list[str]) -> list[RuleFile]:
    try:
        return [file for path in paths for file in read_rule_file(Path(path))]
    except ValueError as error:
        raise CommandError(str(error)) from None


def settings_options(file: str | None, rule_files: list[str] | None) -> list[str]:
    """The words of a command line that would load the same."""
    pairs = [("--config", file), *(("--rules", each) for each in rule_files or [])]
    return [word for flag, value in pairs if value for word in (flag, value)]


def current_folder() -> Path | None:
    try:
        return Path.cwd()
    except FileNotFoundError:  # It has been deleted.
        return None


@contextmanager
def naming_the_file() -> Iterator[None]:
    try:
        yield
    except ConfigError as error:
        raise CommandError(str(error)) from None
