"""Claude Code and Codex themselves, each in a home of its own."""
