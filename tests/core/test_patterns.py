"""Patterns are compiled on first use, so importing a module no longer shows that its patterns are valid."""

import pkgutil
import re
from importlib import import_module

import agentscore_core
from agentscore_core.support.patterns import regex


def test_every_pattern_compiles():
    names = [each.name for each in pkgutil.walk_packages(agentscore_core.__path__, "agentscore_core.")]
    values = [value for name in names if ".adapters." not in name for value in vars(import_module(name)).values()]
    patterns = [each for each in values if type(each) is type(regex(""))]
    assert len([re.compile(each.pattern, each.flags) for each in patterns]) > 300


def test_a_pattern_keeps_its_flags_and_answers_again():
    word = regex(r"^[a-z]+$", re.IGNORECASE | re.MULTILINE)
    assert [word.findall("One\n2\nthree"), word.findall("4"), word.sub("x", "A")] == [["One", "three"], [], "x"]
