"""The `agentscore` command."""

__all__: list[str] = []
