"""A scorer for Inspect AI. Importing this registers it as `agentscore_sdk/agentscore`."""

from importlib.util import find_spec

if find_spec("inspect_ai") is None:
    raise ModuleNotFoundError("the scorer needs Inspect AI: pip install inspect-ai", name="inspect_ai")

from agentscore_sdk.inspect_ai.scorer import agentscore

__all__ = ["agentscore"]
