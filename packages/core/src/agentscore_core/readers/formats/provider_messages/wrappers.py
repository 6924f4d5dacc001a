"""A message's own fields, out of what LangChain and tracers wrap them in, and who speaks in it."""

from typing import Any

from agentscore_core.readers.fields import Fields, fields_of, items_of, keyword

_ROLES = {
    name: role
    for role, names in {
        "user": "user human toolresponse",
        "assistant": "assistant ai model toolcall",
        "system": "system developer",
        "tool": "tool function",
    }.items()
    for name in names.split()
}


def unwrapped(value: Any) -> Fields:
    if isinstance(value, list) and len(value) == 2 and keyword(value[0]) in _ROLES:
        return {"role": value[0], "content": value[1]}
    fields = fields_of(value)
    if fields.get("content") is None and isinstance(fields.get("message"), dict):
        fields = fields_of(fields["message"])
    if fields.get("content") is not None:
        return fields
    if isinstance(fields.get("kwargs"), dict):
        class_path = items_of(fields.get("id"))
        return fields_of(fields["kwargs"]) | ({"type": class_path[-1]} if class_path else {})
    if isinstance(fields.get("data"), dict) and fields.get("type"):
        return fields_of(fields["data"]) | {"type": fields["type"]}
    return fields


def role_of(fields: Fields) -> str:
    """`user`, `assistant`, `system` or `tool`; empty for anything else."""
    class_name = keyword(fields.get("type")).removesuffix("chunk").removesuffix("message")
    return _ROLES.get(keyword(fields.get("role"))) or _ROLES.get(class_name, "")
