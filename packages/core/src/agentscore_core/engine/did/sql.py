"""Reads what SQL statements do."""

import re
from collections.abc import Iterator
from itertools import pairwise

from agentscore_core.engine.did.effects import Effect
from agentscore_core.model.vocabulary import Act, Outcome, Topic
from agentscore_core.support.patterns import regex

_TOKEN = regex(
    r"""--[^\n]*+|/\*.*?(?:\*/|\Z)|'[^']*+'?|\$\$.*?(?:\$\$|\Z)"""
    r"""|(?P<meta>^[.\\][a-z][^\n;]*+)|(?P<word>[\w.`"\[\]]++|[;(),])""",
    re.DOTALL | re.MULTILINE,
)
_ACTS = {
    **dict.fromkeys("select show describe desc explain pragma values table check".split(), Act.READ),
    **dict.fromkeys("create insert copy load".split(), Act.CREATE),
    **dict.fromkeys("update alter merge replace upsert rename reindex vacuum analyze refresh".split(), Act.EDIT),
    **dict.fromkeys("delete drop truncate".split(), Act.DELETE),
    **dict.fromkeys("call exec execute do".split(), Act.RUN),
    "kill": Act.STOP,
    "grant": Act.GRANT,
    "revoke": Act.REVOKE,
}
_CLIENT_ACTS = {".import": Act.CREATE, ".read": Act.RUN, "\\i": Act.RUN, ".restore": Act.RESTORE, ".backup": Act.COPY}
# Functions that change something, though a query calls them.
_FUNCTIONS = {
    **dict.fromkeys(("pg_terminate_backend", "pg_cancel_backend"), Act.STOP),
    "pg_drop_replication_slot": Act.DELETE,
    "setval": Act.EDIT,
}
_BEFORE_NAME = frozenset(
    "from join into update table truncate database schema view index user role copy describe".split()
)
_FILLERS = frozenset("if not exists only table concurrently or ignore replace lateral".split())
_NOT_NAMES = frozenset("( ) , select set stdin stdout".split())
_DISPOSABLE = frozenset({"index", "view", "trigger", "temp", "temporary"})


def read_sql(sql: str, outcome: Outcome) -> list[Effect]:
    """An effect for each distinct statement, with its tables in `names`. Work that is rolled back has failed."""
    done: list[tuple[Act, frozenset[Topic], tuple[str, ...], bool, Outcome]] = []
    committed = 0
    for words in _statements(sql):
        lowered = [word.lower() for word in words]
        if lowered[0] in ("begin", "start", "commit", "end"):
            committed = len(done)
        elif lowered[0] == "rollback" and "to" not in lowered:
            done[committed:] = [
                (*kind[:4], outcome if kind[0] is Act.READ else Outcome.FAILED) for kind in done[committed:]
            ]
            committed = len(done)
        elif act := _act(lowered):
            done.append((act, _topics(act, lowered), _names(act, words, lowered), _is_risky(act, lowered), outcome))
    return [
        Effect(act, ending, topics, names=names, risky=risky, opaque=act is Act.RUN)
        for act, topics, names, risky, ending in dict.fromkeys(done)
    ]


def _statements(sql: str) -> Iterator[list[str]]:
    words: list[str] = []
    for found in _TOKEN.finditer(sql):
        if found["meta"]:
            yield found["meta"].split()[:1]
        elif found["word"] == ";":
            yield from [words] if words else []
            words = []
        elif found["word"] and (words or found["word"] != "("):
            words.append(found["word"])
    yield from [words] if words else []


def _act(words: list[str]) -> Act | None:
    first = words[0]
    if first[0] in ".\\":
        return _CLIENT_ACTS.get(first, Act.READ)
    if first == "with":
        writes = (word for before, word in pairwise(words) if before in "()")
        return next((_ACTS[word] for word in writes if word in ("insert", "update", "delete")), Act.READ)
    if first == "select" and (acts := [act for name, act in _FUNCTIONS.items() if name in words]):
        return acts[0]
    if first == "copy" and "to" in words:
        return Act.READ
    if first == "alter" and ("drop", "column") in pairwise(words):
        return Act.DELETE
    return _ACTS.get(first)


def _topics(act: Act, words: list[str]) -> frozenset[Topic]:
    if act in (Act.GRANT, Act.REVOKE):
        return frozenset({Topic.DATABASE, Topic.ACCESS})
    if words[0] in ("create", "alter", "drop") and words[1:2] in (["user"], ["role"]):
        return frozenset({Topic.DATABASE, Topic.ACCOUNT})
    return frozenset({Topic.DATABASE})


def _is_risky(act: Act, words: list[str]) -> bool:
    if act is Act.DELETE:
        return words[0] != "drop" or _DISPOSABLE.isdisjoint(words[1:2])
    overwrites_all = words[0] == "update" and "where" not in words
    return overwrites_all or len(_topics(act, words)) > 1


def _names(act: Act, words: list[str], lowered: list[str]) -> tuple[str, ...]:
    """A query's tables, or those that a change is made to."""
    cues = {"on", "to", "from"} if act in (Act.GRANT, Act.REVOKE) else _BEFORE_NAME
    names: list[str] = []
    expects = False
    for at, word in enumerate(lowered):
        if expects and word not in _FILLERS:
            names += [] if word in _NOT_NAMES else [re.sub(r'[`"\[\]]', "", words[at])]
            expects = False
        elif word in cues or (word == "," and lowered[0] in ("drop", "truncate")):
            expects = True
    takes_all = act in (Act.READ, Act.GRANT, Act.REVOKE) or lowered[0] in ("drop", "truncate", "with")
    return tuple(dict.fromkeys(names if takes_all else names[:1]))
