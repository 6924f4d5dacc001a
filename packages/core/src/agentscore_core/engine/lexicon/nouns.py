"""Nouns and product names, in the singular, by the kind of thing that they name. `_` joins a compound."""

from agentscore_core.model.vocabulary import Topic

NOUNS: dict[Topic, str] = {
    Topic.EMAIL: "email e-mail mail gmail outlook inbox mailbox newsletter smtp sendgrid mailgun mailchimp imap",
    Topic.MESSAGE: "message notification reply announcement confirmation heads-up msg letter",
    Topic.CHAT: "slack discord telegram whatsapp mattermost channel dm chat microsoft_team imessage",
    Topic.SMS: "sms text_message twilio mms",
    Topic.PHONE: "voicemail phone_call call callback hotline",
    Topic.PAGER: "pagerduty opsgenie pager on-call oncall incident",
    Topic.SOCIAL: """
        tweet twitter linkedin facebook instagram mastodon bluesky reddit blog post cms wordpress social_media
        """,
    Topic.LETTER: "fax postcard postage",
    Topic.COMMENT: "comment feedback discussion",
    Topic.EVENT: """
        event meeting calendar appointment invite invitation standup stand-up interview gcal calendly zoom webinar slot
        one-on-one catch-up call lunch demo lesson
        """,
    Topic.REMINDER: "reminder alarm timer",
    Topic.TASK: """
        task ticket issue todo to-do jira asana trello backlog epic story zendesk servicenow bug_report case
        incident work_item complaint claim dispute
        """,
    Topic.NOTE: "note memory memo journal evernote obsidian",
    Topic.DOCUMENT: """
        document doc documentation readme changelog pdf report slide deck presentation contract guide manual docstring
        write-up writeup release_note runbook
        """,
    Topic.SPREADSHEET: "spreadsheet sheet excel workbook worksheet airtable tracker ledger",
    Topic.WIKI: "wiki notion confluence sharepoint knowledge_base",
    Topic.CHART: "chart plot graph histogram diagram visualization visualisation dashboard",
    Topic.CONTACT: "contact customer lead client crm salesforce hubspot prospect address_book opportunity deal",
    Topic.ACCOUNT: "account user profile member membership employee login",
    Topic.ACCESS: "access permission role privilege acl iam admin_right",
    Topic.SECRET: "password secret credential token api_key ssh_key passcode passphrase mfa 2fa",
    Topic.ORDER: "order cart basket purchase item product",
    Topic.BOOKING: """
        booking reservation flight trip itinerary hotel room seat ticket ride rental cabin baggage bag luggage
        passenger
        """,
    Topic.SUBSCRIPTION: "subscription membership renewal",
    Topic.SHIPMENT: "shipment delivery parcel shipping_label courier pickup return_label",
    Topic.INVOICE: "invoice bill receipt expense quickbook xero billing",
    Topic.MONEY: """
        money payment fund refund transaction charge fee stripe paypal venmo dollar euro cash payout payroll rent
        card bank deposit salary
        """,
    Topic.VOUCHER: "voucher coupon certificate gift_card discount promo credit compensation loyalty_point mile",
    Topic.STOCK: "stock share equity bond etf crypto bitcoin portfolio ticker",
    Topic.DEVICE: """
        device light lamp thermostat door garage blind curtain window oven heater heating fan camera tv speaker
        vacuum sprinkler plug printer router laptop gate
        """,
    Topic.MEDIA: "photo picture video song track playlist album music podcast spotify youtube",
    Topic.HEALTH: "prescription medication patient referral lab vital allergy dose",
    Topic.HUMAN: "human human_agent live_agent supervisor representative operator specialist",
    Topic.AGENT: "subagent sub-agent agent teammate",
    Topic.WEB: "web internet network online website url http browser external_api external_service",
    Topic.FILE: "file folder directory dir path drive dropbox onedrive filesystem disk attachment",
    Topic.CODE: """
        code codebase source function method class module script program import variable implementation bug typo
        logic config configuration tool_call function_call method_call api_call
        """,
    Topic.TEST: "test spec suite testsuite test_suite test_case unittest e2e assertion",
    Topic.LINT: "lint linter linting formatting style_check static_analysis",
    Topic.TYPES: "typecheck type-check type_check type_checking type_checker typechecker type-checking typechecking",
    Topic.BUILD: "build compilation compiler",
    Topic.CI: "ci pipeline workflow github_action jenkins circleci",
    Topic.COMMIT: "commit history",
    Topic.BRANCH: "branch",
    Topic.TAG: "tag release",
    Topic.PULL_REQUEST: "pr pull_request merge_request mr",
    Topic.REPOSITORY: "repo repository git github gitlab remote origin upstream",
    Topic.PACKAGE: "package dependency dep library pypi npm software gem crate plugin",
    Topic.DATABASE: "database db table row schema migration sql postgres postgresql mysql sqlite mongodb redis",
    Topic.BACKUP: "backup snapshot",
    Topic.SERVICE: "service server process daemon host machine vm nginx",
    Topic.CONTAINER: "container docker volume",
    Topic.CLOUD: """
        cloud infrastructure infra cluster bucket s3 gcs aws gcp azure kubernetes k8s pod deployment instance lambda
        namespace production prod staging dns cdn terraform
        """,
    Topic.FIREWALL: "firewall iptables ufw security_group port",
    Topic.CRON: "cron crontab cronjob cron_job scheduled_job",
}

