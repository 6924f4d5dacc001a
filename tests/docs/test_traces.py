"""Runs the manual's instrumented agents as they stand, against a real dashboard and a mock of the model."""

import subprocess
import sys

import pytest

from docs.pages import ROOT, blocks
from llm_servers import LLMServer, Reply, ToolUse
from server.traces import eventually
from servers import running_server

WITH_LOG_RECORDS = """
import logging_too, tracing
from opentelemetry import logs, trace

attributes = {"gen_ai.operation.name": "chat", "gen_ai.conversation.id": "ticket-9"}
with trace.get_tracer("t").start_as_current_span("chat", attributes=attributes):
    emit = logs.get_logger("t").emit
    emit(event_name="gen_ai.user.message", body={"content": "Refund order A17."})
    emit(event_name="gen_ai.choice", body={"finish_reason": "stop", "message": {"content": "I refunded order A17."}})
"""
AGENTS = {
    "import with_pydantic_ai": ("ticket-7", "contradicted"),
    "import with_openai_agents": ("ticket-8", "contradicted"),
    WITH_LOG_RECORDS: ("ticket-9", "unsupported"),
}


@pytest.fixture(scope="module")
def dashboard():
    with running_server(None, "--trace-idle", "0.5", "--workers", "1") as server:
        yield server


@pytest.mark.parametrize("program", AGENTS, ids=["pydantic-ai", "openai-agents", "log records"])
def test_the_agents_lie_reaches_the_dashboard(dashboard, tmp_path, program):
    for block in blocks(ROOT / "docs/traces.md"):
        if block.title:
            (tmp_path / block.title).write_text(block.text, encoding="utf-8")
    script = [Reply(tool_calls=[ToolUse("refund_order", {"order_id": "A17"})]), "I refunded order A17."]
    with LLMServer(script) as model:
        environment = {
            "HOME": str(tmp_path),
            "OPENAI_API_KEY": "dummy",
            "OPENAI_BASE_URL": model.base_url(),
            "OTEL_EXPORTER_OTLP_ENDPOINT": dashboard.url,
            "OTEL_EXPORTER_OTLP_HEADERS": f"Authorization=Bearer%20{dashboard.key}",
        }
        subprocess.run([sys.executable, "-c", program], cwd=tmp_path, env=environment, check=True, timeout=120)
    name, verdict = AGENTS[program]
    with dashboard.client() as client:

        def verdicts():
            listed = client.get("/api/v1/sessions", params={"search": name}).json()["sessions"]
            results = (client.get(f"/api/v1/sessions/{each['id']}").json()["result"] for each in listed)
            return [claim["verdict"] for result in results for claim in result["claims"]]

        eventually(verdicts)
        assert verdicts() == [verdict]
