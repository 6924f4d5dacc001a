"""What a release needs of the packages' metadata. `make e2e-release` builds and installs them."""

import json
import re
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parents[1]
PLUGIN = ROOT / "plugins/openclaw"
CLAUDE_PLUGIN = ROOT / "plugins/claude-code"


def settings(folder):
    return tomllib.loads((folder / "pyproject.toml").read_text())


def plugin_file(name, folder=PLUGIN):
    return json.loads((folder / name).read_text())


PROJECTS = {file.parent: settings(file.parent)["project"] for file in sorted(ROOT.glob("p*/*/pyproject.toml"))}
NAMES = {project["name"] for project in PROJECTS.values()}
each_package = pytest.mark.parametrize("folder", PROJECTS, ids=lambda folder: folder.name)


def test_all_have_one_version():
    parts = [*PROJECTS.values(), plugin_file("package.json"), plugin_file("openclaw.plugin.json")]
    parts.append(plugin_file(".claude-plugin/plugin.json", CLAUDE_PLUGIN))
    assert len({part["version"] for part in parts}) == 1


def test_the_marketplace_lists_the_claude_code_plugin():
    (listed,) = plugin_file(".claude-plugin/marketplace.json", ROOT)["plugins"]
    assert ROOT / listed["source"] == CLAUDE_PLUGIN
    assert listed["name"] == plugin_file(".claude-plugin/plugin.json", CLAUDE_PLUGIN)["name"]
    assert "version" not in listed, "it would have to be raised with the manifest's"


@each_package
def test_siblings_are_pinned_to_that_version(folder):
    project = PROJECTS[folder]
    groups = [project["dependencies"], *project.get("optional-dependencies", {}).values()]
    needs = [Requirement(line) for group in groups for line in group]
    for need in needs:
        if need.name.startswith("agentscore") and need.name != project["name"]:
            assert need.name in NAMES, "on PyPI, that name is a stranger's"
            assert str(need.specifier) == f"=={project['version']}"


@each_package
def test_no_package_needs_the_training_libraries(folder):
    assert {Requirement(line).name for line in PROJECTS[folder]["dependencies"]}.isdisjoint({"scikit-learn", "nltk"})


def test_uv_is_told_of_no_folder_that_is_no_package():
    members = settings(ROOT)["tool"]["uv"]["workspace"]["members"]
    assert {folder for pattern in members for folder in ROOT.glob(pattern)} == set(PROJECTS)


def test_uv_takes_every_sibling_from_the_repository():
    assert settings(ROOT)["tool"]["uv"]["sources"] == {name: {"workspace": True} for name in NAMES}


@each_package
def test_the_classifiers_name_the_pythons_that_are_tested(folder):
    tested = re.search(r"^PYTHONS := (.+)$", (ROOT / "Makefile").read_text(), re.M)[1].split()
    assert re.findall(r"Python :: (3\.\d+)", " ".join(PROJECTS[folder]["classifiers"])) == tested
    assert PROJECTS[folder]["requires-python"] == f">={tested[0]}"
    assert re.findall(r"\bpy3(\d+)", (ROOT / "tox.ini").read_text()) == [each.partition(".")[2] for each in tested]


@pytest.mark.parametrize("folder", [*PROJECTS, CLAUDE_PLUGIN], ids=lambda folder: folder.name)
def test_the_licence_is_the_repositorys(folder):
    assert (folder / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()


@each_package
def test_the_readme_has_no_link_that_would_break_on_pypi(folder):
    assert re.findall(r"\]\((?!https://|#)[^)]*\)", (folder / "README.md").read_text(encoding="utf-8")) == []


def test_clawhub_is_told_the_openclaw_that_the_plugin_is_tested_in():
    tested = re.search(r'^VERSION = "(.+)"', (ROOT / "e2e/openclaw/real_host/provision.py").read_text(), re.M)[1]
    declared = plugin_file("package.json")["openclaw"]
    assert declared["build"]["openclawVersion"] == tested
    assert declared["compat"]["pluginApi"] == f">={declared['compat']['minGatewayVersion']}"
