"""The public RunService, which api passes on to the forecaster, and the records that other services read."""

from collections.abc import AsyncIterator

from google.protobuf.message import Message

from ballotcast.v1 import internal_pb2 as internal
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast.v1.forecast_service_pb2 import GetMovementRequest
from ballotcast.v1.internal_pb2_grpc import RecordServiceServicer, add_RecordServiceServicer_to_server
from ballotcast.v1.report_pb2 import Movement
from ballotcast.v1.run_service_pb2_grpc import RunServiceServicer, add_RunServiceServicer_to_server
from ballotcast.v1.values_pb2 import Outlook
from ballotcast_services.forecaster import (
    explanations,
    publishing_acts,
    records,
    reports,
    review_acts,
    run_queries,
)
from ballotcast_services.forecaster.backfill import backfill
from ballotcast_services.forecaster.desk import Desk
from ballotcast_services.forecaster.freezes import set_freeze
from ballotcast_services.forecaster.run_starts import start_asked_run
from ballotcast_services.forecaster.run_worker import Driver
from ballotcast_services.forecaster.schedule import Schedule
from ballotcast_services.forecaster.upkeep import Upkeep
from ballotcast_services.runtime.journal import Asked
from ballotcast_services.runtime.rpc import Context, author_of
from ballotcast_services.runtime.service import Service


def _asked(request: Message, context: Context, call: str = "") -> Asked:
    return Asked.of("forecaster", request, author_of(context), call)


class Runs(RunServiceServicer):
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    async def StartRun(self, request: pb.StartRunRequest, context: Context) -> pb.Run:
        return await start_asked_run(self._desk, request, _asked(request, context))

    async def GetRun(self, request: pb.GetRunRequest, context: Context) -> pb.Run:
        return await run_queries.run_with_progress(self._desk, request)

    def WatchRun(self, request: pb.GetRunRequest, context: Context) -> AsyncIterator[pb.Run]:
        return run_queries.watch_run(self._desk, request)

    async def CancelRun(self, request: pb.GetRunRequest, context: Context) -> pb.Run:
        return await review_acts.cancel_run(self._desk, request, _asked(request, context, "CancelRun"))

    async def ListRuns(self, request: pb.ListRunsRequest, context: Context) -> pb.ListRunsResponse:
        return await run_queries.list_runs(self._desk, request)

    async def ApproveRun(self, request: pb.ReviewRunRequest, context: Context) -> pb.Run:
        return await review_acts.approve_run(self._desk, request, _asked(request, context, "ApproveRun"))

    async def WithdrawRun(self, request: pb.ReviewRunRequest, context: Context) -> pb.Run:
        return await review_acts.withdraw_run(self._desk, request, _asked(request, context, "WithdrawRun"))

    async def WithdrawInput(
        self, request: pb.WithdrawInputRequest, context: Context
    ) -> pb.WithdrawInputResponse:
        request.validate_only |= request.check
        return await review_acts.withdraw_input(self._desk, request, _asked(request, context))

    async def ChangePublishing(self, request: pb.ActRequest, context: Context) -> pb.Publishing:
        return await publishing_acts.change_publishing(self._desk, request, _asked(request, context))

    async def ListActs(self, request: pb.ListActsRequest, context: Context) -> pb.ListActsResponse:
        return await publishing_acts.list_acts(self._desk, request)

    def Backfill(self, request: pb.BackfillRequest, context: Context) -> AsyncIterator[pb.BackfillProgress]:
        return backfill(self._desk, request, _asked(request, context))

    async def ReproduceRun(self, request: pb.GetRunRequest, context: Context) -> pb.Reproduction:
        run = await self._desk.named_run(request.run_id, request.office)
        return await explanations.reproduce_run(self._desk, run)

    async def PreviewPoll(self, request: pb.PreviewPollRequest, context: Context) -> Movement:
        return await explanations.preview_poll(self._desk, request)

    async def GetStatus(self, request: pb.GetStatusRequest, context: Context) -> pb.Status:
        return await run_queries.status(self._desk, request)


class Records(RecordServiceServicer):
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    async def GetOutlook(self, request: internal.GetOutlookRequest, context: Context) -> Outlook:
        async with self._desk.database.transaction() as connection:
            return await records.outlook(
                connection, name=request.hash, run_id=request.run_id, model=request.model
            )

    async def GetStoredReport(self, request: pb.GetRunRequest, context: Context) -> internal.StoredReport:
        return await reports.load(self._desk.database, request.run_id)

    async def ListForecasts(
        self, request: internal.ListForecastsRequest, context: Context
    ) -> internal.ListForecastsResponse:
        found = await reports.forecasts(self._desk.database, request.run_ids, request.model)
        return internal.ListForecastsResponse(forecasts=found)

    async def GetCatalogue(
        self, request: internal.GetCatalogueRequest, context: Context
    ) -> internal.Catalogue:
        return await run_queries.catalogue(self._desk, request)

    async def SetFreeze(
        self, request: internal.SetFreezeRequest, context: Context
    ) -> internal.SetFreezeResponse:
        return await set_freeze(self._desk, request)

    async def ExplainMovement(self, request: GetMovementRequest, context: Context) -> Movement:
        return await explanations.explain_movement(self._desk, request, self._desk.readers_lane)

    async def ExplainMovementToDesk(self, request: GetMovementRequest, context: Context) -> Movement:
        return await explanations.explain_movement(self._desk, request, self._desk.lane)


async def wire(service: Service) -> None:
    desk = Desk(service, await service.database(), await service.broker(essential=False))
    add_RunServiceServicer_to_server(Runs(desk), service.server)  # type: ignore[abstract]  # night serves the rest
    # Two calls of release 0.2.0 must stay in the protos, and answer UNIMPLEMENTED.
    add_RecordServiceServicer_to_server(Records(desk), service.server)  # type: ignore[abstract]
    upkeep = Upkeep(desk)
    service.every(min(1, desk.settings.lease_seconds / 3), Driver(service, desk).lease_runs, desk.run_added)
    service.every(2, upkeep.measure_queues)
    service.every(2, upkeep.measure_runs)
    service.every(3600, upkeep.expire)
    if desk.settings.automatic:
        service.every(
            1, Schedule(desk).start_due_runs, service.resources.enter_context(desk.broker.listen("inputs"))
        )
