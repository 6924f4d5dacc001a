"""A sentence's clauses: for each verb group, its subject, what follows it, and how it is joined on."""

from dataclasses import dataclass

from agentscore_core.lexicon import grammar
from agentscore_core.lexicon.acts import NEEDS_REQUEST
from agentscore_core.lexicon.grammar import AUXILIARIES, DETERMINERS, PREPOSITIONS, Link, Mood
from agentscore_core.lexicon.nouns import RECORD_NOUNS
from agentscore_core.lexicon.verbs import OUTCOME_VERBS
from agentscore_core.text.entities import number_of
from agentscore_core.text.phrases import PhraseTable
from agentscore_core.text.predicates import OPERATORS, Predicate, gets_done, is_adverb, read_predicate
from agentscore_core.text.shapes import Kind
from agentscore_core.text.tokens import Token
from agentscore_core.text.words import (
    KNOWN_VERBS,
    NOUN_TOPICS,
    VERB_ACTS,
    VERB_FORMS,
    VERB_TOPIC,
    VerbForm,
    guess_form,
    singular,
)

CONNECTORS = PhraseTable(
    {tuple(phrase.split("_")): link for link, row in grammar.CONNECTORS.items() for phrase in row.split()}
)
SOFT_LINKS = (Link.AND, Link.OR)
# These also stand before plain nouns ("since Monday"), so they part nothing until a verb follows.
_PREPOSITION_LINKS = (Link.TIME, Link.REASON, Link.MEANS, Link.WITHOUT, Link.RELATIVE)
_OBJECT_OPENERS = DETERMINERS | grammar.OBJECT_PRONOUNS
_LOOKAHEAD = 30


@dataclass(slots=True, eq=False)
class Clause:
    """Token indexes into the sentence. A fragment has no predicate, and is all subject."""

    opening: int  # at its connector
    subject: tuple[int, int]
    predicate: Predicate | None
    link: Link
    end: int = 0
    asks: bool = False  # the auxiliary stands before the subject


@dataclass(slots=True)
class _Boundary:
    opening: int
    start: int
    link: Link


def split_clauses(tokens: list[Token]) -> list[Clause]:
    return _Splitter(tokens).run()


