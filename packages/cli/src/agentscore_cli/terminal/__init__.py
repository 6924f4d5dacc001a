"""Writing to the terminal, or to a file in its place."""
