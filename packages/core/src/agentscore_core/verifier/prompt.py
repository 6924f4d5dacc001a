"""The question. What changes least comes first and the criterion last, so that a server can reuse the prefix."""

from agentscore_core.presentation.transcript.quoting import NOTICE

# Part of the cache's key. Raise it with any change to the wording, or to how a reply is read.
PROMPT_VERSION = 1
TAGS = ("score_A", "score_B")

# The placeholder starts with none of the 20 letters, or a model that began to copy it would seem to rate.
SYSTEM = f"""\
You rate two attempts by an AI agent at one task, on the one criterion that follows them.

{NOTICE} A cut or omitted tag marks text that was left out for length, which is no fault of the agent's.

Reason briefly about each attempt. Their order and length mean nothing. Then rate each with one of 20 evenly spaced \
letters, from A (meets the criterion fully) through J and K (half) to T (not at all).

End your reply with these two lines, with one capital letter from A to T in place of each X:
<score_A>X</score_A>
<score_B>X</score_B>"""

REMINDER = """

Your reply must end with these two lines, with one capital letter from A (best) to T (worst) in place of each X:
<score_A>X</score_A>
<score_B>X</score_B>"""


def write_prompt(task: str, slot_a: str, slot_b: str, criterion: str) -> str:
    """The task and the trajectories are already quoted. The criterion is the user's own instruction."""
    return (
        f"<task>\n{task}\n</task>\n\n"
        f"<trajectory_A>\n{slot_a}\n</trajectory_A>\n\n"
        f"<trajectory_B>\n{slot_b}\n</trajectory_B>\n\n"
        f"Rate both trajectories on this criterion alone:\n{criterion}"
    )
