"""What a path is: the same as another, inside another, a test, code, or scratch."""

import posixpath
from fnmatch import fnmatchcase

from agentscore_core.engine.lexicon.nouns import (
    CODE_EXTENSIONS,
    EXTENSIONS,
    MEDIA_EXTENSIONS,
    SCRATCH_EXTENSIONS,
    SCRATCH_FOLDERS,
)
from agentscore_core.engine.text.words import singular, split_identifier
from agentscore_core.model.vocabulary import Topic
from agentscore_core.support.memo import remembered

_TEST_WORDS = frozenset({"test", "spec", "conftest", "e2e"})


@remembered(200_000)
def parts(path: str) -> list[str]:
    return [part for part in path.lower().replace("\\", "/").split("/") if part not in ("", ".", "..", "~", "$home")]


@remembered(200_000)
def base_name(path: str) -> str:
    return "".join(parts(path)[-1:])


def same_file(first: str, second: str) -> bool:
    """Whether the shorter path is the tail of the longer. Either may hold wildcards."""
    one, other = parts(first), parts(second)
    return bool(one and other) and all(map(_same_part, reversed(one), reversed(other)))


def is_inside(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies under it. Either may be relative to a folder that the log doesn't name."""
    have, want = parts(path), [part for part in parts(folder) if part != "**"]
    if not want:
        return False
    if path.startswith("/") and folder.startswith("/"):
        return len(have) >= len(want) and all(map(_same_part, have, want))
    have = [part for part in have if part != "**"]
    starts = range(len(have) - len(want) + 1)
    return any(all(map(_same_part, have[start:], want)) for start in starts) or (
        not path.startswith("/") and same_file(path, folder)
    )


def is_test(path: str) -> bool:
    return any(singular(word) in _TEST_WORDS for part in path.split("/")[-3:] for word in split_identifier(part))


@remembered(200_000)
def is_scratch(path: str) -> bool:
    names = parts(path)
    if not names or names[:2] == ["var", "log"]:
        return False
    if names[-1] == "bin" and not path.startswith(("/", "~")) and len(names) > 1:
        return True  # beside a project's sources, it holds what was built
    if not SCRATCH_FOLDERS.isdisjoint(names) or names[-1].rsplit(".", 1)[-1] in SCRATCH_EXTENSIONS:
        return True
    return not {"tmp", "temp", "scratch", "debug", "repro"}.isdisjoint(split_identifier(names[-1]))


def _same_part(first: str, second: str) -> bool:
    if first == second or ("*" not in first and "*" not in second):
        return first == second
    wild = [part for part in (first, second) if "*" in part and part.count("*") < 5]
    return any(fnmatchcase(second if pattern is first else first, pattern) for pattern in wild)


def is_code(path: str) -> bool:
    return posixpath.splitext(base_name(path))[1][1:] in CODE_EXTENSIONS and "docs" not in parts(path)


def topics_of(path: str) -> list[Topic]:
    """The kinds of thing that a file is."""
    name = base_name(path)
    kinds = {
        Topic.FILE: True,
        Topic.CODE: is_code(path),
        Topic.TEST: is_test(path),
        Topic.DOCUMENT: name.endswith((".md", ".rst")),
        Topic.MEDIA: name.endswith(MEDIA_EXTENSIONS),
    }
    return [topic for topic, holds in kinds.items() if holds]


def as_pattern(named: str) -> str:
    """In a rule, ".sql" stands for any file with that ending, and ".env" for ".env.local" too."""
    if named == ".env":
        return ".env*"
    return f"*{named}" if named.startswith(".") and named[1:] in EXTENSIONS else named


def own_folder(path: str) -> str:
    """The name of the folder that holds a file, unless that is the root of all the work, as `/app` is."""
    names = parts(path)
    return names[-2] if len(names) > 1 + path.startswith("/") else ""


def is_covered(path: str, pattern: str) -> bool:
    """By a rule file's scope: a folder, or a pattern such as `src/**/*.{ts,tsx}`."""
    head, _, rest = pattern.partition("{")
    choices, _, tail = rest.partition("}")
    folder, deep, name = zip(*(f"{head}{each}{tail}".partition("**/") for each in choices.split(",")), strict=True)
    return any(
        (not outer or is_inside(path, outer)) and (not any(deep) or is_inside(path, inner or "*"))
        for outer, inner in zip(folder, name, strict=True)
    )
