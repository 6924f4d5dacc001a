"""What the agent was told: frames become requests and restrictions."""
