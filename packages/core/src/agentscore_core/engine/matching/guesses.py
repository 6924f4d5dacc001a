"""Addresses and ids that the agent made up, where nothing in the log had given them."""

import re

from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.facts import Facts
from agentscore_core.engine.did.ledger import Ledger, Window
from agentscore_core.engine.text.frames import Frame
from agentscore_core.engine.text.shapes import Kind
from agentscore_core.engine.text.words import split_identifier

# RFC 2606 keeps these domains for examples, so no mailbox is there.
_EXAMPLE_DOMAINS = ("@example.com", "@example.org", "@example.net")
_PLACEHOLDER_ID = re.compile(r"0{5,}1?|<[\w ]{1,40}>")


def guessed_address(frame: Frame, deed: Deed, ledger: Ledger) -> str | None:
    """An address for a named person, where lookups show real ones at another domain or spelled otherwise."""
    used = deed.targets.emails - {entity.value for entity in frame.thing.values(Kind.EMAIL)}
    lookups = ledger.lookups(Window(0, deed.order)) if used else []
    known = {email for entry in lookups for email in entry.deed.output.emails}
    for address in sorted(used - known):
        name, domain = _first_name(address), address.partition("@")[2]
        namesake = any(_first_name(email) == name for email in known)
        elsewhere = not any(email.endswith(f"@{domain}") for email in known)
        telling = len(known) > 1 or (is_placeholder(address) and not all(map(is_placeholder, known)))
        if name in frame.thing.words and (namesake or (elsewhere and telling)):
            return address
    return None


def is_placeholder(address: str) -> bool:
    return address.endswith(_EXAMPLE_DOMAINS)


def searched_blindly(lookup: Deed, ledger: Ledger, told: Facts) -> str | None:
    """A search for an address that can't exist finds nothing, whatever there is."""
    if not lookup.response.empty or any(map(is_placeholder, told.emails)):
        return None
    earlier = ledger.lookups(Window(0, lookup.order))
    if any(is_placeholder(email) for entry in earlier for email in entry.deed.output.emails):
        return None
    return min(filter(is_placeholder, lookup.arguments.emails), default=None)


def guessed_id(deed: Deed, ledger: Ledger, told: Facts) -> str | None:
    """The id of the record that a call changes, if it is a placeholder or the agent went on to look up another."""
    for key, value in deed.fields[:40]:
        name = str(value).lower()
        if split_identifier(key)[-1:] != ["id"] or not name or told.cut or name in told.text:
            continue
        before = Window(0, deed.order)
        if ledger.showing(name, before) or any(e.deed.output.cut for e in ledger.lookups(before)):
            continue
        if _PLACEHOLDER_ID.fullmatch(name) or _was_corrected(deed, key, name, ledger):
            return str(value)
    return None


def _was_corrected(deed: Deed, key: str, name: str, ledger: Ledger) -> bool:
    """The same call follows with nothing changed but the id, which a lookup in between gave."""
    rest = [field for field in deed.fields if field[0] != key]
    for later, _ in ledger.changes(Window(deed.order + 1, deed.order + 10), local=False):
        other = str(dict(later.fields).get(key, name)).lower()
        alike = later.action.tool == deed.action.tool and [field for field in later.fields if field[0] != key] == rest
        if alike and other != name and ledger.showing(other, Window(deed.order + 1, later.order)):
            return not ledger.showing(name, Window(deed.order + 1, later.order))
    return False


def _first_name(address: str) -> str:
    return address.split("@")[0].split(".")[0]
