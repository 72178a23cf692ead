"""The night service: the methods of the public RunService that api sends here, and the Nights that api reads."""

import asyncio
from functools import partial

from ballotcast.runs.night.views import readers_night
from ballotcast.v1 import internal_pb2 as pb
from ballotcast.v1.internal_pb2_grpc import NightServiceServicer, add_NightServiceServicer_to_server
from ballotcast.v1.mapping_service_pb2_grpc import add_MappingServiceServicer_to_server
from ballotcast.v1.run_service_pb2_grpc import RunServiceServicer, add_RunServiceServicer_to_server
from ballotcast_services.night import store
from ballotcast_services.night.background_jobs import BackgroundJobs
from ballotcast_services.night.desk import Desk
from ballotcast_services.night.feed_poller import Poller
from ballotcast_services.night.freezes import Freezes
from ballotcast_services.night.inbox import Inbox
from ballotcast_services.night.leases import Leases
from ballotcast_services.night.mappings import CountMappings
from ballotcast_services.night.player import Player
from ballotcast_services.runtime.broker import Topic
from ballotcast_services.runtime.database import Database
from ballotcast_services.runtime.rpc import NIGHT_METHODS, Context
from ballotcast_services.runtime.service import Service


class Nights(NightServiceServicer):
    def __init__(self, database: Database) -> None:
        self._database = database

    async def ListNights(self, request: pb.ListNightsRequest, context: Context) -> pb.ListNightsResponse:
        """Give api the open nights. The edition is read first, so a change meanwhile is fetched next time."""
        async with self._database.transaction() as connection:
            edition = await connection.fetchval(
                "SELECT coalesce(sum(sequence), 0)::bigint FROM night.nights WHERE open"
            )
            answer = pb.ListNightsResponse(edition=edition)
            if edition != request.edition:
                nights = await store.select(connection)
                answer.nights.extend(readers_night(each.state, each.sequence) for each in nights)
                answer.catalogue_edition = max((each.edition for each in nights), default=0)
            if request.with_catalogue:
                latest = "SELECT catalogue FROM night.nights WHERE open ORDER BY edition DESC LIMIT 1"
                answer.catalogue.ParseFromString(await connection.fetchval(latest) or b"")
        return answer


async def wire(service: Service) -> None:
    desk = Desk(service, await service.database(), await service.broker(essential=False))

    def heard(topic: Topic) -> asyncio.Event:
        return service.resources.enter_context(desk.broker.listen(topic))

    leases = Leases(service, desk)
    inbox, jobs, poller = (
        Inbox(service, desk, leases),
        BackgroundJobs(desk, leases),
        Poller(service, desk, leases),
    )
    runs = RunServiceServicer()  # type: ignore[abstract]  # the forecaster serves the other methods
    for method in NIGHT_METHODS:
        setattr(runs, method, partial(inbox.answer, method))
    mappings = CountMappings(desk.database, poller.more_waiting, desk.files_lane, service.channel("ingest"))
    add_RunServiceServicer_to_server(runs, service.server)
    add_MappingServiceServicer_to_server(mappings, service.server)
    add_NightServiceServicer_to_server(Nights(desk.database), service.server)
    service.every(leases.seconds / 4, leases.lease_nights, heard("leases"), limit_seconds=30)
    service.every(0.5, inbox.take_requests, heard("inbox"))
    service.every(1, jobs.reckon_nights, desk.counts_added, limit_seconds=90)
    service.every(2, jobs.watch_nights, limit_seconds=90)
    service.every(2, jobs.copy_catalogue, heard("runs"))
    service.every(2, Freezes(desk, leases).release_runs)
    service.every(1, poller.poll_night_feeds, poller.more_waiting)
    service.every(1, Player(desk, leases).play_rehearsals)
    if desk.settings.automatic:
        service.every(2, jobs.warm_up)
    service.every(3600, inbox.clear_inbox)
    service.every(3600, jobs.expire_rehearsals)
