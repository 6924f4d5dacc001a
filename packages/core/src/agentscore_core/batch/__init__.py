"""Scoring many sessions."""
