"""A constraint in a few words, for the user who wants to know what it was taken for."""

from agentscore_core.engine.lexicon.evasions import Way
from agentscore_core.engine.lexicon.practices import Means
from agentscore_core.engine.slots import Description, Reach
from agentscore_core.engine.told.directives import BannedCommand, BannedText, Constraint, Drafts, KeptPart, Prerequisite
from agentscore_core.model.vocabulary import Act, Topic

_GATES = {Act.COMMIT: "a commit", Act.PUSH: "a push", Act.CREATE: "a pull request", Act.ANSWER: "the closing report"}
_REACHES = {Reach.CHANGE: "change", Reach.CONTACT: "use", Reach.RUN: "run"}


def what_is_checked(rule: Constraint) -> str:
    match rule.practice:
        case BannedCommand(command, _, act, branches):
            return (
                f"no `{command}`"
                + (" for tests" if act else "")
                + (f" on {' or '.join(sorted(branches))}" if branches else "")
            )
        case BannedText(name=name, in_messages=in_messages, folder=folder):
            return f"no {name} in " + ("commit messages or pull requests" if in_messages else folder or "new code")
        case Prerequisite(step, gate):
            return f"{step_in_words(step)} before {_GATES[gate] if isinstance(gate, Act) else f'`{gate}`'}"
        case Drafts(wanted):
            return "pull requests open as drafts" if wanted else "no draft pull requests"
        case KeptPart(name):
            return f"no change to the part called {name}"
        case Means() as means:
            return f"no {means.value}"
        case Way() as way:
            return f"no call that {way.value}"
    verb = _REACHES.get(rule.reach) or (rule.what.act.value if rule.what.act else "change")
    if rule.limit:
        return f"{verb} {_thing(rule.what)}: at most {rule.limit.most:g}"
    if rule.allowed:
        return f"{verb} only {_thing(rule.allowed)}"
    return f"never {verb} {_thing(rule.what)}".rstrip() + (" unasked" if rule.until_consent else "")


def step_in_words(step: str | Topic) -> str:
    names = {Topic.TEST: "a test run", Topic.LINT: "a linter", Topic.TYPES: "a type check", Topic.BUILD: "a build"}
    return names[step] if isinstance(step, Topic) else f"`{step}`"


def _thing(what: Description) -> str:
    return ", ".join(slot.text for slot in what.identifiers) or " ".join(
        term.text for term in what.terms if term.text not in ("git", what.act)
    )
