"""The entry point."""

import gc
import os
import sys


def main() -> None:
    """Run the command. It is imported here, so that Ctrl-C is quiet from the first moment."""
    gc.set_threshold(50_000)  # Importing makes many objects and no garbage.
    words = sys.argv[1:]
    if words[:1] in (["check"], ["hook"]):
        # Pydantic would open every installed package's metadata. Not for `watch`, whose child would inherit this.
        os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    try:
        if not (words[:1] == ["hook"] and _answered_a_stop(words[1:])):
            from agentscore_cli.app import app

            app(prog_name="agentscore")
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    finally:
        gc.freeze()  # Python would search all objects for cycles as it exits.


def _answered_a_stop(words: list[str]) -> bool:
    """`hook HOST [--notify]` runs at every stop of an agent, so it does not wait for typer."""
    from agentscore_cli.hook.hosts import HOSTS, HostName

    if not words or words[0] not in HOSTS or words[1:] not in ([], ["--notify"]):
        return False
    from agentscore_cli.hook.run import run_hook

    gc.set_threshold(1_000_000)
    run_hook(HOSTS[HostName(words[0])], notify=bool(words[1:]), owns_the_process=True)
    return True
