"""Computes the trackers, and runs every estimator that the library marks with `service="averages"`."""

from contextlib import closing

from ballotcast import __version__, fitted
from ballotcast.errors import BallotcastError, UnavailableError
from ballotcast.trackers.report import track
from ballotcast.v1.internal_pb2 import TrackRequest, TrackResponse
from ballotcast.v1.internal_pb2_grpc import TrackServiceServicer, add_TrackServiceServicer_to_server
from ballotcast.wire.trackers import pack_tracker
from ballotcast_services.runtime import estimator_service
from ballotcast_services.runtime.lanes import Lane
from ballotcast_services.runtime.rpc import Context
from ballotcast_services.runtime.service import Service
from ballotcast_services.runtime.snapshots import Snapshots, unpack_snapshot


def _track(tracker: str, packed_snapshot: bytes) -> bytes:
    return pack_tracker(track(tracker, unpack_snapshot(packed_snapshot)))


class Trackers(TrackServiceServicer):
    def __init__(self, snapshots: Snapshots, lane: Lane) -> None:
        self._snapshots, self._lane = snapshots, lane

    async def Track(self, request: TrackRequest, context: Context) -> TrackResponse:
        snapshot = await self._snapshots.packed(request.snapshot)
        try:
            report = await self._lane.run(_track, request.tracker, snapshot)
        except UnavailableError as error:
            # The job hung, or killed its process twice, so the caller must not wait for it to pass.
            raise BallotcastError(str(error)) from error
        return TrackResponse(report=report, release=__version__, fits=fitted.fingerprint())


async def wire(service: Service) -> None:
    await estimator_service.wire(service)
    # In a process of their own, trackers never hold up a forecast's estimators.
    lane = service.resources.enter_context(closing(Lane("trackers", niceness=0)))
    add_TrackServiceServicer_to_server(Trackers(Snapshots(service), lane), service.server)
