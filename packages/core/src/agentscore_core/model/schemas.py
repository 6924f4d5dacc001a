"""The JSON Schemas of the session file and of all results. Run as a module, it writes them to a folder."""

import json
import sys
from pathlib import Path

from pydantic import BaseModel

from agentscore_core.drift.model import Drift
from agentscore_core.drift.runs.model import RunComparison
from agentscore_core.model.result import Result
from agentscore_core.model.session import Session
from agentscore_core.verifier import Estimate, LedgerEntry, Scores, Selection

_DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
_OUTPUTS: dict[str, type[BaseModel]] = {
    "result": Result,
    "drift": Drift,
    "comparison": RunComparison,
    "verifier-scores": Scores,
    "verifier-selection": Selection,
    "verifier-estimate": Estimate,
    "verifier-ledger-entry": LedgerEntry,
}


def schema_files() -> dict[str, str]:
    schemas = {name: model.model_json_schema(mode="serialization") for name, model in _OUTPUTS.items()}
    schemas["session"] = Session.model_json_schema()
    return {f"{name}.schema.json": json.dumps(_DIALECT | schema, indent=2) + "\n" for name, schema in schemas.items()}


if __name__ == "__main__":
    for name, text in schema_files().items():
        Path(sys.argv[1], name).write_text(text, encoding="utf-8")
