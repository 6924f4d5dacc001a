"""Turning requests and responses into events, once each, though every request sends the history again."""

from collections.abc import Callable

from agentscore_core.readers.io.records import FormatError
from agentscore_core.support.forks import ForkSafeLock
from agentscore_core.traffic import bodies
from agentscore_core.traffic.announcer import logger
from agentscore_core.traffic.endpoints import Api
from agentscore_core.traffic.events import Listener
from agentscore_core.traffic.follower import Follower, Question
from agentscore_core.traffic.outputs import made_in_background, output_in
from agentscore_core.traffic.requests import request_in

# Other APIs have paths that end as these do.
_COMMON_PATHS = (Api.OPENAI_RESPONSES, Api.ANTHROPIC, Api.GEMINI_INTERACTIONS)
_MODEL_KEYS = (b'"model"', b'"anthropic_version"', b'"agent"')


class Exchange:
    """One response on its way. No method raises."""

    def __init__(self, read: Callable[[bytes | None, str], None] | None = None) -> None:
        self._read = [read] if read else []  # Popping is atomic, so only one caller gets to finish.
        self._chunks: list[bytes] = []
        self._size = 0
        self._encoding = ""

    def begin(self, status: int, content_encoding: str = "") -> None:
        """`content_encoding` is that of the bytes that will be fed; empty if they are already decoded."""
        self._encoding = content_encoding
        if not 200 <= status < 300:
            self._read.clear()

    def feed(self, chunk: bytes) -> None:
        """Cheap: it only keeps the bytes, up to a limit."""
        if self._read:
            self._size += len(chunk)
            if self._size <= bodies.MAX_BODY_SIZE:
                self._chunks.append(bytes(chunk))
            else:
                self._chunks.clear()

    def finish(self) -> None:
        """Emit what the response holds, whether it came whole or the caller stopped reading. Once is enough."""
        try:
            read = self._read.pop()
        except IndexError:
            return
        chunks, self._chunks = self._chunks, []
        if self._size:
            read(b"".join(chunks) if chunks else None, self._encoding)


class Recorder:
    """Safe to share among threads. No method raises: what can't be read becomes a `gap` event."""

    def __init__(self, listener: Listener) -> None:
        self._follower = Follower(listener)
        self._lock = ForkSafeLock()  # The listener may itself call a model.

    def request(self, api: Api, path: str, body: bytes, content_encoding: str = "") -> Exchange:
        """Emit what is new in a request: prompts, and the results of earlier calls."""
        try:
            body, content_encoding = bodies.unpacked(body, content_encoding), ""
            if not (request := request_in(api, path, bodies.json_in(body))):
                return Exchange()
            with self._lock:
                question = self._follower.ask(request)
        except Exception as error:
            if content_encoding or api not in _COMMON_PATHS or any(key in body for key in _MODEL_KEYS):
                self._give_up("request to", error)
            return Exchange()
        return Exchange(lambda response, encoding: self._read(question, response, encoding))

    def _read(self, question: Question, body: bytes | None, content_encoding: str) -> None:
        """`body` is None if it was too large to keep."""
        try:
            if body is None:
                raise bodies.too_large()
            output = output_in(question.api, bodies.unpacked(body, content_encoding))
            with self._lock:
                self._follower.answer(question, output)
            if output.is_pending and question.is_background:  # It goes on without the stream.
                raise made_in_background()
        except Exception as error:
            self._give_up("response from", error)

    def _give_up(self, what: str, error: Exception) -> None:
        logger.debug("A %s a model could not be read", what, exc_info=error)
        cause = error if isinstance(error, FormatError) else "it has an unknown shape"
        with self._lock:
            self._follower.gap(f"A {what} the model could not be read ({cause}), so calls may be missing.")
