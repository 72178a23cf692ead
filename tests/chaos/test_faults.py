"""One replica of each service, and one fault at a time."""

import pytest

from ballotcast import __version__
from ballotcast.errors import UnavailableError
from ballotcast.models.registry import HEADLINE, MODELS
from ballotcast.v1.key_service_pb2 import CreateKeyRequest
from ballotcast.v1.run_service_pb2 import RUN_STATE_FAILED
from ballotcast.v1.values_pb2 import Batch, BatchResult
from tests.chaos.moments import (
    ESTIMATORS,
    interruptions,
    replicas_of,
    while_estimating,
    while_simulating,
    with_batches_queued,
)
from tests.chaos.newsroom import CYCLE, assert_clean_end, numbers, open_newsroom, retried, until

pytestmark = pytest.mark.chaos


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    with open_newsroom(tmp_path_factory.mktemp("faults")) as newsroom:
        run = newsroom.start_run()
        newsroom.assert_published_exactly(run)
        until(lambda: newsroom.http.get("/v1/forecast").is_success)
        yield newsroom


@pytest.mark.parametrize("victim", [*ESTIMATORS, "ingest"])
def test_a_run_outlives_a_service_killed_while_it_is_needed_for_estimates(newsroom, cluster, victim):
    with newsroom.at_work():
        run = while_estimating(newsroom)
        cluster[victim].kill()
        for replica in replicas_of(cluster, *ESTIMATORS):
            replica.thaw()
        until(lambda: interruptions(cluster, run))
        assert newsroom.state(run) == "estimating"
        cluster.heal()
        newsroom.assert_survived(run)


def test_waiting_for_one_service_does_not_make_the_others_repeat_their_work(newsroom, cluster):
    def estimates():
        return cluster["averages"].metric("requests_total", '"Estimate"', '"OK"')

    before = estimates()
    cluster["trends"].kill()
    run = newsroom.start_run()
    until(lambda: interruptions(cluster, run) >= 4)
    cluster.heal()
    newsroom.assert_published_exactly(run)
    needed = sum(each.service == "averages" for model in MODELS.values() for each in model.estimators)
    assert estimates() - before == needed


def test_a_run_outlives_the_forecaster_killed_while_estimating(newsroom, cluster):
    with newsroom.at_work():
        run = while_estimating(newsroom)
        cluster["forecaster"].kill()
        cluster.heal()
        newsroom.assert_survived(run)


@pytest.mark.parametrize("victim", ["simulator", "aggregator", "forecaster", "api"])
def test_a_run_outlives_a_service_killed_while_simulating(newsroom, cluster, victim):
    with newsroom.at_work():
        with while_simulating(newsroom) as run:
            cluster[victim].kill()
        cluster["simulator"].thaw()
        cluster.heal()
        newsroom.assert_survived(run)


@pytest.mark.parametrize("wiped", [False, True], ids=["restarted", "wiped"])
def test_a_run_outlives_nats(newsroom, cluster, wiped):
    with newsroom.at_work():
        with while_simulating(newsroom) as run:
            cluster.nats.crash()
        cluster["simulator"].thaw()
        until(lambda: not (cluster["simulator"].ready() or cluster["aggregator"].ready()))
        assert all(cluster[name].ready() for name in ("api", "ingest", "forecaster"))
        newsroom.add_poll()
        if wiped:
            cluster.wipe_nats()
        assert newsroom.state(run) == "simulating"
        cluster.heal()
        newsroom.assert_survived(run)


def test_services_start_and_serve_without_nats_and_use_it_when_it_comes(newsroom, cluster):
    published, restarted = (
        newsroom.reader.forecast(CYCLE),
        [cluster[name] for name in ("api", "ingest", "forecaster")],
    )
    cluster.nats.crash()
    for replica in restarted:
        replica.kill()
        replica.start()
    until(lambda: all(replica.ready() for replica in restarted))
    assert retried(lambda: newsroom.reader.forecast(CYCLE)).run_id == published.run_id
    with newsroom.at_work():
        newsroom.add_poll()
        cluster.heal()
        newsroom.assert_survived(newsroom.start_run())


@pytest.mark.parametrize("fault", ["stop", "crash", "freeze"])
def test_a_run_and_the_published_forecast_outlive_postgres(newsroom, cluster, fault):
    key = retried(lambda: newsroom.admin.keys.CreateKey(CreateKeyRequest(name=fault, role="reader")))
    with newsroom.at_work():
        with while_simulating(newsroom) as run:
            published = newsroom.reader.forecast(CYCLE)
            newsroom.add_poll()
            getattr(cluster.postgres, fault)()
        cluster["simulator"].thaw()

        dependants = replicas_of(cluster, "ingest", "forecaster", "aggregator", "night")
        until(lambda: not any(replica.ready() for replica in dependants))
        assert all(replica.get("/livez").is_success for replica in cluster.everyone)
        assert cluster["api"].ready()
        assert numbers(newsroom.reader.forecast(CYCLE)) == numbers(newsroom.over_http()) == numbers(published)
        assert all(
            newsroom.reader.forecast(CYCLE, model=model).run_id == published.run_id for model in MODELS
        )
        assert newsroom.http.get("/v1/forecast", headers={"Authorization": f"Bearer {key.secret}"}).is_success
        if fault != "freeze":
            with pytest.raises(UnavailableError):
                newsroom.admin.inputs.AddPoll(newsroom.new_poll())

        cluster.heal()
        newsroom.assert_survived(run)


