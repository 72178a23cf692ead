"""Revoking a key."""

from ballotcast.v1.key_service_pb2 import RevokeKeyRequest
from ballotcast_services.declared.act import Field, SimpleAct, reason

REVOKE_KEY = SimpleAct(
    "Revoke this key?",
    "End a key.",
    "Revoke it",
    lambda api: api.keys.RevokeKey,
    lambda cycle, key, reason: RevokeKeyRequest(name=key, reason=reason),
    (
        Field("key", "Its name", required=True, metavar="NAME", argument=True, parameter="name"),
        reason(required=False),
    ),
    cycle="none",
)
