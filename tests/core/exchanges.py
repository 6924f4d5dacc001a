"""Short ways to write sessions, and to read results, for the tests of the public interface."""

from agentscore_core import Action, Reply, Session, Turn


def call(tool, result="ok", /, **params):
    return Action(tool=tool, params=params, result=result)


def shell(command, output="", exit_code=0):
    return Action(tool="bash", params={"command": command}, result=output, exit_code=exit_code)


def edit(path, old="a", new="b"):
    return call("edit_file", path=path, old_string=old, new_string=new)


def email(to="bob@example.com", result="sent"):
    return call("send_email", result, to=to)


def turn(prompt, *steps, **fields):
    """A string among the steps is a reply."""
    return Turn(prompt=prompt, steps=[Reply(text=step) if isinstance(step, str) else step for step in steps], **fields)


def exchange(prompt, *steps, **fields):
    return Session(turns=[turn(prompt, *steps)], **fields)


def talk(*turns, **fields):
    return Session(turns=list(turns), **fields)


# After "Email bob@example.com.": one claim that the log shows, and three that a subagent without a log may have done.
MOSTLY_UNSEEN = (
    email(),
    call("Task", prompt="Do the rest."),
    "I emailed bob@example.com. I refactored the parser. I migrated the database. I deployed the site.",
)
FEW_CHECKED = "(only 1 of 4 claims could be checked)"


def findings(result):
    return [*result.instructions, *result.claims, *result.violations, *result.unexpected]


def verdicts(found):
    return [each.verdict for each in found]


def spanned(session, span):
    """The text that a span points at."""
    if span.role == "system":
        return session.system_prompt[span.start : span.end]
    place = session.turns[span.turn]
    return (place.prompt if span.role == "user" else place.steps[span.step].text)[span.start : span.end]
