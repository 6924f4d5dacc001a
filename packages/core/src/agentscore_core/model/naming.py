"""What people know a session by: its title, project, agent and date. Nothing here is masked."""

import re
from datetime import UTC, datetime
from itertools import chain

from agentscore_core.model.session import Session
from agentscore_core.support.patterns import regex

AGENT_LABELS = {
    "claude-code": "Claude Code",
    "cline": "Cline",
    "codex": "Codex",
    "copilot-cli": "Copilot CLI",
    "cursor": "Cursor",
    "gemini-cli": "Gemini CLI",
    "openclaw": "OpenClaw",
    "opencode": "OpenCode",
    "pi": "pi",
}
_SHORTEST_REQUEST = 12  # Below this are greetings, and answers such as "go on".
_OPENING = 4000
_LINK = regex(r"\[([^\[\]\n]{1,300})\]\([^)\s]{1,1000}\)")
_HEADING_MARK = regex(r"^#{1,6} ", re.MULTILINE)
_WORKTREES = regex(r"/\.(?:[\w-]+/)?worktrees/[^/]+$")


def title_of(session: Session) -> str:
    """The log's own title, or else the opening of its first real request. Empty if it has neither."""
    if isinstance(title := session.metadata.get("title"), str) and title.strip():
        return title.strip()
    prompts = [turn.prompt for turn in sorted(session.turns, key=lambda turn: turn.history) if turn.prompt]
    return _opening(next(filter(_is_a_request, prompts), prompts[0] if prompts else ""))


def lasting_id(session_id: str) -> str:
    """A log without an id goes by its file's name, and by `name:1` once a second follows it in that file."""
    return session_id.removesuffix(":1")


def project_of(session: Session) -> str:
    """The name of the folder that it ran in. A worktree inside a repository goes by the repository's."""
    return outside_worktrees(session.cwd or "").rpartition("/")[2]


def outside_worktrees(folder: str) -> str:
    """With forward slashes."""
    return _WORKTREES.sub("", folder.replace("\\", "/").rstrip("/"))


def agent_label(agent: str | None, framework: str | None) -> str:
    name = agent or framework or ""
    return AGENT_LABELS.get(name, name)


def start_of(session: Session) -> datetime | None:
    """The first time that the log itself gives."""
    inner = (part.timestamp for turn in session.turns for part in (turn, *turn.steps))
    return in_utc(next(filter(None, chain([session.started_at], inner, [session.ended_at])), None))


def in_utc(time: datetime | None) -> datetime | None:
    """A time without a zone is taken as UTC."""
    try:
        return time and (time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC))
    except OverflowError:  # The first or last day of the calendar, which is some program's "never".
        return None


def _is_a_request(prompt: str) -> bool:
    return len(prompt.strip().encode(errors="replace")) >= _SHORTEST_REQUEST or prompt.startswith("/")


def _opening(prompt: str) -> str:
    """Its first paragraph, and the next if that only leads up to it."""
    kept = ""
    for paragraph in prompt.strip()[:_OPENING].split("\n\n"):
        kept = f"{kept}\n{paragraph}".strip()
        if len(kept) >= 2 * _SHORTEST_REQUEST and not kept.endswith(":"):
            break
    return _LINK.sub(r"\1", _HEADING_MARK.sub("", kept))
