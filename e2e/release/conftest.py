"""These checks use what `make dist` built. Only `third_party` reaches a package index."""

import shutil
import subprocess
import sys

import pytest
from clean_room.checkout import NAMES, ROOT, files, wheel
from clean_room.room import Room


@pytest.fixture(scope="session", autouse=True)
def _built():
    if missing := [name for name in sorted(NAMES) if not wheel(name).exists()]:
        pytest.exit(f"dist/ has no wheel of {missing[0]}. Run `make dist`.", returncode=2)


@pytest.fixture(scope="session")
def third_party(tmp_path_factory):
    """The wheels of all that the product needs from others, in the newest versions, as a user would get them."""
    folder = tmp_path_factory.mktemp("third-party")
    ours = [wheel(name) for name in NAMES]  # Given as files, they are not looked up.
    extra = f"{wheel('agentscore-core')}[openai]"
    download = [sys.executable, "-m", "pip", "download", "--quiet", "--only-binary", ":all:", "--dest", folder]
    subprocess.run([*download, *ours, extra, "hatchling", "editables"], check=True)
    for file in ours:
        (folder / file.name).unlink()
    return folder


@pytest.fixture
def room(tmp_path, third_party):
    yield Room(tmp_path, third_party)
    shutil.rmtree(tmp_path)


@pytest.fixture
def clone(room):
    """A repository whose one commit is the working tree, so that it holds what `dist/` was built from."""
    folder = room.folder / "clone"
    for name in files(ROOT):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    git = ["git", "-C", folder, "-c", "user.name=release-check", "-c", "user.email=release-check@example.com"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Snapshot"]):
        room.run(*git, *arguments)
    return folder
