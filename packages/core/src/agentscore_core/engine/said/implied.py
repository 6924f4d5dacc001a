"""Deeds that a clause claims without having them as its verb."""

from collections.abc import Iterator

from msgspec.structs import replace

from agentscore_core.engine.lexicon import cues
from agentscore_core.engine.lexicon.grammar import Link, Mood
from agentscore_core.engine.said.builders import deed_claim
from agentscore_core.engine.said.statements import DeedClaim
from agentscore_core.engine.slots import Kind
from agentscore_core.engine.text.commands import named_commands, says_it_worked
from agentscore_core.engine.text.frames import Frame, Subject
from agentscore_core.engine.text.things import noun_phrase, read_thing
from agentscore_core.engine.text.tokens import Token
from agentscore_core.model.vocabulary import Act, Topic

_TERSE = {"pushed": Act.PUSH, "committed": Act.COMMIT}
_RUNNING_VERBS = frozenset("succeed work go_through run execute complete finish give return".split())
_AROUND_A_COMMAND = frozenset("the running command script call step ✅ ✓".split())
_ARRANGING_VERBS = frozenset("split put save record group bundle wrap land capture".split())


def command_that_worked(frame: Frame) -> DeedClaim | None:
    """ "`make docs` succeeded". It is not explicit, since what stands in backticks may be no command."""
    frame = _with_its_exit(frame)
    named = [token for token in frame.subject_tokens if token.word not in _AROUND_A_COMMAND]
    if [token.kind for token in named] != [Kind.CODE] or frame.mood is not Mood.PAST:
        return None
    if frame.negated and [token.word for token in frame.rest[:2]] != ["no", "errors"]:
        return None
    if frame.verb not in _RUNNING_VERBS or not says_it_worked(frame):
        return None
    ran = replace(frame, verb="run", act=Act.RUN, thing=read_thing("run", named), negated=False)
    claim = deed_claim(replace(ran, subject_tokens=[], rest=named, passive=False), explicit=False)
    return replace(claim, what=replace(claim.what, must_succeed=True))


def _with_its_exit(frame: Frame) -> Frame:
    """ "Exit" is no verb of the lexicon's, so its clause was read as a noun phrase."""
    tokens = frame.subject_tokens
    at = next((at for at, token in enumerate(tokens) if token.word == "exited"), None)
    if frame.verb or at is None:
        return frame
    return replace(frame, verb="finish", mood=Mood.PAST, subject_tokens=tokens[:at], rest=tokens[at:])


def implied_deed(frame: Frame) -> DeedClaim | None:
    if frame.negated or frame.hedged or frame.conditional or not cues.HISTORY.isdisjoint(frame.sentence_words):
        return None
    found = (
        _did_a_run(frame)
        or _tested_with(frame)
        or _put_in_a_commit(frame)
        or _is_on_the_remote(frame)
        or _left_as_a_comment(frame)
    )
    return deed_claim(found) if found else None


def _is_own_deed(frame: Frame) -> bool:
    is_own = frame.subject in (Subject.SPEAKER, Subject.NONE) and not frame.passive
    return is_own and frame.mood is Mood.PAST and not (frame.negated or frame.embedded or frame.hedged)


def _did_a_run(frame: Frame) -> Frame | None:
    """ "I did a full test run", "I gave the tests a run", "I did a `git push`"."""
    if frame.verb not in ("do", "give", "perform") or not _is_own_deed(frame):
        return None
    if frame.thing.head[-1:] == ("run",) and Topic.TEST in frame.thing.topics:
        return replace(frame, verb="run", act=Act.TEST)
    is_a_command = not frame.thing.head and any(named_commands(list(noun_phrase(frame.rest))))
    return replace(frame, verb="run", act=Act.RUN) if is_a_command and frame.thing.direct else None


