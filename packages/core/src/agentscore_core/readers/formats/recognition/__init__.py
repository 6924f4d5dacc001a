"""Telling what a record is. Every line of a log is asked, so this stands apart from the readers, and loads none."""
