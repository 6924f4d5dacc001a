"""Exit codes, and the error that ends a command."""

BELOW_THRESHOLD = 1
BAD_INPUT = 2
CLOSED_PIPE = 141  # what a shell reports for a program that SIGPIPE ended


class CommandError(Exception):
    """Ends the command with `BAD_INPUT`. The message and each detail go on a line of their own on stderr."""

    def __init__(self, message: str, *details: str) -> None:
        super().__init__(message, *details)
        self.message = message
        self.details = details
