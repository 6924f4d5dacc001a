"""What the agent did: calls become effects."""
