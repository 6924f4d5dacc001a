import io
import json

import pytest

from agentscore_core.readers import read_stream


@pytest.fixture(scope="session")
def read():
    """Read bytes, text, or JSON values one a line, as if from a file called log.json."""

    def read(*values):
        data = values[0] if isinstance(values[0], bytes | str) else "".join(json.dumps(v) + "\n" for v in values)
        return list(read_stream(io.BytesIO(data if isinstance(data, bytes) else data.encode()), "log.json"))

    return read


@pytest.fixture(scope="session")
def session_of(read):
    def session_of(*values):
        (session,) = read(*values)
        assert not isinstance(session, Exception), session
        return session

    return session_of


@pytest.fixture(scope="session")
def error_of(read):
    def error_of(*values):
        (error,) = read(*values)
        assert isinstance(error, Exception), error
        return str(error)

    return error_of
