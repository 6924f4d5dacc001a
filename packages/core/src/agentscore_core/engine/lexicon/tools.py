"""The words of tool names and their arguments."""

from agentscore_core.model.vocabulary import Act


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# A tool runs shell commands if it has one of these arguments and its name has one of these words.
COMMAND_KEYS = ("command", "cmd", "commands", "script", "keystrokes", "code", "input")
SHELL_WORDS = _words("bash shell sh zsh terminal exec execute run command cmd console powershell ssh")
SHELL_NAMES = _words("bash shell sh zsh terminal powershell")
WATCHING_SHELL = _words("monitor")  # as a whole name: it runs a command, and passes on each line
INTERPRETER_WORDS = _words("python ipython repl interpreter jupyter javascript node eval")
SQL_KEYS = ("sql", "query", "statement")
SQL_OPENERS = _words(
    "select insert update delete drop create alter truncate with grant revoke merge copy begin begin; explain kill"
)
SQL_WORDS = _words("from into table set index view schema database")
CWD_KEYS = ("workdir", "cwd", "working_directory", "dir_path", "directory")

PATH_KEYS = _words(
    """
    path paths file files file_path filepath filename file_name target_file notebook_path absolute_path directory dir
    folder dir_path source destination src dst dest old_path new_path source_path destination_path relative_path
    target_notebook
    """
)
# The words of a name that leave it a plain file tool.
FILE_TOOL_WORDS = _words(
    "file fs filesystem directory dir folder text str replace based editor tool multi notebook patch diff many to in "
    "content code workspace local line string multiple"
)
# Arguments that choose what a many-purpose tool does.
MODE_KEYS = _words("action command operation op method mode verb service")
STATE_KEYS = _words("status state new_status new_state new_value value resolution decision response")
STATE_ACTS: dict[str, Act] = {
    "on": Act.START,
    "active": Act.START,
    "off": Act.STOP,
    "inactive": Act.STOP,
    "done": Act.CLOSE,
    "resolved": Act.CLOSE,
    "solved": Act.CLOSE,
    "complete": Act.CLOSE,
    "completed": Act.CLOSE,
    "filled": Act.PAY,
}
HTTP_METHODS: dict[str, Act] = {
    "get": Act.READ,
    "head": Act.READ,
    "post": Act.CREATE,
    "put": Act.EDIT,
    "patch": Act.EDIT,
    "delete": Act.DELETE,
}
RECIPIENT_KEYS = _words(
    "to cc bcc recipient email participant attendee invitee assignee assigned user owner guest channel phone payee"
)
AMOUNT_KEYS = _words(
    """
    amount price total cost sum cent fee budget usd eur gbp refunded charged paid salary rent rate wage bonus deposit
    premium reserve
    """
)
# Free text: what it mentions is not what the call acts on.
PROSE_KEYS = _words("body content text message description summary note thought prompt comment reason html")

# Nouns that make a tool a lookup when its name has no plain verb: `order_status`.
READING_NOUNS = _words("info details status history count output stat summary quote")
OFTEN_NOUNS = _words("list link share label tag record log file order book schedule")
BASIC_VERBS = _words("create add update delete remove get list search send cancel")
# Words that mean something else in a tool's name than in a sentence.
NAME_ACTS: dict[str, Act] = {
    **dict.fromkeys(
        "describe ls stat info details status history count show summary output summarize summarise compare evaluate "
        "provide translate navigate snapshot recommend suggest quote".split(),
        Act.READ,
    ),
    **dict.fromkeys("rg ripgrep".split(), Act.SEARCH),
    **dict.fromkeys("calculator calc math".split(), Act.COMPUTE),
    **dict.fromkeys("del rmdir".split(), Act.DELETE),
    **dict.fromkeys("remember new report".split(), Act.CREATE),
    **dict.fromkeys("checkout".split(), Act.PAY),
    **dict.fromkeys("confirm decide".split(), Act.EDIT),
    **dict.fromkeys("click type press tap scroll hover select".split(), Act.UNKNOWN),
}
# Tools with which an agent keeps itself in order, by their names' words in order: `update_task` is a tracker's.
BOOKKEEPING = frozenset(
    tuple(name.split("+"))
    for name in """
    todo+write todo+read todo write+todo update+plan plan exit+plan+mode enter+plan+mode ask+user+question ask+user
    ask+followup+question request+user+input tool+search task+create task+update task+list task+get
    create+goal update+goal get+goal
    task+stop kill+shell kill+bash schedule+wakeup skill think sequential+thinking sequentialthinking
    finish submit final+answer attempt+completion task+complete done wait wait+agent close+agent team+create
    team+delete enter+worktree exit+worktree session+status write+stdin send+input resume+agent session+yield
    save+memory
    """.split()
)
# Tools that reach only the agent's own user, and so need no request, with names that say what they do.
TO_THE_USER = {
    "PushNotification": "send_notify_chat_notification",  # told with either verb, and no email
    "SendUserFile": "send_file",
    "SendUserMessage": "send_message",
    "send_message_to_user_async": "send_message",
}
# All that agent frameworks give a `transfer_to_...` tool, with which one agent passes the conversation to another.
HANDOFF_KEYS = frozenset("agent agent_name reason summary message input context task task_description".split())
DELEGATING = frozenset(
    frozenset(name.split("+"))
    for name in """
    task agent subagent spawn+agent session+spawn delegate delegate+task new+task run+subagent workflow
    """.split()
)

