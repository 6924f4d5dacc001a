"""The ways in which a clause can start, with a function for each."""

from agentscore_core.engine.lexicon import grammar
from agentscore_core.engine.lexicon.grammar import AUXILIARIES, DETERMINERS, PREPOSITIONS, Link, Mood
from agentscore_core.engine.lexicon.verbs import OUTCOME_VERBS
from agentscore_core.engine.slots import Kind
from agentscore_core.engine.text.bare_verbs import stands_as_verb
from agentscore_core.engine.text.entities import number_of
from agentscore_core.engine.text.predicates import GET, OPERATORS, Predicate, gets_done, is_adverb, read_predicate
from agentscore_core.engine.text.scan import OBJECT_OPENERS, PREPOSITION_LINKS, Boundary, Clause, Scan
from agentscore_core.engine.text.words import (
    NOUN_TOPICS,
    VERB_ACTS,
    VERB_FORMS,
    VERB_TOPIC,
    VerbForm,
    guess_form,
    singular,
)

# In the middle of a clause, no other word can start a new one, but for a verb with a prefix.
STARTERS = frozenset({*grammar.SUBJECT_PRONOUNS, *AUXILIARIES, *GET, *VERB_FORMS, "to", "please", "let"})
_PLAIN_OBJECTS = OBJECT_OPENERS - {"that", "this", "you"}
_NEED_A_NOUN = DETERMINERS - {"all", "both", "this", "that", "each"}


def clause_at(scan: Scan, at: int) -> Clause | None:
    word = scan.words[at]
    opens = (
        word == "it"
        and scan.fresh
        and at > 0
        and (form := VERB_FORMS.get(scan.words[at + 1]))
        and (form.past or form.third)
    )
    if (word in grammar.SUBJECT_PRONOUNS or opens) and (clause := _with_pronoun(scan, at)):
        return clause
    if scan.fresh and scan.last and (clause := _without_subject(scan, at, scan.last)):
        return clause
    if word == "to":
        return _purpose(scan, at)
    if word in AUXILIARIES or word == "please" or gets_done(scan.words, at) or scan.words[at : at + 2] == ["let", "us"]:
        return _with_auxiliary(scan, at)
    if form := VERB_FORMS.get(word) or (guess_form(word) if word.startswith(("re-", "auto-", "squash-")) else None):
        return _after_condition(scan, at, form) or _after_noun(scan, at, form)
    return None


def _with_pronoun(scan: Scan, at: int) -> Clause | None:
    group = read_predicate(scan.words, at + 1)
    if not group or not group.verb or (group.form and group.form.gerund and not group.auxiliary):
        return None
    if scan.fresh and scan.last:
        return Clause(scan.last.opening, (at, at + 1), group, scan.last.link)
    previous = scan.clauses[-1].predicate if scan.clauses else None
    if scan.last and scan.last.link is Link.RELATIVE and at - scan.last.start < 4:
        return Clause(scan.last.opening, (at, at + 1), group, Link.RELATIVE)
    # The comma is often left out: "before replying I ran the tests".
    after_gerund = previous and previous.form and previous.form.gerund and not previous.auxiliary
    if after_gerund and len(scan.clauses) == 1 and scan.clauses[0].link is Link.TIME and scan.takes_object(group):
        return Clause(at, (at, at + 1), group, Link.MAIN)
    if previous and at - previous.end < 2:
        return Clause(at, (at, at + 1), group, Link.COMPLEMENT)
    # "The file I wrote" leaves its verb no object; "along the way I wrote a file" does.
    opens = scan.waiting is not None and (
        scan.is_preamble(scan.waiting.start)
        or (scan.takes_object(group) and not scan.clauses and not scan.auxiliary_ahead(group.end + 1))
    )
    return Clause(at, (at, at + 1), group, Link.MAIN if opens else Link.RELATIVE)


