"""An editor and readers who go on working through a fault, and what must be true after it."""

import threading
import uuid
from contextlib import closing, contextmanager, suppress
from datetime import date, timedelta
from functools import cache
from itertools import count

import httpx
from google.protobuf.json_format import ParseDict

from ballotcast import pipeline
from ballotcast.errors import UnavailableError
from ballotcast.models.registry import HEADLINE, MODELS
from ballotcast.runs.states import has_ended
from ballotcast.v1.forecast_pb2 import Forecast
from ballotcast.v1.forecast_service_pb2 import WatchForecastsRequest
from ballotcast.v1.input_service_pb2 import AddPollRequest, ListPollsRequest
from ballotcast.v1.report_pb2 import Poll
from ballotcast.v1.run_service_pb2 import PUBLICATION_PUBLISHED, GetRunRequest, StartRunRequest
from ballotcast_services.runtime.snapshots import unpack_snapshot
from tests.chaos.cluster import PATIENCE_SECONDS, cluster
from tests.made_up_files import import_files, made_up_files
from tests.system import eventually

CYCLE = 2020
NO_HOLDS = {"jump_probability": 1, "jump_margin": 100, "jump_unit_margin": 100}


def until(condition):
    return eventually(condition, PATIENCE_SECONDS)


def retried(call):
    """As a client is meant to: again, for as long as the answer is that something is unavailable."""

    def attempt():
        with suppress(UnavailableError):
            return [call()]

    return until(attempt)[0]


def ended(client, run):
    def look():
        now = retried(lambda: client.runs.GetRun(GetRunRequest(run_id=run.id)))
        return has_ended(now) and now

    return until(look)


def numbers(forecast):
    """All but what says which Run it is, and when it was read."""
    copy = Forecast.FromString(forecast.SerializeToString())
    for field in ("run_id", "kind", "publish_time", "age_seconds"):
        copy.ClearField(field)
    return copy


@cache
def _in_one_process(packed_snapshot):
    return {each.model: each for each in pipeline.run(unpack_snapshot(packed_snapshot)).forecasts}


@contextmanager
def repeating(*turns):
    """Each turn over and over in its own thread. Any error but an outage fails the test."""
    stop, failures = threading.Event(), []

    def repeat(turn):
        while not stop.wait(0.1):
            try:
                turn(stop)
            except (UnavailableError, httpx.TransportError):
                pass
            except Exception as failure:
                failures.append(failure)

    threads = [threading.Thread(target=repeat, args=(turn,), daemon=True) for turn in turns]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()
    assert not failures


