"""Findings across sessions, and dismissing one."""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse
from starlette.exceptions import HTTPException

from agentscore_core.model.vocabulary import Rule
from agentscore_server.pages.agents import empty_page
from agentscore_server.pages.asked import Asked
from agentscore_server.pages.drawing import MOST_AT_ONCE
from agentscore_server.pages.links import local_path, url
from agentscore_server.pages.rendering import FINDINGS, PageRoute, page
from agentscore_server.pages.visitors import Visitor, admin, read_form, reader
from agentscore_server.records import name_of
from agentscore_server.store.agent_names import agent_names
from agentscore_server.store.database import Database
from agentscore_server.store.dismissing import dismiss, undo_dismissal
from agentscore_server.store.finding_reads import (
    Dismissed,
    FindingFilter,
    count_by_rule,
    get_finding,
    list_findings,
    place_of,
)

_STATES: dict[Dismissed, str] = {"false": "Not dismissed", "true": "Dismissed", "any": "Dismissed or not"}
_MOST_FORM_BYTES = 64 * 2**10  # for a reason in any script, many ids, and the way back

router = APIRouter(route_class=PageRoute, dependencies=[Depends(reader)])
_Admin = Annotated[Visitor, Depends(admin)]


@router.get("/findings")
def findings_page(request: Request) -> Response:
    database, asked = request.app.state.database, Asked(request)
    if not (agents := agent_names(database)):
        return empty_page(request)
    wanted = _filter(asked)
    found, cursor = asked.page(partial(list_findings, database, wanted))
    # The other rules keep their counts while one is chosen, so that it is one step to any of them.
    rules = count_by_rule(database, replace(wanted, rule=None))
    usual = asdict(FindingFilter())
    link = partial(url, "/findings", **{name: value for name, value in asdict(wanted).items() if value != usual[name]})
    return page(
        request,
        "findings_list.html",
        rows=_with_changed(database, found.rows, asked["changed"]),
        rules=rules,
        total=sum(each.findings for each in rules if wanted.rule in (None, each.rule)),
        wanted=wanted,
        asked=asked,
        agents=agents,
        kinds={kind: finding.title for kind, finding in FINDINGS.items()},
        states=_STATES,
        is_filtered=wanted != FindingFilter(),
        link=link,
        here=link(cursor=cursor),
        back=cursor and link(),
        onward=found.cursor and link(cursor=found.cursor),
    )


@router.post("/sessions/{id}/dismiss")
async def dismiss_findings(request: Request, id: str, visitor: _Admin) -> Response:
    form = await read_form(request, visitor.token, _MOST_FORM_BYTES)
    return await _change(request, id, form, partial(dismiss, reason=form.get("reason", ""), key_name=visitor.key.name))


@router.post("/sessions/{id}/undo")
async def undo_dismissals(request: Request, id: str, visitor: _Admin) -> Response:
    return await _change(request, id, await read_form(request, visitor.token, _MOST_FORM_BYTES), undo_dismissal)


async def _change(request: Request, session_id: str, form: dict[str, str], change: Callable[..., bool]) -> Response:
    """A session's page shows a rule once, however often it was broken, so a form can name several findings."""
    state = request.app.state
    if len(ids := form.get("findings", "").split()) > MOST_AT_ONCE:
        raise HTTPException(413, f"a form can change at most {MOST_AT_ONCE} findings")
    one = partial(change, state.database, name_of(session_id), config=state.settings.config)
    try:
        found = [await run_in_threadpool(one, name_of(each)) for each in ids]
    except ValueError as error:
        raise HTTPException(400, str(error)) from None
    if not any(found):
        raise HTTPException(404, "there is no such finding; its session may have changed, or been deleted")
    return RedirectResponse(local_path(form.get("next", "/findings"), _MOST_FORM_BYTES // 4), 303)


def _filter(asked: Asked) -> FindingFilter:
    return FindingFilter(
        rule=asked.one_of("rule", [rule.value for rule in Rule], "the name of a rule, such as check-failed"),
        kind=asked.one_of("kind", FINDINGS),
        agent=asked["agent"] or None,
        since=asked.day("since"),
        until=asked.day("until"),
        session=asked["session"] or None,
        dismissed=asked.one_of("dismissed", _STATES) or "false",
    )


def _with_changed(database: Database, rows: list[dict[str, Any]], changed: str) -> list[dict[str, Any]]:
    """One that was just dismissed keeps its place for this view, so that a slip can be seen and undone."""
    session_id, _, finding_id = changed.partition("-")
    if not (finding_id and (row := get_finding(database, session_id, finding_id))):
        return rows
    return sorted([*(each for each in rows if place_of(each) != place_of(row)), row], key=place_of, reverse=True)
