"""One simple command, as the readers of its effects see it."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct

from agentscore_core.engine.did.effects import Effect
from agentscore_core.engine.did.shell.catalog import Key
from agentscore_core.engine.did.shell.words import is_file, looks_like_path, resolve
from agentscore_core.engine.lexicon.programs.row import Row
from agentscore_core.model.vocabulary import Act, Topic


class Setting(Struct):
    """What surrounds a command."""

    argv: tuple[str, ...]
    folder: str | None
    written: Mapping[str, str]  # the text of files that the same call wrote, by path
    stdin: str | None = None  # the text that it is fed, where the call shows it
    stdin_file: str | None = None


class Invocation(Struct):
    key: Key  # the program and its subcommands
    row: Row
    head: str  # the first word as written
    words: Sequence[str]  # after the first
    options: dict[str, list[str]]
    operands: list[str]  # after the subcommands
    setting: Setting
    forced: bool = False

    @property
    def program(self) -> str:
        return self.key[0]

    def has(self, *options: str) -> bool:
        return not self.options.keys().isdisjoint(options)

    def values(self, *options: str) -> list[str]:
        return [value for option in options for value in self.options.get(option, ())]

    def paths(self, words: Iterable[str]) -> tuple[str, ...]:
        return tuple(resolve(word, self.setting.folder) for word in words if is_file(word))

    def likely_paths(self, words: Iterable[str]) -> tuple[str, ...]:
        return self.paths(filter(looks_like_path, words))

    def effect(
        self,
        act: Act | None = None,
        *topics: Topic | None,
        paths: tuple[str, ...] = (),
        sources: tuple[str, ...] = (),
        names: Iterable[str] = (),
        risky: bool | None = None,
        opaque: bool = False,
        subset: bool = False,
        forced: bool = False,
    ) -> Effect:
        """An effect of this command. Without an act, the act, topics and risk are its row's."""
        if act is None:
            act, topics = self.row.act, (self.row.topic, self.row.also, *topics)
            risky = self.row.risky if risky is None else risky
        return Effect(
            act,
            topics=frozenset(filter(None, topics)),
            paths=paths,
            sources=sources,
            names=tuple(names),
            program=" ".join(self.key),
            argv=self.setting.argv,
            risky=bool(risky),
            opaque=opaque,
            subset=subset,
            forced=forced or self.forced,
        )
