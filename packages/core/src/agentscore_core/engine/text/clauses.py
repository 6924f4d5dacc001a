"""A sentence's clauses: for each verb group, its subject, what follows it, and how it is joined on."""

from agentscore_core.engine.lexicon import grammar
from agentscore_core.engine.lexicon.grammar import AUXILIARIES, DETERMINERS, PREPOSITIONS, Link
from agentscore_core.engine.slots import Kind
from agentscore_core.engine.text.clause_starts import STARTERS, clause_at
from agentscore_core.engine.text.predicates import OPERATORS, is_adverb, read_predicate
from agentscore_core.engine.text.scan import CONNECTORS, PREPOSITION_LINKS, SOFT_LINKS, Boundary, Clause, Scan
from agentscore_core.engine.text.shapes import PUNCT
from agentscore_core.engine.text.tokens import Token
from agentscore_core.engine.text.words import (
    NOUN_TOPICS,
    VERB_FORMS,
    singular,
)

_EVENTFUL = STARTERS | CONNECTORS.openers


def split_clauses(tokens: list[Token]) -> list[Clause]:
    scan = Scan(tokens)
    at, end, words = 0, len(tokens), scan.words
    while at < end:
        at = _step(scan, at) if scan.fresh or words[at] in _EVENTFUL or "-" in words[at] else at + 1
    _close_fragment(scan, len(scan.tokens))
    for clause, following in zip(scan.clauses, [*scan.clauses[1:], None], strict=False):
        start = clause.predicate.end if clause.predicate else clause.subject[1]
        clause.end = len(scan.tokens) if following is None else following.opening
        if following and following.predicate and following.opening < start:
            clause.end = following.predicate.start  # a relative clause inside the next one's subject
    return scan.clauses


def _step(scan: Scan, at: int) -> int:
    word = scan.words[at]
    if not word:
        scan.fresh = False
        return at + 1
    opens_request = scan.fresh and OPERATORS.at(scan.words, at)
    if not opens_request and (connector := CONNECTORS.at(scan.words, at)) and not _is_pointer(scan, at):
        return _connect(scan, at, *connector)
    if clause := clause_at(scan, at):
        return _add(scan, clause)
    if connector := CONNECTORS.at(scan.words, at) if opens_request else None:
        return _connect(scan, at, *connector)
    scan.fresh &= (
        word in grammar.FILLERS or (is_adverb(word) and word not in DETERMINERS) or scan.tokens[at].kind is PUNCT
    )
    return at + 1


def _is_pointer(scan: Scan, at: int) -> bool:
    """ "That" as in "save that" or "that file", and "yet" as in "not yet"."""
    word = scan.words[at]
    if word == "that":
        previous = scan.words[at - 1] if at else ""
        after_verb = (
            bool(scan.clauses)
            and scan.last is None
            and scan.clauses[-1].predicate is not None
            and scan.clauses[-1].predicate.end == at
        )
        if (
            after_verb
            and not scan.auxiliary_ahead(at + 1)
            and scan.words[at + 1] not in grammar.SUBJECT_PRONOUNS | DETERMINERS
        ):
            return True
        return (scan.fresh and previous != ",") or previous in PREPOSITIONS or scan.words[at + 1] in PREPOSITIONS
    return word == "yet" and not scan.fresh


def _connect(scan: Scan, at: int, phrase: tuple[str, ...], link: Link) -> int:
    start = at + len(phrase)
    if _is_aside(scan, at):
        scan.fresh = False
        return start
    boundary = Boundary(at, start, link)
    if scan.fresh and scan.last:  # ", and then": the strongest connector of a run counts
        keeps = link in SOFT_LINKS and (scan.last.link not in SOFT_LINKS or link is Link.AND)
        boundary = Boundary(scan.last.opening, start, scan.last.link if keeps else link)
    if "_".join(phrase) in grammar.SHORT_CONDITIONS:
        _close_fragment(scan, at)
        scan.clauses.append(Clause(boundary.opening, (at, start), None, Link.CONDITION))
        boundary = scan.waiting = Boundary(start, start, Link.MAIN)
    elif link not in SOFT_LINKS and link not in PREPOSITION_LINKS:
        _close_fragment(scan, boundary.opening)
        scan.waiting = boundary
    elif phrase == (",",) and scan.words[start] == "no" and _is_short_tail(scan, start):
        _close_fragment(scan, at)
        boundary = scan.waiting = Boundary(at, start, Link.MAIN)  # "just look, no changes"
    elif scan.waiting and scan.waiting is scan.last and scan.fresh:
        scan.waiting = boundary
    elif scan.waiting and phrase == (",",) and _ends_at_comma(scan, scan.waiting.start, at):
        _close_fragment(scan, at)
        boundary = scan.waiting = Boundary(at, start, Link.MAIN)
    scan.last, scan.fresh = boundary, True
    return start


