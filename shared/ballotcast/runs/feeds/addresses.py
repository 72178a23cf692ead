"""Which addresses may be asked. With a mirror in place of the network, only this machine's may."""

import os
from ipaddress import ip_address

from ballotcast.errors import UnavailableError


class NotAskedError(UnavailableError):
    """A feed is on the network, for which a mirror stands in."""


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def has_mirror() -> bool:
    return bool(os.environ.get("BALLOTCAST_MIRROR"))


def require_askable(host: str, *, loopback_only: bool = False) -> None:
    if (loopback_only or has_mirror()) and not is_loopback(host):
        raise NotAskedError("BALLOTCAST_MIRROR is set, so no address beyond this machine is asked")
