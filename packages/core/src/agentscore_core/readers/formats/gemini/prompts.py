"""Parting what a person typed from what Gemini CLI sends in the user's name."""

from agentscore_core.readers.fields import cut_tag, tag_text
from agentscore_core.support.patterns import regex

_SETUP = ("<session_context>", "This is the Gemini CLI. We are setting up the context")
_NUDGES = ("System: Please continue", "System: Potential loop detected", "[System: ")
_STEERING = "User steering update:"
_INJECTED = (
    *_SETUP,
    *_NUDGES,
    "I ran the following shell command:\n```",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "Background execution update:",
    "[Background command ",
)
_REFERENCES = "--- Content from referenced files ---"
_FOLDER = regex(r"(?:Workspace Directories:\*\*\n {0,4}- |currently working in the directory: )(.+)")
_AFTER_A_SUMMARY = "Got it. Thanks for the additional context!"
_CANNED_REPLIES = frozenset(
    {
        "Got it. Thanks for the context!",
        _AFTER_A_SUMMARY,
        "[The previous response was interrupted before it completed.]",
    }
)


def is_setup(text: str) -> bool:
    return text.lstrip().startswith(_SETUP)


def is_summary(text: str) -> bool:
    return text.rstrip().removesuffix("```").rstrip().endswith("</state_snapshot>")


def joins_in(text: str) -> bool:
    """Whether a user message can reach an agent that is already at work."""
    return text.startswith((_STEERING, *_NUDGES)) or is_summary(text) or is_setup(text)


def acknowledges_a_summary(reply: str) -> bool:
    return reply.strip() == _AFTER_A_SUMMARY


def is_canned(reply: str) -> bool:
    return reply.strip() in _CANNED_REPLIES


def folder_in(setup: str) -> str | None:
    return named[1].strip() if (named := _FOLDER.search(setup)) else None


def split_user_text(texts: list[str], *, has_results: bool) -> tuple[str, list[str]]:
    """The prompt, which may be empty, and the context in the text parts of one user message."""
    typed, context = [], []
    is_attached = has_results
    for part in texts:
        text, hooks = cut_tag(part, "hook_context")
        text, marker, files = text.strip().partition(_REFERENCES)
        if text.startswith(_STEERING):
            typed.append(tag_text(text, "user_input"))
        elif is_attached or text.startswith(_INJECTED) or is_summary(text):
            context.append(text)
        else:
            typed.append(text)
        context += [*hooks, files]
        is_attached |= bool(marker)
    return "\n".join(typed).strip(), context
