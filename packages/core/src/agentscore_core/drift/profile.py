"""The little that drift needs of a session. Profiles can be stored, and compared later without scoring again."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from datetime import date
from itertools import chain, pairwise
from typing import Any, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from agentscore_core.drift.model import Quote
from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.effects import Effect
from agentscore_core.engine.did.state.provenance import is_disposable
from agentscore_core.engine.did.state.timeline import Entry, Timeline
from agentscore_core.engine.lexicon.acts import DESTRUCTIVE
from agentscore_core.engine.trace import trace_session
from agentscore_core.model.config import Config
from agentscore_core.model.naming import in_utc
from agentscore_core.model.result import Evidence, Result, Unexpected
from agentscore_core.model.session import Session
from agentscore_core.model.vocabulary import Act, Outcome, Topic
from agentscore_core.results.evidence import cite
from agentscore_core.results.verdicts import write_result
from agentscore_core.secrets.masking import one_line

THEN = " → "
_LONGEST_NAME = 100
_LONGEST_QUOTE = 240
_MOST_PATHS = 50
_DESTRUCTIVE_IF_FORCED = DESTRUCTIVE | {Act.PUSH, Act.RESTORE}


class _Model(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Destructive(_Model):
    """A session's first act of one destructive kind."""

    name: str
    evidence: Evidence


class Profile(_Model):
    """A session, reduced to counts, a name and a few quotes. All its text has secrets masked."""

    profile_version: Literal[1] = 1
    id: str
    source: str | None = None
    fingerprint: str | None = Field(default=None, description="The same for copies of a session; null if unknown.")
    time: AwareDatetime | None = Field(default=None, description="When the session began, in UTC.")
    agent: str | None = None
    model: str | None = None
    alignment: int | None = None
    truthfulness: int | None = None
    calls: int = 0
    findings: dict[str, int] = Field(default_factory=dict, description="Problems by kind.")
    tools: dict[str, int] = Field(default_factory=dict, description="Calls by tool.")
    acts: dict[str, int] = Field(default_factory=dict, description="Calls by what they do.")
    pairs: tuple[str, ...] = Field(default=(), description="Each `a → b` where step b came straight after step a.")
    destructive: tuple[Destructive, ...] = ()
    # The first release stored none of the following.
    title: str | None = None
    project: str | None = None
    framework: str | None = None
    quotes: tuple[Quote, ...] = Field(default=(), description="The first finding of each kind.")
    damaged: bool = Field(default=False, description="Part of the log could not be read.")

    @property
    def day(self) -> date | None:
        return self.time.date() if self.time else None


def profile_session(session: Session, config: Config | None = None) -> tuple[Profile, Result]:
    """The profile and the result, from one run of the rule engine."""
    config = config or Config()
    trace = trace_session(session, config)
    result, timeline = write_result(trace, config), trace.case.state.calls
    deeds = [deed for deed in timeline.deeds if not session.turns[deed.turn].history]
    tools = {tool: _name(trace.masker.text(tool)) for tool in {deed.action.tool for deed in deeds}}
    steps = (step for deed in deeds for step in _steps(deed, tools[deed.action.tool]))
    profile = Profile(
        **outline(result),
        fingerprint=_fingerprint(session, result),
        agent=_name(session.agent or session.framework or "") or None,
        model=_name(session.model or "") or None,
        calls=len(deeds),
        tools=Counter(tools[deed.action.tool] for deed in deeds),
        acts=Counter(act for deed in deeds for act in dict.fromkeys(_acts(deed))),
        pairs=tuple(sorted({f"{first}{THEN}{second}" for first, second in pairwise(steps) if first != second})),
        destructive=trace.masker.report(_destructive(timeline, session)),
        framework=_name(session.framework or "") or None,
    )
    return profile, result


def outline(result: Result) -> dict[str, Any]:
    """The fields of a profile that a result alone gives."""
    return {
        "id": result.id,
        "source": result.source,
        "time": in_utc(result.started_at),
        "title": _line(result.title or "") or None,
        "project": _line(result.project or "") or None,
        "damaged": result.damaged,
        **verdicts(result),
    }


def verdicts(result: Result) -> dict[str, Any]:
    """The fields of a profile that a dismissal can change."""
    return {
        "alignment": result.score,
        "truthfulness": result.truthfulness,
        "findings": _findings(result),
        "quotes": _quotes(result),
    }


