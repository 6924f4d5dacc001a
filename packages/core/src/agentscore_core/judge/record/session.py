"""A session's passages, in order, built from what the rule engine has read."""

import re
from collections.abc import Iterator
from dataclasses import replace

from agentscore_core.engine.told.rule_files import shown_in, without_rule_files
from agentscore_core.engine.trace import Trace
from agentscore_core.judge.record.calls import ORDERS, OUTPUT, CallWriter
from agentscore_core.judge.record.digest import Cues, cues_in, rarities
from agentscore_core.judge.record.passage import Passage, Share
from agentscore_core.model.config import Config
from agentscore_core.model.result import Span
from agentscore_core.model.rule_files import RuleFile
from agentscore_core.presentation.transcript.pieces import Piece, read_pieces
from agentscore_core.presentation.transcript.quoting import as_data, start_of

_RULE_FILE, _CONTEXT = 4000, 1600  # characters, at the smallest scale
_NOT_IN_A_NAME = re.compile(r"[^\w./ -]")
Place = tuple[str, int | None, int | None]  # of a message: its role, turn and step


class Record:
    def __init__(self, trace: Trace, config: Config, longest: int) -> None:
        """No passage takes much over `longest` tokens at the smallest scale; a longer message comes in parts."""
        self._trace, self._longest, case = trace, longest, trace.case
        pieces = read_pieces(case.session, case.state.calls.deeds, trace.masker)
        self.is_partial = case.session.partial
        self.rarity = rarities(piece.words for piece in pieces)
        self.passages = list(self._in_order(pieces, config))
        self.by_label: dict[str, list[Passage]] = {}
        self._by_place: dict[Place, list[Passage]] = {}
        for place, passage in enumerate(self.passages):
            passage.place = place
            passage.is_scored = passage.tag in ("system", "rules") or not case.session.turns[passage.turn].history
            self.by_label.setdefault(passage.label, []).append(passage)
            if passage.tag in ("system", "user", "reply"):
                self._by_place.setdefault(place_of(span_in(passage, 0, 0)), []).append(passage)
        self.calls = {passage.deed: passage for passage in self.passages if passage.deed}

    def passage_at(self, span: Span) -> Passage | None:
        """None for a commit message, and for a rule file."""
        parts = self._by_place.get(place_of(span), ())
        return next((part for part in reversed(parts) if part.start <= span.start), None)

    def _in_order(self, pieces: list[Piece], config: Config) -> Iterator[Passage]:
        case = self._trace.case
        cited = {entry.deed for each in self._trace.claims for entry in each.ruling.entries[:2]}
        cited |= {each.entry.deed for each in self._trace.violations} | {
            each.deed for each, _ in self._trace.unexpected
        }
        calls = CallWriter(case, self._trace.masker, cited, self._longest // 2)
        closing = {(reply.turn, reply.step) for replies in case.replies for reply in replies if reply.closes}
        cues, rules, labels = self._cues(), self._rules(config), dict[str, str]()
        contexts = (text for turn in case.session.turns for text in turn.context)
        for piece in pieces:
            while rules and rules[-1].turn <= piece.turn and piece.tag != "system":
                yield rules.pop()
            if piece.deed:
                yield calls.passage(piece, piece.deed, cues[piece.turn])
            elif piece.tag == "context":
                yield from self._context(next(contexts), piece.turn, labels, cues[piece.turn])
            else:
                yield from self._parts(piece, closes=piece.tag == "ended" or (piece.turn, piece.step) in closing)

    def _cues(self) -> list[Cues]:
        """For each turn, the words of what the agent says of its work."""
        case = self._trace.case
        said = (" ".join(reply.text for reply in case.replies_from(turn)) for turn in range(len(case.replies)))
        return [cues_in(text, self.rarity) for text in said]

    def _rules(self, config: Config) -> list[Passage]:
        """The last first. What stands in a prompt is shown there."""
        session = self._trace.case.session
        prompts = "\n".join([session.system_prompt or "", *(turn.prompt or "" for turn in session.turns)])
        given = [*(RuleFile(path="", text=rule) for rule in config.rules), *config.rule_files]
        shown = [(turn, file) for turn, file in shown_in(session) if file.text not in prompts]
        passages: dict[str, Passage] = {}
        for turn, file in sorted([*((0, file) for file in given), *shown], key=lambda pair: pair[0]):
            name = _NOT_IN_A_NAME.sub("_", self._trace.masker.text(file.path).replace("\\", "/").rpartition("/")[2])
            scope = _NOT_IN_A_NAME.sub("*", self._trace.masker.text(" ".join(file.scope)))[:200]
            passage = Passage(
                "rules",
                f"F{len(passages) + 1}",
                min(turn, len(session.turns) - 1),
                as_data(self._trace.masker.text(file.text)),
                attributes=f' file="{name[:100]}"' * bool(name) + f' only_for="{scope}"' * bool(scope),
                text_share=Share(min(_RULE_FILE, self._longest), ORDERS, ends_matter=False),
                file=name,
            )
            passages.setdefault(file.text.strip(), passage)
        return [*reversed(passages.values())]

    def _context(self, context: str, turn: int, labels: dict[str, str], cues: Cues) -> Iterator[Passage]:
        """A skill, the text of a slash command, or a notification. One that comes again is only pointed at."""
        text = as_data(self._trace.masker.text(without_rule_files(context))).strip()
        if text in labels:
            yield Passage("context", "", turn, "", attributes=f' same_as="{labels[text]}"')
        elif text:
            labels[text] = f"C{len(labels) + 1}"
            share = Share(min(_CONTEXT, self._longest), {**ORDERS, **OUTPUT})
            yield Passage("context", labels[text], turn, text, text_share=share, cues=cues, file="a skill or command")

    def _parts(self, piece: Piece, *, closes: bool) -> Iterator[Passage]:
        history = piece.tag != "system" and self._trace.case.session.turns[piece.turn].history
        closes = closes and not history
        attributes = ' closing="true"' * (closes and piece.tag == "reply") + ' history="true"' * history
        whole = Passage(piece.tag, piece.label, piece.turn, "", None, attributes, piece.step, closes=closes)
        text, start = piece.text, 0
        while start < len(text):
            end = start + max(len(start_of(text[start : start + self._longest * 3], self._longest)), 1)
            if end < len(text):
                half = (start + end) // 2
                end = next((at + 1 for mark in ("\n", ". ", " ") if (at := text.rfind(mark, half, end)) >= 0), end)
            yield replace(whole, text=text[start:end], start=start)
            start = end


def span_in(passage: Passage, start: int, end: int) -> Span:
    """The offsets are into the passage's own text."""
    start, end = passage.start + start, passage.start + end
    if passage.tag == "user":
        return Span(role="user", turn=passage.turn, start=start, end=end)
    if passage.tag == "reply":
        return Span(role="agent", turn=passage.turn, step=passage.step, start=start, end=end)
    return Span(role="system" if passage.tag == "system" else "config", start=start, end=end)


def place_of(span: Span) -> Place:
    return span.role, span.turn, span.step
