"""mini-swe-agent's trajectories: a chat whose commands are fenced blocks or, in later releases, tool calls."""

from collections.abc import Iterator

from agentscore_core.model.session import Session
from agentscore_core.readers.fields import Fields, fields_of, items_of, keyword, label, text_of
from agentscore_core.readers.formats.mini_swe_agent.messages import SUBMIT_COMMAND, commands_in
from agentscore_core.readers.formats.mini_swe_agent.run import Run
from agentscore_core.readers.io.records import FormatError

_MESSAGES_TO_RECOGNISE = 8


def matches(fields: Fields) -> bool:
    if keyword(fields.get("trajectoryformat")).startswith("minisweagent"):
        return True
    messages = items_of(fields.get("messages"))
    if messages and "miniversion" in fields_of(fields.get("info")):
        return True
    # Anyone may ask about the harness in a chat, so its words count only where the harness would put them.
    has_stock_system_prompt = has_command = False
    for message in map(fields_of, messages[:_MESSAGES_TO_RECOGNISE]):
        role, text = keyword(message.get("role")), text_of(message.get("content"))
        if role == "system":
            has_stock_system_prompt = text.lstrip().startswith("You are a helpful assistant that can interact")
        if has_stock_system_prompt and role in ("system", "user") and SUBMIT_COMMAND.search(text):
            return True
        if (has_command and text.lstrip().startswith("<returncode>")) or _has_harness_notes(message):
            return True
        has_command = role == "assistant" and bool(commands_in(text))
    return False


def _has_harness_notes(message: Fields) -> bool:
    extra = fields_of(message.get("extra"))
    return "rawoutput" in extra and "returncode" in extra


def read(fields: Fields) -> Iterator[Session]:
    messages = fields.get("messages")
    if not isinstance(messages, list):
        raise FormatError('not a mini-swe-agent run: it has no list of "messages"')
    session = Run().read(messages)
    info = fields_of(fields.get("info"))
    config = fields_of(info.get("config"))
    session.framework = "mini-swe-agent"
    session.model = label(fields_of(config.get("model")).get("modelname")) or session.model
    session.cwd = label(fields_of(config.get("environment")).get("cwd"))
    if identifier := label(fields.get("instanceid")):
        session.id = identifier
    if status := label(info.get("exitstatus")):
        session.metadata["exit_status"] = status
        if session.turns and keyword(status) != "submitted":
            session.turns[-1].interrupted = True
    yield session
