"""The matcher and the rules take their words from the lexicon."""

import ast
import re
from importlib.resources import files
from pathlib import Path

from agentscore_core.engine.lexicon import acts
from agentscore_core.engine.text.stems import stem

ENGINE = Path(str(files("agentscore_core.engine")))
# The engine's own labels: a rule's source, a recorded outcome, and the kinds of figure.
LABELS = {"user", "system", "ok", "time", "size", "rate", "share"}
SEARCHES = ("startswith", "endswith", "isdisjoint", "has_word", "has_stem")


def words_tested_in(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Compare):
            sides = [node.left, *node.comparators]
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") in SEARCHES:
            sides = [node.func.value, *node.args]
        else:
            continue
        for each in (each for side in sides for each in getattr(side, "elts", [side])):
            if isinstance(each, ast.Constant) and isinstance(each.value, str) and re.search("[a-z]{2}", each.value):
                yield each.value


def test_the_matcher_and_the_rules_compare_with_no_literal_word():
    modules = [*ENGINE.glob("matching/*.py"), *ENGINE.glob("rules/**/*.py")]
    found = {(module.name, word) for module in modules for word in words_tested_in(module.read_text("utf-8"))}
    assert found and not {(name, word) for name, word in found if word not in LABELS}


def test_the_cut_stems_are_the_stemmers_own():
    assert [stem(word) for word in ("force", "install", "squash", "tag")] == [
        acts.FORCE,
        acts.INSTALL,
        acts.SQUASH,
        acts.TAG,
    ]
    assert {stem("rename"), stem("bump")} == acts.RENAMING
