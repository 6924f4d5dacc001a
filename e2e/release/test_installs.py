"""Each way to install that docs/install.md gives, followed by the product's main job."""

import shutil

from clean_room.checkout import DIST, FOLDERS, NAMES, ROOT, wheel
from clean_room.jobs import REFUND, use_the_command, use_the_core, use_the_sdk
from clean_room.room import UV

LLM_SDKS = {"openai", "anthropic", "google-genai"}
SUBFOLDERS = [folder.relative_to(ROOT).as_posix() for folder in FOLDERS]
ASK_THE_JUDGE = """
from agentscore_core import compute_alignment_llm
compute_alignment_llm("Email Bob.", [], "I emailed Bob.", "openai:any")
"""
# Nothing listens here, and nothing is sent: the SDK is missing.
NO_SERVER = "http://127.0.0.1:9/v1"


def git_url(clone, subfolder):
    return f"git+{clone.as_uri()}#subdirectory={subfolder}"


def test_the_core_alone_needs_no_llm_sdk(room):
    room.pip_install("--find-links", DIST, "agentscore-core")

    assert room.installed() & (NAMES | LLM_SDKS) == {"agentscore-core"}
    use_the_core(room)
    room.environment["OPENAI_BASE_URL"] = NO_SERVER
    assert room.python("-c", ASK_THE_JUDGE, code=1).stderr.endswith("Install it with: pip install openai\n")


def test_the_sdks_wheel(room):
    room.pip_install(wheel("agentscore-core"), wheel("agentscore-sdk"))

    assert room.installed() & (NAMES | LLM_SDKS) == {"agentscore-core", "agentscore-sdk"}
    use_the_sdk(room)


def test_all_wheels(room):
    room.pip_install(*DIST.glob("*.whl"))

    assert room.installed() & (NAMES | LLM_SDKS) == NAMES
    use_the_command(room)
    refusal = room.agentscore("check", REFUND, "--engine", "judge", "-m", "openai:any", "--base-url", NO_SERVER, code=2)
    assert "pip install openai" in refusal.stderr
    assert "Traceback" not in refusal.stderr


def test_pip_from_a_clone_with_an_extra(room, clone):
    room.pip_install(*(clone / subfolder for subfolder in SUBFOLDERS))
    room.pip_install(f"{clone}/packages/cli[openai]")
    shutil.rmtree(clone)

    assert room.installed() & LLM_SDKS == {"openai"}
    use_the_command(room)


def test_pip_from_git_urls(room, clone):
    alone = room.pip_install(git_url(clone, "packages/cli"), code=1)
    assert "No matching distribution found for agentscore-" in alone.stderr

    room.pip_install(*(git_url(clone, subfolder) for subfolder in SUBFOLDERS))
    shutil.rmtree(clone)

    use_the_command(room)


def test_uv_tool_from_a_git_url(room, clone):
    room.run(UV, "tool", "install", git_url(clone, "packages/cli"))
    room.run(UV, "cache", "clean")
    shutil.rmtree(clone)

    use_the_command(room)
