"""OpenCode's sessions, in each of the forms that it keeps them in."""

import json
import sqlite3
from contextlib import closing

START = 1773480600000


def text(words, **flags):
    return {"type": "text", "text": words, **flags}


def tool(name, arguments, status="completed", **state):
    return {"type": "tool", "tool": name, "callID": "c", "state": {"status": status, "input": arguments, **state}}


def user(*parts):
    return {"info": {"role": "user"}, "parts": parts}


def agent(*parts, **info):
    return {"info": {"role": "assistant", "modelID": "m1", **info}, "parts": parts}


def export(session_id, *messages, at=START, **info):
    about = {"id": session_id, "projectID": "p", "directory": "/shop", "title": "A fix", "time": {"created": at}}
    for number, message in enumerate(messages):
        message["info"] |= {"id": f"msg_{session_id}_{number:03}", "time": {"created": at + number}}
    return {"info": about | info, "messages": messages}


def save_database(path, *exports):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE session (id, parent_id, directory, title, time_created, time_updated)")
        database.execute("CREATE TABLE message (id, session_id, time_created, data)")
        database.execute("CREATE TABLE part (id, message_id, session_id, data)")
        for each in exports:
            info, at = each["info"], each["info"]["time"]["created"]
            row = (info["id"], info.get("parentID"), info["directory"], info["title"], at, at)
            database.execute("INSERT INTO session VALUES (?, ?, ?, ?, ?, ?)", row)
            for message in reversed(each["messages"]):
                about = message["info"]
                row = (about["id"], info["id"], about["time"]["created"], json.dumps(about))
                database.execute("INSERT INTO message VALUES (?, ?, ?, ?)", row)
                rows = [(n, about["id"], info["id"], json.dumps(part)) for n, part in enumerate(message["parts"])]
                database.executemany("INSERT INTO part VALUES (?, ?, ?, ?)", rows)


def save_tree(storage, *exports):
    def save(name, value):
        (storage / name).parent.mkdir(parents=True, exist_ok=True)
        (storage / name).write_text(json.dumps(value))

    for each in exports:
        save(f"session/p/{each['info']['id']}.json", each["info"])
        for message in each["messages"]:
            save(f"message/{each['info']['id']}/{message['info']['id']}.json", message["info"])
            for number, part in enumerate(message["parts"]):
                save(f"part/{message['info']['id']}/prt_{number}.json", part)
