"""A constraint as the grammar finds it."""

from msgspec import field

from agentscore_core.engine.slots import Reach
from agentscore_core.engine.text.frames import Thing
from agentscore_core.engine.told.directives import Provisos, Source
from agentscore_core.model.vocabulary import Act


class Restriction(Provisos, frozen=True, eq=False):
    start: int
    end: int
    reach: Reach
    thing: Thing = field(default_factory=Thing)
    act: Act | None = None
    verb: str = ""
    allowed: Thing | None = None  # what "only" or "except" leaves open
    source: Source = "user"
    turn: int = 0
    text: str = ""
