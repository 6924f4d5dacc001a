"""Masking keys, tokens and passwords."""
