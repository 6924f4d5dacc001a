"""Each archive holds its sources, all of them and nothing else."""

import tarfile
from zipfile import ZipFile

import pytest
from clean_room.checkout import DIST, FOLDERS, NAMES, PLUGIN, TARBALL, files, project, sdist, stem, wheel

each_package = pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
ENTRY = {name for name in files(PLUGIN) if name.endswith((".js", ".json"))}


def members(archive):
    with tarfile.open(archive) as opened:
        return {member.name.partition("/")[2] for member in opened if member.isfile()}


def test_dist_holds_a_wheel_and_an_sdist_of_each_package_and_the_tarball():
    assert set(DIST.iterdir()) == {*map(wheel, NAMES), *map(sdist, NAMES), TARBALL}


@each_package
def test_the_wheel(folder):
    name = project(folder)["name"]
    with ZipFile(wheel(name)) as archive:
        held = set(archive.namelist())
    about = {file for file in held if file.startswith(f"{stem(name)}.dist-info/")}
    entry = {f"agentscore_openclaw/entry/{file}" for file in ENTRY if folder == PLUGIN}

    assert held - about == files(folder / "src") | entry
    assert any(file.endswith("/py.typed") for file in held)
    assert f"{stem(name)}.dist-info/licenses/LICENSE" in about


@each_package
def test_the_sdist(folder):
    assert members(sdist(project(folder)["name"])) - {"PKG-INFO", ".gitignore"} == files(folder)


@pytest.mark.parametrize("table", ["roles.json", "stems.json"])
def test_the_core_ships_the_engines_tables(table):
    path = f"agentscore_core/engine/text/data/{table}"
    with ZipFile(wheel("agentscore-core")) as archive:
        assert path in archive.namelist()
    assert f"src/{path}" in members(sdist("agentscore-core"))


def test_the_plugins_tarball():
    assert members(TARBALL) == ENTRY | {"README.md", "LICENSE"}
