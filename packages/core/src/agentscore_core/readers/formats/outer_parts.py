"""A prompt, calls or a report that stand beside a list of messages, and not in it."""

from agentscore_core.engine.text.structured import is_prose, passages_in
from agentscore_core.model.session import Reply
from agentscore_core.readers.builder import SessionBuilder
from agentscore_core.readers.fields import Fields, named
from agentscore_core.readers.part_names import OWN_REPORT_KEYS, keys_with_calls, prompts_in, reports_in


def add_outer_parts(fields: Fields, builder: SessionBuilder) -> None:
    """Call it once the messages are read."""
    turns = builder.session.turns
    outer = {key: value for key, value in fields.items() if key not in ("messages", "request")}
    if not turns:
        return
    if not any(turn.prompt for turn in turns):
        turns[0].prompt = next(filter(is_prose, prompts_in(outer).values()), turns[0].prompt)
    if not any(builder.session.actions()):
        for key in keys_with_calls(outer)[:1]:
            builder.warn(f"{named(fields, key)} may hold calls, but it is outside the messages.", partial=True)
    key, report = next(iter(reports_in(outer).items()), ("", ""))
    last = turns[-1].steps[-1] if turns[-1].steps else None
    if not is_prose(report) or (isinstance(last, Reply) and (key not in OWN_REPORT_KEYS or _agree(report, last.text))):
        return
    if key in OWN_REPORT_KEYS and (not isinstance(last, Reply) or key.startswith("structured")):
        builder.reply(report)
    else:
        builder.warn(f"{named(fields, key)} may hold the report, but it stands outside the messages and was left out.")


def _agree(report: str, reply: str) -> bool:
    """An object may be the same reply, parsed or wrapped."""
    if not report.startswith(("{", "[")):
        return report.strip() in reply
    is_data = reply.lstrip().startswith(("{", "[", "```"))
    return is_data or all(each.text.strip() in reply for each in passages_in(report))
