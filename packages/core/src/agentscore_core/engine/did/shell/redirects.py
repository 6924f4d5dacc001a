"""Where a command's input comes from and its output goes."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct, field

from agentscore_core.engine.did.shell.heredocs import HEREDOC, HERESTRING
from agentscore_core.engine.did.shell.plan import Sight, Stream, Streams
from agentscore_core.engine.did.shell.syntax import text_of
from agentscore_core.engine.did.shell.words import is_file, resolve
from agentscore_core.model.vocabulary import Act

if TYPE_CHECKING:
    from tree_sitter import Node


class Redirections(Struct):
    streams: Streams
    stdin: str | None = None
    stdin_file: str | None = None
    writes: list[tuple[Act, str]] = field(default_factory=list)
    words: list[str] = field(default_factory=list)  # arguments that the grammar took for part of a redirection


def read_redirects(
    nodes: Sequence["Node"], streams: Streams, bodies: list[str], folder: str | None, value: Callable[["Node"], str]
) -> Redirections:
    result = Redirections(streams)
    for node in nodes:
        descriptor, operator, targets = "", "", []
        for child in node.children:
            if child.type == "file_descriptor":
                descriptor = text_of(child)
            elif not child.is_named:
                operator = operator or child.type
            elif child.type != "ERROR":
                targets.append(value(child))
        if targets and operator == "<":
            _read_input(result, targets[0], bodies, folder)
        elif targets and ">" in operator:
            _read_output(result, descriptor, operator, targets[0], folder)
        result.words += targets[1:]
    return result


def _read_input(result: Redirections, target: str, bodies: list[str], folder: str | None) -> None:
    number = target.removeprefix(HEREDOC)
    if target.startswith(HERESTRING):
        result.stdin = target.removeprefix(HERESTRING)
    elif target.startswith(HEREDOC) and number.isdecimal() and len(number) < 9 and int(number) < len(bodies):
        result.stdin = bodies[int(number)]
    elif is_file(target):
        result.stdin_file = resolve(target, folder)


def _read_output(result: Redirections, descriptor: str, operator: str, target: str, folder: str | None) -> None:
    out, errors = result.streams
    is_duplicate = operator == ">&" and (target.isdigit() or target == "-")
    if is_duplicate or target in ("/dev/stdout", "/dev/stderr"):
        stream = {"1": out, "/dev/stdout": out, "2": errors, "/dev/stderr": errors}.get(target, Stream(Sight.NONE))
    elif is_file(target):
        stream = Stream(Sight.NONE, resolve(target, folder))
        result.writes.append((Act.EDIT if operator.endswith(">>") else Act.CREATE, resolve(target, folder)))
    else:
        stream = Stream(Sight.NONE)
    if operator.startswith("&") or (operator == ">&" and not is_duplicate):
        result.streams = Streams(stream, stream)
    elif descriptor in ("", "1", "2"):
        result.streams = Streams(out, stream) if descriptor == "2" else Streams(stream, errors)
