"""The HTTP server. A wire format is a module with API, PATH_ENDINGS, `read`, `reply`, `stream` and `failure`."""

import gzip
import json
import sys
import threading
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from llm_servers import anthropic_messages, gemini_content, gemini_interactions, openai_chat, openai_responses
from llm_servers.answers import Answer, Call, Failure, Hangup, Raw, Reply

FORMATS = [openai_chat, openai_responses, anthropic_messages, gemini_content, gemini_interactions]


class LLMServer:
    """Answers from a list, in order, or from a function of the `Call`. Use it in a `with` block.

    An answer is text, a mapping to be sent as JSON text, or a `Reply`, `Failure`, `Raw` or `Hangup`. `calls` holds
    what was asked, and `peak` the most requests that were open at once. If the script fails or runs out, the request
    gets a 400, and the error is raised at the end of the block.
    """

    def __init__(self, script=()):
        self.script = script
        self.calls = []
        self.peak = 0
        self._open = 0
        self._errors = []
        self._lock = threading.Lock()
        self._stopping = threading.Event()

    def __enter__(self):
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, kind, error, traceback):
        self._stopping.set()
        self._http.shutdown()
        self._http.server_close()
        if self._errors:
            raise self._errors[0]

    def base_url(self, provider="openai"):
        """For a provider, or a model's whole name."""
        return f"{self.url}/v1" if provider.startswith("openai") else self.url

    def answer(self, call):
        with self._counted(call) as number:
            try:
                line = self.script(call) if callable(self.script) else self._listed(number)
            except Exception as error:
                self._errors.append(error)
                return Failure(400, "the script failed")
            if not isinstance(line, Answer):
                line = Reply(line if isinstance(line, str) else json.dumps(line))
            self._stopping.wait(line.delay)
            return line

    def wait_for(self, event):
        while event and not event.wait(0.02) and not self._stopping.is_set():
            pass

    def _listed(self, number):
        assert number < len(self.script), f"the script has no answer for request {number + 1}"
        return self.script[number]

    @contextmanager
    def _counted(self, call):
        with self._lock:
            number = len(self.calls)
            self.calls.append(call)
            self._open += 1
            self.peak = max(self.peak, self._open)
        try:
            yield number
        finally:
            with self._lock:
                self._open -= 1


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # a client may give up
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self._read_body())
        path = urlsplit(self.path).path
        wire = next((wire for wire in FORMATS if path.endswith(wire.PATH_ENDINGS)), None)
        if wire is None:
            self._send(Raw(b"Not Found", 404), 404, b"Not Found")
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        call = Call(wire.API, path, headers, body, **wire.read(path, body))
        match answer := self.server.owner.answer(call):
            case Reply() if call.stream:
                self._stream(answer, [_event(*event) for event in wire.stream(answer, call)])
            case Reply():
                self._send(answer, 200, wire.reply(answer, call))
            case Failure():
                self._send(answer, answer.status, wire.failure(answer))
            case Raw():
                self._send(answer, answer.status, answer.body)
            case Hangup():
                self.close_connection = True

    def _read_body(self):
        if "Content-Length" in self.headers:
            data = self.rfile.read(int(self.headers["Content-Length"]))
        else:
            data = b""
            while size := int(self.rfile.readline(), 16):
                data += self.rfile.read(size + 2)[:size]
            self.rfile.readline()
        return gzip.decompress(data) if self.headers["Content-Encoding"] == "gzip" else data

    def _send(self, answer, status, body):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        data = gzip.compress(data, mtime=0) if answer.gzip else data
        self._send_head(answer, status, {"Content-Type": "application/json", "Content-Length": len(data)})
        self.wfile.write(data[: len(data) // 2] if answer.torn else data)
        self.close_connection |= answer.torn

    def _stream(self, answer, events):
        self._send_head(answer, 200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        chunks = list(_gzipped(events)) if answer.gzip else events
        for number, chunk in enumerate(chunks[: len(chunks) // 2] if answer.torn else chunks):
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
            if number == 0:
                self.server.owner.wait_for(answer.hold)
        self.server.owner.wait_for(answer.linger)
        if not answer.torn:
            self.wfile.write(b"0\r\n\r\n")
        self.close_connection |= answer.torn

    def _send_head(self, answer, status, headers):
        self.send_response(status)
        for name, value in {
            **headers,
            **({"Content-Encoding": "gzip"} if answer.gzip else {}),
            **answer.headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *_):
        pass


def _event(name, data):
    head = f"event: {name}\n" if name else ""
    return f"{head}data: {data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)}\n\n".encode()


def _gzipped(events):
    """One gzip stream, of which each chunk can be read as it comes."""
    packer = zlib.compressobj(wbits=31)
    for event in events:
        yield packer.compress(event) + packer.flush(zlib.Z_SYNC_FLUSH)
    yield packer.flush()
