"""The commands, options, files and output that the matcher and the rules single out."""

from agentscore_core.model.vocabulary import Topic

# Version control and its hosts.
GIT, GIT_COMMAND = "git", "git "
GIT_OR_HOST = (GIT, "gh")
STAGE, PUSH, TRACKED_REMOVAL, MERGE_A_PULL_REQUEST = "git add", "git push", "git rm", "gh pr merge"
MAIN_BRANCH = "main"
CONTINUE, FORCE, FORCE_WITH_LEASE = "--continue", "--force", "--force-with-lease"
OPENS_A_MERGE_REQUEST = "merge_request.create"  # an option of a push
VERSION = "version"  # the subcommand that tags a release
WITH_PROSE = ("git ", "gh pr ", "gh issue ")  # their arguments hold messages
TAGS_ON_THE_WAY = ("npm version", "cargo release")
COMMITS_ON_THE_WAY = ("git revert", "git cherry-pick", "git merge", "git am", *TAGS_ON_THE_WAY)
CHANGES_THE_CHECKOUT = ("git pull", "git checkout", "git switch", "git rebase", "git stash")
REMOTES = ("origin/", "upstream/")
DRAFT_OPTIONS = frozenset({"--draft", "-d"})
SIGNS_OF_A_REQUEST = ("gh ", "api", "http")  # a script with none of these stays on the machine
RESOLVES_A_THREAD = r"\bresolvereviewthread"
ONLY_BY_NAME = ("npm deprecate", "npm unpublish", "cargo yank", "gh repo archive")  # no goal implies these

# Options and subcommands with which a program doesn't do its usual act.
HELP = "--help"
INQUIRIES = frozenset({HELP, "--version"})
ONLY_LOOKS = INQUIRIES | {"--abort", "--dry-run", "list", "show", "pop"}
TAKES_BACK_OR_SHOWS = (" pop", " apply", " list", " show")

# Looking at files, and editing them.
LISTERS = ("ls", "find", "tree", "fd", "git ls-files")
SHOWS_CHANGES = (" diff", " show")
SHOWS_ONE_END = ("head", "tail")
COUNTS_LINES, SHOWS_A_RANGE, OPENER, XARGS = "wc", "sed", "open", "xargs"
FOR_EACH_FILE = frozenset({XARGS, "-exec"})
SCRIPTED_EDITORS = ("sed", "awk", "perl", "python")
TEMPLATE_ENDINGS = (".example", ".sample", ".template", ".dist")
PROSE_ENDING, DOCS_FOLDER, PLANS_FOLDER, NULL_DEVICE = ".md", "docs", "/plans/", "/dev/null"
REDACTED = "redacted"  # in a path that the log's publisher has hidden

# Checks.
RUN_TASK, TEST_TASK, LINT_TASK, AUDIT_TASK = "run", "test", "lint", "audit"
TEST_PREFIX = "test_"
WATCH = "--watch"
HTTP_CLIENTS = ("curl", "http")
INLINE_OPTIONS = (["-p"], ["-c"], ["-e"])  # each as a slice of a command's words
CHECK_TASKS = {"test": Topic.TEST, "lint": Topic.LINT, "fmt": Topic.LINT, "format": Topic.LINT, "build": Topic.BUILD}
SKIPPED_TESTS = r"--- skip|\b[1-9]\d{0,6} (?:skip(?:ped)?|ignored|pending)\b|[.)]skipped\b"

# In what a call prints.
ALREADY_EXISTS, NOT_FOUND, PUBLISHED, SUCCESSFUL = "already exists", "not found", "published", "successful"
