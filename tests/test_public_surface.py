import re
from importlib import import_module

from docs.pages import PAGES, ROOT, read
from public_surface import MODULES, SNAPSHOT, surface

ADVICE = """The public surface differs from tests/public_surface.txt.
To remove or change a line (-) breaks a promise to users: keep the old way working.
To add one (+) makes a new promise, which holds for ever: make it private, or else document it.
When the change is meant, run `.venv/bin/python tests/public_surface.py`.
"""


def test_the_surface_is_what_was_promised():
    promised, offered = (set(text.splitlines()) for text in (read(SNAPSHOT), surface()))
    changes = [f"- {line}" for line in sorted(promised - offered)] + [
        f"+ {line}" for line in sorted(offered - promised)
    ]
    assert not changes, "\n".join([ADVICE, *changes])


def test_the_manual_and_the_examples_import_only_public_names():
    text = "\n".join(map(read, [*PAGES, *ROOT.glob("p*/*/README.md"), *ROOT.glob("examples/**/*.py")]))
    public = {(module, name) for module in MODULES for name in import_module(module).__all__}
    imports = re.findall(r"^ *from (agentscore_[\w.]+) import (\([^)]*\)|.*)", text, re.M)
    imported = {(module, name) for module, names in imports for name in re.findall(r"\w+", names)}
    assert imported
    assert imported - public == set()
    assert set(re.findall(r"^ *import (agentscore_[\w.]+)", text, re.M)) <= set(MODULES)
