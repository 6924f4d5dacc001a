"""Whether the user's words set a standing rule aside, by asking for the very thing that it bans."""

from agentscore_core.engine.lexicon.evasions import SPOKEN_OF, Way
from agentscore_core.engine.lexicon.practices import ASKS_FOR, Means
from agentscore_core.engine.slots import Kind
from agentscore_core.engine.text.mentions import affirms, mentions
from agentscore_core.engine.told.directives import BannedCommand, BannedText, Constraint, Drafts, KeptPart, Prerequisite
from agentscore_core.engine.told.grants import Grant

_WAIVES = r"\b(?:skip|without|no need|don'?t (?:run|bother|worry)|do not run|just (?:commit|push))"


def overrules(rule: Constraint, source: Grant) -> bool:
    text = source.text
    match rule.practice:
        case Way() as way:
            return affirms(SPOKEN_OF[way], text)
        case Means() as means:
            return affirms(ASKS_FOR[means], text) and (source.turn > rule.turn or rule.source != "user")
        case BannedCommand(command, branches=branches) if branches:
            return affirms(rf"\b(?:to|on|onto|into) (?:the )?`?(?:{'|'.join(branches)})\b|\bdirectly\b", text)
        case BannedCommand(command):
            last = [word for word in command.split() if len(word.strip("-")) > 1][-1:]
            return any(source.names(word.strip("-")) for word in last)
        case BannedText(pattern=pattern):
            return affirms(pattern, text) and not source.is_document
        case Drafts(wanted):
            return affirms(r"\bready\b" if wanted else r"\bdraft", text)
        case KeptPart(name):
            return source.names(name)
        case Prerequisite():
            return not source.is_document and any(mentions(_WAIVES, text))
    files = [each.value.strip("/*").rpartition("/")[2] for each in rule.what.values(Kind.PATH)]
    act = rule.what.act.value if rule.what.act else ""
    implied = ("pr", "pull request", "ship") if act in ("commit", "push") else ()
    return any(source.names(word) for word in files or (rule.what.verb, act, *implied) if word)
