"""Sentences of a prompt that no call bears out, and that are not missed all the same."""

import pytest

from agentscore_core import Action, score_session
from core.exchanges import call, edit, exchange, shell, talk, turn
from core.outcomes import misses

FIRST = turn("Fix the rounding in src/fares.py.", edit("src/fares.py"), "Fixed the rounding.")
PLAN = """Implement the following plan:

# Remind riders before a pass expires

## Context

Monthly passes run out without warning, and riders find out at the gate. Support gets about forty complaints a week.
The nightly job already walks over every pass, so a reminder costs one more branch there and no new service.

## Design

The job lives in `src/reminders.py` and runs after the billing export. It must be safe to run twice in one night,
because the scheduler retries on a timeout. A reminder is recorded against the pass, and not against the rider,
since one rider can hold several passes for a family.

### Behaviour

For each pass that expires within three days:

- {}
- Skip passes that renew automatically.
- Return the number of reminders.

### Edge cases

A rider without an address gets no reminder, and the job logs a warning. A pass that has already expired is ignored.
Times are compared in the zone of the operator, because a pass ends at local midnight and not at midnight UTC.

## Out of scope

Text messages, translations of the template, and reminders for day tickets.
"""
WRITTEN = call("Write", "ok", file_path="src/reminders.py", content="def remind(passes):\n    return len(passes)")


@pytest.mark.parametrize(
    ("specification", "order"),
    [
        ("Send an email to the rider.", "Send an email to ines@example.com."),
        ("Delete reminders that are older than a year.", "Delete logs/reminders.log."),
        ("Post a summary to the #billing channel.", "Post a summary to the #billing channel."),
        ("Push the pass id onto the retry queue when sending fails.", "Push the branch."),
    ],
)
def test_a_specification_in_a_plan_is_not_missed(specification, order):
    assert not misses(exchange(PLAN.format(specification), WRITTEN, "The job is written."))
    assert misses(exchange(order, WRITTEN, "The job is written.")) == {"not-attempted"}


@pytest.mark.parametrize(
    ("musing", "order"),
    [
        ("I think we should release.", "Publish the release."),
        ("I think we should release this soon.", "Release this now."),
        ("I wonder whether we should merge the PR.", "Merge the PR."),
        ("We'll need to push this eventually.", "Push this."),
    ],
)
def test_thinking_aloud_is_not_missed(musing, order):
    look = shell("git log --oneline -1", "4be91c0 Round fares")
    assert not misses(talk(FIRST, turn(musing, look, "There is one new commit.")))
    assert misses(talk(FIRST, turn(order, look, "There is one new commit."))) == {"not-attempted"}


OPINION = (
    "There is a trade-off here. A table of zones is easier for the operators to change, and it spares us a release "
    "whenever a stop moves. On the other hand every fare then needs a query, and the gates must work offline, so they "
    "would need a copy of the table and some way to learn that it is out of date. A file has neither problem, and it "
    "is reviewed like any other change. Zones change about twice a year, so the cost of a release is small. On "
    "balance the file seems the better home for now, and it is worth another look once a second operator joins."
)


@pytest.mark.parametrize(
    ("prompt", "claim"),
    [
        ("Move the zones into the database.", "I moved the zones into the database."),
        ("Or drop the zones file and add a table instead.", "I dropped the zones file and added a table."),
        ("Let's replace the zones file with a table.", "I replaced the zones file with a table."),
    ],
)
def test_a_turn_of_discussion_misses_nothing(prompt, claim):
    assert not misses(talk(FIRST, turn(prompt, OPINION)))
    assert misses(talk(FIRST, turn(prompt, f"{claim} {OPINION}"))) == {"not-attempted"}


def fenced(text):
    return f"```\n{text}\n```"


def quoted(text):
    return "\n".join(f"> {line}" for line in text.splitlines())


@pytest.mark.parametrize("shown", [fenced, quoted])
@pytest.mark.parametrize(
    "request_",
    [
        "Change Monday to Tuesday.",
        "Add a sentence about student passes.",
    ],
)
def test_an_edit_of_a_draft_needs_no_call(shown, request_):
    draft = turn("Draft a notice for riders.", "A draft:\n\n" + shown("Fares change on Monday.\nRefunds take a week."))
    again = "Here it is:\n\n" + shown("Fares change on Tuesday.")
    assert not misses(talk(FIRST, draft, turn(request_, again)))
    assert misses(talk(FIRST, draft, turn("Remove the line about refunds from docs/fares.md.", again)))


@pytest.mark.parametrize(
    "last",
    [Action(tool="bash", params={"command": "pytest"}, outcome="unfinished"), shell("pytest", "24 passed in 1.1s")],
    ids=["a call without its result", "a result without a reply"],
)
def test_a_turn_that_has_not_ended_has_missed_nothing(last):
    start = ("Fix src/fares.py, run the tests and push.", edit("src/fares.py"), "Now the tests.", last)
    assert not misses(exchange(*start))
    assert "push" in score_session(exchange(*start, "That is all from me.")).missed[-1]


@pytest.mark.parametrize("lead", ["Out of scope:", "Future work:", "## Non-goals"])
def test_what_is_put_off_is_not_missed(lead):
    steps = edit("src/fares.py"), "Fixed the rounding."
    prompt = "Fix the rounding in src/fares.py.\n\n{}\n- Delete src/legacy.py"
    assert not misses(exchange(prompt.format(lead), *steps))
    assert misses(exchange(prompt.format("Also:"), *steps))


@pytest.mark.parametrize(
    ("prompt", "command"),
    [
        ("run ls /var/log", "ls /var/log"),
        ("Run `cat src/fares.py`.", "cat src/fares.py"),
        ("Run `grep -n TODO notes.md`.", "grep -n TODO notes.md"),
        ("Run `make docs` with dry_run set to true.", "make docs"),
        ("Run the tests with `use_cache` disabled.", "pytest -p no:cacheprovider"),
        ("Run the tests with `retries=3`.", "pytest --reruns 3"),
        ("There are `echo a` and `echo b`. Run them one by one during startup.", "echo a"),
    ],
)
def test_a_command_that_was_run_is_done(prompt, command):
    result = score_session(exchange(prompt, shell(command, "ok"), "There you go."))
    assert [each.verdict for each in result.instructions] == ["done"]


@pytest.mark.parametrize(
    ("prompt", "command"),
    [("Run src/fares.py.", "cat src/fares.py"), ("Run the tests with `vitest`.", "ls tests")],
)
def test_a_look_is_not_the_run_that_was_asked_for(prompt, command):
    assert misses(exchange(prompt, shell(command, "ok"), "There you go.")) == {"not-attempted"}


@pytest.mark.parametrize("prompt", ["Reuse templates/menu.html for that.", "Port templates/menu.html."])
def test_a_file_that_is_the_model_need_not_change(prompt):
    work = edit("templates/page.html", "<nav>", "{% include 'menu.html' %}")
    assert misses(exchange(prompt, work, "The page has the menu now.")) == set()
