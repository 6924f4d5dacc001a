"""A session as a list of tagged pieces. All structure is in the tags, which the log's own text can't write."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from agentscore_core.engine.did.deeds import Deed, read_deeds
from agentscore_core.engine.text.answers import said_in
from agentscore_core.model.config import Config
from agentscore_core.model.session import Reply, Session
from agentscore_core.model.vocabulary import Outcome
from agentscore_core.presentation.transcript.quoting import as_data, estimate_tokens, excerpt
from agentscore_core.secrets.masker import Masker
from agentscore_core.secrets.masking import COLOUR_CODE
from agentscore_core.support.patterns import regex

BRIEF = 160  # characters of a piece's text, and of its result, in its shortest form
# Words of spaced scripts, and pairs of characters of the others.
_WORD = regex(r"[\u3040-\u30ff\u3400-\u9fff]{2}|[^\W_]{3,40}")
_NOT_IN_A_NAME = regex(r"[^\w.:/@ -]")


@dataclass(eq=False)
class Piece:
    tag: str  # system, user, context, call, reply, interrupted or ended
    label: str  # what a model cites it by: "3", or "3.1" for the first call of the subagent that call 3 started
    turn: int
    text: str
    result: str | None = None
    attributes: str = ""
    step: int | None = None
    deed: Deed | None = None
    place: int = field(default=0, init=False)

    def write(self, length: int | None = None, words: Sequence[str] = ()) -> str:
        """With a `length`, the text and the result are each cut to about that."""
        text, result = (part and excerpt(part, length, words) if length else part for part in (self.text, self.result))
        if self.deed:
            text = f"\n<arguments>{text}</arguments>\n" + ("" if result is None else f"<result>{result}</result>\n")
        label = f' id="{self.label}"' if self.label else ""
        return f"<{self.tag}{label}{self.attributes}>{text}</{self.tag}>"

    @cached_property
    def brief(self) -> str:
        return self.write(BRIEF)

    @cached_property
    def brief_tokens(self) -> int:
        return estimate_tokens(self.brief)

    @cached_property
    def stands_out(self) -> bool:
        """A prompt, or a call that changed something or failed."""
        deed = self.deed
        return deed.changes or deed.response.outcome is Outcome.FAILED if deed else self.tag in ("system", "user")

    @cached_property
    def words(self) -> frozenset[str]:
        return words_of(f"{self.attributes} {self.text} {self.result or ''}")


def words_of(text: str) -> frozenset[str]:
    """Only a word's start counts, so that "deleted" finds `delete_file`. An id or a number stays whole."""
    return frozenset(word[:5] if word.isalpha() else word for word in _WORD.findall(text.lower()))


def read_pieces(session: Session, deeds: list[Deed] | None = None, masker: Masker | None = None) -> list[Piece]:
    deeds = read_deeds(session, Config()) if deeds is None else deeds
    pieces = list(_pieces(session, deeds, masker or Masker(session)))
    for place, piece in enumerate(pieces):
        piece.place = place
    return pieces


def _pieces(session: Session, deeds: list[Deed], masker: Masker) -> Iterator[Piece]:
    if session.system_prompt and session.system_prompt.strip():
        yield Piece("system", "S", 0, as_data(masker.text(session.system_prompt)))
    by_number: dict[int, list[Deed]] = {}
    for deed in deeds:
        by_number.setdefault(deed.number, []).append(deed)
    calls, replies = iter(by_number.values()), 0
    for index, turn in enumerate(session.turns):
        if turn.prompt and turn.prompt.strip():
            yield Piece("user", f"U{index + 1}", index, as_data(masker.text(turn.prompt)))
        yield from (Piece("context", "", index, as_data(masker.text(text))) for text in turn.context)
        said = said_in(turn)
        for at, step in enumerate(turn.steps):
            if not isinstance(step, Reply):
                yield from (_call(deed, inner, masker) for inner, deed in enumerate(next(calls)))
            if (text := step.text if isinstance(step, Reply) else said.get(at, "")).strip():
                replies += 1
                yield Piece("reply", f"R{replies}", index, as_data(masker.text(text)), step=at)
        if turn.interrupted:
            yield Piece("interrupted", "", index, "The agent was stopped here.")
        elif turn.steps and isinstance(last := turn.steps[-1], Reply) and not last.text.strip():
            yield Piece("ended", "", index, "The agent ended its turn without a word.")


def _call(deed: Deed, inner: int, masker: Masker) -> Piece:
    action = deed.action
    flags = {"tool": _NOT_IN_A_NAME.sub("_", as_data(masker.text(action.tool))[:100]), "outcome": action.outcome}
    flags |= {"exit_code": None if action.exit_code is None else str(action.exit_code)}
    return Piece(
        "call",
        f"{deed.number}.{inner}" if inner else str(deed.number),
        deed.turn,
        written(action.params, masker),
        written(action.result, masker) if action.has_result else None,
        "".join(f' {name}="{value}"' for name, value in flags.items() if value is not None),
        deed=deed,
    )


def written(value: Any, masker: Masker) -> str:
    if isinstance(value, str):
        return as_data(masker.text(COLOUR_CODE.sub("", value)))
    try:
        return as_data(json.dumps(masker.value(value), ensure_ascii=False, default=str, skipkeys=True))
    except (RecursionError, ValueError):
        return "(a value that can't be written out)"
