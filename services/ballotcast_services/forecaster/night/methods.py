"""RunService's methods for election night, and the night's background work."""

from ballotcast.v1 import night_pb2 as night
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast.v1.forecast_service_pb2 import Call, GetNightRequest, Night
from ballotcast_services.forecaster.desk import Desk
from ballotcast_services.forecaster.night.acting import NightActs
from ballotcast_services.forecaster.night.keeping import Keeper
from ballotcast_services.forecaster.night.polling import Poller
from ballotcast_services.forecaster.night.tending import Tender
from ballotcast_services.runtime.rpc import Context, author_of
from ballotcast_services.runtime.service import Service


class NightMethods:
    def __init__(self, service: Service, desk: Desk) -> None:
        keeper = Keeper(service, desk)
        self._night = NightActs(desk, keeper)
        tender, poller = Tender(desk, keeper), Poller(service, desk, keeper)
        service.every(1, tender.reckon_nights, keeper.counts_added)
        service.every(2, tender.watch_nights)
        service.every(1, poller.poll_night_feeds, poller.more_waiting)

    async def FreezeRun(self, request: pb.GetRunRequest, context: Context) -> Night:
        return await self._night.begin(request.run_id, author_of(context), rehearsal=False)

    async def StartRehearsal(self, request: pb.GetRunRequest, context: Context) -> Night:
        return await self._night.begin(request.run_id, author_of(context), rehearsal=True)

    async def ThawCycle(self, request: GetNightRequest, context: Context) -> pb.NightLog:
        return await self._night.thaw(request, author_of(context))

    async def CallUnit(self, request: pb.CallUnitRequest, context: Context) -> Night:
        calls = [Call(unit=request.unit, party=request.party)]
        asked = night.CallUnitsRequest(cycle=request.cycle, calls=calls, confirmed=request.confirmed)
        return await self._night.call(asked, author_of(context))

    async def CallUnits(self, request: night.CallUnitsRequest, context: Context) -> night.CallUnitsResponse:
        return await self._night.call_or_doubt(request, author_of(context))

    async def RetractCall(self, request: pb.RetractCallRequest, context: Context) -> Night:
        return await self._night.retract(request, author_of(context))

    async def GetNightDesk(self, request: GetNightRequest, context: Context) -> night.NightDesk:
        return await self._night.view(await self._night.find(request.cycle, request.rehearsal))

    async def ChangeNight(self, request: night.ChangeNightRequest, context: Context) -> night.NightDesk:
        return await self._night.change(request, author_of(context))

    async def AddCounts(self, request: night.AddCountsRequest, context: Context) -> night.AddCountsResponse:
        return await self._night.add_counts(request, author_of(context))

    async def ListCounts(
        self, request: night.ListCountsRequest, context: Context
    ) -> night.ListCountsResponse:
        return await self._night.list_counts(request)

    async def SetNightFeed(self, request: night.SetNightFeedRequest, context: Context) -> night.NightDesk:
        return await self._night.set_feed(request, author_of(context))

    async def GetNightLog(self, request: GetNightRequest, context: Context) -> pb.NightLog:
        return await self._night.log(request)
