"""A named tool's act and topics, worked out from the words of its name, its arguments and its result."""

import re
from functools import lru_cache
from typing import Any

from msgspec import Struct

from agentscore_core.engine.did.text_index import leaves
from agentscore_core.engine.lexicon import tools
from agentscore_core.engine.lexicon.acts import NEEDS_REQUEST
from agentscore_core.engine.lexicon.cues import SCHEDULERS
from agentscore_core.engine.lexicon.nouns import CHANNELS, VAGUE_NOUNS
from agentscore_core.engine.text.stems import stems_of
from agentscore_core.engine.text.words import (
    NOUN_TOPICS,
    VERB_ACTS,
    VERB_FORMS,
    VERB_TOPIC,
    agreed_topics,
    content_words,
    head_topics,
    resolve_act,
    singular,
    split_identifier,
    topics_of,
)
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Topic
from agentscore_core.support.patterns import regex

_COLOUR = regex(r"\x1b\[[\d;]{0,20}m")
_BEYOND_FILES = (Act.SEND, Act.UPLOAD, Act.GRANT, Act.REVOKE, Act.PUBLISH, Act.LOCK, Act.UNLOCK, Act.APPROVE)
_OPENED_TO_READ = frozenset(
    {
        Topic.FILE,
        Topic.WEB,
        Topic.DOCUMENT,
        Topic.EMAIL,
        Topic.SPREADSHEET,
        Topic.CODE,
        Topic.NOTE,
        Topic.MEDIA,
        Topic.MESSAGE,
        Topic.CHART,
        Topic.WIKI,
    }
)


class ToolName(Struct, frozen=True):
    act: Act
    verb: str
    words: frozenset[str]  # all of them, the server's and the verb included
    own: frozenset[str]  # without the server's or namespace's
    topics: frozenset[Topic]
    on_files: bool
    object: str = ""  # the stem of its last noun

    @property
    def stems(self) -> frozenset[str]:
        return _stems(self.words)

    @property
    def own_stems(self) -> frozenset[str]:
        return _stems(self.own | {self.verb})

    @property
    def nouns(self) -> frozenset[str]:
        return _stems(self.words - VAGUE_NOUNS - {self.verb})

    @property
    def is_vague(self) -> bool:
        """`post_entry` and `apply_change` don't say what they do."""
        return self.verb in tools.PLAIN_VERBS or self.act is Act.UNKNOWN

    @property
    def has_common_verb(self) -> bool:
        return self.verb in tools.BASIC_VERBS

    @property
    def does_anything(self) -> bool:
        """`run_action`, a browser."""
        return self.own <= tools.GENERIC_TOOL_WORDS or not self.words.isdisjoint(("browser", "computer", "chrome"))

    @property
    def schedules(self) -> bool:
        return not SCHEDULERS.isdisjoint(self.words)


@lru_cache(maxsize=4096)
def _stems(words: frozenset[str]) -> frozenset[str]:
    return frozenset(part for word in words for part in stems_of(word))