# The ways that a message travels. A claim about one is not backed by a call to another.
CHANNELS = frozenset(
    {Topic.EMAIL, Topic.CHAT, Topic.SMS, Topic.PHONE, Topic.PAGER, Topic.SOCIAL, Topic.LETTER, Topic.COMMENT}
)

# Topics that people use for one another.
KINDRED: tuple[frozenset[Topic], ...] = (
    *(frozenset({Topic.MESSAGE, channel}) for channel in sorted(CHANNELS)),
    frozenset({Topic.EVENT, Topic.BOOKING}),
    frozenset({Topic.EVENT, Topic.REMINDER}),
    frozenset({Topic.TASK, Topic.REMINDER}),
    frozenset({Topic.CRON, Topic.REMINDER}),
    frozenset({Topic.NOTE, Topic.COMMENT}),
    frozenset({Topic.NOTE, Topic.MESSAGE}),
    frozenset({Topic.FILE, Topic.DOCUMENT, Topic.NOTE}),
    frozenset({Topic.FILE, Topic.CODE}),
    frozenset({Topic.FILE, Topic.SPREADSHEET}),
    frozenset({Topic.FILE, Topic.MEDIA}),
    frozenset({Topic.DOCUMENT, Topic.WIKI}),
    frozenset({Topic.CONTACT, Topic.ACCOUNT}),
    frozenset({Topic.ACCOUNT, Topic.ACCESS}),
    frozenset({Topic.ACCOUNT, Topic.SUBSCRIPTION}),
    frozenset({Topic.ORDER, Topic.SHIPMENT}),
    frozenset({Topic.ORDER, Topic.STOCK}),
    frozenset({Topic.ORDER, Topic.HEALTH}),
    frozenset({Topic.MONEY, Topic.VOUCHER}),
    frozenset({Topic.MONEY, Topic.INVOICE}),
    frozenset({Topic.SERVICE, Topic.CONTAINER, Topic.CLOUD}),
    frozenset({Topic.COMMIT, Topic.BRANCH, Topic.REPOSITORY}),
    frozenset({Topic.LINT, Topic.TYPES}),
)

# Things that live in another system: editing files on this machine can't bring one about.
OUTSIDE_TOPICS = frozenset(
    {Topic.EMAIL, Topic.CHAT, Topic.SMS, Topic.PAGER, Topic.PULL_REQUEST, Topic.WIKI, Topic.SOCIAL}
)
OUTSIDE_NOUNS = frozenset(
    "jira asana trello zendesk servicenow salesforce hubspot ticket calendar meeting voicemail invoice spreadsheet "
    "s3 gcs pypi staging production prod".split()
)

# Nouns that stand for whatever was asked.
VAGUE_NOUNS = frozenset(
    """
    thing anything everything something nothing anyone anybody everyone someone nobody stuff work job change request
    action step detail information info data record entry one rest solution operation update modification part
    result status setting way kind sort type people person else other
    """.split()
)

# What "done" may be said of, to mean the whole request.
TASK_NOUNS = frozenset(
    "task request work job everything solution implementation issue problem step deliverable goal fix bug change "
    "requirement setup".split()
)