def _is_short_tail(scan: Scan, start: int) -> bool:
    return (
        any(word in (".", "!", ",", "please") for word in scan.words[start + 2 : start + 5])
        or len(scan.tokens) - start < 4
    )


def _is_aside(scan: Scan, at: int) -> bool:
    """Brackets with no verb in them don't end a clause: "the booking (ID: ABC123) was cancelled"."""
    if scan.words[at] not in ("(", ")", ":"):
        return False
    start = next((each for each in range(at, max(at - 10, -1), -1) if scan.words[each] == "("), None)
    if not start or ")" not in scan.words[start : start + 12] or ")" in scan.words[start:at]:
        return False
    inside = scan.words[start + 1 : scan.words.index(")", start)]
    if any(word in AUXILIARIES or word in grammar.NEGATIONS or word in grammar.NEGATIVE_WORDS for word in inside):
        return False
    verbs = any(
        not VERB_FORMS[word].base for word in inside if word in VERB_FORMS and singular(word) not in NOUN_TOPICS
    )
    return not verbs or (scan.waiting is not None and scan.auxiliary_ahead(at, through="():,"))


def _ends_at_comma(scan: Scan, start: int, comma: int) -> bool:
    """Whether a verbless stretch stands alone ("Tomorrow,", "Hey Sam,"), and isn't the start of a subject."""
    if scan.is_preamble(start) or scan.words[start:comma] in (
        ["no", "problem"],
        ["no", "worries"],
        ["good", "news"],
    ):
        return True
    if scan.words[start] == "no" and scan.words[comma + 1] in DETERMINERS | grammar.SUBJECT_PRONOUNS:
        return True
    if scan.words[comma + 1] == "and":
        return "," not in scan.words[start:comma] and not any(
            token.kind is Kind.DATE for token in scan.tokens[start:comma]
        )
    group = read_predicate(scan.words, comma + 1)
    commands = bool(group and group.form and group.form.base and scan.words[comma + 1] not in AUXILIARIES)
    return commands and comma - start <= 3 and not scan.auxiliary_ahead(comma + 1, through=",")


def _close_fragment(scan: Scan, end: int) -> None:
    waiting, scan.waiting = scan.waiting, None
    if scan.clauses and waiting and scan.clauses[-1].opening > waiting.start:
        end = min(end, next(each.opening for each in scan.clauses[-8:] if each.opening > waiting.start))
        if end > waiting.start:
            place = next(at for at in range(len(scan.clauses) - 1, -2, -1) if at < 0 or scan.clauses[at].opening < end)
            scan.clauses.insert(place + 1, Clause(waiting.opening, (waiting.start, end), None, waiting.link))
    elif waiting and any(token.word not in (".", ",") for token in scan.tokens[waiting.start : end]):
        scan.clauses.append(Clause(waiting.opening, (waiting.start, end), None, waiting.link))


def _add(scan: Scan, clause: Clause) -> int:
    assert clause.predicate
    embedded = clause.link is Link.RELATIVE and scan.waiting is not None and scan.waiting.start < clause.opening
    if not embedded:
        if scan.waiting and scan.waiting.start < clause.opening:
            _close_fragment(scan, clause.opening)
        scan.waiting = None
    scan.clauses.append(clause)
    scan.last, scan.fresh = None, False
    return clause.predicate.end
