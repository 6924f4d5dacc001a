"""From the command line to settings, sessions and models."""
