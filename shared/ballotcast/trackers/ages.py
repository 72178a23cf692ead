"""How old the newest poll behind an average is. An average has today's date however long ago that was."""

from datetime import date

from ballotcast.v1.tracker_pb2 import TrackedArea

OLD_AFTER_DAYS = 30


def newest_poll(area: TrackedArea, day: str) -> str:
    """Returns the last day of fieldwork of the newest poll that counted on a day, or "" if none did."""
    return next((poll.end_date for poll in area.polls if poll.released <= day and not poll.partial_field), "")


def is_old(newest: str, day: str) -> bool:
    return bool(newest) and (date.fromisoformat(day) - date.fromisoformat(newest)).days > OLD_AFTER_DAYS
