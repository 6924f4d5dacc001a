"""Receivers of alerts on loopback. Those for Slack and Discord refuse what the services' documentation rules out."""

import json
import re
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest

TOKEN = "T0kenOfTheH00k"
_DISCORD_FLAGS = 1 << 2 | 1 << 12  # SUPPRESS_EMBEDS and SUPPRESS_NOTIFICATIONS


@dataclass
class Received:
    path: str
    headers: dict
    body: bytes
    time: float

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def id(self):
        return self.headers["webhook-id"]

    @property
    def sessions(self):
        return [finding["session"]["name"] for finding in self.json["findings"]]

    @property
    def records(self):
        [resource] = ExportLogsServiceRequest.FromString(self.body).resource_logs
        return [record for scope in resource.scope_logs for record in scope.log_records]


def until(condition, seconds=40):
    end = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < end, "it did not happen"
        time.sleep(0.01)
    return value


class Receiver(ThreadingHTTPServer):
    """`answer` is a status, or a function of the post that gives a status, a body and headers, or raw chunks."""

    daemon_threads = True

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.posts, self.accepted, self.closed = answer, [], [], threading.Event()
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/hooks/{TOKEN}"

    def wait(self, number):
        until(lambda: len(self.posts) >= number)
        return self.posts[:number]

    def hang(self, _):
        self.closed.wait()
        yield b""

    def trickle(self, start):
        def answer(_):
            yield start
            while not self.closed.wait(0.02):
                yield b"x"

        return answer

    def flood(self, _):
        yield b"HTTP/1.1 200 OK\r\n\r\n"
        while not self.closed.is_set():
            yield b"x" * 2**16


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        post = Received(
            self.path, {name.lower(): value for name, value in self.headers.items()}, body, time.monotonic()
        )
        answer = self.server.answer
        answer = answer(post) if callable(answer) else (answer, b"", {})
        self.server.posts.append(post)
        with suppress(OSError):
            if not isinstance(answer, tuple):
                self.wfile.writelines(answer)
                return
            status, body, headers = answer
            if status < 300:
                self.server.accepted.append(post)
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_POST

    def log_message(self, *_):
        pass


@contextmanager
def receiving(answer=200):
    with Receiver(answer) as receiver:
        threading.Thread(target=receiver.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield receiver
        finally:
            receiver.closed.set()
            receiver.shutdown()


def units(text):
    """Its length as JavaScript counts it. A lone surrogate raises."""
    return len(text.encode("utf-16-le")) // 2


def slack(post):
    message = post.json
    if not message.get("text") or post.headers["content-type"] != "application/json":
        return 400, b"no_text", {}
    sections = [block["text"] for block in message["blocks"] if block["type"] == "section"]
    if len(sections) != len(message["blocks"]) or not all(
        text.keys() <= {"type", "text", "verbatim"} and 1 <= units(text["text"]) <= 3000 for text in sections
    ):
        return 400, b"invalid_blocks", {}
    return 200, b"ok", {}


def discord(post):
    message = post.json
    if not 1 <= units(message.get("content", "")) <= 2000 or message.get("flags", 0) & ~_DISCORD_FLAGS:
        return 400, b'{"message": "Invalid Form Body", "code": 50035}', {}
    return (200, b"{}", {}) if re.search(r"[?&]wait=true", post.path) else (204, b"", {})
