"""What the agent said: frames become statements."""
