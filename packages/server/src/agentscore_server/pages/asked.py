"""The values of a form that was sent by GET. An empty one is not given, and a bad one is ignored with a complaint."""

import re
from collections.abc import Callable, Collection
from datetime import date
from typing import TypeVar

from fastapi import Request

from agentscore_server.store.cursors import BadCursor, Page

_Option = TypeVar("_Option", bound=str)


class Asked:
    def __init__(self, request: Request) -> None:
        self._query = request.query_params
        self.complaints: list[str] = []

    def __getitem__(self, name: str) -> str:
        return self._query.get(name, "").strip()

    def text(self, name: str, longest: int) -> str | None:
        if len(self[name]) <= longest:
            return self[name] or None
        self._ignore(name, f"at most {longest:,} characters")
        return None

    def day(self, name: str) -> date | None:
        try:
            return date.fromisoformat(self[name])
        except ValueError:
            self._ignore(name, "a date such as 2026-03-31")
            return None

    def number(self, name: str, low: int, high: int) -> int | None:
        if re.fullmatch(r"[0-9]{1,9}", self[name]) and low <= int(self[name]) <= high:
            return int(self[name])
        self._ignore(name, f"a whole number from {low} to {high:,}")
        return None

    def one_of(self, name: str, options: Collection[_Option], expected: str = "") -> _Option | None:
        if chosen := next((option for option in options if option == self[name]), None):
            return chosen
        self._ignore(name, expected or f"one of {', '.join(options)}")
        return None

    def page(self, read: Callable[..., Page]) -> tuple[Page, str | None]:
        """The page that `cursor` asks for, and the cursor that gave it."""
        try:
            return read(cursor=self["cursor"]), self["cursor"] or None
        except BadCursor:
            self.complaints.append("The link to that page is damaged, so this is the first page.")
            return read(), None

    def _ignore(self, name: str, expected: str) -> None:
        if self[name]:
            self.complaints.append(f"“{self[name][:40]}” was ignored: {name} must be {expected}.")
