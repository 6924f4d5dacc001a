"""The JSON Schemas of the result and the session file. `python -m agentscore_core.schemas DIR` writes them."""

import json
import sys
from pathlib import Path

from agentscore_core.result import Result
from agentscore_core.session import Session

_DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}


def schema_files() -> dict[str, str]:
    schemas = {
        "result.schema.json": Result.model_json_schema(mode="serialization"),
        "session.schema.json": Session.model_json_schema(),
    }
    return {name: json.dumps(_DIALECT | schema, indent=2) + "\n" for name, schema in schemas.items()}


if __name__ == "__main__":
    for name, text in schema_files().items():
        Path(sys.argv[1], name).write_text(text, encoding="utf-8")
