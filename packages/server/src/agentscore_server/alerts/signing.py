"""Signatures in the scheme of Standard Webhooks."""

import hmac
import os
import secrets
import time
from base64 import b64decode, b64encode
from contextlib import suppress

from agentscore_server.settings import SettingError, Settings
from agentscore_server.store.database import Database
from agentscore_server.store.outbox_upkeep import stored_secret

_PREFIX = "whsec_"


def secret_of(settings: Settings, database: Database) -> str:
    """The one that was given, or else the database's own, which all replicas share."""
    return settings.webhook_secret or stored_secret(database, _new_secret)


def key_of(secret: str) -> bytes:
    """Raises `SettingError` if it is no secret."""
    if not (secret := secret.strip()):
        raise SettingError("the secret for webhooks is empty")
    if not secret.startswith(_PREFIX):
        return os.fsencode(secret)
    encoded = secret.removeprefix(_PREFIX).rstrip("=")
    with suppress(ValueError):
        if key := b64decode(encoded + "=" * (-len(encoded) % 4), validate=True):
            return key
    raise SettingError(f"the secret for webhooks must have base64 after {_PREFIX}")


def signed_headers(secret: str, delivery: str, body: bytes) -> dict[str, str]:
    now = str(int(time.time()))
    signature = b64encode(hmac.digest(key_of(secret), f"{delivery}.{now}.".encode() + body, "sha256")).decode()
    return {"webhook-id": delivery, "webhook-timestamp": now, "webhook-signature": f"v1,{signature}"}


def _new_secret() -> str:
    return _PREFIX + b64encode(secrets.token_bytes(32)).decode()
