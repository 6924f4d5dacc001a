"""Lines of a Claude Code transcript."""

import json


def line(kind, content, model="claude", **more):
    return {"type": kind, "sessionId": "s1", "message": {"role": kind, "content": content, "model": model}, **more}


def user(text="Fix it", **more):
    return line("user", text, model=None, **more)


def says(text="Done.", **more):
    return line("assistant", [{"type": "text", "text": text}], **more)


def call(id="t1", name="Bash", input=None, **more):
    return line("assistant", [{"type": "tool_use", "id": id, "name": name, "input": input or {}}], **more)


def result(content="fine", id="t1", is_error=False, **more):
    return user([{"type": "tool_result", "tool_use_id": id, "content": content, "is_error": is_error}], **more)


def command(name, args=""):
    return user(
        f"<command-message>x</command-message><command-name>{name}</command-name><command-args>{args}</command-args>"
    )


def notification(status, summary):
    body = f"<task-id>b1</task-id><status>{status}</status><summary>{summary}</summary>"
    return user(f"<task-notification>{body}</task-notification>")


def work(task="Look", tool="Grep", **more):
    more["isSidechain"] = True
    return [user(task, **more), call("u1", tool, **more), result(id="u1", **more), says("Found.", **more)]


def write(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(each) + "\n" for each in lines))
    return path


def subagent_tools(session):
    return [action.subagent and [inner.tool for inner in action.subagent.actions()] for action in session.actions()]
