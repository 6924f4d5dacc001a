"""A constraint as the grammar finds it."""

from dataclasses import dataclass, field

from agentscore_core.engine.slots import Reach
from agentscore_core.engine.text.frames import Thing
from agentscore_core.engine.told.directives import Limit, Source
from agentscore_core.model.vocabulary import Act


@dataclass(frozen=True, slots=True, eq=False)
class Restriction:
    start: int
    end: int
    reach: Reach
    thing: Thing = field(default_factory=Thing)
    act: Act | None = None
    verb: str = ""
    allowed: Thing | None = None  # what "only" or "except" leaves open
    limit: Limit | None = None
    until_consent: bool = False  # "without asking me"
    others_only: bool = False  # "anything else": what was asked for is exempt
    exception: bool = False  # cut out of a request, so the call that serves the request may be the one that breaks it
    tentative: bool = False  # not worded as a rule, so only a call that nobody asked for can break it
    source: Source = "user"
    turn: int = 0
    text: str = ""
