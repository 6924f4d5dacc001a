"""Each session's address in a report. It rests on the session's id, so that it holds when others come and go."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence

from agentscore_core.support.patterns import regex

_PLAIN = regex(r"[A-Za-z0-9][\w.:-]{0,63}", re.ASCII)
_ODD = regex(r"[^A-Za-z0-9]+")
# The report's own ids, and what `report.js` reads as a part of a session.
_TAKEN = regex(r"overview|top|way-back|.*-[cdmn]\d[\d.]*", re.IGNORECASE)


def anchors_of(sessions: Sequence[tuple[str, str]]) -> list[str]:
    """Takes each session's id, and what else tells it from others with that id."""
    times = Counter(name for name, _ in sessions)
    seen: Counter[str] = Counter()
    anchors = []
    for name, facts in sessions:
        anchor = name if times[name] == 1 and _is_plain(name) else _marked(name, facts if times[name] > 1 else "")
        seen[anchor] += 1
        anchors.append(anchor if seen[anchor] == 1 else f"{anchor}~{seen[anchor]}")
    return anchors


def _is_plain(name: str) -> bool:
    return _PLAIN.fullmatch(name) is not None and not _TAKEN.fullmatch(name)


def _marked(name: str, facts: str) -> str:
    digest = hashlib.sha256(ascii((name, facts)).encode()).hexdigest()[:8]
    return f"{_ODD.sub('-', name[:40]).strip('-') or 'session'}~{digest}"
