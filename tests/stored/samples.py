"""What the first release wrote. Users have such files, so never edit these: a new format gets a new folder."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

V1 = Path(__file__).with_name("v1")


def text(name):
    return (V1 / name).read_text(encoding="utf-8")


def value(name):
    return json.loads(text(name))


def restore(name, file):
    """A SQLite file, from its dump."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(file)) as database:
        database.executescript(text(name))
    return file


def known_part(now, then):
    """`now` without the fields that were added since `then`. It equals `then` if nothing was lost or changed."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: known_part(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(known_part, now, then))
    return now
