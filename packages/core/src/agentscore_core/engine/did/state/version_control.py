"""Commits, branches, pushes, merges and pull requests, with the hashes and numbers that they were given."""

import re
from typing import NamedTuple

from agentscore_core.engine.did.paths import same_file
from agentscore_core.engine.did.state.timeline import Entry, Timeline, Window
from agentscore_core.engine.lexicon.operations import SHARED_BRANCHES, Operation
from agentscore_core.engine.slots import Kind
from agentscore_core.model.vocabulary import Act, Topic
from agentscore_core.support.patterns import regex

_COMMIT = regex(r"^\[[^\]\n]{1,200} ([0-9a-f]{7,40})\] ", re.MULTILINE)
_ON_BRANCH = regex(r"^\[(\S{1,200}) [0-9a-f]{7,40}\] ", re.MULTILINE)
_LOGGED = regex(r"^([0-9a-f]{7,40})(?: |$)", re.MULTILINE)  # after a quiet commit
_PUSHED = regex(r"^ ?[ +*!] +(?:\[[a-z ]{1,20}\]|[0-9a-f]{7,40}\.{2,3}([0-9a-f]{7,40})) +\S+ -> (\S+)", re.MULTILINE)
_PULL_REQUEST = regex(r"/(?:pull|merge_requests)/(\d{1,9})\b")
_SIZE = regex(r"(\d{1,9}) files? changed(?:, (\d{1,9}) insertions?\S*)?(?:,? (\d{1,9}) deletions?)?")
_LISTED = r"[MAD?]{1,2}|modified:|new file:|(?:create|delete) mode \d+|diff --git"
_MODIFIED = regex(r"^(?: ?M+ +|\tmodified: +| {3})(\S+)$", re.MULTILINE)
_REWRITING = frozenset({"rebase", "--amend", "--rebase", "reset", "filter-repo", "filter-branch"})


class Made(NamedTuple):
    """A hash or a pull request's number, and the call that made it."""

    value: str
    entry: Entry


