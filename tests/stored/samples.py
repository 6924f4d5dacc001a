"""What each release wrote. Users have such files, so never edit these: a new release gets a new folder."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

V1 = Path(__file__).with_name("v1")
V0_2 = V1.with_name("0.2.0")
KEY = "sk-as-" + "0" * 48  # the samples' admin key
SYNC_URL = "http://127.0.0.1:18787"  # where `sync` sent those of 0.2.0. No test sends anything there.


def text(name, release=V1):
    return (release / name).read_text(encoding="utf-8")


def value(name, release=V1):
    return json.loads(text(name, release))


def restore(name, file, release=V1):
    """A SQLite file, from its dump."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(file)) as database:
        database.executescript(text(name, release))
    return file


def from_the_future(file):
    """Gives the file's new bytes."""
    if file.suffix == ".sqlite":
        with closing(sqlite3.connect(file)) as database:
            database.execute("PRAGMA user_version = 99")
    else:
        file.write_text(re.sub(r'(version(?:": ?| = ))1', r"\g<1>99", file.read_text()))
    return file.read_bytes()


def known_part(now, then):
    """`now` without the fields that were added since `then`. It equals `then` if nothing was lost or changed."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: known_part(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(known_part, now, then))
    return now
