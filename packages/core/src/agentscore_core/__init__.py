"""Checks whether an AI agent did what it was told, and told the truth about it."""
