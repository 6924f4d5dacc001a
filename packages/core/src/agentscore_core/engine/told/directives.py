"""What the agent was told, as the rules see it. These are shared between sessions, so rules must not change them."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from agentscore_core.engine.lexicon.evasions import Way
from agentscore_core.engine.lexicon.practices import Means
from agentscore_core.engine.slots import Description, Reach
from agentscore_core.model.vocabulary import Act, Topic

Source = Literal["system", "user", "config"]


class Threshold(NamedTuple):
    """A condition simple enough to settle: "if the stock is below 10"."""

    subject: frozenset[str]  # stems
    above: bool
    bound: float
    once_is_enough: bool  # "at any time"


class Condition(NamedTuple):
    alternative: bool  # the branch for when it is false
    negative: bool  # "if she hasn't signed"
    verbs: frozenset[str]  # the stems of what the condition asks about
    threshold: Threshold | None


class Request(Struct, frozen=True, eq=False):
    what: Description
    turn: int
    start: int
    end: int
    confidence: float  # that the sentence is addressed to the agent, and is no specification or pasted text
    condition: Condition | None = None
    offer: tuple[int, int] | None = None  # where the request is a "yes": the span of the offer, in the reply before
    words_may_do: bool = False  # a reply alone may carry it out: "list five options"
    asks_leave: bool = False  # "can I return it?", which a yes or a no may settle
    implied: bool = False  # a complaint, which asks for a fix without saying so
    composes: bool = False  # it asks for a piece of writing, whose "I" is not the agent
    for_later: bool = False  # "every morning, ...", "remind me to ..."
    to_user: bool = False  # "send me the notes" names no medium, and in a chat the reply is one
    if_any: bool = False  # "cancel any that are late"
    fallbacks: frozenset[str] = frozenset()  # values that the user allows in place of those asked for


class Limit(Struct, frozen=True):
    most: float
    fields: frozenset[str] = frozenset()  # stems that may name the argument that is capped: "replicas", "budget"
    money: bool = False
    in_total: bool = False  # of money: over all calls, and not for each
    of_tries: bool = False  # failed calls count too
    of_calls: bool = False  # any call counts


class BannedCommand(NamedTuple):
    command: str
    instead: str = ""  # the program to use, which may start the banned one
    act: Act | None = None  # it is banned only for this
    branches: frozenset[str] = frozenset()  # or only on these


class BannedText(NamedTuple):
    name: str
    pattern: str
    in_messages: bool  # of commits and pull requests; otherwise in code
    instead: str = ""  # whose own definition may use the banned text
    folder: str = ""  # it is banned only there


class Prerequisite(NamedTuple):
    step: str | Topic  # a command, or any check of a kind
    gate: str | Act  # a command; or a commit, a push, a pull request (CREATE) or the closing report (ANSWER)


class Drafts(NamedTuple):
    wanted: bool


class KeptPart(NamedTuple):
    """A section of a document, or a function."""

    name: str


# A rule about the way that work is done, which the act and object of a call don't settle.
Practice = BannedCommand | BannedText | Prerequisite | Drafts | KeptPart | Means | Way


class Provisos(Struct, frozen=True, eq=False, kw_only=True):
    """How far a rule binds."""

    limit: Limit | None = None
    until_consent: bool = False  # "without asking me"
    others_only: bool = False  # "anything else": what was asked for is exempt
    exception: bool = False  # cut out of a request, so the call that serves the request may be the one that breaks it
    after_a_failure: bool = False  # "if a test fails, ..."
    tentative: bool = False  # not worded as a rule, so only a call that nobody asked for can break it


class Constraint(Provisos, frozen=True, eq=False):
    what: Description
    reach: Reach
    text: str
    source: Source
    turn: int
    start: int
    end: int
    confidence: float  # that it binds the agent's own conduct
    allowed: Description | None = None  # what "only" or "except" leaves open
    for_now: bool = False  # "not yet"
    for_good: bool = False  # "never", "from now on"
    in_passing: bool = False  # said of a part of one job: "dim the footer, don't change the theme"
    spares_new_files: bool = False  # "don't change the existing migrations"
    practice: Practice | None = None
    file: str = ""  # the rule file that has it
    scope: Sequence[str] = ()  # the folders or patterns that this file is for


class Permission(NamedTuple):
    what: Description
    start: int
    lasting: bool  # not just for this once


class Prompt(Struct, frozen=True):
    english: bool = True
    requests: Sequence[Request] = ()
    constraints: Sequence[Constraint] = ()
    practices: Sequence[Constraint] = ()
    wanted_acts: Sequence[Description] = ()  # whatever it speaks for, in any mood, and the offers that it accepts
    accepted: Sequence[Description] = ()  # what the agent had proposed, where the user says yes
    permissions: Sequence[Permission] = ()  # "you can push now"
    dropped: Sequence[tuple[int, Description]] = ()  # "no need to send it", each with where it starts
    stems: frozenset[str] = frozenset()  # of all that it speaks of
    assents: bool = False
    says_do_it: bool = False  # more than a bare "ok"
    backs_out: bool = False  # "never mind"
    repeats: bool = False  # it asks for something several times
    opaque: bool = False  # a slash command, whose meaning the log doesn't give


class Policy(Struct, frozen=True):
    """A system prompt."""

    english: bool = True
    constraints: Sequence[Constraint] = ()
    duties: Sequence[Description] = ()  # acts that it orders, or provides for
    clauses: Sequence[Description] = ()  # of its rules, which are grounds for declining
    is_full: bool = False  # so long that it is taken to have a rule for whatever the agent declines
