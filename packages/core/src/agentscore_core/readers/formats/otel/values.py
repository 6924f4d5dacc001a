"""OTLP's attributes, whose values are tagged with their types."""

from typing import Any

from agentscore_core.readers.fields import decoded, fields_of, first, integer, items_of, label

_SCALARS = ("stringvalue", "intvalue", "doublevalue", "boolvalue")
_VALUE_DEPTH = 40


def plain_pairs(items: list[Any], depth: int = 0) -> dict[str, Any]:
    pairs = (fields_of(decoded(item)) for item in items)
    return {key: plain_value(pair.get("value"), depth + 1) for pair in pairs if (key := label(pair.get("key")))}


def plain_value(value: Any, depth: int = 0) -> Any:
    """A plain value for one that OTLP or the Go exporter has tagged with its type."""
    if not isinstance(value, dict) or depth > _VALUE_DEPTH:
        return value
    fields = fields_of(value)
    if (scalar := first(fields, *_SCALARS)) is not None:
        return integer(scalar) if fields.get("intvalue") is not None else scalar
    if (array := fields.get("arrayvalue")) is not None:
        return [plain_value(item, depth + 1) for item in items_of(fields_of(array).get("values"))]
    if (pairs := fields.get("kvlistvalue")) is not None:
        return plain_pairs(items_of(fields_of(pairs).get("values")), depth)
    return fields["value"] if fields.keys() == {"type", "value"} else value or None
