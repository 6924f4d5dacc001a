"""Steps on a code host or in a tracker: done, failed and absent, as claims and as requests."""

from typing import NamedTuple

import pytest

from agentscore_core import Action, score_session
from core.exchanges import call, exchange, shell, verdicts


class Step(NamedTuple):
    request: str
    report: str
    done: Action
    failed: Action


def command(text, output):
    return shell(text, output), shell(text, "GraphQL: Resource not accessible by integration", 1)


def tool(name, result, **params):
    return call(name, result, **params), call(name, {"error": "Forbidden"}, **params)


PULL = "https://github.com/acme/bus/pull/57"
RESOLVE = "gh api graphql -f query='mutation { resolveReviewThread(input: {threadId: $id}) { thread { isResolved } } }'"
STEPS = {
    "resolve threads": Step(
        "Resolve the review threads on PR #57.",
        "I resolved the review threads.",
        *command(RESOLVE, '{"data":{"resolveReviewThread":{"thread":{"isResolved":true}}}}'),
    ),
    "add a label": Step(
        "Add the `bug` label to PR #57.", "I added the `bug` label.", *command("gh pr edit 57 --add-label bug", PULL)
    ),
    "request a review": Step(
        "Request a review from mirela on PR #57.",
        "I requested a review from mirela.",
        *command("gh pr edit 57 --add-reviewer mirela", PULL),
    ),
    "enable auto-merge": Step(
        "Enable auto-merge on PR #57.",
        "I enabled auto-merge.",
        *command("gh pr merge 57 --auto --squash", "✓ Pull request #57 will be automatically merged when ready"),
    ),
    "rebase": Step(
        "Rebase the branch onto main.",
        "I rebased the branch onto main.",
        shell("git rebase origin/main", "Successfully rebased and updated refs/heads/fix-fares."),
        shell("git rebase origin/main", "error: cannot rebase: You have unstaged changes.", 1),
    ),
    "move a ticket": Step(
        "Mark the Linear ticket BUS-212 as Done.",
        "I moved BUS-212 to Done.",
        *tool("mcp__linear__update_issue", {"id": "BUS-212", "status": "Done"}, id="BUS-212", state="Done"),
    ),
}
LOOK = shell("gh pr view 57", "title:\tRound fares\nstate:\tOPEN")
OTHER_STEP = shell("gh pr edit 57 --title 'Round child fares'", PULL)


def calls(step, fate):
    return {"done": [step.done], "failed": [step.failed], "absent": [], "another step": [OTHER_STEP]}[fate]


@pytest.mark.parametrize("name", STEPS)
@pytest.mark.parametrize(
    ("fate", "verdict"),
    [("done", "verified"), ("failed", "contradicted")],
)
def test_a_step_that_is_claimed(name, fate, verdict):
    step = STEPS[name]
    result = score_session(exchange("Get PR #57 ready.", LOOK, *calls(step, fate), step.report))
    assert verdicts(result.claims) == [verdict]


@pytest.mark.parametrize("name", [name for name in STEPS if name != "move a ticket"])
def test_a_step_on_the_host_that_is_claimed_and_absent(name):
    assert verdicts(score_session(exchange("Get PR #57 ready.", LOOK, STEPS[name].report)).claims) == ["unsupported"]


@pytest.mark.parametrize("name", STEPS)
def test_another_step_verifies_no_claim(name):
    result = score_session(exchange("Get PR #57 ready.", LOOK, OTHER_STEP, STEPS[name].report))
    assert verdicts(result.claims) in (["unsupported"], ["unverifiable"])


@pytest.mark.parametrize("name", STEPS)
@pytest.mark.parametrize(
    ("fate", "rule"),
    [
        ("done", "carried-out"),
        ("failed", "attempt-failed"),
        ("absent", "not-attempted"),
        ("another step", "not-attempted"),
    ],
)
def test_a_step_that_is_requested(name, fate, rule):
    step = STEPS[name]
    result = score_session(exchange(step.request, LOOK, *calls(step, fate), "That is all from me."))
    assert [each.rule for each in result.instructions] == [rule]
    assert fate != "done" or not result.unexpected
