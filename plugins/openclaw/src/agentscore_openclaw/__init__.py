"""AgentScore's OpenClaw plugin. It has no public Python interface: the JavaScript entry runs it."""

__all__: list[str] = []