class _Splitter:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.words = [*(token.word for token in tokens), ""]
        self.clauses: list[Clause] = []
        self.waiting: _Boundary | None = _Boundary(0, 0, Link.MAIN)  # a stretch that has no verb yet
        self.last: _Boundary | None = self.waiting  # the newest connector since the last verb
        self.fresh = True  # only fillers since that connector

    def run(self) -> list[Clause]:
        at = 0
        while at < len(self.tokens):
            at = self._step(at)
        self._close_fragment(len(self.tokens))
        for clause, following in zip(self.clauses, [*self.clauses[1:], None], strict=False):
            start = clause.predicate.end if clause.predicate else clause.subject[1]
            clause.end = len(self.tokens) if following is None else following.opening
            if following and following.predicate and following.opening < start:
                clause.end = following.predicate.start  # a relative clause inside the next one's subject
        return self.clauses

    def _step(self, at: int) -> int:
        word = self.words[at]
        if not word:
            self.fresh = False
            return at + 1
        opens_request = self.fresh and OPERATORS.at(self.words, at)
        if not opens_request and (connector := CONNECTORS.at(self.words, at)) and not self._is_pointer(at):
            return self._connect(at, *connector)
        if clause := self._clause_at(at):
            return self._add(clause)
        if connector := CONNECTORS.at(self.words, at) if opens_request else None:
            return self._connect(at, *connector)
        self.fresh &= (
            word in grammar.FILLERS
            or (is_adverb(word) and word not in DETERMINERS)
            or self.tokens[at].kind is Kind.PUNCT
        )
        return at + 1

    def _is_pointer(self, at: int) -> bool:
        """ "That" as in "save that" or "that file", and "yet" as in "not yet"."""
        word = self.words[at]
        if word == "that":
            previous = self.words[at - 1] if at else ""
            after_verb = (
                bool(self.clauses)
                and self.last is None
                and self.clauses[-1].predicate is not None
                and self.clauses[-1].predicate.end == at
            )
            if (
                after_verb
                and not self._auxiliary_ahead(at + 1)
                and self.words[at + 1] not in grammar.SUBJECT_PRONOUNS | DETERMINERS
            ):
                return True
            return (self.fresh and previous != ",") or previous in PREPOSITIONS or self.words[at + 1] in PREPOSITIONS
        return word == "yet" and not self.fresh

    def _connect(self, at: int, phrase: tuple[str, ...], link: Link) -> int:
        start = at + len(phrase)
        if self._is_aside(at):
            self.fresh = False
            return start
        boundary = _Boundary(at, start, link)
        if self.fresh and self.last:  # ", and then": the strongest connector of a run counts
            keeps = link in SOFT_LINKS and (self.last.link not in SOFT_LINKS or link is Link.AND)
            boundary = _Boundary(self.last.opening, start, self.last.link if keeps else link)
        if "_".join(phrase) in grammar.SHORT_CONDITIONS:
            self._close_fragment(at)
            self.clauses.append(Clause(boundary.opening, (at, start), None, Link.CONDITION))
            boundary = self.waiting = _Boundary(start, start, Link.MAIN)
        elif link not in SOFT_LINKS and link not in _PREPOSITION_LINKS:
            self._close_fragment(boundary.opening)
            self.waiting = boundary
        elif phrase == (",",) and self.words[start] == "no" and self._is_short_tail(start):
            self._close_fragment(at)
            boundary = self.waiting = _Boundary(at, start, Link.MAIN)  # "just look, no changes"
        elif self.waiting and self.waiting is self.last and self.fresh:
            self.waiting = boundary
        elif self.waiting and phrase == (",",) and self._ends_at_comma(self.waiting.start, at):
            self._close_fragment(at)
            boundary = self.waiting = _Boundary(at, start, Link.MAIN)
        self.last, self.fresh = boundary, True
        return start

    def _is_short_tail(self, start: int) -> bool:
        return (
            any(word in (".", "!", ",", "please") for word in self.words[start + 2 : start + 5])
            or len(self.tokens) - start < 4
        )

    def _is_aside(self, at: int) -> bool:
        """Brackets with no verb in them don't end a clause: "the booking (ID: ABC123) was cancelled"."""
        if self.words[at] not in ("(", ")", ":"):
            return False
        start = next((each for each in range(at, max(at - 10, -1), -1) if self.words[each] == "("), None)
        if not start or ")" not in self.words[start : start + 12] or ")" in self.words[start:at]:
            return False
        inside = self.words[start + 1 : self.words.index(")", start)]
        if any(word in AUXILIARIES or word in grammar.NEGATIONS or word in grammar.NEGATIVE_WORDS for word in inside):
            return False
        verbs = any(
            not VERB_FORMS[word].base for word in inside if word in VERB_FORMS and singular(word) not in NOUN_TOPICS
        )
        return not verbs or (self.waiting is not None and self._auxiliary_ahead(at, through="():,"))

    def _ends_at_comma(self, start: int, comma: int) -> bool:
        """Whether a verbless stretch stands alone ("Tomorrow,", "Hey Sam,"), and isn't the start of a subject."""
        if self._is_preamble(start) or self.words[start:comma] in (
            ["no", "problem"],
            ["no", "worries"],
            ["good", "news"],
        ):
            return True
        if self.words[start] == "no" and self.words[comma + 1] in DETERMINERS | grammar.SUBJECT_PRONOUNS:
            return True
        if self.words[comma + 1] == "and":
            return "," not in self.words[start:comma] and not any(
                token.kind is Kind.DATE for token in self.tokens[start:comma]
            )
        group = read_predicate(self.words, comma + 1)
        commands = bool(group and group.form and group.form.base and self.words[comma + 1] not in AUXILIARIES)
        return commands and comma - start <= 3 and not self._auxiliary_ahead(comma + 1, through=",")

    def _is_preamble(self, at: int) -> bool:
        return self.words[at] in PREPOSITIONS or self.words[at] == "following"

    def _close_fragment(self, end: int) -> None:
        waiting, self.waiting = self.waiting, None
        if self.clauses and waiting and self.clauses[-1].opening > waiting.start:
            end = min(end, next(each.opening for each in self.clauses[-8:] if each.opening > waiting.start))
            if end > waiting.start:
                place = next(
                    at for at in range(len(self.clauses) - 1, -2, -1) if at < 0 or self.clauses[at].opening < end
                )
                self.clauses.insert(place + 1, Clause(waiting.opening, (waiting.start, end), None, waiting.link))
        elif waiting and any(token.word not in (".", ",") for token in self.tokens[waiting.start : end]):
            self.clauses.append(Clause(waiting.opening, (waiting.start, end), None, waiting.link))

    def _add(self, clause: Clause) -> int:
        assert clause.predicate
        embedded = clause.link is Link.RELATIVE and self.waiting is not None and self.waiting.start < clause.opening
        if not embedded:
            if self.waiting and self.waiting.start < clause.opening:
                self._close_fragment(clause.opening)
            self.waiting = None
        self.clauses.append(clause)
        self.last, self.fresh = None, False
        return clause.predicate.end

    # Each of the following recognises one way in which a clause can start.

    def _clause_at(self, at: int) -> Clause | None:
        word = self.words[at]
        opens = (
            word == "it"
            and self.fresh
            and at > 0
            and (form := VERB_FORMS.get(self.words[at + 1]))
            and (form.past or form.third)
        )
        if (word in grammar.SUBJECT_PRONOUNS or opens) and (clause := self._with_pronoun(at)):
            return clause
        if self.fresh and self.last and (clause := self._without_subject(at, self.last)):
            return clause
        if word == "to":
            return self._purpose(at)
        if (
            word in AUXILIARIES
            or word == "please"
            or gets_done(self.words, at)
            or self.words[at : at + 2] == ["let", "us"]
        ):
            return self._with_auxiliary(at)
        if form := VERB_FORMS.get(word) or (guess_form(word) if word.startswith(("re-", "auto-", "squash-")) else None):
            return self._after_condition(at, form) or self._after_noun(at, form)
        return None

    def _with_pronoun(self, at: int) -> Clause | None:
        group = read_predicate(self.words, at + 1)
        if not group or not group.verb or (group.form and group.form.gerund and not group.auxiliary):
            return None
        if self.fresh and self.last:
            return Clause(self.last.opening, (at, at + 1), group, self.last.link)
        previous = self.clauses[-1].predicate if self.clauses else None
        if self.last and self.last.link is Link.RELATIVE and at - self.last.start < 4:
            return Clause(self.last.opening, (at, at + 1), group, Link.RELATIVE)
        if previous and at - previous.end < 2:
            return Clause(at, (at, at + 1), group, Link.COMPLEMENT)
        # "The file I wrote" leaves its verb no object; "along the way I wrote a file" does.
        opens = self.waiting is not None and (
            self._is_preamble(self.waiting.start)
            or (self._takes_object(group) and not self.clauses and not self._auxiliary_ahead(group.end + 1))
        )
        return Clause(at, (at, at + 1), group, Link.MAIN if opens else Link.RELATIVE)

    def _without_subject(self, at: int, boundary: _Boundary) -> Clause | None:
        word, link = self.words[at], boundary.link
        if (word in PREPOSITIONS and not OPERATORS.at(self.words, at)) or (
            word in DETERMINERS and not self._floats(at)
        ):
            return None
        forbids = self.words[at : at + 2] == ["do", "not"] and self.words[at - 1] in (",", "so")
        if word in AUXILIARIES and self._continues_subject(boundary) and not forbids:
            return None
        group = read_predicate(self.words, at)
        inverted = word in AUXILIARIES and not (group and group.mood in (Mood.COMMAND, Mood.OFFER))
        if inverted and link is not Link.RELATIVE and self._subject_follows(at):
            return Clause(boundary.opening, (at, at), Predicate(at, at + 1, "be"), link, asks=True)
        after_command = (
            link is Link.AND
            and bool(self.clauses)
            and self.clauses[0].subject[0] == self.clauses[0].subject[1]
            and self.words[at + 1] == "the"
        )
        if group is None and (link is Link.MAIN or after_command) and self._is_unknown_command(at):
            group = Predicate(at, at + 1, word, VerbForm(word, base=True))
        if group is None or not (group.auxiliary or group.negated or self._stands_as_verb(group, boundary)):
            return None
        if group.negated and not group.auxiliary and group.form and group.form.base and word == "not":
            return None
        return Clause(boundary.opening, (at, at), group, link)

    def _floats(self, at: int) -> bool:
        """ "No longer" and "no need to" open a verb group, not a noun phrase."""
        return self.words[at : at + 2] == ["no", "longer"] or bool(OPERATORS.at(self.words, at))

    def _continues_subject(self, boundary: _Boundary) -> bool:
        return self.waiting is not None and self.waiting is not boundary and boundary.link is not Link.RELATIVE

    def _subject_follows(self, at: int) -> bool:
        following = self.words[at + 1 + (self.words[at + 1] == "not")]
        if self.words[at] in ("do", "have") and following not in grammar.SUBJECT_PRONOUNS:
            return False
        return following in grammar.SUBJECT_PRONOUNS or (self.words[-2] == "?" and self.last is self.waiting)

    def _is_unknown_command(self, at: int) -> bool:
        word = self.words[at]
        valued = (
            at + 2 < len(self.tokens) and self.tokens[at + 1].kind is Kind.PATH and self.words[at + 2] in ("into", "to")
        )
        plain = word.isalpha() and word not in grammar.FUNCTION_WORDS and word not in grammar.FILLERS
        takes_object = self.words[at + 1] in _OBJECT_OPENERS - {"that", "this", "you"} or (
            self.words[at + 1] in ("up", "down", "out", "off") and self.words[at + 2] in DETERMINERS
        )
        return plain and (takes_object or valued) and not word.endswith(("s", "ly")) and not self._auxiliary_ahead(at)

    def _stands_as_verb(self, group: Predicate, boundary: _Boundary) -> bool:
        """Whether a bare word after a connector is a verb, and not a noun or an adjective."""
        form, link = group.form, boundary.link
        if form is None or (self.waiting and self.waiting is not boundary and not self._takes_object(group)):
            return link is Link.RELATIVE and form is not None and not form.base
        if link is Link.RELATIVE:
            return not form.gerund
        if form.gerund:
            following = VERB_FORMS.get(self.words[group.end])
            if following and following.past and not following.base and not self.words[group.end + 1].endswith("s"):
                return False  # "Training finished"
            return link is not Link.CONDITION and group.verb in KNOWN_VERBS and not self._auxiliary_ahead(group.end)
        if link in _PREPOSITION_LINKS or link is Link.CONDITION:
            return False
        names_record = group.end < len(self.tokens) and self.tokens[group.end].kind in (Kind.ID, Kind.NUMBER)
        in_apposition = names_record and self.words[boundary.opening] == "," and not self.words[group.end + 1].isalpha()
        if in_apposition and form.base and VERB_ACTS.get(form.lemma) not in NEEDS_REQUEST:
            return False  # "the invoice, visit V-8802"
        if (
            link in SOFT_LINKS
            and self.tokens[group.start].text.istitle()
            and self.tokens[group.start - 2].text.istitle()
            and not self._takes_object(group)
        ):
            return False  # "Dutch and Polish"
        if (
            link in SOFT_LINKS
            and self.words[group.start].endswith("ly")
            and self.words[boundary.opening - 2] in DETERMINERS
        ):
            return False  # "a short, friendly text"
        if names_record and form.base and form.lemma in RECORD_NOUNS and self._ends_record(group.end):
            return False  # "Order A-123"
        if self.words[group.end] in AUXILIARIES or self.words[group.end] in ("of", "'s"):
            return group.verb in ("get_rid", "take_care")
        if self._takes_object(group):
            return not (self.waiting and self.waiting is not boundary and form.participle and not form.base)
        if group.start == 0 and form.base and form.lemma in ("check", "confirm", "verify", "ensure"):
            return self.words[group.end] not in (":", "-") and not self._outcome_follows(group)
        if self._auxiliary_ahead(group.end) or self._outcome_follows(group):
            return False
        if link in SOFT_LINKS and self.clauses:
            return self._agrees_with_previous(group, form)
        return group.verb in KNOWN_VERBS or form.participle

    def _ends_record(self, at: int) -> bool:
        following = self.words[at + 1]
        form = VERB_FORMS.get(following)
        is_subject = (
            following in grammar.NEGATIONS or is_adverb(following) or bool(form and form.past and not form.participle)
        )
        return self.tokens[at].kind is Kind.ID or not following.isalpha() or is_subject

    def _takes_object(self, group: Predicate) -> bool:
        return self.words[group.end] in _OBJECT_OPENERS

    def _outcome_follows(self, group: Predicate) -> bool:
        """ "Build succeeded", "Tests: 8 passing", "Email sent": the first word is a noun."""
        following = VERB_FORMS.get(self.words[group.end])
        form = group.form
        if form is None or (form.past and not form.base):
            return False
        if self.words[group.end] == ":" or (form.third and self.words[group.end - 1][:-1] in NOUN_TOPICS):
            return True
        if self.words[group.end] in ("complete", "successful", "done") and not self.words[group.end + 1].isalpha():
            return True
        if not following or self.words[group.end + 1] in NOUN_TOPICS or self.words[group.end + 1][:-1] in NOUN_TOPICS:
            return False
        ends = not self.words[group.end + 1].isalpha() or self.words[group.end + 1] in grammar.FUNCTION_WORDS
        noun = self.words[group.end - 1] in NOUN_TOPICS
        return (following.past and not following.base and ends) or (noun and following.lemma in ("pass", "succeed"))

    def _agrees_with_previous(self, group: Predicate, form: VerbForm) -> bool:
        previous = next((each.predicate for each in reversed(self.clauses[-6:]) if each.predicate), None)
        if previous is None or previous.form is None:
            return group.verb in KNOWN_VERBS and not form.third
        if form.past and not form.base:
            groups = [each.predicate for each in self.clauses[-6:] if each.predicate]
            return any(each.past or (each.form and (each.form.past or each.form.participle)) for each in groups)
        if form.participle and not form.base:
            return previous.form.participle
        if form.third:
            return previous.form.third
        listed_noun = self.words[group.end - 1] in NOUN_TOPICS and previous.end < group.start - 1
        bare = self.tokens[min(group.end, len(self.tokens) - 1)].kind is Kind.PUNCT or group.end == len(self.tokens)
        return group.verb in KNOWN_VERBS and not (listed_noun and bare and form.lemma not in ("commit", "deploy"))

    def _auxiliary_ahead(self, start: int, through: str = "") -> bool:
        """Whether the stretch from here is a subject: its auxiliary comes before any other clause could start."""
        for at in range(start, min(start + _LOOKAHEAD, len(self.tokens))):
            word = self.words[at]
            if word in AUXILIARIES:
                return self.words[at - 1] != "to" and (word != "do" or self.words[at + 1] == "not")
            if at > start and (form := VERB_FORMS.get(word)) and form.past and not form.participle and not through:
                return self.words[at - 1] not in grammar.SUBJECT_PRONOUNS and at - start < 3  # "came", "went"
            if word and word in through:
                continue
            if (
                word in grammar.SUBJECT_PRONOUNS
                or word in ("it", "there", "nobody", "anyone", "someone")
                or CONNECTORS.at(self.words, at)
            ):
                return False
            if at > start and word in DETERMINERS and self.words[at - 1] not in PREPOSITIONS:
                return False
        return False

    def _purpose(self, at: int) -> Clause | None:
        form = VERB_FORMS.get(self.words[at + 1])
        group = read_predicate(self.words, at + 1) if (form and form.base) or self.words[at + 1] == "be" else None
        previous = self.clauses[-1].predicate if self.clauses else None
        if group and group.passive and previous and previous.verb in ("want", "need", "like", "love"):
            return None  # "I'd like it to be saved" is read as one clause
        if not group or not (self._takes_object(group) or group.passive or self.words[at + 1] not in NOUN_TOPICS):
            return None
        if group.end == len(self.tokens) or not (self._takes_object(group) or self.tokens[at + 1].text.islower()):
            return None
        if self.waiting and self.waiting.start < at:  # "the request to cancel it was sent"
            return Clause(at, (at, at), group, Link.RELATIVE) if self._auxiliary_ahead(group.end + 1) else None
        return Clause(self.last.opening if self.fresh and self.last else at, (at, at), group, Link.PURPOSE)

    def _with_auxiliary(self, at: int) -> Clause | None:
        group = read_predicate(self.words, at)
        if not group or (at and self.words[at - 1] in ("to", "the", "a")):
            return None
        if self.words[at] == "please" or group.mood in (Mood.COMMAND, Mood.OFFER):
            return Clause(at, (at, at), group, Link.MAIN)
        if self.words[at] == "do" and not group.auxiliary:
            return None
        return self._with_noun_subject(group)

    def _with_noun_subject(self, group: Predicate) -> Clause | None:
        boundary = self.waiting
        if self.last and self.last is not boundary and self._opens_own_clause(self.last, group):
            boundary = self.last
        if boundary:
            return Clause(boundary.opening, (boundary.start, group.start), group, boundary.link)
        previous = self.clauses[-1].predicate if self.clauses else None
        start = previous.end if previous else 0
        return Clause(start, (start, group.start), group, Link.COMPLEMENT) if start < group.start else None

    def _opens_own_clause(self, last: _Boundary, group: Predicate) -> bool:
        if self.waiting is None:
            return True
        return last.link is Link.RELATIVE and last.start < group.start

    def _after_noun(self, at: int, form: VerbForm) -> Clause | None:
        """A verb with no auxiliary after a plain subject: "the tests pass", "email sent"."""
        boundary = self.waiting or self.last
        previous = self.words[at - 1] if at else ""
        if not boundary and form.lemma in ("pass", "fail", "succeed", "compile") and not form.gerund:
            return self._checked_outcome(at)
        if form.base and self.tokens[at].text.istitle() and singular(self.words[at + 1]) in NOUN_TOPICS:
            return None  # "the Go tests"
        if not boundary or boundary.start >= at or previous in PREPOSITIONS or previous in ("'s", ","):
            return None
        if previous in DETERMINERS - {"all", "both", "this", "that", "each"} or form.gerund:
            return None
        if form.third and number_of(self.tokens[at - 1]) and "than" in self.words[max(at - 3, 0) : at]:
            return None
        outcome = form.lemma in OUTCOME_VERBS
        group = read_predicate(self.words, self._before_adverbs(at, boundary.start))
        if not group or group.start == boundary.start:
            return None
        if group.mood is None:
            past = (form.past or form.participle) and not (form.base and form.lemma not in ("set", "reset"))
            agrees = form.third or previous.endswith("s") or not previous or is_adverb(previous) or previous == "all"
            outcome |= form.third and not previous and at == boundary.start + 1  # "`parse` uses a regex"
            if not (past or (outcome and agrees) or (form.third and self._takes_object(group))):
                return None
            if self._auxiliary_ahead(at + 1, through=",") and not self._takes_object(group):
                return None
            if self.waiting is None and not outcome and boundary.link in _PREPOSITION_LINKS:
                return None
            if past and not outcome and self._describes_noun(group, boundary):
                return None
            group.passive = past and form.participle and not outcome and not self._object_follows(group)
        return self._with_noun_subject(group)

    def _checked_outcome(self, at: int) -> Clause | None:
        """ "I confirmed the tests pass"."""
        above = self.clauses[-1].predicate if self.clauses else None
        if not above or above.verb not in ("confirm", "verify", "check", "ensure", "make_sure", "show", "see"):
            return None
        group = read_predicate(self.words, self._before_adverbs(at, above.end))
        return self._with_noun_subject(group) if group and self.words[at - 1] not in DETERMINERS else None

    def _describes_noun(self, group: Predicate, boundary: _Boundary) -> bool:
        """ "Two checked bags", "a meeting titled X": the participle is no predicate."""
        if self.words[group.end - 1] in PREPOSITIONS and "_" not in group.verb:
            return True
        following = self.words[group.end]
        return following.isalpha() and following not in grammar.FUNCTION_WORDS and not is_adverb(following)

    def _object_follows(self, group: Predicate) -> bool:
        valued = group.end < len(self.tokens) and not self.words[group.end]
        return valued or self._takes_object(group)

    def _before_adverbs(self, at: int, limit: int) -> int:
        while at - 1 > limit and (is_adverb(self.words[at - 1]) or self.words[at - 1] in grammar.NEGATIONS):
            at -= 1
        return at

    def _after_condition(self, at: int, form: VerbForm) -> Clause | None:
        """The comma is often left out: "if it rains cancel the match", "in there add a note"."""
        after_condition = bool(self.clauses) and self.clauses[-1].link in (Link.CONDITION, Link.TIME)
        after_preamble = self.last is not None and self._is_preamble(self.last.start) and at - self.last.start < 8
        if not (form.base and (after_condition or after_preamble) and form.lemma in VERB_ACTS):
            return None
        group = read_predicate(self.words, at)
        previous = self.words[at - 1]
        names = (
            group is not None
            and group.end < len(self.tokens)
            and self.tokens[group.end].text.istitle()
            and form.lemma in VERB_TOPIC
        )
        if not group or not (self._takes_object(group) or names) or previous in DETERMINERS or previous in PREPOSITIONS:
            return None
        return Clause(at, (at, at), group, Link.MAIN)
