"""Small helpers that know nothing of sessions."""
