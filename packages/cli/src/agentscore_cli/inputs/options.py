"""The arguments and options that commands share."""

import re
from enum import StrEnum, auto
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from agentscore_cli.exits import CommandError

if TYPE_CHECKING:
    from agentscore_cli.terminal.screen import Screen

# Paths stay strings: as a `Path`, an empty one would be the current folder, and `./-` would be standard input.
Paths = Annotated[
    list[str] | None,
    typer.Argument(metavar="PATH", hidden=True),
]
PathOptions = Annotated[
    list[str] | None,
    typer.Option(
        "--path",
        "-p",
        metavar="PATH",
        help="A log, a folder of logs, or - for standard input. Can be repeated, or given without -p.",
    ),
]
SessionId = Annotated[
    str | None,
    typer.Option("--session", "-s", metavar="ID", help="One session of several: its id, or the start of it."),
]
ConfigFile = Annotated[
    str | None,
    typer.Option(
        "--config",
        metavar="FILE",
        help="Settings to use instead of the nearest agentscore.toml or pyproject.toml.",
    ),
]


Last = Annotated[
    bool,
    typer.Option("--last", help="Take the newest session of the agents on this machine, preferring this folder's."),
]
InputFormat = Annotated[
    str | None,
    typer.Option("--input-format", metavar="NAME", help="Read the logs in this format, instead of detecting it."),
]
OutputFile = Annotated[
    str | None, typer.Option("--output", "-o", metavar="FILE", help="Write the report to this file.")
]
Jobs = Annotated[
    int | None,
    typer.Option(
        "--jobs",
        "-j",
        metavar="N",
        min=1,
        max=1024,
        help="Processes that score. Default: one for a small input, and one a core for a large one.",
    ),
]


class Format(StrEnum):
    TERMINAL = auto()
    JSON = auto()
    JSONL = auto()
    CSV = auto()
    MARKDOWN = auto()
    JUNIT = auto()
    HTML = auto()


OutputFormat = Annotated[
    Format | None,
    typer.Option(
        "--format",
        "-f",
        metavar="FORMAT",
        case_sensitive=False,
        help="terminal, json, jsonl, csv, markdown, junit or html. Without it, the ending of -o FILE decides.",
    ),
]
Prompt = Annotated[
    str | None,
    typer.Option("--prompt", metavar="TEXT", help="What the agent was asked, for a log that doesn't hold it."),
]
PromptFile = Annotated[str | None, typer.Option("--prompt-file", metavar="FILE", help="The same, from a file.")]

_MOST_PROMPT_MEGABYTES = 4
_Format = TypeVar("_Format", bound=StrEnum)
_FORMAT_OF_ENDING = {
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".csv": "csv",
    ".md": "markdown",
    ".markdown": "markdown",
    ".xml": "junit",
    ".html": "html",
    ".htm": "html",
    ".txt": "terminal",
    ".log": "terminal",
}


def format_of_file(output: str | None, default: _Format, stderr: "Screen") -> _Format:
    """The format that the ending of -o stands for, if it is among the command's."""
    formats = type(default)
    name = _FORMAT_OF_ENDING.get(PurePath(output or "").suffix.lower())
    if chosen := next((each for each in formats if each == name), None):
        return chosen
    if output and output != "-" and not output.startswith("/dev/"):
        advice = f"Choose one with -f: {', '.join(formats)}."
        stderr.line(("warning: ", "yellow"), f"{output}: its ending names no format, so it gets plain text. {advice}")
    return default


def given_prompt(text: str | None, file: str | None) -> str | None:
    from agentscore_core.readers.io.records import tidy
    from agentscore_core.support.text_files import read_text

    if text is not None and file is not None:
        raise CommandError("--prompt and --prompt-file both give the prompt; choose one")
    if file is not None:
        try:
            with Path(file).open("rb") as stream:
                text = read_text(stream, _MOST_PROMPT_MEGABYTES)
        except (OSError, ValueError) as error:
            raise CommandError(f"{file}: {(getattr(error, 'strerror', None) or '').lower() or error}") from None
    if text is not None and not text.strip():
        raise CommandError("the prompt is empty" if file is None else f"{file}: it is empty")
    return text and str(tidy(text.strip()))


def score_limit(text: str | int) -> int:
    """A fraction such as 0.8 would let every session pass, so it is refused."""
    if str(text).strip().isdecimal() and len(str(text)) < 9 and int(text) <= 100:
        return int(text)
    fraction = re.fullmatch(r"0?\.(\d{1,2})", str(text))
    hint = f"; did you mean {int(fraction[1].ljust(2, '0'))}?" if fraction else "."
    raise typer.BadParameter(f"scores are whole numbers from 0 to 100{hint}")


RuleFiles = Annotated[
    list[str] | None,
    typer.Option(
        "--rules", metavar="FILE", help="Hold the agent to this file of rules, such as CLAUDE.md. Repeatable."
    ),
]
