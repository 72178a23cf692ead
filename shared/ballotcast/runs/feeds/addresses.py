"""Which addresses may be asked. With a mirror, --live and the shipped feeds keep to this machine's."""

import os
from ipaddress import ip_address


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def has_mirror() -> bool:
    return bool(os.environ.get("BALLOTCAST_MIRROR"))