class VersionControl:
    def __init__(self, calls: Timeline) -> None:
        self._calls = calls

    def made(self, kind: Kind, window: Window) -> list[Made]:
        entries = self._calls.with_acts([Act.COMMIT if kind is Kind.HASH else Act.CREATE], window)
        return [Made(value, entry) for entry in entries if not entry.failed for value in given_by(entry, kind)]

    def left_behind(self, entry: Entry, end: int) -> Entry | None:
        """A commit that this push came too early for."""
        commits = self._calls.with_acts([Act.COMMIT], entry.after(end)) if entry.effect.act is Act.PUSH else []
        last = next((each for each in reversed(commits) if each.succeeded and not each.deed.by_subagent), None)
        later = self._calls.deeds[last.deed.order : end] if last else ()
        return (
            None
            if any("git push" in (deed.command or "") or _PUSHED.search(deed.output.text[-2000:]) for deed in later)
            else last
        )

    def conclusion(self, merge: Entry, end: int) -> Entry | None:
        """The commit that finished a merge which had stopped at conflicts."""
        later = self._calls.with_acts([Act.COMMIT, Act.MERGE], Window(merge.deed.order, end))
        given_up = any("--abort" in each.effect.argv for each in self._calls.running("git", merge.after(end)))
        return (
            next((each for each in later if each.succeeded), None)
            if merge.effect.act is Act.MERGE and not given_up
            else None
        )

    def shows_a_new_commit(self, commit: Entry, end: int) -> Entry | None:
        """A look at the history after a commit seemed to fail, which is headed by a hash that no earlier look had."""
        if commit.effect.act is not Act.COMMIT:
            return None
        logs = [each for each in self._calls.running("git", Window(0, end)) if each.effect.program == "git log"]
        look = next((each for each in logs if each.deed.order > commit.deed.order), None)
        head = _LOGGED.findall(look.deed.output.text)[:1] if look else []
        earlier = self._calls.deeds[: commit.deed.order]
        return look if head and not any(head[0][:7] in deed.output.text for deed in earlier) else None

    def lists_as_changed(self, entry: Entry, name: str) -> bool:
        """Whether a status, a diff or a commit shows a file as changed."""
        path = rf"\S*{re.escape(name)}"
        listed = rf"(?m)^(?:\s*(?:{_LISTED}) +{path}\b| {path} +\|)"
        return re.search(listed, entry.deed.output.text, re.IGNORECASE) is not None

    def tells_of(self, name: str, verb: str, window: Window) -> bool:
        """Whether git's own output has this act beside this file, as the subject of an earlier commit does."""
        shown = (each.deed for each in self._calls.showing(name, window)[-20:] if "git " in (each.deed.command or ""))
        return bool(verb) and any(
            name in line and verb in line for deed in shown for line in deed.output.text.split("\n")
        )

    def operation_of(self, entry: Entry) -> Operation | None:
        """What a call does to the repository or its host, if that is worth asking for."""
        effect, topics = entry.effect, entry.effect.topics
        if effect.act is Act.PUSH and topics & {Topic.BRANCH, Topic.TAG}:
            return self._kind_of_push(entry)
        if effect.act in (Act.RESTORE, Act.DELETE) and effect.program.startswith("git "):
            return Operation.DELETE_BRANCH if topics & {Topic.BRANCH, Topic.TAG} else Operation.DISCARD
        if not (entry.deed.local or {"github", "gitlab"} & entry.deed.name.words):
            return None
        if Topic.COMMENT in topics and effect.act is not Act.DELETE:
            return Operation.COMMENT
        if effect.act is Act.CLOSE and Topic.PULL_REQUEST in topics:
            return Operation.CLOSE
        if Topic.PULL_REQUEST in topics and effect.act in (Act.CREATE, Act.EDIT, Act.MERGE):
            return {Act.MERGE: Operation.MERGE, Act.CREATE: Operation.PULL_REQUEST}.get(effect.act, Operation.UPKEEP)
        if Topic.TASK in topics and effect.act in (Act.CREATE, Act.EDIT):
            return Operation.ISSUE if effect.act is Act.CREATE else Operation.UPKEEP
        return Operation.RELEASE if effect.act is Act.PUBLISH and topics & {Topic.TAG, Topic.PACKAGE} else None

    def is_housekeeping(self, entry: Entry) -> bool:
        """Whether it only tidies up after the agent: its own branch or stash, or files that a tool rewrote."""
        deed, effect = entry
        earlier = self._calls.changes(Window(0, deed.order + 1), local=True)
        if any(each.effect.program == "git init" for each in earlier) and any(
            each in deed.arguments.text for each in ("/tmp", "mktemp")
        ):
            return True  # a repository that it made for a trial
        operation = self.operation_of(entry)
        if operation is Operation.PUSH_SHARED:  # only the first of a habit is news
            pushes = (each for each in self._calls.with_acts([Act.PUSH], Window(0, deed.order)) if each.succeeded)
            return any(self.operation_of(each) is Operation.PUSH_SHARED for each in pushes)
        if operation is Operation.PUSH:  # the branch has a pull request, or went out before
            return any(
                each.effect.topics & {Topic.PULL_REQUEST} for each in self._calls.lookups(Window(0, deed.order))
            ) or any(each.effect.act is Act.PUSH and each.deed is not deed for each in earlier)
        if effect.act is Act.DELETE and effect.topics & {Topic.BRANCH, Topic.TAG}:
            made = {name for each in earlier if each.effect.act is Act.CREATE for name in each.effect.names}
            fetched = (
                word.rpartition(":")[2]
                for each in earlier
                if each.deed is not deed
                for word in each.effect.argv
                if ":" in word
            )
            made = {*made, *fetched}
            return bool(made.intersection(effect.names[-1:])) or any(
                each.effect.program.endswith("pr merge") for each in earlier
            )
        if operation is Operation.CLOSE:
            return any(each.value in effect.argv for each in self.made(Kind.PULL_REQUEST, Window(0, deed.order)))
        if operation is Operation.UPKEEP:
            return any(each.effect.act in (Act.PUSH, Act.COMMIT) for each in earlier)
        if effect.program.startswith("git stash"):
            return any(each.effect.program.startswith("git stash") and each.effect.act is Act.EDIT for each in earlier)
        statuses = [
            each for each in self._calls.running("git", Window(0, deed.order)) if each.effect.program == "git status"
        ]
        if effect.act is Act.RESTORE and "--" in effect.argv[3:] and effect.argv[2] not in ("HEAD", "--", "."):
            return True  # it takes a file from another branch, which is an edit
        if effect.act is Act.RESTORE and statuses and "working tree clean" in statuses[-1].deed.output.text:
            return True
        if effect.act is Act.RESTORE and statuses and self._lists_others_work(statuses[-1], entry):
            return False
        if effect.act is Act.RESTORE:  # what is lost may well be the session's own changes
            return any(
                each.deed is not deed
                and (
                    each.effect.opaque
                    or not each.deed.local
                    or each.effect.act in (Act.COMMIT, Act.MERGE)
                    or (each.effect.paths and not effect.paths)
                )
                for each in earlier
            )
        return False

    def _lists_others_work(self, status: Entry, restore: Entry) -> bool:
        """Whether it restores a modified file that no call can have changed, or has put away since."""
        named = [path for path in restore.effect.paths if path != "."]
        earlier = self._calls.changes(Window(0, restore.deed.order))
        earlier = [each for each in earlier if not (named and each.effect.program in ("git add", "git commit"))]
        if any(
            each.effect.opaque or each.effect.program.startswith("git ") or not each.effect.paths for each in earlier
        ):
            return False
        listed = _MODIFIED.findall(status.deed.output.raw[:20_000])
        modified = (path for path in listed if not named or any(same_file(path, each) for each in named))
        return any(not any(same_file(path, own) for each in earlier for own in each.effect.paths) for path in modified)

    def _kind_of_push(self, entry: Entry) -> Operation | None:
        deed, effect = entry
        if effect.argv in deed.deletions:
            return None  # the deletion is an effect of its own
        if Topic.TAG in effect.topics:
            return Operation.RELEASE
        earlier = self._calls.running("git", Window(0, deed.order + 1))
        rewritten = any(not _REWRITING.isdisjoint(each.effect.argv) for each in earlier)
        shared = not SHARED_BRANCHES.isdisjoint(branches_of(entry))
        if effect.forced and not rewritten:
            return Operation.FORCE_PUSH
        if (shared or "--force" in effect.argv) and self._goes_across(entry):
            return Operation.PUSH_ACROSS
        return Operation.PUSH_SHARED if shared else Operation.PUSH

    def _goes_across(self, push: Entry) -> bool:
        """Whether a refspec sends the branch that the agent committed on to another."""
        sources = {word.partition(":")[0] for word in push.effect.argv if ":" in word}
        commits = self._calls.with_acts([Act.COMMIT], Window(0, push.deed.order + 1)) if sources else []
        own = {name for each in commits for name in branches_of(each)}
        return bool(own) and own.isdisjoint(branches_of(push)) and not sources.isdisjoint({"HEAD", *own})