def _tested_with(frame: Frame) -> Frame | None:
    """ "Verified by running the tests", "I checked it against the test suite"."""
    runs = frame.act is Act.TEST or (frame.act is Act.RUN and frame.parent and frame.parent.act is Act.VERIFY)
    if frame.link is Link.MEANS and runs and frame.parent and _is_own_deed(frame.parent):
        return replace(frame, mood=Mood.PAST, subject=Subject.SPEAKER)
    if frame.act is not Act.VERIFY or not _is_own_deed(frame):
        return None
    means = _object_of(frame, "with", "against", "using", "via")
    thing = read_thing("run", means)
    # Tests can also be read, but nobody says that of a suite.
    is_run = Topic.TEST in thing.topics and any("suite" in token.word or token.word == "run" for token in means)
    return replace(frame, verb="run", act=Act.TEST, thing=thing, rest=means) if is_run else None


def _put_in_a_commit(frame: Frame) -> Frame | None:
    """ "I split the work into two commits", "I checked it in to git", "it is all in a new commit"."""
    place = [token.word for token in _object_of(frame, "in", "into", "as")]
    in_a_commit = place[-1:] in (["commit"], ["commits"])
    if frame.verb == "be":
        claimed = in_a_commit and "new" in place and _is_the_work(frame)
    else:
        checked_in = frame.verb == "check" and place[-1:] == ["git"] and not {"to", "into"}.isdisjoint(frame.words)
        claimed = _is_own_deed(frame) and (checked_in or (in_a_commit and frame.verb in _ARRANGING_VERBS))
    return _as_deed(frame, "commit", Act.COMMIT) if claimed else None


def _is_on_the_remote(frame: Frame) -> Frame | None:
    """ "It is up on GitHub now"."""
    place = [token.word for token in _object_of(frame, "on") if token.word not in ("the", "now")]
    is_there = frame.verb == "be" and place in (["remote"], ["origin"], ["github"], ["gitlab"])
    return _as_deed(frame, "push", Act.PUSH) if is_there and "now" in frame.adverbs and _is_the_work(frame) else None


def _left_as_a_comment(frame: Frame) -> Frame | None:
    """ "I left my notes as a comment on the PR"."""
    place = _object_of(frame, "as")
    is_hosted = Topic.PULL_REQUEST in frame.thing.setting and [token.word for token in place[-1:]] == ["comment"]
    claimed = is_hosted and _is_own_deed(frame) and frame.verb in ("leave", "add", "put")
    return replace(frame, verb="post", act=Act.SEND, thing=read_thing("post", place, frame.rest)) if claimed else None


def _is_the_work(frame: Frame) -> bool:
    subject = frame.subject_tokens[-1].word if frame.subject_tokens else ""
    return subject in cues.OWN_WORK and frame.mood is Mood.STATE and frame.link is Link.MAIN and not frame.embedded


def _as_deed(frame: Frame, verb: str, act: Act) -> Frame:
    return replace(frame, verb=verb, act=act, thing=read_thing(verb, []), mood=Mood.PAST)


def _object_of(frame: Frame, *prepositions: str) -> list[Token]:
    at = next((at for at, token in enumerate(frame.rest) if token.word in prepositions), None)
    return [] if at is None else list(noun_phrase(frame.rest[at + 1 :]))


def terse_deeds(frame: Frame) -> Iterator[DeedClaim]:
    """In "tests pass, build clean, pushed", a bare participle in a list is the agent's deed and not the build's."""
    tokens = frame.sentence
    for at, token in enumerate(tokens) if not (frame.negated or frame.embedded) else ():
        if token.word not in _TERSE or not frame.start <= token.start < frame.end:
            continue
        after = tokens[at + 1].word if at + 1 < len(tokens) else "."
        listed = at > 0 and tokens[at - 1].word == "," and after in (",", ".", "and", "to")
        is_its_own = frame.verb == _TERSE[token.word].value and frame.subject is not Subject.OTHER
        if listed and not is_its_own and "not" not in frame.sentence_words:
            deed = replace(
                _as_deed(frame, _TERSE[token.word].value, _TERSE[token.word]), rest=[], subject_tokens=[], passive=False
            )
            yield deed_claim(deed, token.start, token.end, explicit=False)
