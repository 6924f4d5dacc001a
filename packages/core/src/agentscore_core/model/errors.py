"""The errors that bad input raises."""

import os


class SessionError(ValueError):
    """A log could not be read. The message is `PATH: cause`, or `PATH:LINE: cause` when one line is at fault."""

    def __init__(self, path: str | os.PathLike[str], cause: str, line: int | None = None) -> None:
        self.path = os.fspath(path)
        self.cause = cause
        self.line = line
        super().__init__(self.path, cause, line)

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}:{self.line}"
        return f"{place}: {self.cause}"


class ConfigError(ValueError):
    """Settings could not be used. The message is `PATH: cause`, and the cause names the key at fault."""

    def __init__(self, path: str | os.PathLike[str], cause: str) -> None:
        self.path = os.fspath(path)
        self.cause = cause
        super().__init__(self.path, cause)

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"
