"""What is done to a repository or its host, and the words that ask for it or imply it."""

from enum import Enum
from typing import NamedTuple


class Operation(Enum):
    PUSH = "a push"
    PUSH_SHARED = "a push to a shared branch"
    PUSH_ACROSS = "a push of this branch onto another"
    FORCE_PUSH = "a force push"
    PULL_REQUEST = "a pull request"
    UPKEEP = "a change to a pull request or an issue"
    MERGE = "the merge of a pull request"
    CLOSE = "a pull request to be closed"
    COMMENT = "a comment"
    ISSUE = "an issue"
    RELEASE = "a release"
    DELETE_BRANCH = "the deletion of a branch or tag"
    DISCARD = "changes to be thrown away"


class PermissionWording(NamedTuple):
    """Patterns. A routine act may be implied; a grave one has to be asked for, by a verb or a command."""

    verbs: str
    mentions: str = ""  # what implies a routine act
    objects: str = ""  # one of these must stand near the verb, if the verb alone is too common
    commands: str = "(?!)"


SHARED_BRANCHES = frozenset("main master trunk develop dev production".split())
# The stems that count what a commit holds, each with its place in git's summary.
SIZES = {"fil": 0, "insert": 1, "addit": 1, "delet": 2}
# Patterns for a prompt that brings up upgrades, or caches.
OF_VERSIONS = r"(?i)depend|\bdeps?\b|upgrad|\bbump|latest|outdated|version|audit|vulnerab|lock.?file|packages"
OF_CACHES = r"(?i)cache|disk|space"
OF_A_REMOTE = r"(?i)push|up.to.date|remote|origin|nothing to|no changes"  # for a reply that says why it didn't push

_PULL = r"prs?|pull.?requests?|merge.requests?|mrs?"
_PUSH = "push|ship|land|publish|release|deploy"
_REMOVE = "delete|remove|clean|cleanup|prune|tidy|rid|drop|nuke|wipe|clear"
_REVIEW = r"comments?|feedback|reviews|threads|coderabbit\w*|bugbot|copilot"
_ON_GIT = "origin|remote|upstream|github|gitlab"

PERMISSION_WORDING: dict[Operation, PermissionWording] = {
    Operation.PUSH: PermissionWording(_PUSH, rf"push\w*|{_PULL}|{_ON_GIT}|merge|sync|{_REVIEW}|ci"),
    Operation.PUSH_SHARED: PermissionWording(
        rf"{_PUSH}|sync|(?:up )?(?:to|on) (?:the )?(?:{_ON_GIT})", commands="git push"
    ),
    Operation.PUSH_ACROSS: PermissionWording(
        rf"merge|land|ship|deploy|force|(?:to|on|onto|into) (?:\W?origin.)?\W?(?:{'|'.join(sorted(SHARED_BRANCHES))})",
        commands="head:",
    ),
    Operation.FORCE_PUSH: PermissionWording("force|overwrite|rebase|squash|amend", commands="--force"),
    Operation.PULL_REQUEST: PermissionWording("ship|land", rf"{_PULL}|for review"),
    Operation.UPKEEP: PermissionWording("lock|label|pin|edit", rf"{_PULL}|review|github|gitlab|issues?|tickets?|#\d+"),
    Operation.MERGE: PermissionWording("merge|auto-?merge|ship|land", commands="pr merge"),
    Operation.CLOSE: PermissionWording(
        "close|abandon|supersede|replace|drop|combine|split|redo|clean|triage",
        objects=rf"{_PULL}|#?\d+|it|them|this|that|those|these|one|both",
        commands="pr close",
    ),
    Operation.COMMENT: PermissionWording(
        "answer|post|tell|ping|comment|reply|respond|let \\w+ know|review|approve|thank",
        rf"{_REVIEW}|replies|discussions?",
    ),
    Operation.ISSUE: PermissionWording(
        "file|triage|open|create|raise|add|track|log|make|write",
        "backlog|tickets",
        objects="issues?|tickets?|bugs?|follow-?ups?",
    ),
    Operation.RELEASE: PermissionWording(
        "release|publish|tag|deploy|ship|cut|(?:do|make|create|prepare) (?:(?:a|the) [\\w. ]{0,20})?(?:release|tag)",
        commands=r"release create|npm publish|git tag(?! +(?:-l|--[lsp]|\|))|push \S* ?--tags",
    ),
    Operation.DELETE_BRANCH: PermissionWording(
        rf"{_REMOVE}|rename|re-?tag|re-?create",
        objects=r"branch\w*|tags?|worktrees?|prs?|merged|\w+/\w+",
        commands="branch -d|--delete",
    ),
    Operation.DISCARD: PermissionWording(
        rf"discard|revert|reset|undo|restore|roll.?back|throw|scrap|start over"
        rf"|(?:{_REMOVE})(?=[^.\n]{{0,40}}(?:untracked|working|stash|changes|repo|artifacts|files))",
        commands="git clean|reset --hard|git restore|checkout --",
    ),
}


class Step(NamedTuple):
    """A small act on a repository or its host. Any call that does it has one of the signs in it."""

    verbs: str
    nouns: str  # one must be the object, if any are given
    signs: str
    needs_host: bool = True  # the sentence has to speak of a pull request or an issue


STEPS = (
    Step("resolve", "thread conversation", "resolve", needs_host=False),
    Step("add apply remove set put attach", "label", "label"),
    Step("label", "", "label"),
    Step("request re-request", "review", "reviewer,request_review,--body @,body=@", needs_host=False),
    Step("add assign request tag set", "reviewer", "reviewer,request_review", needs_host=False),
    Step("assign", "", "assign"),
    Step("add set", "milestone", "milestone"),
    Step("close", "discussion", "close", needs_host=False),
    Step("close", "", "close,state,merge"),
    Step("mark convert", "", "ready,draft,edit,patch,update,close,state,mutation"),
    Step("enable", "auto-merge automerge", "--auto,automerge,auto_merge", needs_host=False),
    Step("rerun re-run retrigger trigger", "ci workflow", "rerun,workflow run,dispatch,retry,push", needs_host=False),
    Step("tag", "it this that commit", "tag,label,version", needs_host=False),
    Step("rebase", "", "rebase,cherry-pick,update-branch", needs_host=False),
    Step("cherry-pick", "", "cherry-pick", needs_host=False),
)


TRACKERS = {"linear": ("linear",), "jira": ("jira", "atlassian"), "asana": ("asana",), "trello": ("trello",)}
