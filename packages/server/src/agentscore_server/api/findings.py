"""Findings across sessions, and dismissing one."""

from collections.abc import Mapping
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from agentscore_core.model.vocabulary import Rule
from agentscore_server.access import needs
from agentscore_server.api.models import (
    Day,
    Dismissal,
    DismissalRequest,
    FindingKind,
    FindingPage,
    ListedFinding,
    RuleTotal,
)
from agentscore_server.pages.links import finding_path
from agentscore_server.records import name_of
from agentscore_server.store import finding_reads
from agentscore_server.store.cursors import BadCursor
from agentscore_server.store.dismissing import dismiss, undo_dismissal
from agentscore_server.store.keys import Key

router = APIRouter()
_DISMISSAL = "/sessions/{id}/findings/{finding_id}/dismissal"
# FastAPI would read a body that it knows of before the key is checked.
_BODY = {"required": True, "content": {"application/json": {"schema": DismissalRequest.model_json_schema()}}}


async def _filter(
    rule: Rule | None = None,
    kind: FindingKind | None = None,
    agent: str | None = None,
    since: Day = None,
    until: Day = None,
    session: Annotated[str | None, Query(description="The id of one session.")] = None,
    dismissed: finding_reads.Dismissed = "false",
) -> finding_reads.FindingFilter:
    return finding_reads.FindingFilter(rule and rule.value, kind, agent, since, until, session, dismissed)


@router.get("/findings", dependencies=[Depends(needs("read"))])
def list_findings(
    request: Request,
    wanted: Annotated[finding_reads.FindingFilter, Depends(_filter)],
    cursor: str | None = None,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
) -> FindingPage:
    """The problems of all sessions, the newest session first, with counts by rule. Needs the scope `read`."""
    database = request.app.state.database
    try:
        page = finding_reads.list_findings(database, wanted, cursor=cursor, limit=limit)
    except BadCursor as error:
        raise HTTPException(400, str(error)) from None
    rules = [RuleTotal(**each._asdict()) for each in finding_reads.count_by_rule(database, wanted)]
    total = sum(each.findings for each in rules)
    return FindingPage(findings=list(map(_listed, page.rows)), total=total, rules=rules, next_cursor=page.cursor)


@router.put(_DISMISSAL, openapi_extra={"requestBody": _BODY})
async def dismiss_finding(
    request: Request, id: str, finding_id: str, key: Annotated[Key, Depends(needs("admin"))]
) -> ListedFinding:
    """It then counts in no score or total. Sending this again is safe. Needs the scope `admin`."""
    state, names = request.app.state, (name_of(id), name_of(finding_id))
    try:
        reason = DismissalRequest.model_validate_json(await request.body()).reason
        await run_in_threadpool(dismiss, state.database, *names, reason, key.name, state.settings.config)
    except ValidationError:
        raise HTTPException(400, 'the body must be JSON, such as {"reason": "why the finding is wrong"}') from None
    except ValueError as error:
        raise HTTPException(400, str(error)) from None
    return await run_in_threadpool(_as_it_is, request, *names)


@router.delete(_DISMISSAL, dependencies=[Depends(needs("admin"))])
def undo_a_dismissal(request: Request, id: str, finding_id: str) -> ListedFinding:
    """The finding counts again. Sending this again is safe. Needs the scope `admin`."""
    names = name_of(id), name_of(finding_id)
    undo_dismissal(request.app.state.database, *names, request.app.state.settings.config)
    return _as_it_is(request, *names)


def _as_it_is(request: Request, session_id: str, finding_id: str) -> ListedFinding:
    if (row := finding_reads.get_finding(request.app.state.database, session_id, finding_id)) is None:
        raise HTTPException(404, "there is no such session, or it has no finding with this id")
    return _listed(row)


def _listed(row: Mapping[str, Any]) -> ListedFinding:
    dismissal = row["dismissal"] and Dismissal(
        reason=row["dismissal"], key_name=row["dismissed_by"], dismissed_at=row["dismissed_at"]
    )
    more = {"agent_name": row["agent"], "path": finding_path(row["session_id"], row["id"]), "dismissal": dismissal}
    return ListedFinding.model_validate({**row, **more})
