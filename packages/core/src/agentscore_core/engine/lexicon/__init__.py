"""Data only: the words, tools and programs that the engine knows."""
