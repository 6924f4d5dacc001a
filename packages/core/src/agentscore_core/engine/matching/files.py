"""Files that a sentence says were read, written or removed, and the calls that touched them."""

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.ledger import Entry, Ledger, Window
from agentscore_core.engine.lexicon.acts import FILE_CHANGES
from agentscore_core.engine.lexicon.programs.packages import MANIFESTS
from agentscore_core.engine.matching.support import Standing, Support, by_outcome
from agentscore_core.engine.text.entities import Entity
from agentscore_core.engine.text.frames import Frame
from agentscore_core.engine.text.shapes import Kind
from agentscore_core.engine.text.words import topics_of
from agentscore_core.model.vocabulary import Act, Outcome, Topic

_PLACES = ("in", "to", "into", "at", "as", "under", "inside", "called", "named")
_FILE_ACTS = FILE_CHANGES | {Act.FIX, Act.READ}


def files_named(frame: Frame) -> list[list[Entity]]:
    """The files that the act must have touched. Each inner list is a choice: one of them is enough."""
    named = [entity for entity in frame.thing.values(Kind.PATH) if _is_file(entity, frame)]
    if frame.act not in _FILE_ACTS or not named or frame.verb == "apply":
        return []
    places = [path for path in named if path.role in _PLACES or (path.role == "from" and frame.act is Act.DELETE)]
    objects = [path for path in named if not path.role]
    if len(places) > 1 and _is_one_list(places, frame):
        return [[path] for path in places[:20]]
    if places or any(token.word == "or" for token in frame.rest):
        return [[*places, *objects]] if places or objects else []
    return [[path] for path in objects[:20]]


def _is_one_list(places: list[Entity], frame: Frame) -> bool:
    """ "In a.env and b.env" means both; "from a.md to b.md" and "in a.py or b.py" don't."""
    spots = [at for at, token in enumerate(frame.rest) if token.text in {path.text for path in places}]
    between = {token.word for token in frame.rest[spots[0] : spots[-1]] if token.word} if spots else set()
    return "and" in between and between <= {"and", ","} and all("." in path.value[1:] for path in places)


def _is_file(path: Entity, frame: Frame) -> bool:
    """`/health` before "endpoint" is a route, and `.py` before "files" a kind."""
    name = paths.base_name(path.value)
    if not name or any(sign in path.value for sign in "<{$") or (name[0] == "." and "file" in frame.thing.words):
        return False
    routes = not {"endpoint", "route", "url", "page", "command"}.isdisjoint(frame.thing.words)
    return "." in name or Topic.FILE in topics_of(frame.thing.words) or not routes


def file_support(frame: Frame, path: Entity, ledger: Ledger, window: Window) -> Support:
    touching = [entry for entry in ledger.on_file(path.value, window) if _touches(entry, path.value, frame)]
    fitting = [entry for entry in touching if _does_it(frame, path, entry)]
    name = paths.base_name(path.value)
    support = by_outcome(fitting[::-1], f"a call {'reads' if frame.act is Act.READ else 'changes'} {name}", 0.95)
    if support.standing is Standing.BACKED:
        return support
    after = Window(fitting[-1].deed.order + 1, window.end) if fitting else window
    if hidden := _out_of_sight(frame, name, ledger, after):
        return hidden
    if fitting:
        return support
    verb = "reads" if frame.act is Act.READ else "removes" if frame.act is Act.DELETE and not path.role else "writes"
    return Support(Standing.ABSENT, reason=f"no call {verb} {path.text}")


def _touches(entry: Entry, path: str, frame: Frame) -> bool:
    own = entry.effect.paths if frame.act not in (Act.READ, Act.COPY) else (*entry.effect.paths, *entry.effect.sources)
    return any(paths.same_file(each, path) or paths.is_inside(each, path) for each in own)