class Newsroom:
    def __init__(self, cluster):
        self.cluster, self.admin, self.reader = cluster, cluster.client(admin=True), cluster.client()
        self.http = httpx.Client(
            base_url=f"http://127.0.0.1:{cluster['api'].ports['http_port']}", timeout=60, trust_env=False
        )
        self.acknowledged, self._numbers = [], count()
        self.seen = {"polled": [], "fetched": [], "streamed": []}

    def close(self):
        for client in (self.admin, self.reader, self.http):
            client.close()

    def new_poll(self):
        number = next(self._numbers)
        end = date(2020, 10, 30) - timedelta(number % 90)
        poll = Poll(
            pollster=f"Newsroom pollster {number // 90}",
            state=("PA", "US", "FL")[number % 3],
            start_date=str(end - timedelta(2)),
            end_date=str(end),
            sample_size=600 + number,
            population="lv",
            dem=46 + number % 5,
            rep=46,
        )
        return AddPollRequest(cycle=CYCLE, poll=poll, accept_suspect=True, request_id=str(uuid.uuid4()))

    def add_poll(self):
        request = self.new_poll()
        [poll_id] = retried(lambda: self.admin.inputs.AddPoll(request)).poll_ids
        self.acknowledged.append(poll_id)

    def start_run(self, **fields):
        """On inputs that no process has met, so that nothing comes from a cache."""
        self.add_poll()
        request = StartRunRequest(cycle=CYCLE, request_id=str(uuid.uuid4()), **fields)
        return retried(lambda: self.admin.runs.StartRun(request))

    def state(self, run):
        return self.cluster.sql("SELECT state FROM forecaster.runs WHERE id = $1", run.id)[0][0]

    def ended(self, run):
        return ended(self.admin, run)

    def undisturbed(self, run_id):
        """By model, what one process makes of the Run's Snapshot."""
        run = retried(lambda: self.admin.runs.GetRun(GetRunRequest(run_id=run_id)))
        [[packed]] = self.cluster.sql("SELECT content FROM ingest.snapshots WHERE hash = $1", run.snapshot)
        return _in_one_process(packed)

    def assert_published_exactly(self, run):
        run = self.ended(run)
        assert (run.failure, run.holds, run.publication) == ("", [], PUBLICATION_PUBLISHED)
        assert run.models == list(MODELS)
        for model, expected in self.undisturbed(run.id).items():
            served = retried(lambda: self.admin.forecast(run_id=run.id, model=model))  # noqa: B023
            assert served.simulations == 50_000
            assert numbers(served) == expected, model

    def assert_no_poll_is_lost(self):
        request = ListPollsRequest(cycle=CYCLE, pollster="Newsroom", page_size=5000)
        stored = retried(lambda: self.admin.inputs.ListPolls(request)).polls
        assert sorted(each.poll.poll_id for each in stored) == sorted(self.acknowledged)

    def over_http(self):
        answer = self.http.get("/v1/forecast", params={"cycle": CYCLE})
        if answer.status_code == 503:
            raise UnavailableError(answer.text)
        return ParseDict(answer.raise_for_status().json(), Forecast())

    def _stream(self, stop):
        with self.cluster.client() as client:
            threading.Thread(target=lambda: (stop.wait(), client.close()), daemon=True).start()
            for forecast in client.forecasts.WatchForecasts(WatchForecastsRequest(cycle=CYCLE)):
                self.seen["streamed"].append(forecast)

    @contextmanager
    def at_work(self):
        """Polls are added and the forecast is read in three ways."""
        for forecasts in self.seen.values():
            forecasts.clear()
        with repeating(
            lambda stop: (self.add_poll(), stop.wait(1)),
            lambda _: self.seen["polled"].append(self.reader.forecast(CYCLE)),
            lambda _: self.seen["fetched"].append(self.over_http()),
            self._stream,
        ):
            until(lambda: all(self.seen.values()))
            yield
        self.assert_no_poll_is_lost()
        self._assert_readers_saw_only_whole_forecasts()

    def assert_survived(self, run):
        self.assert_published_exactly(run)
        until(lambda: all(forecasts[-1].run_id == run.id for forecasts in self.seen.values()))

    def _assert_readers_saw_only_whole_forecasts(self):
        runs = {each.run_id for forecasts in self.seen.values() for each in forecasts}
        whole = {run_id: self.undisturbed(run_id)[HEADLINE] for run_id in runs}
        for forecasts in self.seen.values():
            assert all(numbers(each) == whole[each.run_id] for each in forecasts)


@contextmanager
def open_newsroom(folder, replicas=1, **settings):
    """A cluster that holds a made-up 2020."""
    with cluster(folder, replicas, **NO_HOLDS | settings) as running, closing(Newsroom(running)) as newsroom:
        import_files(newsroom.admin, made_up_files())
        yield newsroom


def assert_clean_end(running, *other_secrets):
    statuses = running.terminate()
    assert statuses == dict.fromkeys(statuses, 0)
    for name, text in running.logs().items():
        assert not [line for line in text.splitlines() if "Traceback" in line], name
        assert not any(secret in text for secret in (*running.secrets(), *other_secrets)), name
    assert all('"stopped"' in replica.log for replica in running.everyone)
