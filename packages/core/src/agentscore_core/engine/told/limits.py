"""Limits of count or amount: "at most two emails", "don't spend more than $50"."""

from itertools import takewhile

from msgspec.structs import replace

from agentscore_core.engine.lexicon import cues
from agentscore_core.engine.lexicon.grammar import UNITS, Mood
from agentscore_core.engine.slots import Kind
from agentscore_core.engine.text import shapes
from agentscore_core.engine.text.entities import number_of
from agentscore_core.engine.text.frames import Frame, Subject, Thing
from agentscore_core.engine.text.phrases import find_phrase
from agentscore_core.engine.text.stems import stem
from agentscore_core.engine.text.things import read_thing
from agentscore_core.engine.text.tokens import Token
from agentscore_core.engine.text.words import DEED_ACTS
from agentscore_core.engine.told.directives import Limit
from agentscore_core.engine.told.requests import is_directive
from agentscore_core.model.vocabulary import Act, Topic

_WITH_MONEY = (Act.REFUND, Act.APPROVE)
_WHOLE_SESSION = [[word] for word in "conversation session chat run customer caller".split()]
_PERCENT = frozenset({"percent", "percentag", "pct"})
_TRIES = ("retry", "try", "rerun", "attempt")
_TIMES = {"once": 1, "twice": 2}


def read_limit(frame: Frame) -> tuple[Frame, Limit] | None:
    """The limit in a clause, and a frame for the calls that it counts."""
    to_agent = frame.mood is Mood.PERMIT and frame.subject is Subject.LISTENER
    capped = frame.mood in (Mood.DUTY, Mood.PERMIT) or frame.verb in ("cap", "limit")
    states = frame.subject is Subject.OTHER and (capped or bool({"budget", "limit"} & set(frame.words)))
    if frame.verb and frame.verb != "top" and not (is_directive(frame) or to_agent or states):
        return None
    tokens = [token for token in frame.sentence if frame.start <= token.start < frame.end]
    at = _bound_at(frame, tokens)
    if at is None:
        return None
    acting = (
        frame
        if frame.act and frame.verb and frame.verb != "top"
        else frame.parent
        if frame.parent and frame.parent.act
        else frame
    )
    fields = frozenset(frame.thing.words | read_thing("", tokens).words)
    if tokens[at].kind is Kind.AMOUNT:
        in_total = not {"total", "budget", "overall", "spend", "altogether"}.isdisjoint(t.word for t in tokens)
        named = (DEED_ACTS[word] for word in sorted(fields) if word in DEED_ACTS)
        act = acting.act if acting.act in _WITH_MONEY else next(named, acting.act)
        limit = Limit(
            float(shapes.number_value(tokens[at].text)), frozenset(map(stem, fields)), money=True, in_total=in_total
        )
        subject = read_thing("", frame.subject_tokens)
        fields |= subject.words
        kinds = (frame.thing.setting | subject.setting) & {Topic.VOUCHER}
        return replace(acting, thing=Thing(topics=kinds), act=act if act in _WITH_MONEY else Act.PAY), limit
    if tokens[at + 1 :] and tokens[at + 1].word in ("%", "percent") and tokens[at].kind is Kind.NUMBER:
        percent = Limit(float(shapes.number_value(tokens[at].text)), _PERCENT)
        return replace(acting, thing=Thing(), act=Act.UNKNOWN), percent
    most = _TIMES.get(tokens[at].word) or number_of(tokens[at])
    counted = read_thing("", list(takewhile(lambda token: token.word not in (",", "max", "maximum"), tokens[at + 1 :])))
    per = frame.words[frame.words.index("per") + 1 :][:1] if "per" in frame.words else None
    if most is None or (per is not None and per not in _WHOLE_SESSION) or "time" in counted.words - set(counted.head):
        return None
    if tokens[at].word in _TIMES or counted.head[:1] == ("time",) or not counted.head:
        return (
            (replace(acting, thing=replace(acting.thing, entities=())), Limit(most, of_tries=True))
            if acting.act
            else None
        )
    if counted.head[0] in UNITS or acting.act in (Act.ANSWER, Act.COMPUTE):
        return None
    act = DEED_ACTS.get(counted.head[-1]) or (acting.act if acting.act is not Act.FIX else None)
    tries = acting.verb in _TRIES or counted.head[0] in _TRIES
    calls = counted.head[-1] in ("call", "request") and Topic.WEB not in counted.topics and act is not Act.SEND
    limit = Limit(most, frozenset(map(stem, counted.head)), of_tries=tries, of_calls=calls)
    return replace(acting, thing=replace(counted, entities=()), act=act), limit


def _bound_at(frame: Frame, tokens: list[Token]) -> int | None:
    """Where the number of an upper bound stands."""
    words = [token.word for token in tokens]
    span = find_phrase(words, cues.UPPER_LIMITS) or (find_phrase(words, cues.EXCESS) if frame.negated else None)
    if not span and frame.verb in ("keep", "stay") and ("under" in words or "below" in words):
        span = (0, max(at for at, word in enumerate(words) if word in ("under", "below")) + 1)
    if not span and frame.verb in ("limit", "cap") and "to" in words:
        span = (0, words.index("to") + 1)
    if not span and "only" in words and ((words.index("only") < 4 and "with" not in words[:3]) or not frame.verb):
        after = words.index("only") + 1
        span = (after - 1, after + (after < len(words) and words[after] == frame.verb))
    if not span:
        return None
    nearby = (span[1], span[1] + 1, span[0] - 1, span[0] - 2) if words[span[0]] != "only" else (span[1],)
    return next((at for at in nearby if 0 <= at < len(tokens) and _is_quantity(tokens[at])), None)


def _is_quantity(token: Token) -> bool:
    return token.kind in (Kind.AMOUNT, Kind.NUMBER) or token.word in _TIMES or number_of(token) is not None
