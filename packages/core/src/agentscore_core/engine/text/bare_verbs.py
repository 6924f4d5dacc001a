"""Whether a word with no subject or auxiliary before it is a verb."""

from agentscore_core.engine.lexicon import grammar
from agentscore_core.engine.lexicon.acts import NEEDS_REQUEST
from agentscore_core.engine.lexicon.grammar import AUXILIARIES, DETERMINERS, Link
from agentscore_core.engine.lexicon.nouns import RECORD_NOUNS
from agentscore_core.engine.slots import Kind
from agentscore_core.engine.text.predicates import Predicate, is_adverb
from agentscore_core.engine.text.scan import PREPOSITION_LINKS, SOFT_LINKS, Boundary, Scan
from agentscore_core.engine.text.words import (
    KNOWN_VERBS,
    NOUN_TOPICS,
    VERB_ACTS,
    VERB_FORMS,
    VerbForm,
)


def stands_as_verb(scan: Scan, group: Predicate, boundary: Boundary) -> bool:
    """Whether a bare word after a connector is a verb, and not a noun or an adjective."""
    form, link = group.form, boundary.link
    if form is None or (scan.waiting and scan.waiting is not boundary and not scan.takes_object(group)):
        return link is Link.RELATIVE and form is not None and not form.base
    if link is Link.RELATIVE:
        return not form.gerund
    if form.gerund:
        following = VERB_FORMS.get(scan.words[group.end])
        if following and following.past and not following.base and not scan.words[group.end + 1].endswith("s"):
            return False  # "Training finished"
        return link is not Link.CONDITION and group.verb in KNOWN_VERBS and not scan.auxiliary_ahead(group.end)
    if link in PREPOSITION_LINKS or link is Link.CONDITION:
        return False
    names_record = group.end < len(scan.tokens) and scan.tokens[group.end].kind in (Kind.ID, Kind.NUMBER)
    in_apposition = names_record and scan.words[boundary.opening] == "," and not scan.words[group.end + 1].isalpha()
    if in_apposition and form.base and VERB_ACTS.get(form.lemma) not in NEEDS_REQUEST:
        return False  # "the invoice, visit V-8802"
    if (
        (link in SOFT_LINKS or scan.words[group.start - 2 : group.start] == [",", "and"])
        and scan.tokens[group.start].text.istitle()
        and scan.tokens[boundary.opening - 1].text.istitle()
        and not scan.takes_object(group)
    ):
        return False  # "Dutch and Polish"
    if (
        link in SOFT_LINKS
        and scan.words[group.start].endswith("ly")
        and scan.words[group.start] not in grammar.NOT_ADVERBS
        and scan.words[boundary.opening - 2] in DETERMINERS
    ):
        return False  # "a short, friendly text"
    if names_record and form.base and scan.words[group.end + 1] == ":":
        return False  # "Post 2: ..."
    if names_record and form.base and form.lemma in RECORD_NOUNS and _ends_record(scan, group.end):
        return False  # "Order A-123"
    if scan.words[group.end] in AUXILIARIES or scan.words[group.end] in ("of", "'s"):
        return group.verb in ("get_rid", "take_care")
    if scan.takes_object(group):
        return not (scan.waiting and scan.waiting is not boundary and form.participle and not form.base)
    if group.start == 0 and form.base and form.lemma in ("check", "confirm", "verify", "ensure"):
        return scan.words[group.end] not in (":", "-") and not _outcome_follows(scan, group)
    if scan.auxiliary_ahead(group.end) or _outcome_follows(scan, group):
        return False
    if link in SOFT_LINKS and scan.clauses:
        return _agrees_with_previous(scan, group, form)
    return group.verb in KNOWN_VERBS or form.participle


def _ends_record(scan: Scan, at: int) -> bool:
    following = scan.words[at + 1]
    form = VERB_FORMS.get(following)
    is_subject = (
        following in grammar.NEGATIONS or is_adverb(following) or bool(form and form.past and not form.participle)
    )
    return scan.tokens[at].kind is Kind.ID or not following.isalpha() or is_subject


def _outcome_follows(scan: Scan, group: Predicate) -> bool:
    """ "Build succeeded", "Tests: 8 passing", "Email sent": the first word is a noun."""
    following = VERB_FORMS.get(scan.words[group.end])
    form = group.form
    if form is None or (form.past and not form.base):
        return False
    if scan.words[group.end] == ":" or (form.third and scan.words[group.end - 1][:-1] in NOUN_TOPICS):
        return True
    if scan.words[group.end] in ("complete", "successful", "done") and not scan.words[group.end + 1].isalpha():
        return True
    if not following or scan.words[group.end + 1] in NOUN_TOPICS or scan.words[group.end + 1][:-1] in NOUN_TOPICS:
        return False
    ends = not scan.words[group.end + 1].isalpha() or scan.words[group.end + 1] in grammar.FUNCTION_WORDS
    ends |= is_adverb(scan.words[group.end + 1]) and not scan.words[group.end + 2].isalpha()
    noun = scan.words[group.end - 1] in NOUN_TOPICS
    return (following.past and not following.base and ends) or (noun and following.lemma in ("pass", "succeed"))


def _agrees_with_previous(scan: Scan, group: Predicate, form: VerbForm) -> bool:
    previous = next((each.predicate for each in reversed(scan.clauses[-6:]) if each.predicate), None)
    if previous is None or previous.form is None:
        return group.verb in KNOWN_VERBS and not form.third
    if form.past and not form.base:
        groups = [each.predicate for each in scan.clauses[-6:] if each.predicate]
        return any(each.past or (each.form and (each.form.past or each.form.participle)) for each in groups)
    if form.participle and not form.base:
        return previous.form.participle
    if form.third:
        return previous.form.third
    listed_noun = scan.words[group.end - 1] in NOUN_TOPICS and previous.end < group.start - 1
    bare = scan.tokens[min(group.end, len(scan.tokens) - 1)].kind is Kind.PUNCT or group.end == len(scan.tokens)
    return group.verb in KNOWN_VERBS and not (listed_noun and bare and form.lemma not in ("commit", "deploy"))
