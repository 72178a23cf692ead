"""What is cleared away after a Run, and after its time is up."""

import asyncio

import nats
import pytest

from ballotcast.errors import StateError
from ballotcast.v1.run_service_pb2 import GetRunRequest, ListRunsRequest, StartRunRequest
from ballotcast_services.runtime.broker import QUEUES
from tests.stored.reading import sql
from tests.system import eventually, up

pytestmark = pytest.mark.slow


async def queued_messages(system):
    async with await nats.connect(system.shared["nats_url"]) as client:
        streams = [await client.jetstream().stream_info(f"BALLOTCAST_{queue.upper()}") for queue in QUEUES]
    return sum(stream.state.messages for stream in streams)


def column(system, query):
    return {row[0] for row in sql(system, query)}


def test_old_trials_and_failures_go_and_what_was_published_stays(tmp_path):
    with up(tmp_path, 1, automatic=False) as system, system.admin() as admin:
        published = admin.run(StartRunRequest())
        admin.run(StartRunRequest(simulations=300))  # shares the published Run's Snapshot
        admin.run(StartRunRequest(simulations=300, as_of="2016-09-01"))
        with pytest.raises(StateError, match="no model can run"):
            admin.run(StartRunRequest(cycle=2020))
        sql(system, "UPDATE forecaster.runs SET create_time = create_time - interval '32 days'")
        sql(system, "UPDATE ingest.snapshots SET expire_time = expire_time - interval '32 days'")
        recent = admin.run(StartRunRequest(simulations=300, as_of="2016-08-01"))
        [failed_snapshot] = {run.snapshot for run in admin.runs.ListRuns(ListRunsRequest(cycle=2020)).runs}

        eventually(lambda: not asyncio.run(queued_messages(system)))
        eventually(lambda: not sql(system, "TABLE forecaster.outbox UNION ALL TABLE ingest.outbox"))
        eventually(
            lambda: not sql(system, "SELECT FROM aggregator.forecasts")
        )  # the Reports have the only copy
        assert len(sql(system, "SELECT FROM forecaster.runs")) == 5
        assert len(sql(system, "SELECT FROM ingest.snapshots")) == 4

    with up(tmp_path, 0, automatic=False) as system, system.admin() as admin:  # each start sweeps
        kept, snapshots = {published.id, recent.id}, {published.snapshot, recent.snapshot, failed_snapshot}
        eventually(lambda: column(system, "SELECT id FROM forecaster.runs") == kept)
        eventually(lambda: column(system, "SELECT hash FROM ingest.snapshots") == snapshots)
        assert column(system, "SELECT run_id FROM forecaster.outlooks") == kept
        assert column(system, "SELECT run_id FROM forecaster.reports") == kept
        assert not sql(system, "SELECT FROM aggregator.forecasts")  # the Reports have the only copy
        assert admin.runs.ReproduceRun(GetRunRequest(run_id=published.id)).matches
