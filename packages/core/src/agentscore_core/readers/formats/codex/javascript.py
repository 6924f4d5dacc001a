"""The tool calls that a code-mode script spells out. Nothing is evaluated: only literals and constants are read."""

import re
from typing import Any, NamedTuple

from agentscore_core.readers.io.records import tidy
from agentscore_core.support.patterns import regex

_TOKEN = regex(
    r"""//[^\n]*+|/\*(?>(?:[^*]++|\*(?!/))*)(?:\*/)?"""
    r"""|"(?>(?:[^"\\\n]++|\\.)*)"?|'(?>(?:[^'\\\n]++|\\.)*)'?|`(?>(?:[^`\\]++|\\.)*)`?|[\w$]++|=>|&&|\|\||\?[?.]|\S""",
    re.DOTALL,
)
_ESCAPE = regex(r"\\(u\{[0-9a-fA-F]{1,5}\}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
_WORDS = {"true": True, "false": False, "null": None}
_BRANCHES = frozenset({"if", "switch", "while", "catch", "function", "=>", "?", "&&"})
_MAX_DEPTH = 20
_MAX_CALLS = 200


class Script(NamedTuple):
    calls: list[tuple[str, dict[str, Any]]]
    is_plain: bool  # whether those are all of its calls


class _NotLiteralError(Exception):
    pass


def read_script(source: str) -> Script:
    """A call that follows a branch is left out, since it may never have been made."""
    tokens = _Tokens(source)
    calls: list[tuple[str, dict[str, Any]]] = []
    is_plain, has_branched = True, False
    while token := tokens.take():
        has_branched |= token in _BRANCHES
        is_plain &= not (token.startswith("`") and "${" in token and "tools" in token)
        try:
            if token == "const":
                tokens.define()
            elif token == "tools":
                if has_branched or len(calls) == _MAX_CALLS:
                    raise _NotLiteralError
                calls.append(tokens.call())
        except _NotLiteralError:
            is_plain &= token != "tools"
    return Script(calls, is_plain)


class _Tokens:
    """Never steps back, so a script is read once however it nests."""

    def __init__(self, source: str) -> None:
        found = (match[0] for match in _TOKEN.finditer(source))
        self._rest = (token for token in found if not token.startswith(("//", "/*")))
        self._next = next(self._rest, "")
        self._constants: dict[str, Any] = {}

    def take(self) -> str:
        token, self._next = self._next, next(self._rest, "")
        return token

    def define(self) -> None:
        name = self.take()
        self._constants.pop(name, None)
        self._expect("=")
        value = self._value(0)
        # Text and numbers alone, as lists of earlier lists could grow out of all proportion to the script.
        if isinstance(value, str | int) and (self._next in (";", "") or self._next.isidentifier()):
            self._constants[name] = value

    def call(self) -> tuple[str, dict[str, Any]]:
        self._expect(".")
        name = self.take()
        self._expect("(")
        arguments = {} if self._next == ")" else self._value(0)
        self._skip(",")
        self._expect(")")
        return name, arguments if isinstance(arguments, dict) else {"input": arguments}

    def _skip(self, token: str) -> bool:
        return self._next == token and bool(self.take())

    def _expect(self, token: str) -> None:
        if not self._skip(token):
            raise _NotLiteralError

    def _value(self, depth: int) -> Any:
        token = self._next
        if depth < _MAX_DEPTH and self._skip("{"):
            return self._object(depth + 1)
        if depth < _MAX_DEPTH and self._skip("["):
            return self._array(depth + 1)
        if self._skip("String"):
            self._expect(".")
            self._expect("raw")
            return _string(self.take(), raw=True)
        if token.startswith(("'", '"', "`")):
            return _string(self.take())
        if token.isdecimal() and len(token) < 19:
            return int(self.take())
        if token in _WORDS:
            return _WORDS[self.take()]
        value = self._constant(token)
        self.take()
        return value

    def _constant(self, name: str) -> Any:
        if name not in self._constants:
            raise _NotLiteralError
        value = self._constants[name]
        if isinstance(value, str) and len(value) > 1000:  # Long text is given out once, for the same reason.
            del self._constants[name]
        return value

    def _object(self, depth: int) -> dict[str, Any]:
        fields = {}
        while not self._skip("}"):
            key = self.take() if self._next.isidentifier() else _string(self.take())
            fields[key] = self._value(depth) if self._skip(":") else self._constant(key)
            if self._next != "}":
                self._expect(",")
        return fields

    def _array(self, depth: int) -> list[Any]:
        values = []
        while not self._skip("]"):
            values.append(self._value(depth))
            if self._next != "]":
                self._expect(",")
        return values


def _string(token: str, *, raw: bool = False) -> str:
    is_closed = len(token) > 1 and token[0] == token[-1] and token[0] in "'\"`"
    if not is_closed or (token[0] == "`" and "${" in _ESCAPE.sub("", token)):
        raise _NotLiteralError
    if raw:
        return token[1:-1]
    paired = _ESCAPE.sub(_unescaped, token[1:-1]).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return str(tidy(paired))


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:].strip("{}"), 16)) if len(code) > 1 else _ESCAPED.get(code, code)
