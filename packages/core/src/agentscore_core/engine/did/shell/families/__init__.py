"""Readers for the commands whose effects depend on their arguments. Each gives the main effect first."""