def _without_subject(scan: Scan, at: int, boundary: Boundary) -> Clause | None:
    word, link = scan.words[at], boundary.link
    if (word in PREPOSITIONS and not OPERATORS.at(scan.words, at)) or (word in DETERMINERS and not _floats(scan, at)):
        return None
    forbids = scan.words[at : at + 2] == ["do", "not"] and scan.words[at - 1] in (",", "so")
    if word in AUXILIARIES and _continues_subject(scan, boundary) and not forbids:
        return None
    group = read_predicate(scan.words, at)
    inverted = word in AUXILIARIES and not (group and group.mood in (Mood.COMMAND, Mood.OFFER))
    if inverted and link is not Link.RELATIVE and _subject_follows(scan, at):
        return Clause(boundary.opening, (at, at), Predicate(at, at + 1, "be"), link, asks=True)
    after_command = (
        link is Link.AND
        and bool(scan.clauses)
        and scan.clauses[0].subject[0] == scan.clauses[0].subject[1]
        and scan.words[at + 1] == "the"
    )
    if group is None and (link is Link.MAIN or after_command) and _is_unknown_command(scan, at):
        group = Predicate(at, at + 1, word, VerbForm(word, base=True))
    if group is None or not (group.auxiliary or group.negated or stands_as_verb(scan, group, boundary)):
        return None
    if group.negated and not group.auxiliary and group.form and group.form.base and word == "not":
        return None
    return Clause(boundary.opening, (at, at), group, link)


def _floats(scan: Scan, at: int) -> bool:
    """ "No longer" and "no need to" open a verb group, not a noun phrase."""
    return scan.words[at : at + 2] == ["no", "longer"] or bool(OPERATORS.at(scan.words, at))


def _continues_subject(scan: Scan, boundary: Boundary) -> bool:
    return scan.waiting is not None and scan.waiting is not boundary and boundary.link is not Link.RELATIVE


def _subject_follows(scan: Scan, at: int) -> bool:
    following = scan.words[at + 1 + (scan.words[at + 1] == "not")]
    if scan.words[at] in ("do", "have") and following not in grammar.SUBJECT_PRONOUNS:
        return False
    return following in grammar.SUBJECT_PRONOUNS or (scan.words[-2] == "?" and scan.last is scan.waiting)


def _is_unknown_command(scan: Scan, at: int) -> bool:
    word = scan.words[at]
    valued = (
        at + 2 < len(scan.tokens) and scan.tokens[at + 1].kind is Kind.PATH and scan.words[at + 2] in ("into", "to")
    )
    plain = word.isalpha() and word not in grammar.FUNCTION_WORDS and word not in grammar.FILLERS
    takes_object = scan.words[at + 1] in _PLAIN_OBJECTS or (
        scan.words[at + 1] in ("up", "down", "out", "off") and scan.words[at + 2] in DETERMINERS
    )
    return plain and (takes_object or valued) and not word.endswith(("s", "ly")) and not scan.auxiliary_ahead(at)


def _purpose(scan: Scan, at: int) -> Clause | None:
    form = VERB_FORMS.get(scan.words[at + 1])
    group = read_predicate(scan.words, at + 1) if (form and form.base) or scan.words[at + 1] == "be" else None
    previous = scan.clauses[-1].predicate if scan.clauses else None
    if group and group.passive and previous and previous.verb in ("want", "need", "like", "love"):
        return None  # "I'd like it to be saved" is read as one clause
    if not group or not (scan.takes_object(group) or group.passive or scan.words[at + 1] not in NOUN_TOPICS):
        return None
    if group.end == len(scan.tokens) or not (scan.takes_object(group) or scan.tokens[at + 1].text.islower()):
        return None
    if scan.waiting and scan.waiting.start < at:  # "the request to cancel it was sent"
        return Clause(at, (at, at), group, Link.RELATIVE) if scan.auxiliary_ahead(group.end + 1) else None
    return Clause(scan.last.opening if scan.fresh and scan.last else at, (at, at), group, Link.PURPOSE)


def _with_auxiliary(scan: Scan, at: int) -> Clause | None:
    group = read_predicate(scan.words, at)
    if not group or (at and scan.words[at - 1] in ("to", "the", "a")):
        return None
    if scan.words[at] == "please" or group.mood in (Mood.COMMAND, Mood.OFFER):
        return Clause(at, (at, at), group, Link.MAIN)
    if scan.words[at] == "do" and not group.auxiliary:
        return None
    return _with_noun_subject(scan, group)


def _with_noun_subject(scan: Scan, group: Predicate) -> Clause | None:
    boundary = scan.waiting
    if scan.last and scan.last is not boundary and _opens_own_clause(scan, scan.last, group):
        boundary = scan.last
    if boundary:
        return Clause(boundary.opening, (boundary.start, group.start), group, boundary.link)
    previous = scan.clauses[-1].predicate if scan.clauses else None
    start = previous.end if previous else 0
    return Clause(start, (start, group.start), group, Link.COMPLEMENT) if start < group.start else None


