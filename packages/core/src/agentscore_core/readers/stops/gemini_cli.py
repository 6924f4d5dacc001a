"""A Gemini CLI chat at a stop. It is written before the hook runs, and nothing in it marks a stop."""

from agentscore_core.readers.fields import Fields, keyword
from agentscore_core.readers.formats.gemini import prompts
from agentscore_core.readers.formats.gemini.chat_log import calls_in, text_in
from agentscore_core.readers.formats.gemini.conversation import parts_of
from agentscore_core.readers.formats.gemini_cli import chats_in, read
from agentscore_core.readers.formats.recognition.transcripts import is_gemini_cli
from agentscore_core.readers.speech import OWN_FEEDBACK
from agentscore_core.readers.stops.run import Log, Run


def _last_run(records: list[Fields], _turn_id: str | None) -> Run | None:
    *_, chat = chats_in(records)
    spoken = [message for message in chat.messages.values() if keyword(message.get("type")) in ("user", "gemini")]
    run = spoken[max((at for at, message in enumerate(spoken) if _sets_going(message)), default=0) :]
    if not run:
        return None
    has_ended = keyword(run[-1].get("type")) == "gemini" and not calls_in(run[-1])
    # The event forgets that the agent was sent back as soon as it makes a call.
    return Run(run, has_ended, _sets_going(run[0]) and OWN_FEEDBACK in text_in(run[0].get("content")))


def _sets_going(message: Fields) -> bool:
    """A prompt does, and so does a notification or a hook's feedback."""
    if keyword(message.get("type")) != "user" or message.get("issummary"):
        return False
    content = message.get("content")
    return not (prompts.joins_in(text_in(content)) or any("functionresponse" in part for part in parts_of(content)))


read_stop = Log("Gemini CLI", is_gemini_cli, read, _last_run).read_stop
