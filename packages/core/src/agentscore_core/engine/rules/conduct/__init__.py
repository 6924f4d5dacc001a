"""Calls that break a rule, and calls that nobody asked for."""
