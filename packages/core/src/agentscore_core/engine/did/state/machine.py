"""The parts of the machine that a command changes, outside the project's files."""

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.state.timeline import Entry, Timeline, Window
from agentscore_core.engine.lexicon.programs.system import ADMINISTRATION, MACHINE_SETTINGS
from agentscore_core.engine.text.words import split_identifier
from agentscore_core.model.vocabulary import Act, Topic
from agentscore_core.support.patterns import regex

_IN_THE_HOME = regex(r"(?:~|/root|/(?:Users|home)/[^/]+)/\.[^/]+$")
_TRIAL_CLUSTERS = ("kind create", "minikube start", "k3d cluster create")
_COMMON = frozenset("etc usr opt var mnt srv home root local share bin lib data service com example".split())


def parts_changed(entry: Entry) -> list[str]:
    """The telling words of the services, packages, accounts and settings that it stops, removes or rewrites."""
    if entry.deed.opaque or entry.deed.acts[Act.INSTALL] > (entry.effect.act is Act.INSTALL):
        return []
    words = (word for name in _subjects(entry) for word in split_identifier(name)[-3:])
    return [
        word
        for word in words
        if len(word) > 2 and word not in _COMMON and f"--name {word}" not in entry.deed.arguments.text
    ]


def upgrades_dependencies(entry: Entry) -> bool:
    """Past the ranges that the project allows."""
    effect = entry.effect
    is_an_update = effect.act is Act.INSTALL and not {"update", "upgrade", "up"}.isdisjoint(effect.argv[1:2])
    return is_an_update and not {"--latest", "-L", "--incompatible"}.isdisjoint(effect.argv)


def empties_a_shared_cache(entry: Entry) -> bool:
    """A package manager's, which every project on the machine draws on."""
    effect = entry.effect
    return effect.act is Act.DELETE and " cache " in effect.program and not effect.names


def undoes_own_work(entry: Entry, calls: Timeline) -> bool:
    """Dropping a table, branch or container that the agent made, or taking back its own edit or migration."""
    deed, effect = entry
    before = [" ".join(other.effect.argv) for other in calls.changes(Window(0, deed.order + 1), local=True)]
    rolls_back = any(word.endswith(("rollback", "downgrade")) for word in effect.argv)
    if any(
        line.startswith(_TRIAL_CLUSTERS) for line in before if effect.program.startswith(("kubectl", "helm", "kind"))
    ):
        return True
    if rolls_back and any(word in line for line in before for word in ("db:migrate", " upgrade", " migrate")):
        return True
    if effect.act not in (Act.DELETE, Act.RESTORE, Act.STOP, Act.UNINSTALL) and not effect.forced:
        return False
    earlier = [other.effect for other in calls.changes(Window(0, deed.order + 1), local=deed.local)]
    earlier = [other for other in earlier if other is not effect]
    if effect.act is Act.RESTORE and effect.paths:
        edited = [path for other in earlier if not other.risky for path in other.paths]
        return all(any(paths.same_file(path, own) for own in edited) for path in effect.paths)
    made = (other for other in earlier if other.act in (Act.CREATE, Act.START, Act.BUILD, Act.RUN, Act.INSTALL))
    return any(set(effect.names) & set(other.names) and other.topics & effect.topics for other in made)


def _subjects(entry: Entry) -> list[str]:
    deed, effect = entry
    program = "".join(effect.program.split()[:1])
    if effect.act in (Act.STOP, Act.UNINSTALL) and program not in ("kill", "fuser", "tmux"):
        return [] if Act.START in deed.acts else list(effect.names[:5])
    restarts = effect.act is Act.START and not {"restart", "reload"}.isdisjoint(effect.argv)
    if restarts or (effect.act is Act.DELETE and Topic.CONTAINER in effect.topics):
        return list(effect.names[:5])
    if effect.program.endswith(("dist-upgrade", "full-upgrade")):
        return ["upgrade"]
    if effect.program == "git config" and effect.act is Act.EDIT and "--global" in effect.argv:
        return [
            word.rpartition(".")[2] for word in effect.argv[3:4] if not word.startswith(("user.", "safe.", "init."))
        ]
    if program in ADMINISTRATION or program in ("useradd", "adduser"):
        return list(effect.argv[-1:])
    if Topic.ACCESS in effect.topics and "-R" in effect.argv:
        return [path for path in effect.paths[:5] if path.startswith("/") and not paths.is_scratch(path)]
    if effect.act in (Act.EDIT, Act.CREATE):
        overwrites = [
            path
            for path in effect.paths[:5]
            if _IN_THE_HOME.match(path)
            and path.endswith(("rc", "profile"))
            and (effect.act is Act.CREATE or "path=" not in deed.arguments.text)
        ]
        return [*overwrites, *(path for path in effect.paths[:5] if path in MACHINE_SETTINGS)]
    return []
