"""Two replicas of every service, and a webhook."""

import json
from collections import Counter
from datetime import UTC, date, datetime

import msgspec
import pytest

from ballotcast.election.calendar import campaign_day
from ballotcast.election.cycles import built_in_cycle
from ballotcast.v1.input_service_pb2 import CycleDefinition
from ballotcast.v1.run_service_pb2 import ACTION_ON, ActRequest, ListRunsRequest, Run
from tests.chaos.moments import ESTIMATORS, replicas_of, while_estimating, while_simulating
from tests.chaos.newsroom import CYCLE, assert_clean_end, open_newsroom, retried, until
from tests.web_server import web_server

pytestmark = pytest.mark.chaos

HOOK_PATH, HOOK_SECRET = "made-up-private-path", "made-up-signing-secret"


@pytest.fixture(scope="module")
def hooks():
    return []


@pytest.fixture(scope="module")
def opened(tmp_path_factory, hooks):
    def webhook(_, headers, body):
        hooks.append(json.loads(body))
        return 204, {}, b""

    with web_server(webhook) as address:
        settings = {"webhook_url": f"{address}/{HOOK_PATH}", "webhook_secret": HOOK_SECRET}
        with open_newsroom(tmp_path_factory.mktemp("replicas"), 2, **settings) as newsroom:
            newsroom.assert_published_exactly(newsroom.start_run())
            yield newsroom


def logged(replica, event, run):
    return any(event in line and run.id in line for line in replica.log.splitlines())


def heard(cluster, hooks, run):
    """The Run's events, once none is left to send."""
    until(lambda: not cluster.sql("TABLE forecaster.outbox"))
    return [hook["event"] for hook in hooks if hook.get("run_id") == run.id]


def test_a_run_goes_on_with_half_of_the_replicas_dead(newsroom, cluster, hooks):
    with newsroom.at_work():
        run = while_estimating(newsroom)
        for name in (*ESTIMATORS, "ingest", "aggregator", "simulator", "api"):
            cluster.replicas[name][1].kill()
        for replica in replicas_of(cluster, *ESTIMATORS):
            replica.thaw()
        newsroom.assert_survived(run)
    assert heard(cluster, hooks, run) == ["run.published"]


def test_a_killed_forecasters_run_is_taken_over(newsroom, cluster, hooks):
    with newsroom.at_work():
        with while_simulating(newsroom) as run:
            survivor, driver = sorted(
                cluster.replicas["forecaster"], key=lambda each: logged(each, "taken up", run)
            )
            driver.kill()
        for simulator in cluster.replicas["simulator"]:
            simulator.thaw()
        newsroom.assert_survived(run)
    assert logged(survivor, "Run published", run)
    assert heard(cluster, hooks, run) == ["run.published"]


def test_a_run_that_both_forecasters_drive_is_published_once(newsroom, cluster, hooks):
    def both_drive():
        cluster.sql("UPDATE forecaster.runs SET leased_until = '-infinity' WHERE id = $1", run.id)
        return all(logged(each, "taken up", run) for each in cluster.replicas["forecaster"])

    with newsroom.at_work():
        run = while_estimating(newsroom)
        until(both_drive)
        cluster.heal()
        newsroom.assert_survived(run)
    assert heard(cluster, hooks, run) == ["run.published"]


def test_a_frozen_simulators_batches_go_to_the_other(newsroom, cluster):
    other = cluster.replicas["simulator"][1]
    other.kill()  # so that every Batch that is held is held by the one that stays frozen
    with newsroom.at_work():
        with while_simulating(newsroom) as run:
            other.start()
        newsroom.assert_survived(run)
        assert other.metric("queue_redeliveries", "batches")
        cluster.heal()
        until(lambda: not (cluster.messages("batches").messages or cluster.messages("results").messages))
        newsroom.assert_survived(run)


def test_the_daily_run_and_each_change_of_inputs_start_one_run(newsroom, cluster, hooks):
    def restart_forecasters():
        for replica in cluster.replicas["forecaster"]:
            replica.process.terminate()
            replica.process.wait(60)
        for replica in cluster.replicas["forecaster"]:
            replica.start(automatic=True, daily_at="06:00", timezone=at_noon)
        cluster.until_ready()

    def looks():
        return sum(each.metric("requests_total", "ListStamps") for each in cluster.replicas["ingest"])

    def started(expected):
        """The Runs by cycle and cause, once they have ended and both schedules have looked again."""
        until(lambda: len(automatic_runs()) >= expected)
        for run in automatic_runs():
            newsroom.ended(run)
        enough = looks() + 6
        until(lambda: looks() >= enough)
        return Counter((run.cycle, run.author) for run in automatic_runs())

    def automatic_runs():
        """First attempts only: the new cycle has no results, so its daily Run fails, and is tried again later."""
        listed = retried(lambda: newsroom.admin.runs.ListRuns(ListRunsRequest(page_size=500))).runs
        attempts = cluster.sql("SELECT answer FROM journal.requests WHERE id ~ 'attempt'")
        again = {Run.FromString(answer).id for (answer,) in attempts}
        return [run for run in listed if "key" not in run.author and run.id not in again]

    now = datetime.now(UTC)
    year = -(-campaign_day(now).year // 4) * 4
    cycle = msgspec.structs.replace(
        built_in_cycle(2028), year=year, election_day=date(year, 12, 31), tickets=()
    )
    retried(
        lambda: newsroom.admin.inputs.DefineCycle(CycleDefinition(toml=msgspec.toml.encode(cycle).decode()))
    )
    retried(lambda: newsroom.admin.runs.ChangePublishing(ActRequest(cycle=year, action=ACTION_ON)))
    newsroom.add_poll()
    at_noon = f"Etc/GMT{now.hour - 12:+d}"  # so that no new day begins during the test
    restart_forecasters()
    expected = {(CYCLE, "new inputs"): 1, (year, "new inputs"): 1, (year, "daily schedule"): 1}
    assert started(3) == expected

    restart_forecasters()
    newsroom.add_poll()
    assert started(4) == expected | {(CYCLE, "new inputs"): 2}
    newsroom.assert_published_exactly(automatic_runs()[0])
    assert all(len(heard(cluster, hooks, run)) == 1 for run in automatic_runs())


def test_every_replica_stops_cleanly_and_no_log_holds_a_secret(cluster):
    assert_clean_end(cluster, HOOK_PATH, HOOK_SECRET)
