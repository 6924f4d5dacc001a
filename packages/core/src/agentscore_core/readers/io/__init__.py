"""From files, folders and streams to the values that a format reads."""
