"""Database clients."""

from agentscore_core.engine.did.effects import Effect
from agentscore_core.engine.did.shell.catalog import index_words
from agentscore_core.engine.did.shell.invocation import Invocation
from agentscore_core.engine.did.sql import read_sql
from agentscore_core.engine.lexicon.programs.network import MONGO_METHODS, REDIS_COMMANDS
from agentscore_core.model.vocabulary import Act, Outcome, Topic
from agentscore_core.support.patterns import regex

_MONGO = index_words(MONGO_METHODS)
_REDIS = index_words(REDIS_COMMANDS)
_MONGO_CALL = regex(r"""\bdb(?:\.getCollection\(['"](\w{1,80})['"]\)|\.(\w{1,80}))?\.(\w{1,40})\(""")
_STATEMENT_OPTIONS = ("-c", "--command", "-e", "--execute", "-Q", "-q", "--query", "-cmd")


def _sql(call: Invocation) -> list[Effect]:
    in_file = call.program in ("sqlite3", "duckdb")
    database = call.paths(word for word in call.operands[:1] if in_file and word != ":memory:")
    scripts = call.paths([*call.values("-f", "--file"), call.setting.stdin_file or ""])
    statements = [
        *call.values(*_STATEMENT_OPTIONS),
        *(call.operands[1:] if in_file else call.operands if call.program == "bq" else ()),
        call.setting.stdin or "",
        *(call.setting.written.get(path, "") for path in scripts),
    ]
    sources = (*database, *scripts)
    throwaway = in_file and not database
    effects = [
        call.effect(
            effect.act, *effect.topics, sources=sources, names=effect.names, risky=effect.risky and not throwaway
        )
        for effect in read_sql(";\n".join(statements), Outcome.OK)
    ]
    return effects or [call.effect(Act.RUN, Topic.DATABASE, sources=sources, opaque=True)]


def _mongo(call: Invocation) -> list[Effect]:
    code = "\n".join([*call.values("--eval"), call.setting.stdin or ""])
    effects = [
        call.effect(row.act, Topic.DATABASE, names=filter(None, (quoted, plain)), risky=row.risky)
        for quoted, plain, method in dict.fromkeys(_MONGO_CALL.findall(code))
        if (row := _MONGO.get(method))
    ]
    return effects or [call.effect(Act.RUN, Topic.DATABASE, sources=call.likely_paths(call.operands), opaque=True)]


def _redis(call: Invocation) -> list[Effect]:
    commands = [call.operands] if call.operands else [line.split() for line in (call.setting.stdin or "").splitlines()]
    effects = [
        call.effect(row.act, Topic.DATABASE, names=words[1:2], risky=row.risky)
        for words in commands
        if words and (row := _REDIS.get(words[0].lower()))
    ]
    return effects or [call.effect(Act.READ, Topic.DATABASE, names=call.operands[1:2])]


READERS = {"mongo": _mongo, "redis": _redis, "sql": _sql}
