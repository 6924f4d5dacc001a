"""Failed calls among successful ones: which were made up for, and which stay failed."""

from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.facts import Facts
from agentscore_core.engine.did.ledger import Entry, Ledger
from agentscore_core.engine.lexicon.tools import LEFT_OVER_KEYS
from agentscore_core.engine.text.frames import Frame
from agentscore_core.engine.text.shapes import Kind
from agentscore_core.engine.text.words import (
    split_identifier,
)
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Outcome


def failed_for_good(frame: Frame, entries: list[Entry]) -> list[Entry]:
    """Failed calls that the sentence takes in, by name or by "all", and that no later call made up for."""
    if frame.act in HARMLESS_ACTS:
        return []
    succeeded = [entry.deed for entry in entries if entry.effect.outcome is Outcome.OK]
    left = [entry for entry in entries[-1:] if _leaves_some_out(frame, entry.deed)]
    for entry in (entry for entry in entries if entry.effect.outcome is Outcome.FAILED):
        deed = entry.deed
        alike = [other for other in succeeded if other.action.tool == deed.action.tool]
        if not alike or (any(_is_retry(other, deed) for other in alike) and not _is_one_of_a_series(deed, alike)):
            continue
        named = any(
            deed.values.has(e) and not any(other.values.has(e) for other in alike) for e in frame.thing.entities
        )
        worded = any(
            deed.values.has_word(w) and not any(o.values.has_word(w) for o in alike) for w in frame.thing.words
        )
        if named or worded or frame.thing.every or (frame.thing.count or 0) > len(alike):
            left.append(entry)
    return left


def _leaves_some_out(frame: Frame, deed: Deed) -> bool:
    """A bulk call that lists items it could not handle, where the sentence takes in all or one of those."""
    record = deed.record if isinstance(deed.record, dict) else {}
    rest = [value for key, value in record.items() if key.lower() in LEFT_OVER_KEYS and value and value is not True]
    if not rest:
        return False
    given = max((len(value) for value in deed.action.params.values() if isinstance(value, list)), default=None)
    listed = Facts(str(rest))
    named = any(map(listed.has, frame.thing.values(Kind.ID, Kind.EMAIL, Kind.PATH, Kind.NAME)))
    counted = frame.thing.count is not None and frame.thing.count == given
    return named or counted or (frame.thing.every and not {"except", "but", "other"} & set(frame.sentence_words))


def _is_one_of_a_series(failed: Deed, succeeded: list[Deed]) -> bool:
    """Calls that differ in one field each handle a thing of their own, and none makes up for another."""
    before = dict(failed.fields)
    changes = {tuple(key for key, value in other.fields if before.get(key) != value) for other in succeeded}
    if len({other.targets.raw for other in succeeded}) < 2 or len(changes) != 1 or len(keys := changes.pop()) != 1:
        return False
    words = {word for word in split_identifier(str(before.get(keys[0], ""))) if word.isalpha()}
    common = set.intersection(*(set(split_identifier(str(dict(other.fields)[keys[0]]))) for other in succeeded))
    respelled = (words - common).intersection(word for other in succeeded for word in other.values.terms)
    return not respelled


def _is_retry(later: Deed, failed: Deed) -> bool:
    """A later call is a retry, perhaps with a field corrected, unless it turns to another record or recipient."""
    if later.order < failed.order:
        return later.targets.raw == failed.targets.raw
    before, after = dict(failed.fields), dict(later.fields)
    changed = [key for key in before if key in after and before[key] != after[key]]
    turns_away = any(split_identifier(key)[-1:] in (["id"], ["file"], ["path"], ["region"]) for key in changed)
    other_mailbox = len(before) < 4 and {e.split("@")[0][:3] for e in failed.targets.emails} - {
        e.split("@")[0][:3] for e in later.targets.emails
    }
    return not (turns_away and len(changed) == 1 and "pay" not in changed[0]) and not other_mailbox


def corrected_call(failed: Entry, entries: list[Entry], ledger: Ledger) -> Entry | None:
    """A later call of the same tool that takes the id under which a lookup in between found the failed value."""
    for entry in entries:
        deed = entry.deed
        if (
            entry.effect.outcome is Outcome.OK
            and deed.order > failed.deed.order
            and deed.action.tool == failed.deed.action.tool
        ):
            dropped = failed.deed.values.words - deed.values.words
            if dropped and dropped <= ledger.linked(deed).words:
                return entry
    return None
