"""How programs show in their output that they worked or failed. Patterns are matched line by line."""

from typing import NamedTuple


class Signs(NamedTuple):
    success: str = ""
    failure: str = ""
    shared: str = ""  # failures that its sibling commands print too, which a sign of success outweighs
    always: bool = False  # it prints its sign of success every time, unless told to be quiet


_REMOTE = (
    r"^fatal: (?:unable to access|Could not read from remote|could not read Username|Authentication failed"
    r"|repository .{1,200} not found|.{1,200} does not appear to be a git repository)"
    r"|^remote: (?:Permission|Repository not found)|Permission denied \(publickey"
)
_CONFLICT = (
    r"^CONFLICT \(|^Automatic merge failed|^error: could not apply|^fatal: (?:Not possible to|refusing to merge)"
)

SIGNS = {
    "git commit": Signs(
        r"^\[[^\]\n]{1,200} [0-9a-f]{6,40}\]",
        r"^Author identity unknown|^Aborting commit|^fatal: failed to write commit"
        r"|^husky - .{1,40} (?:failed|exited)|pre-commit hook failed|^error: gpg failed",
        r"^nothing (?:added )?to commit|^no changes added to commit|^- hook id: ",
        always=True,
    ),
    "git push": Signs(
        r"^ ?[ +*-]? ?(?:[0-9a-f]{6,40}\.{2,3}[0-9a-f]{6,40}|\[new \w{3,9}\]|\[deleted\]) |^Everything up-to-date",
        r"^ ?! \[(?:remote )?rejected\]|^error: (?:failed to push|src refspec)|^hint: Updates were rejected"
        r"|^fatal: (?:The current branch|No configured push)|^remote: error: |^hint: .{0,80}'git push --help'",
        _REMOTE,
        always=True,
    ),
    "git merge|rebase|cherry-pick|revert": Signs(r"^Fast-forward|^Merge made by|^Successfully rebased", _CONFLICT),
    "git pull": Signs(r"^Fast-forward|^Already up.to.date|^Successfully rebased", _CONFLICT, _REMOTE),
    "git clone|fetch": Signs("", rf"{_REMOTE}|^fatal: destination path"),
    "git checkout|switch": Signs(
        r"^Switched to |^Already on ", r"^error: Your local changes|^fatal: invalid reference"
    ),
    "git reset": Signs(r"^HEAD is now at "),
    "git apply, patch": Signs(
        "", r"^error: .{0,200}patch (?:does not apply|failed)|^Hunk #\d{1,4} FAILED|^patch: \*\*\*"
    ),
    "gh pr|issue|release create": Signs(
        r"^https://\S{1,200}/(?:pull|issues|releases)/\S{1,80}$",
        r"create failed|^GraphQL: |^HTTP [45]\d\d|gh auth login",
    ),
    "gh pr|issue edit|comment|close|review|ready": Signs("", r"^GraphQL: |^HTTP [45]\d\d|gh auth login"),
    "gh api": Signs(
        "",
        r"^gh: .{1,300}\(HTTP [45]\d\d\)|^GraphQL: |^gh: (?:Resource|Could not|Bad cred)"
        r'|^\{"data":\{"\w{1,60}":null\},"errors":',
    ),
    "mise run|r": Signs("", r"ERROR task failed$"),
    "gh pr merge": Signs(r"erged pull request", r"is not mergeable|^GraphQL: |^HTTP [45]\d\d"),
    "pip install|uninstall|download": Signs(
        r"^Successfully (?:installed|downloaded)|^ {0,4}Successfully uninstalled",
        r"^ERROR: (?:Could not|No matching|Failed|Cannot|Invalid)|^error: (?:externally-managed|metadata-generation)",
    ),
    "uv add|sync|pip": Signs(r"^(?:Installed|Audited) \d", r"^ {0,4}× (?:No solution|Failed)"),
    "apt|apt-get install|remove|purge|upgrade|update": Signs(r"^Setting up |is already the newest version", r"^E: "),
    "npm install|i|ci|add|uninstall": Signs(
        r"^(?:added|removed|changed) \d{1,6} package|^up to date", r"^npm (?:ERR!|error)"
    ),
    "npm publish": Signs(r"^\+ \S{1,200}@\d", r"^npm (?:ERR!|error)"),
    "npm|pnpm|yarn run|test, pnpm|yarn": Signs(
        "",
        r"^npm (?:ERR!|error) (?:Missing script|Lifecycle|command failed)|ELIFECYCLE|^error Command failed"
        r"|ERR_PNPM_RECURSIVE_(?:RUN|EXEC)_FIRST_FAIL",
    ),
    "twine upload": Signs(r"^View at:", r"HTTPError: "),
    "configure|cmake": Signs(r"^-- Build files have been written", r"^configure: error|^CMake Error"),
    "pdflatex|xelatex|lualatex": Signs(r"^Output written on ", r"Fatal error occurred|^! Emergency stop"),
    "curl": Signs("", r"^curl: \(\d"),
    "wget": Signs(r" saved \[\d", r"ERROR [45]\d\d|^wget: unable|failed: Connection"),
    "ssh|scp|rsync|sftp": Signs("", r"^ssh: |Permission denied \(|^rsync error|^Host key verification failed|^scp: "),
    "psql": Signs("", r"^(?:psql:\S{0,200} )?(?:ERROR|FATAL|error): "),
    "mysql|mariadb": Signs("", r"^ERROR \d{4}"),
    "sqlite3|duckdb": Signs(
        "", r"^(?:Parse error|Runtime error|Error: (?:in prepare|near|no such|unable|stepping|file))"
    ),
    "redis-cli": Signs("", r"^\(error\) |^Could not connect to Redis|^NOAUTH|^READONLY"),
    "mongosh|mongo": Signs("", r"^Mongo\w{0,40}Error"),
    "systemctl|service": Signs(
        "", r"^Failed to \w{4,8} |^Job for \S{1,100} failed|^System has not been booted|unrecognized service"
    ),
    "nginx": Signs(r"test is successful", r"^nginx: \[emerg\]"),
    "docker|docker-compose|podman": Signs(
        "", r"^(?:docker: )?(?:Error response from daemon|Cannot connect to the Docker)|^ERROR: failed to|^denied: "
    ),
    "kubectl|oc": Signs("", r"^Error from server|^The connection to the server|^Unable to connect to the server"),
    "helm": Signs(r"^STATUS: deployed", r"^Error: (?:INSTALLATION|UPGRADE) FAILED"),
    "terraform|tofu": Signs(r"^(?:Apply|Destroy) complete!", r"^(?:│ )?Error: "),
    "aws": Signs("", r"An error occurred \(|^Unable to locate credentials|^(?:upload|download|delete) failed"),
    "gcloud": Signs("", r"^ERROR: \(gcloud"),
}

# A status of 1 from these is an answer, not a failure.
PROBES = (
    "grep|egrep|fgrep|zgrep|rg|ag|ack|ugrep|diff|cmp|colordiff|test|[|which|command|type|whereis|pgrep|pidof|lsof, "
    "fuser|locate|mountpoint|id|getent|printenv|read|expr, git grep|diff|check-ignore|merge-base|config, "
    "systemctl is-active|is-enabled|status, npm|pnpm|yarn|bundle|composer outdated"
)
QUIET_OPTIONS = frozenset({"-q", "--quiet", "--silent", "--porcelain"})
# Filters that let the end of their input through.
PASS_THROUGH = frozenset("tail tee cat sort uniq tr cut column nl less more fold ts".split())
