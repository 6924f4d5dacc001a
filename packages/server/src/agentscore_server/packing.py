"""Bulk as the database holds it: zlib over JSON."""

import json
import zlib
from typing import Any


def pack(value: Any) -> bytes:
    return zlib.compress(json.dumps(value).encode(), 3)


def unpack(packed: bytes) -> Any:
    return json.loads(zlib.decompress(packed))
