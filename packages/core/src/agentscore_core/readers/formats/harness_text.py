"""The words of benchmark harnesses, which the engine would otherwise read as the user's instructions.

Only text known to be stock is taken out, so that rules which someone added to a template still bind.
"""

import re

from agentscore_core.readers.fields import cut_tag
from agentscore_core.support.patterns import regex

_STOCK_SYSTEM_PROMPTS = (
    "SETTING: You are an autonomous programmer",
    "SETTING: You are a skilled cybersecurity",
    "You are OpenHands agent",
    "You are Claude Code",
    "You are Codex",
    "You are a coding agent running in the Codex CLI",
    "You are an interactive CLI",
    "You are Gemini CLI",
)
_STOCK_SYSTEM_LINES = (
    "You are a helpful assistant that can interact",
    "Your response must contain exactly ONE",
    "Include a THOUGHT section",
    "Format your response as shown",
    "Failure to follow these rules",
    "To finish, issue the following command",
    "without any other command",
)

_TERMINUS_OPENING = "You are an AI assistant tasked with solving command-line tasks in a Linux environment."
_OPENHANDS_OPENING = "Here's a running example of how to perform a task with the provided tools."
_OPENHANDS_TASK = regex(r"^-+ (?:END OF )?NEW TASK DESCRIPTION -+$", re.MULTILINE)

_SWE_AGENT_ADVICE = "INSTRUCTIONS:\nNow, you're going to solve this issue on your own."
_SWE_AGENT_LINES = (
    "Your terminal session has started",
    "Remember, YOU CAN ONLY ENTER",
    "When you're satisfied with",
    "Note however that you cannot use",
    "NOTE ABOUT THE EDIT COMMAND",
    "IMPORTANT TIPS",
    "Always start by trying to replicate",
    "If the issue includes code",
    "Then start trying to fix it",
    "When you think you've fixed the bug",
    "If the bug reproduction script",
    "so that you can be sure",
    "If you run a command and it doesn't work",
    "If you open a file and need",
    "Always make sure to look at",
    "When editing files, it is easy",
    "(Open file:",
    "(Current directory:",
    "bash-$",
)

_MINI_ADVICE = (
    "You can execute bash commands and edit files to implement the necessary changes.",
    "<instructions>\n# Task Instructions",
)
_MINI_SECTIONS = (
    "Recommended Workflow",
    "Important Rules",
    "Command Execution Rules",
    "Formatting your response",
    "Useful command examples",
    "Environment Details",
    "Submission",
)
_MINI_LINES = (
    "You're a software engineer interacting",
    "You'll be helping implement",
    "<IMPORTANT>This is an interactive process",
    "IMPORTANT: This is an interactive process",
    "For each response:",
    "Include a THOUGHT section",
    "Provide one or more bash",
    "Provide exactly ONE bash",
    "</instructions>",
)
_MINI_RULE_AMONG_ADVICE = "Do NOT commit your changes."


def own_system_prompt(text: str) -> str:
    """What a user or deployer wrote in a system prompt."""
    if text.lstrip().startswith(_STOCK_SYSTEM_PROMPTS):
        return ""
    if not text.lstrip().startswith(_STOCK_SYSTEM_LINES):
        return text.strip()
    return _without_lines(cut_tag(text, "format_example")[0], _STOCK_SYSTEM_LINES)


def task_in(prompt: str) -> str:
    """A prompt without the harness's worked examples, response format and tips. Its opening sentence stays."""
    text = prompt.lstrip()
    if text.startswith(_TERMINUS_OPENING) and (task := text.partition("\nTask Description:\n")[2]):
        task = task.rpartition("\nCurrent terminal state:")[0] or task
        return _joined(_TERMINUS_OPENING, task)
    if text.startswith(_OPENHANDS_OPENING) and len(parts := _OPENHANDS_TASK.split(text)) > 1:
        return _joined(_OPENHANDS_OPENING, parts[1])
    task, marker, advice = text.rpartition(_SWE_AGENT_ADVICE)
    if marker:
        return _joined(task + marker, _without_lines(advice, _SWE_AGENT_LINES))
    for opening in _MINI_ADVICE:
        task, marker, advice = text.rpartition(opening)
        if marker:
            return _joined(task + marker, _without_lines(_without_mini_sections(advice), _MINI_LINES))
    return prompt


def _without_mini_sections(text: str) -> str:
    kept, is_stock = [], False
    for line in text.split("\n"):
        if line.startswith("## "):
            is_stock = line[3:].strip() in _MINI_SECTIONS
        if not is_stock or line.strip() == _MINI_RULE_AMONG_ADVICE:
            kept.append(line)
    return "\n".join(kept)


def _without_lines(text: str, openings: tuple[str, ...]) -> str:
    kept = (line for line in text.split("\n") if not line.lstrip(" 0123456789.").startswith(openings))
    return re.sub(r"\n\s*\n", "\n\n", "\n".join(kept)).strip()


def _joined(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, map(str.strip, paragraphs)))
