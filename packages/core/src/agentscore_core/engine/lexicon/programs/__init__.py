"""What the programs that agents run in a shell do, by family."""

from collections.abc import Mapping

from agentscore_core.engine.lexicon.programs import cloud, code, files, network, packages, system, vcs
from agentscore_core.engine.lexicon.programs.options import WRAPPERS
from agentscore_core.model.vocabulary import Act

ROWS = (*files.ROWS, *vcs.ROWS, *packages.ROWS, *code.ROWS, *system.ROWS, *network.ROWS, *cloud.ROWS)

_ACTS = [
    *((row.commands, row.act) for row in ROWS),
    *((commands, Act.RUN) for commands in WRAPPERS),
]

# The first word of every known command, with the act of its first row. Many are ordinary English words too.
KNOWN_PROGRAMS: Mapping[str, Act] = {
    **{
        program: act
        for commands, act in reversed(_ACTS)
        for command in commands.split(",")
        for program in command.split()[0].split("|")
    },
    # These do too many things to have a usual one.
    **dict.fromkeys("git gh glab hg svn npm pnpm yarn bun uv cargo go kubectl su eval".split(), Act.RUN),
    **dict.fromkeys("tox nox playwright".split(), Act.TEST),
}
