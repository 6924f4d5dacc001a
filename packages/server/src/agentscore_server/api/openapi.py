"""The OpenAPI document. Workers parse the uploads, so FastAPI doesn't know their models and they are added here."""

from functools import cache
from typing import Any

from fastapi import FastAPI
from pydantic.json_schema import models_json_schema

from agentscore_server.api.models import BatchUpload, Error, SessionFile, SessionUpload, TaskUpload

ERRORS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Error, "description": "The request is refused. A 429 has `Retry-After`."},
    "5XX": {
        "model": Error,
        "description": "The server is busy, or its database is down, full or read-only. A 503 has `Retry-After`.",
    },
}
_REFERENCE = "#/components/schemas/{model}"


def body_of(*models: str) -> dict[str, Any]:
    schema = {"anyOf": [{"$ref": _REFERENCE.format(model=model)} for model in models]}
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}


def add_upload_models(app: FastAPI) -> None:
    generate = app.openapi

    @cache
    def document() -> dict[str, Any]:
        models = (TaskUpload, BatchUpload, SessionUpload, SessionFile)
        _, schemas = models_json_schema([(model, "validation") for model in models], ref_template=_REFERENCE)
        generated = generate()
        generated["components"]["schemas"] |= schemas["$defs"]
        return generated

    app.openapi = document  # type: ignore[method-assign]