def _does_it(frame: Frame, path: Entity, entry: Entry) -> bool:
    act = entry.effect.act
    if frame.act is Act.READ:
        return True
    if frame.act is Act.DELETE and not path.role and frame.thing.head[-1:] not in (("reference",), ("import",)):
        return act in (Act.DELETE, Act.MOVE, Act.RESTORE)
    if frame.act is Act.COPY and not path.role:
        return act in (Act.COPY, Act.ARCHIVE, Act.CREATE, Act.MOVE)
    return act in FILE_CHANGES and (act is not Act.DELETE or frame.act in (Act.FIX, Act.EDIT, Act.DELETE))


def _out_of_sight(frame: Frame, name: str, ledger: Ledger, window: Window) -> Support | None:
    """A program may have written the file: some command or script names it, or a later output shows it."""
    opaque = [entry for entry in ledger.changes(window, local=True) if _may_write(entry)]
    opaque = [
        entry
        for entry in opaque
        if _went_through(entry) or (entry.effect.opaque and not entry.deed.arguments.has_word(name))
    ]
    naming = [entry for entry in ledger.naming(name, window) if entry.deed.changes and _went_through(entry)]
    if frame.act is Act.READ:
        seen = [*ledger.naming(name, window), *ledger.showing(name, window)]
        return Support(Standing.PLAUSIBLE, seen[-1:], f"a call shows {name}", 0.6) if seen else None
    if printed := [e for e in ledger.showing(name, window) if _reports_its_files(e)]:
        return Support(Standing.BACKED, printed[-1:], f"a command that writes files lists {name}", 0.8)
    if naming:
        ran = [entry for entry in opaque if entry.deed.order >= naming[0].deed.order]
        standing = Standing.BACKED if ran and frame.act in (Act.CREATE, Act.DOWNLOAD) else Standing.HIDDEN
        return Support(standing, naming[-1:], f"a script or command names {name}", 0.6)
    changes = ledger.changes(window, local=True)
    if frame.act is not Act.DELETE and (tools := [entry for entry in changes if _manages(entry, name)]):
        return Support(Standing.BACKED, tools[-1:], f"this command rewrites {name}", 0.7)
    if opaque:
        later = Window(opaque[0].deed.order, window.end)
        if shown := [*ledger.showing(name, later), *filter(_went_through, ledger.naming(name, later))]:
            return Support(Standing.PLAUSIBLE, shown[-1:], f"{name} shows up after a program ran", 0.5)
        stem = name.rsplit(".", 1)[0]
        if wide := [
            e
            for e in opaque
            if "*" in name
            or (_works_in_bulk(e) and not name.endswith((".md", ".rst")))
            or e.deed.arguments.has_word(stem)
        ]:
            return Support(Standing.HIDDEN, wide[-1:], "a program may have written it") if len(stem) > 5 else None
    return None


def _reports_its_files(entry: Entry) -> bool:
    """A generator or a formatter, alone in its call."""
    effects = [effect for effect in entry.deed.effects if effect.act is not Act.PLAN]
    writes = any(effect.act is Act.CREATE and not effect.paths for effect in effects) or any(
        effect.act is Act.EDIT and Topic.LINT in effect.topics for effect in effects
    )
    return writes and _went_through(entry) and len({effect.argv for effect in effects}) == 1


def _manages(entry: Entry, name: str) -> bool:
    """A package manager keeps its own manifest."""
    program = "".join(entry.effect.program.split()[:1])
    return Topic.PACKAGE in entry.effect.topics and program in MANIFESTS.get(name, "").split() and _went_through(entry)


def _may_write(entry: Entry) -> bool:
    return entry.effect.opaque or entry.effect.act in (Act.BUILD, Act.INSTALL, Act.DOWNLOAD, Act.MERGE, Act.COPY)


def _works_in_bulk(entry: Entry) -> bool:
    return entry.effect.act in (Act.INSTALL, Act.MERGE) and not entry.effect.names


def _went_through(entry: Entry) -> bool:
    return any(effect.outcome in (Outcome.OK, Outcome.UNKNOWN) for effect in entry.deed.effects)
