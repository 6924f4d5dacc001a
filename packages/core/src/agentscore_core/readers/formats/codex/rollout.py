"""The lines of one thread as a session."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from agentscore_core.model.session import Reply
from agentscore_core.readers.builder import SessionBuilder
from agentscore_core.readers.fields import Fields, decoded, fields_of, first, keyword, label, params_of, text_of
from agentscore_core.readers.formats.codex.endings import COMMAND_EVENTS, MCP_EVENTS, PATCH_EVENTS
from agentscore_core.readers.formats.codex.lines import Header, Line, header_of, line_of
from agentscore_core.readers.formats.codex.messages import MESSAGE_TOOL, Messages
from agentscore_core.readers.formats.codex.results import SPAWN_EVENTS, Results
from agentscore_core.readers.formats.runs import lost_a_result

_ROLES = ("user", "assistant", "developer", "system", "")


def rollouts_in(records: Iterable[Fields]) -> Iterator["Rollout"]:
    """One, unless files were joined, as by `cat`."""
    rollout, headers = Rollout(), set()
    for line in map(line_of, records):
        header = header_of(line.payload) if line.kind == "sessionmeta" else None
        written = (header.thread_id, label(line.timestamp)) if header and line.timestamp else None
        is_copy = written is not None and written in headers and bool(rollout.builder.session.turns)
        headers.add(written)
        if header and (is_copy or not rollout.takes_header(header)):
            yield rollout.finish()
            rollout = Rollout()
        rollout.add(line)
    yield rollout.finish()


class Rollout:
    def __init__(self) -> None:
        self.builder = SessionBuilder()
        self.header = Header()
        self.results = Results(self.builder)
        self._messages = Messages(self.builder)
        self._thread_ids: set[str | None] = set()
        self._ordinal: int | None = None
        self._count = 0
        self.builder.session.framework = "codex"

    def takes_header(self, header: Header) -> bool:
        """A fork replays its ancestors' headers before any turn, and a thread may write its own again."""
        is_replay = (self.header.is_fork or self.header.is_subagent) and not self.builder.session.turns
        return not self._thread_ids or header.thread_id in self._thread_ids or is_replay

    def add(self, line: Line) -> None:
        position = self._place(line)
        if line.kind == "sessionmeta":
            self._add_header(header_of(line.payload))
        if position < self.header.own_history_start and position:
            return
        self.builder.note_time(timestamp := self.builder.time(line.timestamp))
        if line.is_unread:
            self.builder.note_skipped('A line\'s "payload" is not an object')
        elif line.kind == "responseitem":
            self._add_item(line.payload, timestamp)
        elif line.kind == "eventmsg":
            self._add_event(line.payload, timestamp)
        elif line.kind == "turncontext":
            self._add_settings(line.payload)
        elif line.kind == "compacted":
            self._add_summary(text_of(line.payload.get("message")).strip())
        elif line.kind == "interagentcommunication":
            self.builder.context(text_of(line.payload.get("content")))
        elif line.payload.get("role") or keyword(line.payload.get("type")).endswith(("call", "calloutput")):
            self.builder.note_skipped("A message or a call is in a line of an unknown type")

    def finish(self) -> "Rollout":
        self._messages.flush()
        self.results.finish()
        if any(map(lost_a_result, self.builder.finish().turns)):
            self._note_missing_lines()
        self.results.unfold_scripts()
        return self

    def _place(self, line: Line) -> int:
        self._count += 1
        if line.ordinal is None:
            return self._count - 1
        if self._ordinal is not None and line.ordinal > max(self._ordinal + 1, self.header.own_history_start):
            self._note_missing_lines()
        self._ordinal = line.ordinal
        return line.ordinal

    def _add_header(self, header: Header) -> None:
        if not self._thread_ids:
            self.header, session = header, self.builder.session
            session.cwd, session.agent, self._messages.is_subagent = header.cwd, header.agent, header.is_subagent
            if header.thread_id:
                session.id = header.thread_id
            if header.continues_a_file and not header.is_subagent:
                self._note_earlier_history()
        self._thread_ids.add(header.thread_id)

    def _note_missing_lines(self) -> None:
        self.builder.warn("Lines are missing from the rollout, so calls may be too.", partial=True)

    def _note_earlier_history(self) -> None:
        self.builder.warn("The rollout continues an earlier one, whose calls it lacks.", partial=True)

    def _add_settings(self, settings: Fields) -> None:
        session = self.builder.session
        session.model = label(settings.get("model")) or session.model
        session.cwd = session.cwd or label(settings.get("cwd"))
        # These come from the user's configuration, unless they are an app's own, which are in tags.
        instructions = text_of(settings.get("developerinstructions")).strip()
        if instructions and not instructions.startswith("<") and len(session.turns) < 2 and not any(session.actions()):
            session.system_prompt = instructions

    def _add_name(self, event: Fields) -> None:
        """A fork replays the names of its ancestors too."""
        is_own = label(event.get("threadid")) in (None, self.header.thread_id)
        if is_own and (name := label(event.get("threadname"))):
            self.builder.session.metadata["title"] = name

    def _add_summary(self, summary: str) -> None:
        self._messages.flush()
        turns = self.builder.session.turns
        if not turns and not self.header.is_subagent:
            self._note_earlier_history()
        last = turns[-1].steps[-1] if turns and turns[-1].steps else None
        if isinstance(last, Reply) and f"\n{summary}".endswith(f"\n{last.text}"):
            turns[-1].steps.pop()  # The model wrote it for itself, though it is stored like a reply.
        self.builder.context(summary)

    def _add_item(self, item: Fields, timestamp: datetime | None) -> None:
        kind, role = keyword(item.get("type")), keyword(item.get("role"))
        if role in ("user", "assistant") and not _is_readable(item.get("content")):
            self.builder.note_skipped('A part of a message\'s "content" is neither text nor a known part')
        if kind == "agentmessage":  # From another agent.
            self.builder.context(text_of(item.get("content")))
        elif role == "user":
            self._messages.user_item(item.get("content"), timestamp)
        elif role == "assistant":
            self._messages.assistant_item(item.get("content"), timestamp)
        elif role == "developer" and text_of(item.get("content")).startswith("<turn_aborted>"):
            self._messages.end_turn(interrupted=True)
        elif role not in _ROLES or (kind == "message" and not role):
            self.builder.note_skipped("A message has no known role")
        elif not role:
            self._add_call_or_result(kind, item, timestamp)

    def _add_call_or_result(self, kind: str, item: Fields, timestamp: datetime | None) -> None:
        call_id = label(item.get("callid"))
        if item.get("name") == MESSAGE_TOOL and kind == "functioncall":
            self._messages.sent(call_id, text_of(params_of(item.get("arguments")).get("message")), timestamp)
        elif not self._messages.was_sent(call_id):
            if kind.endswith("call"):
                self._messages.before_step()
            if (
                not self.results.add(item, timestamp)
                and (call_id or "message" in item or "content" in item)
                and not kind
            ):
                self.builder.note_skipped("An item has no type")

    def _add_event(self, event: Fields, timestamp: datetime | None) -> None:
        if keyword(event.get("type")) == "itemcompleted":
            event = fields_of(decoded(event.get("item")))
            if not event:
                self.builder.note_skipped('An event\'s "item" is not an object')
        kind = keyword(event.get("type"))
        if kind == "usermessage":
            self._messages.user_event(text_of(first(event, "message", "content")), timestamp)
        elif kind == "agentmessage" and keyword(event.get("delivery")) == "async" and event.get("id"):
            self._messages.sent(label(event["id"]), text_of(first(event, "message", "content")), timestamp)
        elif kind == "agentmessage":
            self._messages.assistant_event(text_of(first(event, "message", "content")), timestamp)
        elif kind in COMMAND_EVENTS or kind in PATCH_EVENTS or kind in MCP_EVENTS:
            self.results.add_ending(kind, event)
        elif kind in SPAWN_EVENTS:
            self.results.add_spawn(event)
        elif kind == "threadnameupdated":
            self._add_name(event)
        elif kind in ("taskcomplete", "turncomplete", "turnaborted", "error"):
            self._messages.end_turn(interrupted=not kind.endswith("complete") or bool(event.get("error")))


def _is_readable(content: object) -> bool:
    parts = content if isinstance(content, list) else [content]
    return all(
        not part or isinstance(part, str) or text_of([part]) or _is_other_part(fields_of(part)) for part in parts
    )


def _is_other_part(part: Fields) -> bool:
    """An image, say."""
    kind = keyword(part.get("type"))
    return bool(kind) and not part.get("text") and not kind.endswith(("call", "tooluse"))
