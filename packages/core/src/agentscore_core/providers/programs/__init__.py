"""Models that are asked through an agent's own program, with the login that it already has."""