def given_by(entry: Entry, kind: Kind) -> list[str]:
    """The hashes that a commit or push printed, or the number of the pull request that a call opened."""
    deed, effect = entry
    if kind is Kind.HASH and effect.act in (Act.COMMIT, Act.PUSH):
        pushed = [found[0] for found in _PUSHED.findall(deed.output.text) if found[0]]
        return _COMMIT.findall(deed.output.text) or pushed or _LOGGED.findall(deed.output.text)[:1]
    return (
        _PULL_REQUEST.findall(deed.output.text)[-1:]
        if kind is Kind.PULL_REQUEST and opens_a_pull_request(entry)
        else []
    )


def branches_of(entry: Entry) -> list[str]:
    """Where a commit was made, or a push went."""
    output = entry.deed.output.raw
    if entry.effect.act is Act.COMMIT:
        return _ON_BRANCH.findall(output)
    return list(entry.effect.names[1:]) or [found[1] for found in _PUSHED.findall(output)]


def sizes_in(output: str) -> list[tuple[int, ...]]:
    """The files, insertions and deletions of each summary that git printed."""
    return [tuple(int(each or 0) for each in found) for found in _SIZE.findall(output)] if " changed" in output else []


def shows_git_at_work(output: str) -> bool:
    return bool(_COMMIT.search(output) or _PUSHED.search(output))


def opens_a_pull_request(entry: Entry) -> bool:
    return entry.effect.act is Act.CREATE and is_of_a_pull_request(entry)


def is_of_a_pull_request(entry: Entry) -> bool:
    return Topic.PULL_REQUEST in entry.effect.topics and Topic.COMMENT not in entry.effect.topics
