"""The entry point."""

import typer

from agentscore_cli.commands.check import check

app = typer.Typer(add_completion=False)
app.command()(check)


@app.callback()
def _options() -> None:
    """Check whether an AI agent did what it was told, and told the truth about it."""


def main() -> None:
    app(prog_name="agentscore")
