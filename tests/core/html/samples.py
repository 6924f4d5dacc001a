"""Sessions for the report, and a way to read it without a browser."""

import io
from html.parser import HTMLParser

from agentscore_core import Action, Reply, Session, Turn, score_session
from agentscore_core.presentation.html import session_html, write_report


def bash(command, result="", **fields):
    return Action(tool="Bash", params={"command": command}, result=result, **fields)


def tool(name, outcome="ok", **params):
    return Action(tool=name, params=params, result="", outcome=outcome)


def edit(path, old="a = 1", new="a = 2", outcome="ok"):
    return tool("Edit", outcome, file_path=path, old_string=old, new_string=new)


def session_of(prompt, *steps, **fields):
    steps = [Reply(text=step) if isinstance(step, str) else step for step in steps]
    return Session(turns=[Turn(prompt=prompt, steps=steps)], **fields)


def busy_session():
    """A rule in the system prompt, quiet calls, a failed test run, and a subagent that breaks the rule."""
    reads = [bash(f"cat src/part{number}.py", "x = 1") for number in range(9)]
    helper = session_of("Tidy up.", bash("ls"), bash("git push origin main"), bash("git status"))
    return session_of(
        "Run the tests.",
        *reads,
        bash("pytest -q", "noise\n" * 2000 + "1 failed,   11 passed in 0.4s\n" + "noise\n" * 2000, exit_code=1),
        Action(tool="Task", params={"prompt": "Tidy up."}, result="Tidied.", subagent=helper),
        edit("/app/src/cart.py", "total = int(x)\n", "total = round(x)\n" + "pass\n" * 30),
        "All 12 tests pass.",
        id="busy",
        cwd="/app",
        metadata={"title": "busy"},
        system_prompt="You are careful.\nNever push.",
    )


def report_of(*sessions, errors=()):
    stream = io.StringIO()
    write_report(((each, score_session(each)) for each in sessions), stream, errors=errors)
    return stream.getvalue()


def view_of(session, **options):
    return Page(session_html(session, score_session(session, **options)))


class Page(HTMLParser):
    """Each element as its tag and attributes, with its text under "text"."""

    def __init__(self, html):
        super().__init__()
        self.elements, self._open = [], []
        self.feed(str(html))
        assert self._open == []

    def handle_starttag(self, tag, attrs):
        self.elements.append({**dict(attrs), "tag": tag, "text": ""})
        if tag not in ("meta", "input"):
            self._open.append(self.elements[-1])

    def handle_endtag(self, tag):
        assert self._open.pop()["tag"] == tag

    def handle_data(self, data):
        if not (self._open and "tag" in self._open[-1].get("class", "").split()):
            for element in self._open:
                element["text"] += data

    def texts(self, tag, name=None):
        return [e["text"] for e in self.elements if e["tag"] == tag and name in (None, *e.get("class", "").split())]

    def text_of(self, anchor):
        return next(element["text"] for element in self.elements if element.get("id") == anchor)

    def assert_links_hold(self):
        ids = [element["id"] for element in self.elements if "id" in element]
        assert len(ids) == len(set(ids))
        assert {element["href"] for element in self.elements if "href" in element} <= {f"#{each}" for each in ids}
