"""The entry point."""

import gc


def main() -> None:
    """Run the command. It is imported here, so that Ctrl-C is quiet from the first moment."""
    gc.set_threshold(50_000)  # Importing makes many objects and no garbage.
    try:
        from agentscore_cli.app import app

        app(prog_name="agentscore")
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    finally:
        gc.freeze()  # Python would search all objects for cycles as it exits.
