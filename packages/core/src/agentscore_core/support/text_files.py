"""Text that people saved, in whatever encoding their editor or shell chose."""

import json
from typing import BinaryIO


def read_text(stream: BinaryIO, most_megabytes: int, errors: str = "strict") -> str:
    """Raises `ValueError` with a cause that the caller puts the file's name to."""
    data = stream.read(most_megabytes * 2**20 + 1)
    if len(data) > most_megabytes * 2**20:
        raise ValueError(f"it is too large: the limit is {most_megabytes} MB")
    try:
        text = data.decode(json.detect_encoding(data), errors)
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text; save it as UTF-8") from None
    if "\0" in text:
        raise ValueError("it is not text")
    return text.replace("\r\n", "\n").replace("\r", "\n")
