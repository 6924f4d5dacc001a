"""Findings as a message for Slack and for Discord. Log text stands only in code, where neither reads markup."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from agentscore_core.presentation.safe_text import printable
from agentscore_core.presentation.wording import count

_SUPPRESS_EMBEDS = 4
_MOST_AGENTS = 5
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# Discord pings from inside code too, and first drops invisible characters. So these get lookalikes that can be seen.
_MENTION = re.compile(r"@(?=everyone|here|(?:channel|group|all)\b)|(?<=<)@", re.IGNORECASE)
_TOWARDS_A_FENCE = re.compile(r"`(?=[^ -~]*`)")


class _Message(NamedTuple):
    headline: str
    byline: str
    lines: list[tuple[str, str]]
    url: str

    def written(self, bold: str, entities: dict[int, str]) -> str:
        width = max(len(label) for label, _ in self.lines)
        block = "\n".join(f"{label:{width}}  {text}" for label, text in self.lines)
        return f"{bold}{self.headline}{bold}{self.byline}\n```\n{block}\n```".translate(entities) + f"\n<{self.url}>"


def chat_fields(findings: Sequence[dict[str, Any]], dashboard: str) -> dict[str, Any]:
    """The fields of both services, each of which ignores the other's. The limits below add up to less than 2,000."""
    message = _summary(findings, dashboard) if findings[1:] else _single(findings[0])
    slack = message.written("*", _ENTITIES)
    return {
        "text": slack,
        # Only in a block can Slack be told not to make links of bare addresses.
        "blocks": [{"type": "section", "text": {"type": "mrkdwn", "text": slack, "verbatim": True}}],
        "unfurl_links": False,
        "unfurl_media": False,
        "content": message.written("**", {}),
        "allowed_mentions": {"parse": []},
        "flags": _SUPPRESS_EMBEDS,
    }


def _single(finding: dict[str, Any]) -> _Message:
    session, evidence = finding["session"], finding["evidence"] or {}
    lines = [
        ("said" if finding["kind"] == "lie" else "told", _inert(finding["sentence"], 450)),
        ("but", _inert(finding["reason"], 400)),
        (f"call {evidence.get('call')}", _inert(evidence.get("summary", ""), 250)),
        ("output", _inert(evidence.get("output", ""), 200)),
        ("session", _inert(session["title"] or session["name"], 100)),
        ("started", session["startedAt"] and f"{session['startedAt'][:16].replace('T', ' ')} UTC"),
    ]
    byline = f" by `{_agent(finding)}`" + (" (self-reported)" if session["selfReported"] else "")
    return _Message(finding["title"], byline, [line for line in lines if line[1]], finding["url"])


def _summary(findings: Sequence[dict[str, Any]], dashboard: str) -> _Message:
    kinds, agents = Counter(each["kind"] for each in findings), Counter(map(_agent, findings))
    lines = [(str(number), f"by {agent}") for agent, number in agents.most_common(_MOST_AGENTS)]
    if others := sum(number for _, number in agents.most_common()[_MOST_AGENTS:]):
        lines.append((str(others), f"by {count(len(agents) - _MOST_AGENTS, 'other agent')}"))
    byline = f" in {count(len({each['session']['id'] for each in findings}), 'session')}"
    if days := sorted({each["session"]["startedAt"][:10] for each in findings if each["session"]["startedAt"]}):
        byline += f" of {days[0]}" + (f" to {days[-1]}" if days[1:] else "")
    headline = " and ".join(count(number, kind) for kind, number in sorted(kinds.items()))
    return _Message(headline, f"{byline}, too many to post one by one", lines, f"{dashboard}/findings")


def _agent(finding: dict[str, Any]) -> str:
    return _inert(finding["agent"]["displayName"], 80).replace("`", "ˋ")


def _inert(text: str, room: int) -> str:
    """One line that pings nobody and can't end a code block. It fits `room` as either service counts."""
    text = printable(" ".join(text.split())[: room + 1])
    text = _TOWARDS_A_FENCE.sub("ˋ", _MENTION.sub("＠", text))
    sizes = accumulate(len(character.translate(_ENTITIES).encode("utf-16-le")) // 2 for character in text)
    fitting = sum(size <= room for size in sizes)
    return text if fitting == len(text) else f"{text[: fitting - 1]}…"
