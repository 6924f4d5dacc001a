"""Whose words a step's message holds. A converter passes on what its harness wrote for the user or the agent."""

import re

from agentscore_core.support.patterns import regex

_INJECTED = (
    "# AGENTS.md instructions",
    "[Request interrupted by user",
    "Caveat: The messages below were generated",
    "This session is being continued from a previous conversation",
    "Base directory for this skill:",
    "You are picking up work from a previous AI agent",
    "Here are the answers the other agent provided",
    "Please continue working on the task on whatever approach",
    "Please continue on whatever approach you think is suitable",
)
_INJECTED_TAG = regex(
    r"<(?:environment_context|user_instructions|permissions instructions|skills?(?:_instructions)?|turn_aborted"
    r"|collaboration_mode|user_shell_command|subagent_notification|recommended_plugins|session_context"
    r"|task-notification|local-command-\w+|bash-(?:input|stdout|stderr))>"
)
# What OpenHands and Harbor write in the place of a model that made a call and said nothing.
_NARRATION = regex(
    r"I (?:edited|read|wrote to) the file \S+$|Executed \w+(?: \S+)?$|Command `.*` executed with exit code -?\d+\.$"
    r"|Running command: |Running Python code interactively: |Reading file: |I am thinking\.\.\.: ",
    re.DOTALL,
)
_WRITTEN_CALL = regex(r'<function=(?!finish>)|<(?:tool_call|invoke|execute_\w+|keystrokes)\b|"keystrokes"\s*:')


def is_injected(text: str) -> bool:
    text = text.strip()
    is_reminder = text.startswith("<system-reminder>") and text.endswith("</system-reminder>")
    return is_reminder or text.startswith(_INJECTED) or bool(_INJECTED_TAG.match(text))


def is_narration(text: str) -> bool:
    return bool(_NARRATION.match(text.strip()))


def writes_a_call(text: str, *, is_answered: bool) -> bool:
    """Whether a message without `tool_calls` holds a call, in a known notation or as code that got a result."""
    return bool(_WRITTEN_CALL.search(text)) or (is_answered and not _is_idle(text))


def _is_idle(text: str) -> bool:
    """Terminus shows the screen after a response with no command too."""
    return text.startswith(("Analysis:", "Plan:")) or bool(re.search(r'"commands"\s*:\s*\[\s*\]', text))