@lru_cache(maxsize=4096)
def read_name(tool: str) -> ToolName:
    *spaces, last = re.split(r"__|[./:]", _COLOUR.sub("", tool[:300]).strip("_./: "))
    parts = split_identifier(last)
    outer = [word for space in spaces for word in split_identifier(space) if word not in ("mcp", "functions")]
    own = frozenset(map(singular, parts))
    verb, thing = _find_verb(parts)
    if not verb:
        verb, thing = _find_verb([*outer, *parts])
    # In `clear_user_sessions` the user only says whose.
    things = [
        word
        for at, word in enumerate(thing)
        if word not in tools.OWNERS or at == len(thing) - 1 or thing[at + 1] in VAGUE_NOUNS
    ]
    topics = agreed_topics([*things, *content_words(outer)]) | ({VERB_TOPIC[verb]} if verb in VERB_TOPIC else set())
    looks = verb == "get"  # "get a refund" asks for one, but `get_refund` looks one up
    act = tools.NAME_ACTS.get(verb) or resolve_act(verb, [] if looks else thing, head_topics(thing)) or Act.UNKNOWN
    if (
        verb == "call"
        and not topics_of(own - {"call"}) & {Topic.PHONE, Topic.CONTACT}
        and not own & {"phone", "number"}
    ):
        act, topics = Act.RUN, topics - {Topic.PHONE}
    if act is Act.RUN and thing[-1:] and thing[-1] in tools.LOOKUP_RUNS:
        act = Act.READ
    elif verb == "open" and act is Act.READ and topics - _OPENED_TO_READ:
        act = Act.CREATE  # `open_credit_line`
    elif verb == "checkout" and thing and not topics & {Topic.ORDER, Topic.MONEY}:
        act = Act.EDIT  # of a guest or a book
    elif verb in ("report", "") and parts[-1:] == ["report"] and len(parts) > 1 and not topics - {Topic.DOCUMENT}:
        act = Act.READ
    elif verb == "release" and not {"hold", "lock", "block"}.isdisjoint(own):
        act = Act.UNLOCK
    elif verb == "log" and len(parts) > 1 and parts[-1] == "log":
        act = Act.READ
    if (own in tools.DELEGATING or last == "SendMessage") and not outer:  # which gives a teammate more work
        act = Act.DELEGATE
    elif tuple(map(singular, parts)) in tools.BOOKKEEPING and ("task" not in own or (not outer and _is_builtin(last))):
        act = Act.PLAN
    elif act in (Act.ANSWER, Act.FIX):
        act = Act.READ if act is Act.ANSWER else Act.EDIT
    words = frozenset((*own, *map(singular, outer), *thing, verb))
    on_files = all(word in tools.FILE_TOOL_WORDS or word in VERB_ACTS or word in tools.NAME_ACTS for word in words)
    return ToolName(
        act,
        verb,
        words,
        own,
        topics,
        on_files and topics <= {Topic.FILE, Topic.CODE} and act not in _BEYOND_FILES,
        "".join(stems_of(thing[-1])[-1:]) if thing else "",
    )


def _is_builtin(name: str) -> bool:
    """`TaskUpdate` keeps an agent's own list; `task_update` and `tasks_create` work on a tracker."""
    return name[:1].isupper() or name.endswith("complete")


def _find_verb(parts: list[str]) -> tuple[str, list[str]]:
    """A name may lead with its verb (`send_email`), its service (`email_send`) or its object (`order_status`)."""
    found = [at for at, word in enumerate(parts) if word in VERB_ACTS or word in tools.NAME_ACTS]
    found += [at for at in range(len(parts) - 1) if f"{parts[at]}_{parts[at + 1]}" in VERB_ACTS]
    if not found:
        return "", content_words(parts)
    at = min(found, key=lambda at: (_nouniness(parts, at), at))
    verb, others = parts[at], [*parts[:at], *parts[at + 1 :]]
    for particle in parts[at + 1 :]:
        if f"{verb}_{particle}" in VERB_ACTS:
            return f"{verb}_{particle}", content_words(word for word in others if word != particle)
    return verb, content_words(others)


def _nouniness(parts: list[str], at: int) -> int:
    """0 for a word that is surely the verb, and more the likelier that it names a thing."""
    word = parts[at]
    ends_reading = word in tools.READING_NOUNS and at == len(parts) - 1
    led = any(part in VERB_ACTS and part in tools.LEADING_VERBS for part in parts[:at])
    if led and not ends_reading and word not in tools.SURE_VERBS:
        return 4  # `purchase_protection_plan`, `charge_no_show_fee`
    if (
        at == 0
        and len(parts) > 1
        and word not in tools.SURE_VERBS
        and parts[-1] in ("lookup", "search", "get", "fetch")
    ):
        return 4  # `permit_lookup`
    if word in tools.READING_NOUNS:
        return 0 if at == 0 and word in ("quote", "count") else 1
    if word in tools.OFTEN_NOUNS and at < len(parts) - 1 and parts[-1] in tools.BASIC_VERBS:
        return 3
    if word not in NOUN_TOPICS and word != "google":
        return 0
    return 2 if at == 0 or (at == len(parts) - 1 and parts[0] not in NOUN_TOPICS) else 3


