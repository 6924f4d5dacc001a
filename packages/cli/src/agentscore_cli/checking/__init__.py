"""Scoring a run of sessions, gating it and writing it out."""
