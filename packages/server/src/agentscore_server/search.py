"""Text as the search compares it. Case is folded here, since the two databases differ on all but ASCII."""

from unicodedata import normalize

from agentscore_core.presentation.safe_text import printable

LONGEST_SEARCH = 500


def searchable(*texts: object) -> str:
    """What is stored of these, and what is sought. A control character is spelled out, as it is on a page."""
    line = printable(" ".join(word for text in texts if text for word in str(text).split()))
    # The Turkish capital İ folds to an i with a second dot.
    return normalize("NFKC", normalize("NFKC", line).casefold()).replace("i\u0307", "i")
