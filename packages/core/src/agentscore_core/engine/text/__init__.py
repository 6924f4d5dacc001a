"""Prose becomes frames: blocks, then sentences, then clauses, with offsets kept. Prompts and reports are read alike."""
