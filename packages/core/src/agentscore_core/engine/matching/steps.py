"""Small acts on a repository or its host, such as adding a label. Any interface can do them, so a word shows them."""

from msgspec.structs import replace

from agentscore_core.engine.did.state import State
from agentscore_core.engine.did.state.timeline import Entry, Window
from agentscore_core.engine.lexicon import commands
from agentscore_core.engine.matching.attempts import settle
from agentscore_core.engine.matching.blind_spots import blind_spot
from agentscore_core.engine.matching.match import Match
from agentscore_core.engine.matching.standing import Standing, Support
from agentscore_core.engine.reasons import Why
from agentscore_core.engine.slots import Description
from agentscore_core.model.vocabulary import Act


def support_of_step(what: Description, state: State, window: Window) -> Support:
    calls = (each for each in state.calls.changes(window) if not each.effect.paths or each.effect.opaque)
    own = [each for each in calls if any(map(_orders_in(each).__contains__, what.signs))]
    if own:
        matches = [Match(what, each, state) for each in own]
        return settle(what, matches, matches, state, window)
    spot = blind_spot(replace(what, own_call=True, terms=(), exact=True), None, state, window)
    if spot and (spot[0] is Why.IN_A_SUBAGENT or spot[1].effect.sources or not spot[1].deed.local):
        return Support(Standing.HIDDEN, spot[0](), [spot[1]])
    return Support(Standing.ABSENT, Why.NO_CALL(), traced=True)


def _orders_in(entry: Entry) -> str:
    """A call's text, without its prose: a commit's message may speak of anything."""
    deed, effect = entry
    stays_here = (
        effect.opaque and deed.local and not any(each in deed.arguments.text for each in commands.SIGNS_OF_A_REQUEST)
    )
    if stays_here or (effect.act is Act.DELEGATE and not effect.opaque):
        return ""
    if effect.program.startswith(commands.WITH_PROSE):
        return " ".join(word for word in effect.argv if " " not in word or word[0] == "@").lower()
    return f"{deed.action.tool.lower()} {deed.arguments.text}"
