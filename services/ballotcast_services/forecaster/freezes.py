"""Which Run each cycle is frozen on. The night service says so, and the policy then holds later Runs."""

from ballotcast.runs.policy.holds import leads
from ballotcast.runs.subject import subject_of
from ballotcast.v1.internal_pb2 import SetFreezeRequest, SetFreezeResponse
from ballotcast.v1.run_service_pb2 import PUBLICATION_HELD
from ballotcast_services.forecaster import records
from ballotcast_services.forecaster.desk import Desk


async def set_freeze(desk: Desk, request: SetFreezeRequest) -> SetFreezeResponse:
    """Freeze on a Run if it is the one that readers get, or with no Run end the freeze."""
    answer = SetFreezeResponse()
    async with desk.deciding(request.cycle) as (connection, _):
        if request.run_id:
            series = await records.series(
                connection, subject_of(await records.get(connection, request.run_id))
            )
            answer.readers_run_id = series.standing.id if series.standing else ""
            answer.held.extend(
                run for run in series.runs if run.publication == PUBLICATION_HELD and leads(series, run)
            )
        if request.run_id == answer.readers_run_id and not request.validate_only:
            await connection.execute(
                "INSERT INTO forecaster.freezes VALUES ($1, $2, $3) ON CONFLICT (cycle)"
                " DO UPDATE SET run_id = $2, version = $3 WHERE freezes.version < $3",
                *(request.cycle, request.run_id, request.version),
            )
            await records.new_edition(connection)
    return answer
