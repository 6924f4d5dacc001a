"""The compact record of a session that the judge reads."""
