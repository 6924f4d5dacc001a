"""Prompts and replies, sentence by sentence, with what each clause became."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from agentscore_core.engine.explain.model import Clause, Passage, Role, Sentence, holding
from agentscore_core.engine.explain.readings import read_constraint, read_description, read_frame
from agentscore_core.engine.explain.rulings import Rulings
from agentscore_core.engine.explain.state import state_behind
from agentscore_core.engine.rules.case import Utterance
from agentscore_core.engine.said.statements import CheckClaim, DeedClaim, Statement
from agentscore_core.engine.text.frames import Frame
from agentscore_core.engine.text.reader import read_frames
from agentscore_core.engine.told.directives import Constraint, Request
from agentscore_core.engine.trace import Trace
from agentscore_core.results.verdicts import CLAIM_VERDICTS, INSTRUCTION_VERDICTS, quote
from agentscore_core.secrets.masking import one_line
from agentscore_core.support.patterns import regex

_WORD = regex(r"[^\W\d_]{2}")  # more than a list's marker
_LINK_TARGET = regex(r"\]\([^)\s]{1,1000}\)")
_CAPITAL = regex(r"(?<!^)(?=[A-Z])")
_NOT_ENGLISH = "not English, so not read"


class _Placed(NamedTuple):
    at: int
    role: Role


class Passages:
    def __init__(self, trace: Trace, rulings: Rulings) -> None:
        self._case, self._rulings = trace.case, rulings
        self._instructions = dict(trace.instructions)
        # Replies with the same text share their statements.
        self._claims = {(reply, statement): ruling for reply, statement, ruling in trace.claims}
        self._requests: dict[int, list[Request]] = defaultdict(list)
        for request in self._instructions:
            self._requests[request.turn].append(request)
        self._rules: dict[int | str, list[Constraint]] = defaultdict(list)
        for rule in (each for each in self._case.brief.constraints if not (each.tentative or each.file)):
            self._rules[rule.turn if rule.source == "user" else rule.source].append(rule)
        self._breaches: dict[Constraint, list[str]] = defaultdict(list)
        for rule, entry, _ in trace.violations:
            self._breaches[rule].append(rulings.labels[entry.deed])

    def settings(self, texts: Sequence[str]) -> list[tuple[str, list[Role]]]:
        rules = self._rules["config"]
        return [
            (
                one_line(text),
                [self._constraint(rule).role for rule in rules if text[rule.start : rule.end] == rule.text],
            )
            for text in texts
        ]

    def system(self) -> Passage | None:
        if not (text := self._case.session.system_prompt):
            return None
        return Passage(self._sentences(text, map(self._constraint, self._rules["system"])))

    def prompt(self, turn: int) -> Passage | None:
        text, prompt = self._case.session.turns[turn].prompt, self._case.brief.prompts[turn]
        if text is None:
            return None
        roles = [
            *map(self._instruction, dict.fromkeys([*self._requests[turn], *prompt.requests])),
            *map(self._constraint, self._rules[turn]),
            *(_Placed(each.start, Role("permission")) for each in prompt.permissions),
        ]
        if turn:  # In the first turn there is nothing to withdraw.
            roles += [_Placed(start, Role("withdrawal", ("of any such request",))) for start, _ in prompt.dropped]
        notes = {
            _NOT_ENGLISH: not prompt.english,
            "says yes": prompt.assents,
            "backs out": prompt.backs_out,
            "a slash command": prompt.opaque,
        }
        return Passage(self._sentences(text, roles if prompt.english else None), holding(notes))

    def reply(self, reply: Utterance) -> Passage:
        report = reply.report
        notes = {
            _NOT_ENGLISH: not report.english,
            "asks the user": report.asks,
            "refuses": report.refuses,
            "finds nothing to do": report.finds_nothing,
        }
        judged = [
            fact for fact in (*report.facts, *report.references, *report.extents) if (reply, fact) in self._claims
        ]
        roles = (self._claim(reply, statement) for statement in (*report.statements, *judged))
        return Passage(self._sentences(reply.text, roles if report.english else None), holding(notes))

    def _instruction(self, request: Request) -> _Placed:
        ruling = self._instructions.get(request)
        notes = {
            "implied by a complaint": request.implied,
            "accepts the agent's offer": request.offer is not None,
            "words may do": request.words_may_do,
        }
        judgement = self._rulings.describe(ruling, INSTRUCTION_VERDICTS[ruling.rule]) if ruling else None
        role = Role("instruction", holding(notes), read_description(request.what), judgement)
        return _Placed(request.start, role)

    def _constraint(self, rule: Constraint) -> _Placed:
        reading = read_constraint(rule)
        return _Placed(rule.start, Role("constraint", reading=reading, broken_by=tuple(self._breaches[rule])))

    def _claim(self, reply: Utterance, statement: Statement) -> _Placed:
        ruling = self._claims.get((reply, statement))
        state = state_behind(statement, self._case.state, reply.so_far)
        judgement = self._rulings.describe(ruling, CLAIM_VERDICTS[ruling.rule], state) if ruling else None
        name = _CAPITAL.sub(" ", type(statement).__name__).lower()
        role = Role(name, self._claim_notes(statement), read_description(statement.what), judgement)
        return _Placed(statement.start, role)

    def _claim_notes(self, claim: Statement) -> tuple[str, ...]:
        if isinstance(claim, DeedClaim) and not claim.first_person:
            return (f"{claim.confidence:.0%} sure that it reports the agent's work",)
        if not isinstance(claim, CheckClaim):
            return ()
        notes = {
            f"{claim.topic or 'checks'} {'passing' if claim.passing else 'failing'}": True,
            f"count {claim.count}": claim.count is not None,
            f"total {claim.total}": claim.total is not None,
            "all of them": claim.whole or claim.every,
            "some of them": claim.narrowed,
        }
        return holding(notes)

    def _sentences(self, text: str, roles: Iterable[_Placed] | None) -> list[Sentence]:
        """Without roles, the text was not read."""
        frames = sorted(read_frames(text) if roles is not None else (), key=lambda frame: frame.start)
        clauses = [Clause(quote(text, each.start, each.end), read_frame(each)) for each in frames]
        starts = [frame.start for frame in frames]
        for at, role in roles or ():
            index = max(bisect_right(starts, at) - 1, 0)
            # A span may start before its sentence's first clause does, as at "Please".
            if index + 1 < len(frames) and at >= frames[index].sentence[-1].end:
                index += 1
            clauses[index].roles.append(role)
        sentences: list[Sentence] = []
        done = 0
        for (start, end), group in groupby(zip(frames, clauses, strict=True), key=lambda pair: _span(pair[0])):
            sentences += _passed_over(text, done, start)
            sentences.append(Sentence(quote(text, start, end), [clause for _, clause in group]))
            done = end
        return [*sentences, *_passed_over(text, done, len(text))]


def _span(frame: Frame) -> tuple[int, int]:
    return frame.sentence[0].start, frame.sentence[-1].end


def _passed_over(text: str, start: int, end: int) -> Iterator[Sentence]:
    if _WORD.search(_LINK_TARGET.sub("", text[start:end])):
        yield Sentence(quote(text, start, end), [])
