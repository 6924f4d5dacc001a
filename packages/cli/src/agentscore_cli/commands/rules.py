"""`agentscore rules`: which of a project's rules are enforced."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from agentscore_cli.exits import CommandError
from agentscore_cli.inputs.options import ConfigFile

Files = Annotated[
    list[str] | None,
    typer.Argument(metavar="[FILE]...", help="Rule files. Without any: this project's, and the rules of its settings."),
]


def rules(files: Files = None, config_file: ConfigFile = None) -> None:
    """List a project's rules, and which are enforced.

    They come from CLAUDE.md, AGENTS.md, GEMINI.md and the settings.
    """
    from agentscore_cli.inputs.settings import load_settings, read_rule_files
    from agentscore_cli.terminal.screen import Screen
    from agentscore_cli.views.rules import show_rules
    from agentscore_core.readers.io.project_rules import project_rules
    from agentscore_core.results.standing_rules import rules_in_file, rules_in_settings

    config = None if files else load_settings(config_file)
    found = [*config.rule_files, *project_rules(Path.cwd())] if config else read_rule_files(files or [])
    listed = {"Settings": rules_in_settings(config.rules)} if config and config.rules else {}
    listed |= {_name(file.path): rules_in_file(file) for file in found}
    if not listed:
        raise CommandError("no CLAUDE.md, AGENTS.md or GEMINI.md was found here", "Name a file: agentscore rules FILE")
    show_rules(listed, Screen(sys.stdout, widest=120))


def _name(path: str) -> str:
    file = Path(path).resolve()
    return str(file.relative_to(Path.cwd())) if file.is_relative_to(Path.cwd()) else str(file)
