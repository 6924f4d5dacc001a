"""The reference page, written from the commands themselves. `python -m agentscore_cli.reference` prints it."""

from collections.abc import Iterator
from inspect import cleandoc
from typing import Any

from typer.main import get_command

from agentscore_cli.app import app

_OPENING = """# Command reference

Every command, argument and option, as `--help` gives them. `make reference` writes this page from the code.
[The command line](cli.md) shows them in use."""


def reference() -> str:
    return "\n\n".join([_OPENING, *_sections(get_command(app), "agentscore")]) + "\n"


def _sections(command: Any, name: str) -> Iterator[str]:
    yield f"## `{name}`"
    # What follows a backspace is laid out for a terminal.
    yield cleandoc(command.help or "").partition("\b")[0].strip()
    if arguments := [each for each in command.params if each.param_type_name == "argument" and each.help]:
        yield "\n".join(["| Argument | Meaning |", "|---|---|", *map(_argument_row, arguments)])
    shown = [each for each in command.params if each.param_type_name == "option" and not each.hidden]
    if shown:
        yield "\n".join(["| Option | Effect |", "|---|---|", *map(_row, shown)])
    for word, inner in getattr(command, "commands", {}).items():
        if not inner.hidden:
            yield from _sections(inner, f"{name} {word}")


def _argument_row(argument: Any) -> str:
    return f"| `{argument.metavar}` | {argument.help} |"


def _row(option: Any) -> str:
    flags = ", ".join(f"`{flag}`" for flag in sorted(option.opts, key=len))
    value = f" {option.metavar}" if option.metavar and not option.is_flag else ""
    has_default = not option.is_flag and option.default is not None and option.show_default
    notes = [
        option.help,
        f"Default: `{option.default}`." if has_default else "",
        f"Also `{option.envvar}`." if option.envvar else "",
    ]
    return f"| {flags}{value} | {' '.join(filter(None, notes)).replace('|', '&#124;')} |"


if __name__ == "__main__":
    print(reference(), end="")
