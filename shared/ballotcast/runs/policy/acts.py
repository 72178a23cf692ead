"""What the desk's pauses and switches leave standing. Each function takes one cycle's acts, oldest first."""

from collections.abc import Iterable, Sequence

from ballotcast.errors import InputError, Reason
from ballotcast.trackers.names import TRACKERS
from ballotcast.v1 import run_service_pb2 as pb

FORECAST = "forecast"
STANDING_ACTIONS = (
    pb.ACTION_PAUSE,
    pb.ACTION_RESUME,
    pb.ACTION_NOTE,
    pb.ACTION_ON,
    pb.ACTION_OFF,
    pb.ACTION_KEEP,
)
"""The actions whose effect lasts until another undoes it. The others decide single Runs."""


def pause(acts: Sequence[pb.Act]) -> pb.Act | None:
    """Give the act that paused the cycle, if it is paused now."""
    turns = [act for act in acts if act.action in (pb.ACTION_PAUSE, pb.ACTION_RESUME)]
    return turns[-1] if turns and turns[-1].action == pb.ACTION_PAUSE else None


def switches(acts: Sequence[pb.Act]) -> dict[str, bool]:
    """Say whether each tracker that the desk has switched is on. The forecast's name is empty."""
    return {
        act.tracker: act.action == pb.ACTION_ON for act in acts if act.action in (pb.ACTION_ON, pb.ACTION_OFF)
    }


def scheduled(acts: Sequence[pb.Act], started: Iterable[str]) -> list[str]:
    """List the trackers that the schedule keeps up to date, with an empty name for the forecast.

    Each in `started` is on unless the desk has switched it off. Nothing else is, until the desk switches it on.
    """
    chosen = dict.fromkeys(started, True) | switches(acts)
    return sorted(tracker for tracker, on in chosen.items() if on)


def checked_tracker(tracker: str) -> str:
    """Refuse a name that is neither a tracker's nor empty."""
    if tracker and tracker not in TRACKERS:
        raise InputError(
            f"unknown tracker {tracker!r}: choose one of {', '.join(TRACKERS)}",
            reason=Reason.UNKNOWN_TRACKER,
            field="tracker",
        )
    return tracker