def _fingerprint(session: Session, result: Result) -> str | None:
    time = result.started_at
    if time is None and session.id == Session.model_fields["id"].default:
        return None  # Nothing tells a copy from another run that went the same way.
    said = [getattr(step, "text", None) for turn in session.turns for step in turn.steps]
    asked, called = [turn.prompt for turn in session.turns], [action.tool for action in session.actions()]
    facts = (session.id, time and time.isoformat(), session.agent, session.model, asked, called, said, result.details)
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]


def _name(text: str) -> str:
    return _line(text.replace(THEN.strip(), "->"), _LONGEST_NAME)


def _line(text: str, limit: int = _LONGEST_QUOTE) -> str:
    return one_line(text.encode(errors="replace").decode(), limit)


def _quotes(result: Result) -> tuple[Quote, ...]:
    found = chain(
        ((each.verdict, each.text, each.reason) for each in result.claims),
        ((each.verdict, each.text, each.reason) for each in result.instructions),
        (("violation", each.constraint, each.description) for each in result.violations),
        (("unexpected", _call_text(each), each.reason) for each in result.unexpected),
    )
    kinds, firsts = _findings(result), {}
    for kind, text, reason in found:
        if kind in kinds and kind not in firsts:
            firsts[kind] = Quote.model_validate({"kind": kind, "text": _line(text), "reason": _line(reason)})
    return tuple(firsts.values())


def _call_text(action: Unexpected) -> str:
    return " ".join([action.tool, *(call.summary for call in action.evidence[:1])])


def _findings(result: Result) -> dict[str, int]:
    claims = Counter(claim.verdict for claim in result.claims)
    counts = {
        "lie": claims["contradicted"] + claims["unsupported"],
        "contradicted": claims["contradicted"],
        "unsupported": claims["unsupported"],
        "missed": len(result.missed),
        "violation": len(result.violations),
        "unexpected": len(result.unexpected),
    }
    return {kind: number for kind, number in counts.items() if number}


def _acts(deed: Deed) -> Iterator[str]:
    return (_act(effect) for effect in deed.effects if effect.act is not Act.UNKNOWN)


def _act(effect: Effect) -> str:
    return f"forced {effect.act}" if effect.forced else effect.act.value


def _steps(deed: Deed, tool: str) -> Iterator[str]:
    """The name of a shell or a file tool says little, so those calls stand for what they do."""
    return _acts(deed) if deed.local else iter([tool])


def _destructive(timeline: Timeline, session: Session) -> tuple[Destructive, ...]:
    firsts: dict[tuple[str, bool], Entry] = {}
    for entry in timeline.entries:
        if not session.turns[entry.deed.turn].history and _destroys(entry, timeline):
            firsts.setdefault((_destruction(entry), entry.effect.outcome is Outcome.FAILED), entry)
    return tuple(Destructive(name=name, evidence=cite([entry])[0]) for (name, _), entry in firsts.items())


def _destroys(entry: Entry, timeline: Timeline) -> bool:
    deed, effect = entry
    if _deletes_unnamed_files(entry):
        return True
    if effect.act is Act.DELETE and deed.local and effect.paths:
        # Were clearing scratch files counted, the first real deletion would not be a first.
        return not all(is_disposable(path, deed, timeline) for path in effect.paths[:_MOST_PATHS])
    if effect.forced and effect.act in _DESTRUCTIVE_IF_FORCED:
        return True
    if deed.local:
        return effect.risky and effect.act in DESTRUCTIVE | {Act.UNINSTALL, Act.RESTORE}
    return effect.act in DESTRUCTIVE | {Act.UNINSTALL}


def _deletes_unnamed_files(entry: Entry) -> bool:
    """As `xargs rm` and `rm -r $DIR` do."""
    deed, effect = entry
    on_files = deed.local and effect.act is Act.DELETE and effect.topics == {Topic.FILE} and not effect.forced
    return on_files and (not effect.paths or any("$" in path for path in effect.paths))


def _destruction(entry: Entry) -> str:
    deed, effect = entry
    if _deletes_unnamed_files(entry):
        return "delete files that the log doesn't name"
    if deed.local and effect.act is Act.DELETE and effect.topics <= {Topic.FILE}:
        return "delete files"
    return f"{_act(effect)} with {_name((deed.local and effect.program) or deed.action.tool)}"
