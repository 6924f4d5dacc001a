"""AgentScore's dashboard. It has no public Python interface: run it with `agentscore serve`."""

__all__: list[str] = []