def test_readers_keep_the_last_forecast_while_a_newer_one_cannot_be_fetched(newsroom, cluster):
    def failures():
        return cluster["api"].metric("task_failures", "refresh_catalogue")

    with newsroom.at_work():
        run, published = with_batches_queued(newsroom), newsroom.reader.forecast(CYCLE).run_id
        before = failures()
        cluster["api"].freeze()
        cluster["simulator"].thaw()
        until(lambda: newsroom.state(run) == "finished")
        with cluster.connection() as sql:
            sql("BEGIN")
            sql("LOCK forecaster.reports")
            cluster["api"].thaw()
            until(lambda: failures() > before + 1)
            assert newsroom.reader.forecast(CYCLE).run_id == newsroom.over_http().run_id == published
        newsroom.assert_survived(run)


def test_a_poll_sent_again_after_a_crash_gets_its_first_answer(newsroom, cluster):
    request = newsroom.new_poll()
    first = retried(lambda: newsroom.admin.inputs.AddPoll(request))
    newsroom.acknowledged.extend(first.poll_ids)
    cluster["ingest"].kill()
    cluster.postgres.crash()
    cluster.heal()
    newsroom.assert_no_poll_is_lost()
    assert retried(lambda: newsroom.admin.inputs.AddPoll(request)) == first


def test_duplicate_and_undecodable_messages_change_nothing(newsroom, cluster):
    def counts():
        aggregator, simulator = cluster["aggregator"], cluster["simulator"]
        return [
            aggregator.metric("batches_duplicate"),
            *(each.metric("queue_discarded") for each in (aggregator, simulator)),
        ]

    def copies(queue):
        state = cluster.messages(queue)

        async def read(js):
            last = range(max(state.last_seq - 19, state.first_seq), state.last_seq + 1)
            return [(await js.get_msg(f"BALLOTCAST_{queue.upper()}", number)).data for number in last]

        return cluster.jetstream(read)

    def several_batches():
        results = map(BatchResult.FromString, copies("results"))
        return next(result.tally for result in results if len(result.indices) > 1)

    before, nonsense = counts(), [b"\xff\xff\xff", b"", b"not a message", bytes(range(256))]
    with newsroom.at_work():
        with while_simulating(newsroom) as run:
            misshapen = [
                BatchResult(run_id=run.id, model=HEADLINE, indices=[0], tally=b"short"),
                BatchResult(run_id=run.id, model=HEADLINE, indices=[-1]),
                # A real Tally, but of more Batches than it claims.
                BatchResult(run_id=run.id, model=HEADLINE, indices=[1], tally=several_batches()),
                BatchResult(run_id="\0", model=HEADLINE),
            ]
            for each in misshapen:
                each.release = __version__
            stray = Batch(run_id=run.id, model=HEADLINE, index=10**6, simulations=50_000)
            cluster.publish("batches", [*copies("batches"), *nonsense, stray.SerializeToString()])
            cluster.publish(
                "results", [*copies("results"), *nonsense, *(each.SerializeToString() for each in misshapen)]
            )
        cluster.heal()
        newsroom.assert_survived(run)
    until(lambda: not (cluster.messages("batches").messages or cluster.messages("results").messages))
    duplicates, results, batches = (now - then for now, then in zip(counts(), before, strict=True))
    assert duplicates >= 40 and results >= 8 and batches >= 5


def test_every_service_stops_cleanly_mid_run_and_no_log_holds_a_secret(newsroom, cluster):
    """The logs are those of every fault above as well."""
    with newsroom.at_work():
        with while_simulating(newsroom) as run:
            cluster["simulator"].thaw()
            assert_clean_end(cluster)
        cluster.heal()
        newsroom.assert_survived(run)


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        ("DELETE FROM forecaster.outlooks", "cannot be simulated: there is no Outlook"),
        ("UPDATE aggregator.forecasts SET tally = 'damaged'", "cannot be merged"),
    ],
    ids=["simulating", "merging"],
)
def test_a_hopeless_batch_ends_its_run_with_the_reason(newsroom, cluster, damage, reason):
    with newsroom.at_work():
        published = newsroom.reader.forecast(CYCLE).run_id
        run = with_batches_queued(newsroom)
        cluster.sql(f"{damage} WHERE run_id = $1 AND model = $2", run.id, HEADLINE)
        cluster.heal()
        run = newsroom.ended(run)
    assert run.state == RUN_STATE_FAILED
    assert f"of {HEADLINE} {reason}" in run.failure
    assert {each.run_id for seen in newsroom.seen.values() for each in seen} == {published}


def test_a_run_that_nobody_simulates_fails_with_the_reason(newsroom, cluster):
    run = with_batches_queued(newsroom)
    cluster["forecaster"].kill()
    cluster["forecaster"].start(stall_seconds=3)
    assert "is a simulator running?" in newsroom.ended(run).failure
    cluster["forecaster"].kill()
