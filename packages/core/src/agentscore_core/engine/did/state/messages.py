"""The texts that the agent writes for others: commit messages and pull requests."""

from itertools import pairwise

from agentscore_core.engine.did.state.changes import FEW_EFFECTS, here_documents
from agentscore_core.engine.did.state.timeline import Entry
from agentscore_core.engine.did.state.version_control import is_of_a_pull_request
from agentscore_core.model.vocabulary import Act
from agentscore_core.support.patterns import regex

_MESSAGE_OPTION = regex(r"-[aqs]*m|-[bt]|--(?:message|body|title|description)")
_MESSAGE_KEYS = ("title", "message", "body", "description")


def message_of(entry: Entry) -> str:
    """What a commit or a pull request says, as far as the call spells it out."""
    deed, effect = entry
    of_a_request = effect.act in (Act.CREATE, Act.EDIT) and is_of_a_pull_request(entry)
    if not (effect.act is Act.COMMIT or of_a_request) or len(deed.effects) > FEW_EFFECTS:
        return ""
    if deed.command is None:
        return "\n\n".join(str(deed.action.params[key]) for key in _MESSAGE_KEYS if deed.action.params.get(key))
    given = [value for option, value in pairwise(effect.argv) if _MESSAGE_OPTION.fullmatch(option)]
    if given and not any("<<" in each or each.startswith("$") for each in given):
        return "\n\n".join(given)
    rest = deed.command[max(deed.command.find(effect.program), 0) :]
    return "".join(here_documents(rest)[:1] or here_documents(deed.command)[-1:])
