"""Opens Tallies, reports their progress, and serves finished Forecasts."""

from ballotcast.v1 import internal_pb2 as pb
from ballotcast.v1.forecast_pb2 import Forecast
from ballotcast.v1.internal_pb2_grpc import TallyServiceServicer, add_TallyServiceServicer_to_server
from ballotcast.v1.run_service_pb2 import GetRunRequest
from ballotcast_services.aggregator.merger import Merger
from ballotcast_services.runtime.database import Database
from ballotcast_services.runtime.rpc import Context
from ballotcast_services.runtime.service import Service


class Tallies(TallyServiceServicer):
    def __init__(self, database: Database) -> None:
        self._database = database

    async def OpenTallies(self, request: pb.OpenTalliesRequest, context: Context) -> pb.Progress:
        async with self._database.transaction() as connection:
            await connection.executemany(
                "INSERT INTO aggregator.forecasts (run_id, model, place, simulations, forecast, merged, finished)"
                " VALUES ($1, $2, $3, $4, $5, '', $6) ON CONFLICT DO NOTHING",
                [
                    (
                        request.run_id,
                        each.model,
                        place,
                        each.simulations,
                        each.SerializeToString(),
                        request.finished,
                    )
                    for place, each in enumerate(request.forecasts)
                ],
            )
        return await self.GetProgress(GetRunRequest(run_id=request.run_id), context)

    async def GetProgress(self, request: GetRunRequest, context: Context) -> pb.Progress:
        rows = await self._database.fetch(
            "SELECT model, merged, finished, failure FROM aggregator.forecasts WHERE run_id = $1 ORDER BY place",
            request.run_id,
        )
        return pb.Progress(models=[pb.ModelProgress(**dict(row)) for row in rows])

    async def ListForecasts(
        self, request: pb.ListForecastsRequest, context: Context
    ) -> pb.ListForecastsResponse:
        rows = await self._database.fetch(
            "SELECT forecast FROM aggregator.forecasts"
            " WHERE run_id = ANY($1) AND $2 IN ('', model) AND finished ORDER BY run_id, place",
            list(request.run_ids),
            request.model,
        )
        return pb.ListForecastsResponse(forecasts=[Forecast.FromString(row["forecast"]) for row in rows])

    async def DropTallies(self, request: pb.DropTalliesRequest, context: Context) -> pb.DropTalliesResponse:
        await self._database.value(
            "DELETE FROM aggregator.forecasts WHERE run_id = ANY($1)", list(request.run_ids)
        )
        return pb.DropTalliesResponse()


async def wire(service: Service) -> None:
    database, broker = await service.database(), await service.broker()
    add_TallyServiceServicer_to_server(Tallies(database), service.server)
    service.every(0, Merger(database, broker).merge_results)
