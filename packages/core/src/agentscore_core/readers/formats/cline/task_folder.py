"""What the files beside a task's messages add: its id, folder, title, times, and a report that came too late."""

import json
from contextlib import suppress
from pathlib import Path

from agentscore_core.readers.fields import fields_of, items_of, keyword, label, parse_time, text_of
from agentscore_core.readers.formats.cline.conversation import FOLDER, Conversation
from agentscore_core.readers.io.companions import CLINE_HISTORY, cline_manifest
from agentscore_core.readers.io.compression import document_in
from agentscore_core.support.patterns import regex

_FOLDER = regex(FOLDER.encode())
_OPENING = 2**20


def add_task_files(conversation: Conversation, log: Path) -> None:
    session = conversation.session
    if manifest := cline_manifest(log):
        about = fields_of(document_in(manifest))
        session.cwd = label(about.get("cwd")) or session.cwd
        if title := label(fields_of(about.get("metadata")).get("title")):
            session.metadata["title"] = title
    elif log.name == CLINE_HISTORY:
        conversation.builder.name(log.parent.name)
        if conversation.awaits_a_response or not session.started_at:
            _add_what_was_shown(conversation, log.with_name("ui_messages.json"))
        if not session.model:
            usage = items_of(fields_of(document_in(log.with_name("task_metadata.json"))).get("modelusage"))
            session.model = label(fields_of(usage[-1]).get("modelid")) if usage else None


def folder_in_opening(log: Path) -> str | None:
    """Where a task ran, without parsing all of it. The first message says so."""
    with suppress(OSError, ValueError), log.open("rb") as file:
        if found := _FOLDER.search(file.read(_OPENING)):
            return label(json.loads(b'"%b"' % found[1]))
    return None


def _add_what_was_shown(conversation: Conversation, file: Path) -> None:
    """Early versions date only these. The command line exits before it saves the response with its report."""
    shown = [fields_of(each) for each in items_of(document_in(file))]
    for each in shown[:1] + shown[-1:]:
        conversation.builder.note_time(parse_time(each.get("ts")))
    for each in reversed(shown) if conversation.awaits_a_response else ():
        if (kind := keyword(each.get("say"))) in ("apireqstarted", "userfeedback"):
            break
        if kind == "completionresult":
            conversation.builder.reply(text_of(each.get("text")), parse_time(each.get("ts")))
            break
