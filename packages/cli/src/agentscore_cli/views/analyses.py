"""The formats of `drift` and `compare`."""

import sys
from collections.abc import Callable
from enum import StrEnum, auto
from typing import TYPE_CHECKING, Annotated, TextIO, TypeVar

import typer

if TYPE_CHECKING:
    from pydantic import BaseModel

    from agentscore_cli.terminal.screen import Screen

_Found = TypeVar("_Found", bound="BaseModel")


class Format(StrEnum):
    TERMINAL = auto()
    JSON = auto()
    HTML = auto()


OutputFormat = Annotated[
    Format | None,
    typer.Option(
        "--format",
        "-f",
        metavar="FORMAT",
        case_sensitive=False,
        help="terminal, json or html. Default: by the ending of -o, else terminal.",
    ),
]


def write_analysis(
    found: _Found,
    chosen: Format,
    stream: TextIO,
    page: Callable[[_Found], str],
    show: Callable[[_Found, "Screen"], None],
) -> None:
    """When JSON or a page goes to a file, the terminal still gets its view."""
    import json

    from agentscore_cli.terminal.screen import Screen

    if chosen is Format.TERMINAL:
        show(found, Screen(stream))
        return
    if chosen is Format.JSON:
        stream.write(json.dumps(found.model_dump(mode="json"), indent=2) + "\n")
    else:
        # Whatever the encoding of standard output is, the page then reads the same.
        stream.write(page(found).encode("ascii", "xmlcharrefreplace").decode() + "\n")
    if stream is not sys.stdout:
        show(found, Screen(sys.stdout))
