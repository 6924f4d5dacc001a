"""All that is stored of a session's result. A dismissal changes this, and nothing else."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from agentscore_core import Config
from agentscore_core.drift.profile import Profile, verdicts
from agentscore_core.model.result import Result
from agentscore_core.results.figures import with_dismissals
from agentscore_server.findings import FINDING_KINDS, finding_rows
from agentscore_server.packing import pack, unpack


class Scoring(NamedTuple):
    columns: dict[str, Any]  # of the sessions table
    result: bytes
    profile: str
    findings: list[dict[str, Any]]
    details: str  # the result's own summary
    undismissed: bytes | None = None  # the result before an admin dismissed anything, if one has


def scoring_of(profile: Profile, result: Result) -> Scoring:
    lowest = min((score for score in (result.score, result.truthfulness) if score is not None), default=None)
    counts = {kind: profile.findings.get(kind, 0) for kind in FINDING_KINDS}
    columns = {
        "alignment": result.score,
        "truthfulness": result.truthfulness,
        "claims": result.coverage.claims,
        "claims_checked": result.coverage.claims_checked,
        "lowest": lowest,
        "shortfall": -1 if lowest is None else 100 - lowest,
        "gravity": max((rank for rank, kind in enumerate(reversed(FINDING_KINDS), 1) if counts[kind]), default=0),
        **counts,
    }
    stored_profile = json.dumps(profile.model_dump(mode="json", exclude_defaults=True) | {"profile_version": 1})
    return Scoring(columns, pack(result.model_dump(mode="json")), stored_profile, finding_rows(result), result.details)


def scoring_without(reasons: Mapping[str, str], undismissed: bytes, profile: str, config: Config) -> Scoring:
    """`reasons` is by the ids of the dismissed findings."""
    result = with_dismissals(Result.model_validate(unpack(undismissed)), config.with_dismissed(reasons))
    scoring = scoring_of(Profile.model_validate(json.loads(profile)).model_copy(update=verdicts(result)), result)
    return scoring._replace(undismissed=undismissed if reasons else None)
