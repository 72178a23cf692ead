"""The trackers' names, and the inputs that each one reads. This module is light, so that anyone can import it."""

from ballotcast.errors import InputError, Reason

KINDS_READ: dict[str, tuple[str, ...]] = {
    "approval": ("approval", "ratings"),
    "general": ("polls", "ratings"),
    "primary": ("primaries", "ratings"),
}
"""For each tracker, the kind of input that holds its polls, and then the other kinds that it reads."""
TRACKERS = tuple(KINDS_READ)


def tracker_named(name: str) -> str:
    """Returns the tracker's name as it is stored, whatever its letter case."""
    if (plain := name.strip().lower()) not in TRACKERS:
        raise InputError(
            f"unknown tracker {name!r}: choose one of {', '.join(TRACKERS)}",
            reason=Reason.UNKNOWN_TRACKER,
            field="tracker",
        )
    return plain
