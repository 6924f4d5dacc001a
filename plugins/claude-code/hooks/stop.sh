#!/bin/sh
# uv and pipx install into ~/.local/bin, which a program started from the desktop may not have on its PATH.
PATH="$PATH:$HOME/.local/bin"

if command -v agentscore >/dev/null; then
    # With this set, it stays silent if the settings run the hook too.
    AGENTSCORE_AS_PLUGIN=1 exec agentscore hook claude-code
fi

cause="the plugin needs the agentscore command, which is not on PATH."
remedy="Install it from a clone of its repository, as docs/install.md shows. The PyPI package of that name is unrelated."
printf '{"systemMessage": "AgentScore did not check this turn: %s %s"}\n' "$cause" "$remedy"
