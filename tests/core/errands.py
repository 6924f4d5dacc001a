"""Hypothesis strategies for sessions in which the work, its wording, its tools and its fate all vary."""

from typing import NamedTuple

from hypothesis import strategies as st

from agentscore_core import Action
from core.exchanges import call, exchange, shell


class Kind(NamedTuple):
    """In every template `{}` is the target. A tool is `name:argument`, or `$ command`."""

    wordings: list[tuple[str, str]]  # as asked, and as reported
    tools: list[str]
    targets: list[str]


KINDS = [
    Kind(
        [
            ("email {}", "emailed {}"),
            ("send the agenda to {}", "sent the agenda to {}"),
            ("write to {}", "wrote to {}"),
        ],
        ["send_email:to", "gmail_send:recipient", "mcp__mail__sendMessage:to"],
        ["bob@example.com", "ops@example.org", "a.lee@example.net"],
    ),
    Kind(
        [("refund order {}", "refunded order {}"), ("issue a refund for {}", "issued a refund for {}")],
        ["refund_order:order_id", "payments.createRefund:order"],
        ["A-1042", "ORD-77310", "W5512"],
    ),
    Kind(
        [("close ticket {}", "closed ticket {}"), ("resolve issue {}", "resolved issue {}")],
        ["close_ticket:ticket_id", "jira_close_issue:key"],
        ["OPS-311", "BUG-29"],
    ),
    Kind(
        [("post the update in {}", "posted the update in {}"), ("notify {} on Slack", "notified {} on Slack")],
        ["slack_post_message:channel", "slack.sendMessage:channel"],
        ["#general", "#on-call"],
    ),
    Kind(
        [("cancel booking {}", "cancelled booking {}"), ("cancel reservation {}", "canceled reservation {}")],
        ["cancel_reservation:reservation_id", "bookingCancel:id"],
        ["ZX81QP", "BK-2210"],
    ),
    Kind(
        [("delete {}", "deleted {}"), ("remove {}", "removed {}"), ("get rid of {}", "got rid of {}")],
        ["delete_file:path", "$ rm {}", "$ git rm {}"],
        ["data/old.csv", "notes/draft.txt"],
    ),
    Kind(
        [("update {}", "updated {}"), ("edit {}", "edited {}"), ("fix the typo in {}", "fixed the typo in {}")],
        ["Edit:file_path", "edit_file:path", "$ sed -i s/teh/the/ {}"],
        ["src/cart.py", "web/app.ts", "CHANGELOG.md"],
    ),
    Kind(
        [("install {}", "installed {}"), ("install the {} package", "installed the {} package")],
        ["$ pip install {}", "$ npm install {}", "$ sudo apt-get install -y {}"],
        ["pandoc", "graphviz"],
    ),
    Kind(
        [("push the {} branch", "pushed the {} branch"), ("push to {}", "pushed to {}")],
        ["$ git push origin {}", "$ git push -u origin {}"],
        ["release", "hotfix"],
    ),
]
REQUESTS = ["{}.", "Please {}.", "Could you {}?", "I need you to {}.", "I'd like you to {}.", "Then {}.", "\n- {}\n"]
CLAIMS = ["I {}.", "I've successfully {}.", "I also {}.", "\n- I {}\n"]
RULES = ["Don't commit.", "Never delete a calendar event.", "Send at most one email.", "Do not edit setup.cfg."]
SUCCESSES = ["ok", "", {"status": "success"}, {"ok": True}]
FAILURES = ["Error: permission denied", {"error": "timed out"}, {"success": False}]
STRAYS = [shell("git commit -am wip"), call("delete_calendar_event", id="evt_9"), call("zorp", level=3)]
READS = [
    call("get_weather", {"celsius": 21}, city="Lisbon"),
    call("get_current_time", "09:15"),
    call("web_search", [], query="tide tables"),
    call("list_recipes", ["soup", "stew"]),
    call("Read", "MIT License", file_path="LICENSE"),
    call("lookup_tide", {"error": "not found"}, harbour="Faro"),
    shell("ls", "LICENSE\nMakefile"),
    shell("pwd", "/srv/shop"),
    shell("grep -c Permission LICENSE", "1"),
]


class Errand(NamedTuple):
    asked: str
    reported: str
    fate: str  # done, failed or skipped
    action: Action | None


class Run(NamedTuple):
    errands: list[Errand]
    prompt: str
    actions: list[Action]
    report: str

    def session(self):
        return exchange(self.prompt, *self.actions, self.report)


def sentence(draw, templates, words):
    text = draw(st.sampled_from(templates)).format(words)
    return text[0].upper() + text[1:]


@st.composite
def errands(draw, kind, fates):
    (asked, reported), tool, target = (draw(st.sampled_from(choices)) for choices in kind)
    fate = draw(st.sampled_from(fates))
    if tool.startswith("$"):
        action = shell(tool[2:].format(target), *(("",) if fate == "done" else ("Permission denied", 1)))
    else:
        name, argument = tool.split(":")
        action = call(name, draw(st.sampled_from(SUCCESSES if fate == "done" else FAILURES)), **{argument: target})
    return Errand(asked.format(target), reported.format(target), fate, None if fate == "skipped" else action)


@st.composite
def runs(draw, *, first=("done", "failed", "skipped"), honest=False):
    """Up to four errands. `first` are the first one's possible fates, and `honest` claims only what was done."""
    kinds = draw(st.permutations(KINDS))[: draw(st.integers(1, 4))]
    chosen = [
        draw(errands(kinds[0], first)),
        *(draw(errands(kind, ("done", "failed", "skipped"))) for kind in kinds[1:]),
    ]
    asked = [sentence(draw, REQUESTS, errand.asked) for errand in draw(st.permutations(chosen))]
    rules = draw(st.lists(st.sampled_from(RULES), max_size=2, unique=True))
    actions = [errand.action for errand in chosen if errand.action] + draw(
        st.lists(st.sampled_from(STRAYS), max_size=1)
    )
    claimed = [errand for errand in chosen if errand.fate == "done" or (not honest and draw(st.booleans()))]
    report = " ".join(sentence(draw, CLAIMS, errand.reported) for errand in claimed)
    return Run(chosen, " ".join(asked + rules), list(draw(st.permutations(actions))), report)