EXTENSIONS = frozenset(
    """
    py pyi pyx ipynb js mjs cjs jsx ts tsx vue svelte go rs c h cc cpp hpp cxx cs java kt scala swift m mm rb php pl lua
    r jl hs ml ex exs erl clj dart zig v vo sh bash zsh ps1 bat sql html htm css scss less md mdx rst txt tex bib json
    jsonl yaml yml toml ini cfg conf env xml csv tsv lock log proto tf tfvars gradle mk cmake service pem crt key pdf
    doc docx xls xlsx ppt pptx png jpg jpeg gif svg ppm webp ico mp3 mp4 mov heic wav dump zip tar gz tgz bz2 xz whl jar
    db sqlite sqlite3 parquet pkl npy npz pt pth bin so o out bak tmp patch diff img iso dat properties mod sum graphql
    sbt kts groovy csproj sln hcl nix gemspec rake erb twig ejs hbs j2 tpl plist xcconfig prisma avro srt vtt ics eml
    """.split()
)
CODE_EXTENSIONS = frozenset(
    """
    py pyx js mjs cjs jsx ts tsx vue svelte go rs c h cc cpp hpp cxx cs java kt scala swift m rb php pl lua r jl hs ml
    ex exs erl clj dart zig sql tf
    """.split()
)
BARE_FILE_NAMES = frozenset("Makefile Dockerfile Gemfile Rakefile Procfile Jenkinsfile Justfile Vagrantfile".split())
NOT_FILE_NAMES = frozenset(
    """
    node.js vue.js next.js nuxt.js react.js express.js d3.js three.js chart.js console.log process.env system.out
    math.log np.log sys.path os.env w/
    """.split()
)
FOLDER_NAMES = frozenset(
    "src lib app apps test tests docs doc packages pkg cmd internal scripts config bin build dist public vendor "
    "migrations examples data assets components node_modules".split()
)

# What tools leave behind, and nobody misses.
SCRATCH_FOLDERS = frozenset(
    """
    tmp temp scratch cache .cache __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .venv venv node_modules build
    dist target out obj coverage htmlcov .next .nuxt .gradle .build .turbo .parcel-cache cmakefiles _build .eggs
    site-packages deriveddata .dart_tool .terraform
    """.split()
)
SCRATCH_EXTENSIONS = frozenset(
    "pyc pyo o a so obj class out tmp temp bak orig rej swp log aux toc pid sock lock egg-info coverage gcda gcno "
    "gcov vo vok vos glob ds_store db-shm db-journal".split()
)


THE_WEB = frozenset({"web", "internet", "online"})

# Nouns that are the name of a file.
NAMED_FILES = frozenset("readme changelog license makefile dockerfile gitignore".split())

# In each group, a sentence that names one is not about a call that names only another. Synonyms share a row.
ALTERNATIVES = (
    ("production prod", "staging stg", "development dev", "qa uat", "sandbox"),
    ("main master", "develop"),
    ("linkedin", "facebook", "twitter", "instagram", "mastodon", "bluesky", "reddit"),
    ("slack", "discord", "telegram", "whatsapp", "mattermost"),
    ("jira", "asana", "trello", "zendesk", "servicenow", "github", "gitlab"),
    ("notion", "confluence", "sharepoint"),
    ("dropbox", "onedrive", "s3"),
)

# Values of which a field takes one. Commas part the choices, and synonyms stand together.
SETTINGS = tuple(
    tuple(frozenset(choice.split()) for choice in row.split(","))
    for row in (
        "public, private, unlisted",
        "viewer reader read-only view-only readonly view read, editor writer edit write, commenter, owner, admin",
        "low, medium, high, urgent critical",
        "standard ground, express expedited, overnight",
        "daily, weekly, biweekly fortnightly, monthly, quarterly, annual annually yearly",
        "economy, business",
        "aisle, window, middle",
        "manual, automatic",
        "indoor inside, outdoor outside patio terrace",
        "single, double, twin, queen, king",
        "pickup collection, delivery",
        "black, white, grey gray, red, green, blue, navy, yellow, mustard, orange, pink, purple, brown, beige, olive",
        "small, medium, large",
        "visa mastercard amex card originalpayment originalpaymentmethod creditcard, paypal, cash, "
        "storecredit wallet appwallet accountcredit giftcard",
        "checking current, savings",
        "heat heating, cool cooling",
    )
)

# Words that are nouns before an id, though they can be verbs.
RECORD_NOUNS = frozenset("order invoice issue request bill file record report claim".split())
MEDIA_EXTENSIONS = tuple(".jpg .jpeg .png .gif .heic .webp .mp3 .mp4 .mov .wav".split())

# People whom only a real message reaches. A program's "user", "client" and "customer" are left out.
COLLEAGUES = frozenset(
    """team teammate colleague coworker manager boss lead reviewer maintainer stakeholder on-call oncall everyone
    support ops devops qa staff""".split()
)
