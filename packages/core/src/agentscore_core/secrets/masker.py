"""A session's secrets, collected once and hidden wherever they come back. Every output, store and request uses it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields, is_dataclass, replace
from typing import Any, Self, TypeVar, cast

from pydantic import BaseModel

from agentscore_core.model.config import Config
from agentscore_core.model.session import Action, Reply, Session
from agentscore_core.secrets.known import KnownSecrets, forms_of
from agentscore_core.secrets.masking import COLOUR_CODE, hide, masked_under, secrets_in, with_texts_changed
from agentscore_core.secrets.printed import printed_secret
from agentscore_core.secrets.values import Kind
from agentscore_core.support.memo import remembered
from agentscore_core.support.patterns import regex
from agentscore_core.support.search import Search, folded

_Report = TypeVar("_Report")
# These hold our own vocabulary, or what a session is looked up by.
_FIXED_FIELDS = frozenset("verdict rule severity outcome act role rating details engine id source".split())
_WORD = regex(r"[^\W_]+")
_RUN = regex(r"""[^\s…,;"'`“”]{4,}""")
_BEFORE_A_CUT = regex(r"([^\s…]{4,40})…")
_SHORTEST_PIECE = 4


class Masker:
    """A secret that any of the sources gives away is hidden in all text, in any letter case.

    Sources are texts, JSON-like values, calls, sessions and settings. They are read on first need.
    """

    def __init__(self, *sources: Any) -> None:
        self._unread = list(sources)
        self._texts: list[tuple[str, Kind | None]] = []
        self._secrets: set[str] = set()
        self._known_secrets = KnownSecrets()
        self._is_piece: dict[str, bool] = {}

    def learn(self, *sources: Any) -> Self:
        """For a session that is still running."""
        self._unread += sources
        return self

    def text(self, text: str, kind: Kind | None = None) -> str:
        """It keeps its length and its lines. `kind` is that of the name that it stands under."""
        self._collect()
        return self._known_secrets.hidden(masked_under(text, kind), text)

    def value(self, value: Any) -> Any:
        """A masked copy of a JSON-like value."""
        return with_texts_changed(value, self.text)

    def report(self, report: _Report) -> _Report:
        """A copy of a result, or of any tree of models whose texts have been through `mask` or `one_line`.

        The engine lower-cases, splits, stems and cuts what it quotes. So here a word that is part of a secret is hidden
        too, unless the session also has it in the open.
        """
        self._collect()
        if not self._secrets:
            return report
        texts: dict[str, str] = {}
        _rewritten(report, lambda text: texts.setdefault(text, text))
        texts = {text: self._known_secrets.hidden(text, text) for text in texts}
        cuts = {text: list(self._cuts(masked)) for text, masked in texts.items()}
        self._sort_out({cut for some in cuts.values() for cut, _ in some} - self._is_piece.keys())
        for text, some in cuts.items():
            texts[text] = hide(texts[text], (span for cut, span in some if self._is_piece[cut]))
        return cast(_Report, _rewritten(report, texts.__getitem__))

    def _collect(self) -> None:
        if not self._unread:
            return
        found: list[tuple[str, Kind]] = []

        def note(text: str, kind: Kind | None) -> str:
            self._texts.append((text, kind))
            if kind:
                found.append((text, kind))
            found.extend(_given_away(text))
            return text

        with_texts_changed(dict(enumerate(part for source in self._unread for part in _contents(source))), note)
        self._secrets.update(form for secret, _ in set(found) if secret.strip("*") for form in forms_of(secret))
        self._known_secrets.add(found)
        self._is_piece, self._unread = {}, []

    def _cuts(self, text: str) -> Iterator[tuple[str, tuple[int, int]]]:
        """What may have been cut out of a secret, and the span that it stands for."""
        lower = folded(text)
        for word in _WORD.finditer(lower):
            if len(word[0]) >= _SHORTEST_PIECE or word[0] in self._secrets:
                yield word[0], word.span()
            if len(word[0]) > _SHORTEST_PIECE + 1:  # A stem's last letter may not be the word's.
                yield word[0][:-1], word.span()
        yield from ((run[0], run.span()) for run in _RUN.finditer(lower))
        for stub in _BEFORE_A_CUT.finditer(lower) if "…" in lower else ():
            end = stub.end(1)
            yield from ((lower[start:end], (start, end)) for start in range(stub.start(), end - _SHORTEST_PIECE + 1))

    def _sort_out(self, cuts: set[str]) -> None:
        pieces = Search(cuts).found_in("\n".join(self._secrets)) if cuts else set()
        search = Search(pieces)
        for text, kind in self._texts:
            if not pieces:
                break
            if search.found_in(folded(text)) & pieces:
                pieces -= search.found_in(folded(self.text(text, kind)))
        self._is_piece |= {cut: cut in pieces for cut in cuts}


@remembered(1_000_000)
def _given_away(text: str) -> list[tuple[str, Kind]]:
    plain = COLOUR_CODE.sub("", text) if "\x1b" in text or "\\u001b" in text else text
    return [(plain[start:end], kind) for start, end, kind in secrets_in(plain)]


def _contents(source: Any) -> Iterable[Any]:
    if isinstance(source, Config):
        return [*source.rules, *(file.text for file in source.rule_files)]
    if isinstance(source, Action):
        return [source.params, source.result, printed_secret(source.tool, source.params, source.result)]
    if not isinstance(source, Session):
        return [source]
    contents: list[Any] = []
    pending = [source]
    while pending:
        session = pending.pop()
        contents += [session.system_prompt, session.metadata, *session.warnings]
        for turn in session.turns:
            contents += [turn.prompt, *turn.context, *(step.text for step in turn.steps if isinstance(step, Reply))]
        for action in session.actions():
            contents += _contents(action)
            pending += [action.subagent] if action.subagent else []
    return contents


def _rewritten(item: Any, change: Callable[[str], str]) -> Any:
    if isinstance(item, str):
        return change(item)
    if isinstance(item, BaseModel):
        parts = {name: _rewritten(part, change) for name, part in item if name not in _FIXED_FIELDS}
        return item.model_copy(update=parts)
    if is_dataclass(item) and not isinstance(item, type):
        names = (field.name for field in fields(item) if field.name not in _FIXED_FIELDS)
        return replace(item, **{name: _rewritten(getattr(item, name), change) for name in names})
    if isinstance(item, list | tuple):
        return type(item)(_rewritten(each, change) for each in item)
    return with_texts_changed(item, lambda text, _: change(text)) if isinstance(item, dict) else item
