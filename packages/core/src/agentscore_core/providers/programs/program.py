"""What is known of each program, and how it says that it has no answer."""

from collections.abc import Callable
from dataclasses import dataclass

from agentscore_core.providers.programs.workspace import Output, Workspace
from agentscore_core.providers.protocol import Completion, Request


@dataclass(frozen=True, slots=True, kw_only=True)
class Program:
    command: str
    package: str  # on npm
    tested_version: str
    login: str  # the command that logs in
    efforts: tuple[str, ...]
    ask: Callable[[Workspace, Request, str, str | None], Completion]  # with the model and the effort


class Failed(Exception):
    """The program's own report. `labels` are its codes for the failure, and `retried` says that it tried again."""

    def __init__(self, reason: str, *, status: int = 0, labels: str = "", retried: bool = False) -> None:
        super().__init__(reason)
        self.status = status
        self.labels = labels
        self.retried = retried


class Unreadable(Exception):
    """The program ended with neither an answer nor a report."""

    def __init__(self, output: Output) -> None:
        super().__init__(output.code)
        self.output = output


class HasTools(Exception):
    """The program kept tools in spite of our flags. The text names them."""