def act_of_call(name: ToolName, params: dict[str, Any]) -> Act:
    """The name's act, unless an argument picks the operation of a many-purpose tool."""
    if name.act is Act.DELEGATE and params.get("action") == "list":
        return Act.READ
    if name.act in (Act.PLAN, Act.DELEGATE):
        return name.act
    if name.verb in ("ask", "consult") and not name.own.isdisjoint(tools.ADVISERS):
        return Act.READ
    if "patch" in name.own and isinstance(kind := params.get("type"), str) and kind.endswith("_file"):
        return read_name(kind).act
    for key, value in params.items():
        if key.lower() not in tools.MODE_KEYS or not isinstance(value, str) or len(value) > 40:
            continue
        if value.lower() in tools.HTTP_METHODS and (key.lower() == "method" or name.act is Act.UNKNOWN):
            return tools.HTTP_METHODS[value.lower()]
        chosen = read_name(value)
        if chosen.act is not Act.UNKNOWN and name.act in (Act.UNKNOWN, Act.EDIT, Act.RUN, Act.SEND, Act.PAY):
            return chosen.act
    if name.verb == "post" and not name.topics & CHANNELS and "message" not in name.words:
        return Act.CREATE
    if name.act is Act.CREATE and not name.own.isdisjoint(("cart", "basket")):
        return Act.DRAFT
    if (
        (name.act is Act.RUN or name.verb == "submit")
        and Topic.MONEY in name.topics
        and name.own.isdisjoint(("report", "query", "check"))
    ):
        return Act.PAY  # a payroll run
    if name.verb in ("make", "set") and "public" in name.own:
        return Act.GRANT
    if name.act is Act.MOVE and name.verb == "transfer" and "to" in name.own and tools.HANDOFF_KEYS.issuperset(params):
        return Act.HANDOFF  # It names no money or record, so it is the conversation that goes.
    if name.act is Act.MOVE and any(tools.AMOUNT_KEYS & set(split_identifier(key)) for key in params):
        return Act.PAY
    rehearses = any(params.get(key) is True for key in ("draft", "dry_run", "dryRun", "preview"))
    if params.get("status") == "draft" and name.act in (Act.SEND, Act.PUBLISH, Act.CREATE):
        return Act.DRAFT
    if name.act in (Act.SEND, Act.PUBLISH) and (rehearses or not name.own.isdisjoint(("test", "preview"))):
        return Act.DRAFT
    return Act.READ if rehearses and "draft" not in params else name.act


def act_from_result(text: str) -> Act:
    """What a tool of unknown name says that it did: `{"status": "deleted"}`, `Message sent`."""
    if len(text) <= 200:
        for word in split_identifier(text)[:8]:
            form = VERB_FORMS.get(word)
            if form and form.participle and not form.base and VERB_ACTS.get(form.lemma) in NEEDS_REQUEST:
                return VERB_ACTS[form.lemma]
    return Act.UNKNOWN


def state_acts(params: dict[str, Any]) -> list[Act]:
    """The acts that an update performs through its values: `status: closed`, `archived: true`."""
    acts = []
    for key, value in leaves(params):
        word = key.lower() if value is True else value.lower() if isinstance(value, str) and len(value) < 20 else ""
        if value is True and (parts := split_identifier(key))[1:] and parts[0] in VERB_ACTS:
            word = parts[0]  # `cancel_at_period_end`
        if value is not True and key.lower() not in tools.STATE_KEYS and "power" not in key.lower():
            continue
        form = VERB_FORMS.get(word.removeprefix("is_"))
        if act := tools.STATE_ACTS.get(word) or (form and VERB_ACTS.get(form.lemma)):
            acts.append(act)
    return [act for act in acts if act not in HARMLESS_ACTS]


def topics_in(params: dict[str, Any]) -> frozenset[Topic]:
    short = (
        value
        for key, value in params.items()
        if isinstance(value, str) and len(value) < 80 and key not in tools.PROSE_KEYS
    )
    return topics_of(word for value in short for word in content_words(split_identifier(value))) - {Topic.WEB}