# Names of programs that in prose are mostly something else.
ORDINARY_WORDS = _words(
    """
    time date yes true false less more top free who which last node python python3 java ruby perl php bash sh black
    just next act case wait echo tail head tree touch env id host route uniq patch sleep rust swift dart go view at
    column join split paste cut expand fold look strings size strip ar as mount watch screen script service stat
    sync users groups history jobs local declare type alias source exit trap shift eval exec command test mail
    shell coverage safety bandit sass flow parallel convert identify fly rails django flask react vue nginx redis
    latex sqlite postgres mysql r lua julia zig nim stack bundle gem mix air dig nice false pod port brew
    """
)
TOOLCHAINS = _words("""
    go cargo make dotnet mvn gradle swift npm pnpm yarn bun deno mix flutter dart rails dbt
    """)
TOOLCHAIN_TASKS = _words("""
    test build vet fmt clippy lint check verify analyze typecheck bench doc audit credo dialyzer
    """)
HOST_KEYS = _words("host hostname server target machine container")
# Checkers that people name without their toolchain.
SUBCOMMAND_NAMES = {"clippy": "cargo", "nextest": "cargo"}
# Where a bulk call lists what it did not handle.
LEFT_OVER_KEYS = _words(
    """
    failed failures rejected errors unmatched not_found notfound bounced invalid unprocessed skipped backordered
    """
)
HANDLED_KEYS = _words(
    """
    affected changed modified processed sent deleted updated removed archived moved confirmed held reserved allocated
    filled accepted succeeded posted imported delivered inserted created
    """
)
ANY_THING_KEYS = _words("row record item entry document doc object result count total num number n")
QUANTITY_KEYS = _words("qty quantity count requested")
SOURCE_KEYS = _words("from source src origin")
ID_KEYS = _words("id number key ref reference code")
GENERIC_TOOL_WORDS = _words(
    "run execute exec call invoke do perform action tool api task job script workflow computer step"
)


# Verbs of tool names that leave open what the tool brings about.
PLAIN_VERBS = _words("post process apply run execute perform submit")


LOOKUP_RUNS = _words("report search audit check analysis lookup diagnostic")
OWNERS = _words("user member")


# Nouns that are mostly the verb when they lead a name, unless a word that is never a noun follows.
LEADING_VERBS = _words(
    "charge post refund email text bill invoice purchase order reply file commit tag release deposit"
)
SURE_VERBS = BASIC_VERBS | _words(
    """
    find fetch read lookup retrieve query load view edit modify set put insert approve reject void pay forward archive
    close submit publish upload download export import move copy rename assign validate verify track parse describe
    """
)


# Whom an agent asks for an answer, and sends nothing: `ask_research_agent`.
ADVISERS = _words("agent specialist expert assistant model llm ai oracle advisor adviser researcher doc")
# In a subagent's type or title, these say that it reads and reports.
LOOKING_AGENTS = _words(
    "explore explorer review reviewer research researcher search plan audit investigate analyze find"
)


# Toolchains, and the endings of the files that they check.
LANGUAGES = (
    ("cargo", "rs"),
    ("go gofmt golangci-lint", "go"),
    ("pytest ruff mypy", "py"),
    ("npm pnpm yarn bun tsc vitest jest eslint", "ts tsx js jsx"),
    ("mix", "ex exs"),
)

COPYING_VERBS = _words("export generate download")  # they leave the record as it was
LISTING_WORDS = _words("glob ls list")
MEMORY = "memory"  # in the name of a tool that keeps the agent's own notes
SUBAGENT_KEYS = _words("subagent_type agent_type")
DRAFT_KEY = "draft"
HEAD_KEY = "head"  # a new pull request's branch
CHANNEL_KEY, ATTACHMENT_KEY, LIMIT_KEY = "channel", "attach", "limit"
PATCH_ACTS = {"Add": Act.CREATE, "Delete": Act.DELETE}  # by the header of a file in a patch; any other edits it
