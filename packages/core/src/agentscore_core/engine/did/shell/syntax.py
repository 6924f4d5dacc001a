"""Parses shell text, and regroups the tree into lists of pipelines."""

import threading
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct, field

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_thread = threading.local()  # a parser serves one thread
_MAX_TANGLE = 2_000
_FLATTENED = frozenset({"list", "pipeline", "ERROR"})
_OPERATORS = frozenset({"&&", "||", "|", "|&", "&"})
STATEMENTS = frozenset(
    """command redirected_statement list pipeline subshell compound_statement do_group if_statement for_statement
    c_style_for_statement while_statement case_statement function_definition negated_command test_command
    declaration_command unset_command variable_assignment variable_assignments ERROR""".split()
)


class Unit(NamedTuple):
    """A simple or compound command with its redirections. There is no node in a bare `> file`."""

    node: "Node | None"
    redirects: list["Node"]


class Pipeline(Struct):
    operator: str  # that joins it to the pipeline before: ";", "&&" or "||"
    units: list[Unit] = field(default_factory=list)
    background: bool = False


def parse(text: str) -> "Node":
    if not hasattr(_thread, "parser"):
        from tree_sitter import Parser

        _thread.parser = Parser(_language())
    root: Node = _thread.parser.parse(text.encode(errors="replace")).root_node
    return root


def is_too_tangled(text: str) -> bool:
    """The parser takes quadratic time on very long pipelines and on runs of unclosed brackets."""
    return max(text.count("|"), text.count("(") - text.count(")")) > _MAX_TANGLE


def text_of(node: "Node") -> str:
    return (node.text or b"").decode("utf-8", "replace")


def pipelines(nodes: Iterable["Node"]) -> list[Pipeline]:
    """The statements among the nodes, in order.

    The grammar hangs the redirection in `a && b > f` on the whole list, so the tree is flattened and grouped again.
    """
    result: list[Pipeline] = []
    operator = ";"
    for token in _tokens(nodes):
        if isinstance(token, Unit):
            if operator not in ("|", "|&") or not result:
                result.append(Pipeline(operator if result else ";"))
            result[-1].units.append(token)
            operator = ";"
        elif isinstance(token, list):
            if result:
                result[-1].units[-1].redirects.extend(token)
        elif token == "&":
            _send_to_background(result)
        else:
            operator = token
    return result


def _send_to_background(result: list[Pipeline]) -> None:
    # In `a && b &` both run in the background, but all before the last are quick preparation as a rule.
    if result:
        result[-1].background = True


def _tokens(nodes: Iterable["Node"]) -> Iterator["Unit | str | list[Node]"]:
    stack: list[Node | list[Node]] = [*reversed([*nodes])]
    while stack:
        node = stack.pop()
        if isinstance(node, list):
            yield node
        elif (kind := node.type) in _FLATTENED:
            stack += node.children[::-1]
        elif kind == "redirected_statement":
            stack.append([child for child in node.children if child.type == "file_redirect"])
            if body := node.child_by_field_name("body"):
                stack.append(body)
            else:
                yield Unit(None, [])
        elif kind in STATEMENTS:
            yield Unit(node, [])
        elif kind in _OPERATORS:
            yield kind


@cache
def _language() -> "Language":
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())
