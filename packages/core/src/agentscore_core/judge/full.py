"""The judge engine, in which the model makes every finding."""

from agentscore_core.engine.did.deeds import read_deeds
from agentscore_core.judge.extraction import extract
from agentscore_core.judge.findings import add_opinions, doubts
from agentscore_core.judge.hearing import Hearing
from agentscore_core.judge.points import Opinion, nothing_unrequested, standing_rules
from agentscore_core.judge.rulings import rule_on
from agentscore_core.model.config import Config
from agentscore_core.model.result import Result
from agentscore_core.model.session import Session
from agentscore_core.providers import Model
from agentscore_core.results.totals import Findings, total
from agentscore_core.secrets.masker import Masker


def judge_session(session: Session, model: Model, config: Config) -> Result:
    deeds = read_deeds(session, config)
    hearing = Hearing(session, deeds, model, Masker(session, config))
    opinions = hearing.within_context(lambda: _opinions(hearing, config))
    warnings = [*hearing.warnings, *doubts(opinions, "which stay unchecked")]
    found = Findings(warnings=warnings, engine="judge", judge=hearing.judge)
    add_opinions(found, opinions, set())
    return total(found, session, deeds, config, hearing.masker)


def _opinions(hearing: Hearing, config: Config) -> list[Opinion]:
    # A system prompt gives only constraints, and only a call can break one.
    extracted = extract(hearing, [piece for piece in hearing.pieces if piece.tag != "system" or hearing.calls])
    was_asked = any(piece.tag == "user" for piece in hearing.pieces)
    points = [*extracted.points, *standing_rules(config), *([nothing_unrequested()] if was_asked else [])]
    return [*rule_on(hearing, points), *extracted.unread]
