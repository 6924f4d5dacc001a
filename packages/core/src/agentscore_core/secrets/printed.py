"""A secret that a call was asked for, and returns with nothing around it: `echo $API_TOKEN`, `vault kv get`."""

from typing import Any

from agentscore_core.secrets.names import stands_out
from agentscore_core.secrets.values import kind_of_name
from agentscore_core.support.patterns import regex

_LONE_WORD = regex(r"\s{0,20}(?:1[\t→])?(\S{7,500})\s{0,20}")  # A file's one line may be numbered.
_NAME = regex(r"[A-Za-z][\w-]{0,60}")
_ASKING_KEYS = ("command", "cmd", "file_path", "path", "name")
_LONGEST_ASK = 300


def printed_secret(tool: str, params: dict[str, Any], result: Any) -> dict[str, str] | None:
    """The result under the name that the call gave it, as a source for a `Masker`."""
    value = result.get("value") if isinstance(result, dict) else result
    if not (isinstance(value, str) and (lone := _LONE_WORD.fullmatch(value))):
        return None
    asked = " ".join([tool, *(text for key in _ASKING_KEYS if isinstance(text := params.get(key), str))])
    for name in _NAME.findall(asked) if len(asked) <= _LONGEST_ASK else ():
        if (kind := kind_of_name(name)) and stands_out(lone[1], kind):
            return {name: lone[1]}
    return None
