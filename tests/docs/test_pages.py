import re

import pytest

import agentscore_core
from agentscore_core import Config, Result
from agentscore_core.model.config import ToolConfig
from agentscore_core.model.vocabulary import Act, Rule
from agentscore_core.results.verdicts import CLAIM_VERDICTS, INSTRUCTION_VERDICTS
from docs.pages import MANUAL, PAGES, ROOT, blocks, examples, name_of, prose, read

each_page = pytest.mark.parametrize("page", PAGES, ids=name_of)


def links(page):
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose(page)) if ":" not in link]


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@each_page
def test_relative_links_resolve(page):
    assert [link for link in links(page) if not resolves(link, page)] == []


@each_page
def test_no_fenced_block_escapes_the_runner(page):
    assert "```" not in prose(page)
    assert {block.language for block in blocks(page)}.isdisjoint({"py", "pycon", "python3", "shell"})


def test_the_readme_shows_both_kinds_of_example():
    assert all(any(block.page == PAGES[0] for block in examples(language)) for language in ("python", "console"))


def test_the_readme_lists_every_page():
    assert set(map(name_of, MANUAL)) <= set(links(PAGES[0]))


def test_every_make_target_is_documented_and_no_other():
    targets = re.search(r"^\.PHONY: (.+)$", read(ROOT / "Makefile"), re.M)[1].split()
    named = {
        name for page in PAGES for name in re.findall(r"(?:`|^)make ([a-z\d-]+)(?=`| +[#A-Z]|$)", read(page), re.M)
    }
    assert named == set(targets)
    assert sorted(re.findall(r"^\| `make ([a-z\d-]+)` \|", read(ROOT / "CONTRIBUTING.md"), re.M)) == sorted(targets)


@each_page
def test_no_page_installs_an_unpublished_name_from_an_index(page):
    installs = re.findall(r"(?:pipx?|uv tool) install ([^`\n]*)", read(page))
    by_name = [line for line in installs if re.search(r"(?:^|\s)['\"]?agentscore[\w-]*(?![\w/-])", line)]
    assert [line for line in by_name if "--find-links" not in line and " @ git+" not in line] == []


def test_every_rule_has_a_row_with_its_verdict():
    table = read(ROOT / "docs/scoring.md").partition("\n## Rules\n")[2].partition("\n## ")[0]
    rows = dict(re.findall(r"^\| `([a-z-]+)` \| (\w+) \|", table, re.M))
    assert sorted(rows) == sorted(Rule)
    verdicts = INSTRUCTION_VERDICTS | CLAIM_VERDICTS
    assert {rule: rows[rule] for rule in verdicts} == verdicts


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("scoring.md", list(Result.model_fields)),
        ("python.md", agentscore_core.__all__),
        ("configuration.md", [name.replace("_", "-") for name in Config.model_fields | ToolConfig.model_fields]),
        ("configuration.md", [act.value for act in Act]),
    ],
    ids=["result fields", "public names", "settings", "acts"],
)
def test_the_reference_is_complete(page, names):
    text = prose(ROOT / "docs" / page)
    assert [name for name in names if not re.search(rf"`{name}[`(]", text)] == []
