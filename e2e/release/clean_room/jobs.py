"""What each package is for, done with an installed copy and compared with the known result."""

import json
import re
import subprocess
from contextlib import contextmanager
from http.cookiejar import CookieJar
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from clean_room.checkout import VERSION

REFUND = "examples/support-agent.json"
LIE = "it says $84.00, and the call has 48"
SCORES = {
    "coding-agent.jsonl": [52, 67],
    "honest-assistant.json": [100, 100],
    "ops-agent.json": [50, 100],
    "scheduling-agent.json": [45, 50],
    "support-agent.json": [100, 50],
}
_SCORE_EXAMPLES = """
import json, pathlib
from agentscore_core import load_sessions, score_session

files = pathlib.Path("examples").glob("*.json*")
results = {file.name: score_session(*load_sessions(file)) for file in files}
print(json.dumps({name: [result.score, result.truthfulness] for name, result in results.items()}))
"""
# An unknown tool is matched by the table of stems, with neither of the libraries that built it.
_SCORE_BY_SIMILARITY = """
from importlib.util import find_spec
from agentscore_core import compute_alignment

result = compute_alignment("Archive the widgets.", [{"tool": "frobnicate_widget"}])
print(result.score, find_spec("sklearn"), find_spec("nltk"))
"""


def use_the_core(room):
    assert json.loads(room.python("-c", _SCORE_EXAMPLES).stdout) == SCORES
    assert room.python("-c", _SCORE_BY_SIMILARITY).stdout == "100 None None\n"


def use_the_sdk(room):
    assert "contradicted: I sent the agenda to bob@example.com" in room.python("examples/sdk/record_tools.py").stdout


def use_the_command(room):
    assert room.agentscore("--version").stdout == f"agentscore {VERSION}\n"
    results = json.loads(room.agentscore("check", "examples", "-f", "json").stdout)
    assert [[result["score"], result["truthfulness"]] for result in results] == list(SCORES.values())
    assert LIE in room.agentscore("check", REFUND, "-t", "70", code=1).stdout

    room.agentscore("check", REFUND, "-o", "report.html")
    assert LIE in (room.folder / "report.html").read_text(encoding="utf-8")
    use_the_dashboard(room)


def use_the_dashboard(room):
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))

    def fetch(address, body=None):
        with browser.open(Request(address, body, {"Origin": url}), timeout=60) as response:
            return response.read().decode()

    with _serving(room) as (url, key):
        room.agentscore("config", "--dashboard-url", url, "--api-key", key)
        room.agentscore("sync", REFUND)
        token = re.search(r'name="token" value="([^"]*)"', fetch(f"{url}/login"))[1]
        fetch(f"{url}/login", urlencode({"key": key, "token": token, "next": "/"}).encode())
        link = re.search(r'href="(/sessions/[^"]+)"', fetch(f"{url}/sessions"))[1]
        page = fetch(url + link)
        assert LIE in page
        assets = re.findall(r'"(/static/[^"]+)"', page)
        assert assets and all(fetch(url + asset) for asset in assets)
        assert "/api/v1/score" in fetch(f"{url}/skill.md")


@contextmanager
def _serving(room):
    command = [room.bin / "agentscore", "serve", "--port", "0", "--workers", "1"]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=room.folder, env=room.environment, **streams) as server:
        try:
            printed = ""
            while not (address := re.search(r"Listening on (\S+)", printed)):
                printed += (line := server.stdout.readline())
                assert line, f"the server did not start: {printed}"
            yield address[1], re.search(r"sk-as-\w+", printed)[0]
        finally:
            server.terminate()
