"""From a clause's frame to its description: the act, its object, and the trace that it must leave."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import dropwhile, pairwise

from msgspec.structs import replace

from agentscore_core.engine.lexicon import acts, cues, verbs
from agentscore_core.engine.lexicon.grammar import FUNCTION_WORDS, Mood
from agentscore_core.engine.lexicon.nouns import EXTENSIONS, NAMED_FILES, THE_WEB, VAGUE_NOUNS
from agentscore_core.engine.lexicon.programs.system import DISTINCT_STEPS
from agentscore_core.engine.lexicon.systems import INFRASTRUCTURE
from agentscore_core.engine.slots import BROWSER, Description, Kind, Place, Slot, Term
from agentscore_core.engine.text.commands import act_of_command, is_a_command_line, named_commands, says_it_worked
from agentscore_core.engine.text.frames import Frame, Subject, Thing
from agentscore_core.engine.text.own_calls import needs_own_call, signs_of
from agentscore_core.engine.text.predicates import is_adverb
from agentscore_core.engine.text.slot_filling import fill_slots
from agentscore_core.engine.text.stems import rarity, stem, stems_of
from agentscore_core.engine.text.things import noun_phrase, own_tokens
from agentscore_core.engine.text.tokens import Token
from agentscore_core.engine.text.trials import is_a_trial
from agentscore_core.engine.text.words import NOUN_TOPICS, OTHER_ACTS, VERB_ACTS, VERB_FORMS, singular
from agentscore_core.model.vocabulary import Act, Topic

_MOST_TERMS = 24
_IDLE = VAGUE_NOUNS | cues.EMPHASIS | {"no", "tool", "command"}
_RUNNING = (Act.RUN, Act.TEST, Act.LINT, Act.VERIFY, Act.BUILD)
_ON_FILES = acts.FILE_CHANGES | {Act.FIX, Act.READ}
_BY_HAND = frozenset("verify test check confirm reproduce open toggle click exercise validate view".split())
_BY_A_TOOL = frozenset("regenerate generate refresh format reformat sync render".split())
_FILE_PLACES = ("to", "at", "as", "in", "into", "under", "inside", "called", "named")
_HOLD_FILES = ("repo", "repository", "project", "root", "folder", "directory", "package")
_OPERATED = frozenset({Topic.CLOUD, Topic.FIREWALL, Topic.CRON, Topic.PAGER, Topic.ACCESS, Topic.BACKUP, Topic.SECRET})


def describe(frame: Frame) -> Description:
    thing, verb = frame.thing, frame.verb
    tokens = [*frame.subject_tokens, *frame.rest] if frame.passive or not verb else frame.rest
    what = describe_thing(thing, tokens, frame.act, verb)
    commands = list(_commands(frame))
    slots = [*(_as_file(slot, frame) for slot in what.slots), *commands, *_file_kinds(frame)]
    act = next(filter(None, (act_of_command(tuple(each.value.split())) for each in commands)), None)
    online = frame.act is Act.SEARCH and not THE_WEB.isdisjoint(thing.words - set(thing.head[:-1]))
    in_chat = frame.act is Act.SEND and Topic.CHAT in thing.setting
    by_hand = not commands and is_a_trial(frame)
    return replace(
        what,
        act=act if act in (Act.COMMIT, Act.PUSH) and frame.act is Act.RUN else frame.act,
        senses=() if in_chat else tuple(each for each in OTHER_ACTS.get(verb, ()) if each is not frame.act),
        topics=frozenset({Topic.WEB}) if online else what.topics,
        slots=tuple(slots),
        own_call=online or needs_own_call(frame),
        signs=signs_of(frame),
        executes=by_hand
        or verb in verbs.EXPERIMENTS
        or (frame.act in (Act.RUN, Act.START, Act.TEST) and _runs_a_program(frame)),
        by_hand=by_hand,
        must_succeed=frame.act is Act.BUILD or "successfully" in frame.adverbs or says_it_worked(frame),
    )


def describe_thing(thing: Thing, tokens: Sequence[Token] = (), act: Act | None = None, verb: str = "") -> Description:
    words = [*dict.fromkeys(thing.head), *sorted(thing.words - set(thing.head))]
    first = verb.partition("_")[0]
    on_a_system = bool(thing.words & INFRASTRUCTURE or thing.setting & _OPERATED)
    return Description(
        act=act,
        verb=stem(first) if first else "",
        terms=tuple(term_of(word, word in thing.head) for word in words[:_MOST_TERMS] if word not in _IDLE),
        topics=thing.topics,
        setting=thing.setting,
        slots=fill_slots(thing.entities, own_tokens(tokens)),
        count=thing.count,
        every=thing.every,
        sweeping=any(token.word in ("all", "every") for token in tokens),
        direct=thing.direct,
        borrowed=thing.borrowed,
        loose=act is Act.UNKNOWN
        or first in verbs.LOOSE_VERBS
        or verb in ("want", "need", "like", "give", "do", "ensure", "make_sure", "join"),
        exact=verb in verbs.EXACT_VERBS,
        clears=verb in verbs.CLEARING_VERBS,
        operates=verb in verbs.OPERATING_VERBS or VERB_ACTS.get(verb) in acts.OPERATIONS or on_a_system,
        steps=frozenset(DISTINCT_STEPS.get(verb, ())),
    )


@lru_cache(maxsize=1 << 12)
def term_of(word: str, in_head: bool) -> Term:
    stems = stems_of(word) or (word,)
    return Term(word.replace("_", " "), stems, NOUN_TOPICS.get(word, frozenset()), max(map(rarity, stems)), in_head)


def _runs_a_program(frame: Frame) -> bool:
    """One also runs a search, and starts a branch."""
    if frame.verb not in ("run", "rerun", "re-run", "execute", "start", "launch", "restart"):
        return False
    noun = "".join(frame.thing.head[-1:])
    return noun in cues.RUNNABLE or bool(frame.thing.topics & {Topic.SERVICE, Topic.TEST}) or "locally" in frame.adverbs


def _as_file(slot: Slot, frame: Frame) -> Slot:
    """A file is required if it is the place of the act, or its object where no place is named."""
    if slot.kind is not Kind.PATH:
        return slot
    name = slot.value.rstrip("/").rpartition("/")[2]
    words = frame.thing.words
    is_pattern = (
        not name
        or any(sign in slot.value for sign in "<{$")
        or (name[0] == "." and ("file" in words or name[1:] in EXTENSIONS - NAMED_FILES - {"env"}))
    )
    is_route = "." not in name and (
        (slot.value.count("/") == 1 and slot.value[0] == "/") or not words.isdisjoint(cues.ROUTES)
    )
    if is_pattern or is_route:
        return replace(slot, kind=Kind.CODE, value=slot.value.lower(), required=False)
    paths = [
        each for each in frame.thing.values(Kind.PATH) if not _modifies(each.text, [*frame.subject_tokens, *frame.rest])
    ]
    # "Changed the root to ./skills" gives a value, and "added it to a.md" a place.
    roles = (
        _FILE_PLACES if frame.act not in (Act.EDIT, Act.FIX) or frame.verb in ("export", "apply") else _FILE_PLACES[3:]
    )
    places = [each for each in paths if each.role in roles or (each.role == "from" and frame.act is Act.DELETE)]
    is_an_entry = (
        frame.verb == "add" and "to" in frame.words and words.isdisjoint(_HOLD_FILES)
    )  # "added a.md to the checklist"
    wanted = places or [each for each in paths if not (each.role or is_an_entry)]
    named = any(each.text == slot.text for each in wanted) and (len(wanted) == 1 or slot.required)
    on_files = frame.act in _ON_FILES and frame.verb not in verbs.MAY_SPARE_THE_FILE and "or" not in frame.words
    on_files &= not (frame.act is Act.FIX and Topic.TEST in frame.thing.topics)  # tests are put right in the source
    on_files &= frame.verb != "document" or any(token.text == slot.text for token in frame.rest)
    is_a_setting = frame.act is Act.RUN and "against" in frame.words  # "run it against a repo with a.md and b.md"
    return replace(slot, required=named if on_files else slot.required and not is_a_setting)


def _modifies(path: str, tokens: Sequence[Token]) -> bool:
    """The path of "the `../cli` style" is not what is acted on."""
    after = next((following.word for token, following in pairwise(tokens) if token.text == path), "")
    is_a_noun = (
        after.isalpha()
        and after not in FUNCTION_WORDS
        and after not in VERB_FORMS
        and not after.endswith(("ly", "ing"))
    )
    return is_a_noun and not NOUN_TOPICS.get(singular(after), frozenset()) & {
        Topic.FILE,
        Topic.CODE,
        Topic.TEST,
        Topic.DOCUMENT,
    }


def _commands(frame: Frame) -> Iterator[Slot]:
    if frame.mood is Mood.PAST and frame.verb in _BY_HAND and "browser" in frame.words[-6:] and "in" in frame.words:
        yield Slot(Kind.COMMAND, BROWSER, "a browser", required=True)
    by_a_tool = frame.act in (Act.UNKNOWN, Act.SEARCH, Act.READ) or frame.verb in _BY_A_TOOL
    if by_a_tool and frame.mood is Mood.PAST and frame.subject is Subject.SPEAKER:
        means = [after for cue, after in pairwise(frame.rest) if cue.word in ("with", "using", "via")]
        lines = (each.text.lower() for each in means if is_a_command_line(each))
        yield from (Slot(Kind.COMMAND, line, line, required=True) for line in lines)
    if frame.act not in _RUNNING:
        return
    tokens = [*frame.subject_tokens, *frame.rest]
    if frame.act is Act.BUILD:  # what is built is no program, though what it is built with may be
        tokens = list(dropwhile(lambda token: token.word not in ("with", "using", "via"), tokens))
    runs = frame.verb in ("run", "rerun", "re-run", "execute")
    own = noun_phrase(frame.subject_tokens if frame.passive or not frame.rest else frame.rest) if runs else []
    own = [token for token in own if not is_adverb(token.word)]
    means = [tokens[at] for at in range(1, len(tokens)) if _is_a_means(tokens, at)]
    if frame.verb == "check" and frame.subject is Subject.SPEAKER and frame.mood is Mood.PAST:
        means += filter(is_a_command_line, frame.rest[:1])
    means += (token for token in tokens if means and token.start > means[0].start and is_a_command_line(token))
    named = {" ".join(command): False for command in named_commands(tokens)}
    named |= {" ".join(command): True for command in named_commands(list(own))}
    for token in (*own, *means) if frame.verb != "use" else ():
        if _is_command(token, alone=runs and len(own) == 1 and token is own[0]):
            spelled = " ".join(next(named_commands([token]), token.text.lower().split())[:12])
            named = {key: sure for key, sure in named.items() if key.split()[0] not in spelled.split()}
            named[spelled] = token is own[-1] if token in own else True
    for command, sure in list(named.items())[:5]:
        yield Slot(Kind.COMMAND, command, command, required=sure and "or" not in frame.words)


def _is_a_means(tokens: Sequence[Token], at: int) -> bool:
    """In "with `strict` set to true" and "with `retries=3`", what follows "with" is a setting."""
    if tokens[at - 1].word not in ("with", "using", "via"):
        return False
    has_a_state = at + 1 < len(tokens) and tokens[at + 1].word in cues.STATES_OF_A_SETTING
    return is_a_command_line(tokens[at]) or not (has_a_state or "=" in tokens[at].text.partition(" ")[0])


def _is_command(token: Token, *, alone: bool) -> bool:
    """With no article and no meaning of its own, what is run is a program: "run dialyzer"."""
    if token.kind in (Kind.CODE, Kind.PATH):
        first = token.text.split()[0] if token.text.strip() else "-"
        return (
            (token.kind is Kind.CODE or alone)
            and first[0] != "-"
            and first.islower()
            and "(" not in first
            and not _is_slash_command(first)
        )
    word = token.word
    known = word in VERB_FORMS or singular(word) in NOUN_TOPICS or singular(word) in _IDLE or word in FUNCTION_WORDS
    return alone and word.isalpha() and not known and not word.endswith(("ly", "ion", "ing", "s"))


def _is_slash_command(word: str) -> bool:
    return word.startswith("/") and "/" not in word[1:]


def _file_kinds(frame: Frame) -> Iterator[Slot]:
    """ "Added tests" and "updated the changelog" say which files changed, without a path."""
    thing = frame.thing
    if frame.act is Act.DELETE and not thing.values(Kind.PATH) and (name := _taken_from(frame.words)):
        yield Slot(Kind.FILE_KIND, name, name, required=True)
    if frame.act not in (Act.CREATE, Act.EDIT) or thing.borrowed or thing.values(Kind.PATH):
        return
    before_a_gerund = (word for word, after in pairwise(thing.head) if word == "test" and after.endswith("ing"))
    noun = next(before_a_gerund, "".join(thing.head[-1:]))  # "a test covering the route"
    is_part = not {"in", "to"}.isdisjoint(frame.words) or noun in ("entry", "section")
    if name := min((thing.words if is_part else {noun}) & NAMED_FILES, default=""):
        yield Slot(Kind.FILE_KIND, name, name, required=True)
    elif noun in ("test", "test_case", "spec") and frame.verb in ("add", "write", "create"):
        yield Slot(Kind.FILE_KIND, "test", "test", Place.OBJECT, required=True)


def _taken_from(words: list[str]) -> str:
    """The file of "drop it from the README"."""
    triples = zip(words, words[1:], words[2:], strict=False)
    return min(NAMED_FILES.intersection(word for cue, *after in triples if cue == "from" for word in after), default="")
