"""Turns the words of a command into the values that the shell would pass, as far as the text shows them."""

import posixpath
import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from agentscore_core.engine.did.shell.syntax import text_of
from agentscore_core.support.memo import remembered
from agentscore_core.support.patterns import regex

if TYPE_CHECKING:
    from tree_sitter import Node

_MAX_VALUE = 2_000  # keeps `A=$A$A; A=$A$A; ...` from growing
_MAX_ALTERNATIVES = 32
_ESCAPE = regex(r"\\(.)", re.DOTALL)
_QUOTED_ESCAPE = regex(r'\\([$`"\\])|\\\n')
_VARIABLE = regex(r"\$\{?(\w+)(?::?[-=]([^${}]*))?\}?")
_BRACES = regex(r"\{([^{},\s]*(?:,[^{},\s]*)+)\}")
_EXTENSION = regex(r"[^\s=]*[\w*}]\.[A-Za-z][A-Za-z0-9]{0,7}|\.[A-Za-z][\w.-]*|\.\.?|Makefile|Dockerfile")
_NESTED = frozenset({"command_substitution", "process_substitution"})

Substitute = Callable[["Node"], str]


class WordReader:
    """Expands the words of one command; `substitute` reads the commands inside them."""

    def __init__(self, variables: dict[str, str], substitute: Substitute) -> None:
        self._variables, self._substitute = variables, substitute

    def words(self, node: "Node") -> list[str]:
        return _expand(node, self._variables, self._substitute)

    def value(self, node: "Node") -> str:
        return _value_of(node, self._variables, self._substitute)

    def command(self, node: "Node") -> tuple[list[str], list["Node"]]:
        """A simple command's words and redirections."""
        words: list[str] = []
        redirects = []
        for child in node.children:
            kind = child.type
            if kind == "word" and "\\" not in (word := text_of(child)):
                words.append(word)
            elif kind == "command_name":
                name = text_of(child)
                words += [name] if name.isalpha() else self.words(child.children[0]) if child.child_count else []
            elif kind == "file_redirect":
                redirects.append(child)
            elif kind in ("variable_assignment", "subshell"):
                self.scan(child)
            elif kind not in ("ERROR", "comment"):
                words += self.words(child)
        return words if any(words[:1]) else [], redirects

    def assign(self, node: "Node") -> list[str]:
        """Set the variables, and give the words of an `export` or the like."""
        words = []
        for child in [node] if node.type == "variable_assignment" else node.children:
            if child.type != "variable_assignment":
                words.append(text_of(child))
                continue
            name, value = child.child_by_field_name("name"), child.child_by_field_name("value")
            variable, text = text_of(name) if name else "", self.value(value) if value else ""
            self._variables[variable] = text
            words.append(f"{variable}={text}")
        return [] if node.type.startswith("variable") else words

    def scan(self, node: "Node") -> None:
        """Read the substitutions anywhere under the node."""
        stack = [node]
        while stack:
            child = stack.pop()
            if child.type in ("command_substitution", "subshell"):
                self._substitute(child)
            else:
                stack += child.children[::-1]


def _expand(node: "Node", variables: Mapping[str, str], substitute: Substitute) -> list[str]:
    """The words that one word becomes. What can't be known, such as an unset `$NAME`, stays as written."""
    kind = node.type
    value = _value_of(node, variables, substitute)
    if kind in ("simple_expansion", "expansion"):
        return [value] if "$(" in value else value.split()[:_MAX_ALTERNATIVES]
    if kind == "concatenation" and "{" in value and len(value) < _MAX_VALUE and (braces := _BRACES.search(value)):
        before, after = value[: braces.start()], value[braces.end() :]
        return [before + choice + after for choice in braces[1].split(",")[:_MAX_ALTERNATIVES]]
    return [value]


def _value_of(node: "Node", variables: Mapping[str, str], substitute: Substitute) -> str:
    kind = node.type
    if kind == "concatenation":
        return "".join(_value_of(child, variables, substitute) for child in node.children)
    if kind in _NESTED:
        return substitute(node)
    text = text_of(node)
    if kind == "word":
        return _ESCAPE.sub(r"\1", text).lstrip("\n") if "\\" in text else text
    if kind == "raw_string":
        return text[1:-1]
    if kind == "string":
        return _quoted(node, text, variables, substitute)
    if kind == "ansi_c_string":
        return text[2:-1].replace("\\n", "\n").replace("\\t", "\t")
    if kind in ("simple_expansion", "expansion") and (found := _VARIABLE.fullmatch(text)):
        value = variables.get(found[1], found[2])
        return text if value is None or len(value) > _MAX_VALUE else value
    return text


def _quoted(node: "Node", text: str, variables: Mapping[str, str], substitute: Substitute) -> str:
    if "$" not in text and "`" not in text:
        return _unescape(text[1:-1])
    source, start = node.text or b"", node.start_byte
    pieces, copied = [], 1
    for child in node.named_children:
        if child.type != "string_content":
            # The grammar counts the blanks before an expansion as part of it.
            raw = child.text or b""
            begin = child.start_byte - start + len(raw) - len(raw.lstrip())
            pieces.append(_unescape(source[copied:begin].decode(errors="replace")))
            pieces.append(_value_of(child, variables, substitute).lstrip(" "))
            copied = child.end_byte - start
    return "".join(pieces) + _unescape(source[copied:-1].decode(errors="replace"))


def _unescape(text: str) -> str:
    return _QUOTED_ESCAPE.sub(r"\1", text) if "\\" in text else text


@remembered(200_000, size=lambda path, _: len(path))
def resolve(path: str, folder: str | None) -> str:
    """The path, normalised and joined to the folder in force."""
    if folder and not path.startswith(("/", "~", "$", "`")) and "://" not in path:
        path = f"{folder.rstrip('/')}/{path}"
    return path if "://" in path else posixpath.normpath(path)


def is_file(word: str) -> bool:
    """Whether an operand in a file's place names one, and not a stream or a device."""
    if word.startswith("/dev/"):
        return word.startswith("/dev/shm/")
    return word not in ("", "-") and "\n" not in word and not word.startswith(("<(", ">("))


def looks_like_path(word: str) -> bool:
    if len(word) > 300 or not is_file(word) or word.startswith("-") or "://" in word:
        return False
    if "/" in word:
        return word.startswith(("/", "./", "../", "~/")) or not any(mark in word for mark in " =(|;")
    return _EXTENSION.fullmatch(word) is not None
