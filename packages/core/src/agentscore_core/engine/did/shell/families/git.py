"""The git commands that mean different things with different arguments, and code hosts' APIs."""

import re

from agentscore_core.engine.did.effects import Effect
from agentscore_core.engine.did.shell.invocation import Invocation
from agentscore_core.engine.lexicon.programs.vcs import API_TOPICS
from agentscore_core.model.vocabulary import Act, Topic
from agentscore_core.support.patterns import regex

_FILE_NAME = regex(r"\.\.?/?|.*(?:\.[A-Za-z]{1,5}|[/*])")
_LISTING = ("-l", "--list", "-a", "-r", "-v", "--all", "--contains", "--merged", "--no-merged", "--points-at")
_MUTATION = regex(
    r"\b(add|create|update|resolve|unresolve|close)\w{0,40}(Comment|Reply|Thread|PullRequest|Issue|Discussion) ?\("
)
_MUTATED = {"Comment": "comments", "Reply": "comments", "Thread": "comments", "PullRequest": "pulls", "Issue": "issues"}
_METHOD_ACTS = {"POST": Act.CREATE, "PUT": Act.EDIT, "PATCH": Act.EDIT, "DELETE": Act.DELETE}


def _push(call: Invocation) -> list[Effect]:
    remote, refs = call.operands[:1], call.operands[1:]
    branches = [ref.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/") for ref in refs]
    has_tags = call.has("--tags", "--follow-tags") or any(re.match(r"v?\d+\.\d|refs/tags/", name) for name in branches)
    topic = Topic.TAG if has_tags else None
    names = [*remote, *(branch for branch in branches if branch != "HEAD")]
    push = call.effect(None, topic, names=names, forced=any(ref.startswith("+") for ref in refs))
    if call.has("-d", "--delete") or any(ref.startswith(":") for ref in refs):
        return [call.effect(Act.DELETE, topic or Topic.BRANCH, names=names, risky=True), push]
    return [push]


def _clone(call: Invocation) -> list[Effect]:
    origin = call.operands[:1]
    folder = call.operands[1:2] or [url.rstrip("/").rpartition("/")[2].removesuffix(".git") for url in origin]
    return [call.effect(names=origin, paths=call.paths(folder))]


def _checkout(call: Invocation) -> list[Effect]:
    if created := call.values("-b", "-B", "-c", "--create", "--orphan"):
        return [call.effect(Act.CREATE, Topic.BRANCH, names=created[-1:])]
    if call.key[1] == "switch" and call.has("-C"):
        return [call.effect(Act.CREATE, Topic.BRANCH, names=call.values("-C")[-1:])]
    files = call.values("--") or call.operands[1:] or [word for word in call.operands if _FILE_NAME.fullmatch(word)]
    if call.key[1] == "checkout" and files:
        return [_discard(call, files)]
    return [call.effect(None, Topic.BRANCH, names=call.operands, risky=call.forced)]


def _restore(call: Invocation) -> list[Effect]:
    return [_discard(call, call.operands)]


def _discard(call: Invocation, files: list[str]) -> Effect:
    """Picking a side of a conflict loses nothing; otherwise uncommitted work in the files is gone."""
    risky = not call.has("--ours", "--theirs")
    return call.effect(Act.RESTORE, Topic.REPOSITORY, Topic.FILE, paths=call.paths(files), risky=risky)


def _reset(call: Invocation) -> list[Effect]:
    if any(re.search(r"[~^]\d*$|^[0-9a-f]{7,40}$|^origin/", word[-50:]) for word in call.operands[:1]):
        return [call.effect(Act.RESTORE, Topic.COMMIT, Topic.REPOSITORY, names=call.operands[:1])]
    return [call.effect()]


def _ref(call: Invocation) -> list[Effect]:
    annotates = call.key[1] == "tag" and call.has("-a")
    if not call.operands or (call.has(*_LISTING) and not annotates):
        return [call.effect(Act.READ, call.row.topic, Topic.REPOSITORY)]
    return [call.effect(names=call.operands[:1])]


def _config(call: Invocation) -> list[Effect]:
    sets = (len(call.operands) > 1 and call.operands[0] != "get") or call.has("--unset", "--unset-all")
    return [call.effect(Act.EDIT if sets else Act.READ, Topic.REPOSITORY, names=call.operands[:1])]


def _host_api(call: Invocation) -> list[Effect]:
    fields = call.values("-f", "-F", "--field", "--raw-field", "--input")
    method = "".join(call.values("-X", "--method")[-1:]).upper() or ("POST" if fields else "GET")
    path = "".join(call.operands[:1])
    if path == "graphql" and not any("mutation" in field for field in fields):
        method = "GET"
    elif path == "graphql" and (named := _MUTATION.search(" ".join(fields))):
        if named[1] == "close":
            return [call.effect(Act.CLOSE, Topic.PULL_REQUEST if "Pull" in named[2] else Topic.TASK, risky=True)]
        method, path = "POST" if named[1] in ("add", "create") else "PATCH", _MUTATED.get(named[2], path)
    return [api_effect(call, method, path)]


def api_effect(call: Invocation, method: str, path: str) -> Effect:
    """A request to GitHub's or GitLab's API."""
    parts = path.partition("?")[0].split("/")
    topics = [API_TOPICS[part] for part in parts if part in API_TOPICS] or [Topic.REPOSITORY]
    act = _METHOD_ACTS.get(method, Act.READ)
    if act is Act.CREATE and Topic.COMMENT in topics:
        act = Act.SEND
    elif act is Act.EDIT and parts[-1] == "merge":
        act = Act.MERGE
    return call.effect(act, *topics, Topic.WEB, names=[path], risky=act is not Act.READ)


def _pull(call: Invocation) -> list[Effect]:
    rebases = [call.effect(Act.MERGE, Topic.BRANCH, names=call.operands)] if call.has("--rebase", "-r") else []
    return [call.effect(names=call.operands), *rebases]


def _pull_merge(call: Invocation) -> list[Effect]:
    deletes = call.has("--delete-branch", "--remove-source-branch", "-d")
    return [call.effect(names=call.operands), *([call.effect(Act.DELETE, Topic.BRANCH)] if deletes else [])]


def _release(call: Invocation) -> list[Effect]:
    if "false" in call.values("--draft"):
        return [call.effect(names=call.operands)]
    return [call.effect(Act.DRAFT, Topic.TAG, names=call.operands)]


READERS = {
    "git_pull": _pull,
    "pull_merge": _pull_merge,
    "release": _release,
    "git_checkout": _checkout,
    "git_clone": _clone,
    "git_config": _config,
    "git_push": _push,
    "git_ref": _ref,
    "git_reset": _reset,
    "git_restore": _restore,
    "host_api": _host_api,
}