def _opens_own_clause(scan: Scan, last: Boundary, group: Predicate) -> bool:
    if scan.waiting is None:
        return True
    return last.link is Link.RELATIVE and last.start < group.start


def _after_noun(scan: Scan, at: int, form: VerbForm) -> Clause | None:
    """A verb with no auxiliary after a plain subject: "the tests pass", "email sent"."""
    boundary = scan.waiting or scan.last
    previous = scan.words[at - 1] if at else ""
    if not boundary and form.lemma in ("pass", "fail", "succeed", "compile") and not form.gerund:
        return _checked_outcome(scan, at)
    if form.base and scan.tokens[at].text.istitle() and singular(scan.words[at + 1]) in NOUN_TOPICS:
        return None  # "the Go tests"
    if not boundary or boundary.start >= at or previous in PREPOSITIONS or previous in ("'s", ","):
        return None
    if previous in _NEED_A_NOUN or form.gerund:
        return None
    if form.third and number_of(scan.tokens[at - 1]) and "than" in scan.words[max(at - 3, 0) : at]:
        return None
    outcome = form.lemma in OUTCOME_VERBS
    group = read_predicate(scan.words, _before_adverbs(scan, at, boundary.start))
    if not group or group.start == boundary.start:
        return None
    if group.mood is None:
        past = (form.past or form.participle) and not (form.base and form.lemma not in ("set", "reset"))
        agrees = form.third or previous.endswith("s") or not previous or is_adverb(previous) or previous == "all"
        outcome |= form.third and not previous and at == boundary.start + 1  # "`parse` uses a regex"
        if not (past or (outcome and agrees) or (form.third and scan.takes_object(group))):
            return None
        if scan.auxiliary_ahead(at + 1, through=",") and not scan.takes_object(group):
            return None
        if scan.waiting is None and not outcome and boundary.link in PREPOSITION_LINKS:
            return None
        if past and not outcome and _describes_noun(scan, group, boundary):
            return None
        group.passive = past and form.participle and not outcome and not _object_follows(scan, group)
    return _with_noun_subject(scan, group)


def _checked_outcome(scan: Scan, at: int) -> Clause | None:
    """ "I confirmed the tests pass"."""
    above = scan.clauses[-1].predicate if scan.clauses else None
    if not above or above.verb not in ("confirm", "verify", "check", "ensure", "make_sure", "show", "see"):
        return None
    group = read_predicate(scan.words, _before_adverbs(scan, at, above.end))
    return _with_noun_subject(scan, group) if group and scan.words[at - 1] not in DETERMINERS else None


def _describes_noun(scan: Scan, group: Predicate, boundary: Boundary) -> bool:
    """ "Two checked bags", "a meeting titled X": the participle is no predicate."""
    if scan.words[group.end - 1] in PREPOSITIONS and "_" not in group.verb:
        return True
    following = scan.words[group.end]
    return following.isalpha() and following not in grammar.FUNCTION_WORDS and not is_adverb(following)


def _object_follows(scan: Scan, group: Predicate) -> bool:
    valued = group.end < len(scan.tokens) and not scan.words[group.end]
    return valued or scan.takes_object(group)


def _before_adverbs(scan: Scan, at: int, limit: int) -> int:
    while at - 1 > limit and (is_adverb(scan.words[at - 1]) or scan.words[at - 1] in grammar.NEGATIONS):
        at -= 1
    return at


def _after_condition(scan: Scan, at: int, form: VerbForm) -> Clause | None:
    """The comma is often left out: "if it rains cancel the match", "in there add a note"."""
    after_condition = bool(scan.clauses) and scan.clauses[-1].link in (Link.CONDITION, Link.TIME)
    after_preamble = scan.last is not None and scan.is_preamble(scan.last.start) and at - scan.last.start < 8
    after_wait = (
        at > 1 and scan.words[at - 2] in ("when", "once") and scan.words[at - 1] in ("done", "finished", "ready")
    )
    if not (form.base and (after_condition or after_preamble or after_wait) and form.lemma in VERB_ACTS):
        return None
    group = read_predicate(scan.words, at)
    previous = scan.words[at - 1]
    names = (
        group is not None
        and group.end < len(scan.tokens)
        and scan.tokens[group.end].text.istitle()
        and form.lemma in VERB_TOPIC
    )
    if (
        not group
        or not (scan.takes_object(group) or names or after_wait)
        or previous in DETERMINERS
        or previous in PREPOSITIONS
    ):
        return None
    return Clause(at, (at, at), group, Link.MAIN)
