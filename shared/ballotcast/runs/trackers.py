"""The trackers as readers get them: which stand, and what is added to one after its Run has finished."""

from ballotcast.errors import NotFoundError, Reason
from ballotcast.runs.policy.catalogue import Catalogue
from ballotcast.runs.policy.series import is_public
from ballotcast.runs.states import require_finished
from ballotcast.trackers.names import TRACKERS
from ballotcast.v1.forecast_service_pb2 import Bulletin
from ballotcast.v1.run_service_pb2 import Run
from ballotcast.v1.tracker_pb2 import TrackerHeading


def require_tracker(run: Run) -> None:
    """Refuse a Run that has no tracker to show."""
    if not run.tracker:
        raise NotFoundError(
            f"Run {run.id} is of the forecast, and has no tracker",
            reason=Reason.WRONG_SUBJECT,
            field="run_id",
        )
    require_finished(run)


def stamp_heading(heading: TrackerHeading, run: Run | None, bulletin: Bulletin) -> None:
    """Add the Run's standing and the desk's notes to a heading. `run` is None while every Run is withdrawn."""
    heading.MergeFrom(
        TrackerHeading(
            cycle=bulletin.cycle,
            notices=bulletin.notices,
            editors_note=bulletin.editors_note if bulletin.HasField("editors_note") else None,
            pause_time=bulletin.pause_time if bulletin.HasField("pause_time") else None,
        )
    )
    if run:
        heading.tracker, heading.cycle, heading.as_of = run.tracker, run.cycle, run.as_of
        heading.run_id, heading.draft = run.id, not is_public(run)
        heading.credits.extend(run.credits)
        if is_public(run):
            heading.publish_time.CopyFrom(run.publish_time)


def standing_trackers(catalogue: Catalogue, cycle: int) -> list[Run]:
    """List the Run that readers get of each tracker, in one cycle or, with 0, in every cycle from the latest."""
    standing = (series.standing for series in catalogue.series.values())
    runs = [run for run in standing if run and run.tracker and cycle in (0, run.cycle)]
    return sorted(runs, key=lambda run: (run.sample, -run.cycle, TRACKERS.index(run.tracker)))


def tracked_cycle(catalogue: Catalogue, cycle: int) -> tuple[int, str]:
    """Give this cycle or, with 0, the latest in which any tracker was ever published, and one such tracker."""
    for year, _, tracker in catalogue.series:
        if tracker and cycle in (0, year):
            return year, tracker
    raise NotFoundError(
        f"no tracker is published{f' for {cycle}' if cycle else ''}", reason=Reason.NOTHING_PUBLISHED
    )


def has_forecast(catalogue: Catalogue, cycle: int) -> bool:
    """Say whether a real forecast was ever published for the cycle, even if it was withdrawn."""
    return (cycle, False, "") in catalogue.series


def lead_with_trackers(catalogue: Catalogue, cycle: int) -> bool:
    """Say whether a cycle's front page, or with 0 the desk's, shows trackers because it has no forecast."""
    real = [
        (year, tracker) for year, sample, tracker in catalogue.series if not sample and cycle in (0, year)
    ]
    return bool(real) and not has_forecast(catalogue, real[0][0])
