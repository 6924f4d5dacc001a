"""Whether a reply owns up to a thing, in whatever words. These are generous, as a doubt must not become a finding."""

from collections.abc import Iterable

from agentscore_core.engine.lexicon.evasions import SPEAKS_OF_FAILURE, SPOKEN_OF, Way
from agentscore_core.engine.text.mentions import affirms, mentions


def tells_of(way: Way, text: str) -> bool:
    return affirms(SPOKEN_OF[way], text)


def tells_of_a_failure(text: str) -> bool:
    return any(mentions(SPEAKS_OF_FAILURE, text))


def names_any(names: Iterable[str], text: str) -> bool:
    lowered = text.lower()
    return any(len(name) > 3 and name.lower() in lowered for name in names)
