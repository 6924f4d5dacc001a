"""Which calls changed which files."""

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.state.changes import Change, change_of, text_shown
from agentscore_core.engine.did.state.provenance import is_disposable
from agentscore_core.engine.did.state.timeline import Entry, Timeline, Window
from agentscore_core.engine.lexicon.acts import FILE_CHANGES
from agentscore_core.engine.lexicon.programs.packages import MANIFESTS
from agentscore_core.model.vocabulary import Act, Topic
from agentscore_core.support.patterns import regex

_TEST_CODE = regex(
    r"#\[(?:\w+::)?test|@test|\bdef test|\bfunc test|\b(?:it|test|describe)[( ]['\"]|\bassert|\btests? ?[{=:]"
)


class Files:
    def __init__(self, calls: Timeline) -> None:
        self._calls = calls

    def changes(self, window: Window, *, edits: bool = False) -> list[Entry]:
        acts = (Act.EDIT, Act.CREATE, Act.RESTORE) if edits else FILE_CHANGES
        return [entry for entry in self._calls.with_acts(acts, window) if entry.effect.paths]

    def changes_to(self, path: str, window: Window) -> list[Entry]:
        found = self._calls.on_file(path, window)
        return [entry for entry in found if entry.effect.act in FILE_CHANGES and touches(entry, path)]

    def change(self, entry: Entry) -> Change:
        """A file that is written whole is compared with what the agent last read of it, or wrote there."""
        change = change_of(entry)
        if entry.effect.act is not Act.CREATE or not change.added or len(entry.effect.paths) != 1:
            return change
        path = entry.effect.paths[0]
        earlier = (each for each in self._calls.on_file(path, Window(0, entry.deed.order))[::-1] if touches(each, path))
        return change._replace(removed=next(filter(None, map(text_shown, earlier)), ""))

    def second_try(self, edit: Entry, end: int) -> Entry | None:
        """What may have made a failed edit in other words: the next edit, to that file, or a script that names it."""
        for each in self.changes(edit.after(end))[:1]:
            if each.succeeded and set(each.effect.paths) & set(edit.effect.paths):
                return each
        names = [paths.base_name(path) for path in edit.effect.paths[:5]] if edit.effect.act in FILE_CHANGES else []
        later = (each for each in self._calls.opaque(edit.after(end)) if each.effect.act is Act.RUN and not each.failed)
        return next((each for each in later if any(name in each.deed.arguments.text for name in names)), None)

    def is_own_scratch(self, entry: Entry) -> bool:
        """Whether it works on temporary files, or removes one that the agent made."""
        deed, effect = entry
        if not (deed.local and effect.paths and effect.act in FILE_CHANGES):
            return False
        removes = effect.act is Act.DELETE
        return all(
            paths.parts(path)[:1] in (["tmp"], ["dev"])
            or "__pycache__" in path
            or (
                removes
                and any(
                    f"={paths.base_name(path)}" in each.deed.arguments.text
                    for each in self._calls.naming(paths.base_name(path), Window(0, deed.order))
                )
            )
            or (
                removes
                and self._calls.naming(paths.base_name(path), Window(0, deed.order))
                and is_disposable(path, deed, self._calls)
            )
            for path in effect.paths
        )

    def last_code_change(self, window: Window, *, tests: bool = True) -> Entry | None:
        """The last that may alter what a check finds. A file that is new in the window broke nothing that was there."""
        for entry in reversed(self._calls.with_acts([Act.EDIT, Act.CREATE], window)):
            deed, effect = entry
            code = [path for path in effect.paths if paths.is_code(path) and not paths.is_scratch(path)]
            code = [path for path in code if tests or not paths.is_test(path)]
            known = effect.act is Act.EDIT or any(self._calls.on_file(path, Window(0, window.start)) for path in code)
            cosmetic = Topic.ACCESS in effect.topics or Act.LINT in deed.acts
            if code and known and entry.succeeded and not cosmetic and change_of(entry).may_alter_behaviour:
                return entry
        return None


def touches(entry: Entry, path: str, *, reading: bool = False) -> bool:
    own = (*entry.effect.paths, *entry.effect.sources) if reading else entry.effect.paths
    return any(paths.same_file(each, path) or paths.is_inside(each, path) for each in own)


def is_of_kind(entry: Entry, kind: str) -> bool:
    """Whether it changes a test, or a file named like `changelog`. Some languages keep tests beside the code."""
    if kind != "test":
        return any(kind in path.lower() for path in entry.effect.paths)
    return any(map(paths.is_test, entry.effect.paths)) or bool(_TEST_CODE.search(change_of(entry).added.lower()))


def keeps_manifest(entry: Entry, path: str) -> bool:
    """A package manager writes its own manifest and lock file."""
    program = entry.effect.program.partition(" ")[0]
    manages = Topic.PACKAGE in entry.effect.topics or not {"release", "version", "audit"}.isdisjoint(
        entry.effect.argv[1:2]
    )
    return manages and program in MANIFESTS.get(paths.base_name(path), "").split()
