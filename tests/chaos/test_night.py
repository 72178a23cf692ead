"""A night with two replicas goes on while each service, NATS and PostgreSQL fail in turn. The counts are made up."""

import threading
from contextlib import contextmanager, suppress
from itertools import count, cycle, pairwise

import httpx
import pytest

from ballotcast.election.states import STATES
from ballotcast.errors import BallotcastError, UnavailableError
from ballotcast.v1 import night_pb2 as pb
from ballotcast.v1.forecast_service_pb2 import Call, GetNightRequest
from ballotcast.v1.input_service_pb2 import File
from ballotcast.v1.mapping_service_pb2 import ProposeMappingRequest, SaveMappingRequest
from ballotcast.v1.run_service_pb2 import GetRunRequest, StartRunRequest
from ballotcast_services.runtime.settings import SERVICES
from tests.chaos.cluster import PATIENCE_SECONDS, cluster
from tests.made_up_counts import count_of
from tests.made_up_sources import COUNTS_MAPPING, timeless_counts
from tests.system import eventually
from tests.web_server import web_server

pytestmark = [
    pytest.mark.chaos,
    pytest.mark.timeout(900),
    pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning"),
]

NIGHT, REHEARSAL = GetNightRequest(), GetNightRequest(rehearsal=True)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with (
        cluster(tmp_path_factory.mktemp("night"), {"night": 2}) as system,
        system.client(admin=True) as editor,
    ):
        yield system, editor, editor.run(StartRunRequest())


class Night:
    """A feed that sends counts and an audience that watches, each in a thread, and an editor who calls."""

    def __init__(self, editor, run):
        self.editor, self.done = editor, threading.Event()
        self.counts, self.calls, self.seen = [], [], []
        """The counts and the calls that were acknowledged, and every night that the audience was shown."""
        self.final = editor.runs.FreezeRun(GetRunRequest(run_id=run.id)).forecast
        editor.runs.ChangeNight(pb.ChangeNightRequest(estimate_on_air=True))
        self.threads = [threading.Thread(target=work, daemon=True) for work in (self._feed, self._watch)]

    def _feed(self):
        """It never sends a count twice, so one that was acknowledged and then lost would stay lost."""
        for step, state in zip(count(), cycle(STATES)):
            if self.done.wait(0.5):
                return
            new = count_of(self.final, state, step, min(20 + step / 20, 99))
            with suppress(UnavailableError):
                self.editor.runs.AddCounts(pb.AddCountsRequest(counts=[new]))
                self.counts.append(new)

    def _watch(self):
        """It takes whatever api answers, with no guard of its own against an older night."""
        while not self.done.wait(0.1):
            with suppress(BallotcastError):
                self.seen.append(self.editor.forecasts.GetNight(NIGHT))

    def call(self):
        unit = next(each for each in self.final.units if each.code == STATES[len(self.calls)])
        call = Call(unit=unit.code, party="dem" if unit.margin > 0 else "rep")
        request = pb.CallUnitsRequest(calls=[call], confirmed=True, request_id=call.unit)

        def made():
            with suppress(UnavailableError):
                return self.editor.runs.CallUnits(request)

        eventually(made, PATIENCE_SECONDS)
        self.calls.append(call.unit)

    def go_on(self):
        wanted = len(self.counts) + 1
        eventually(lambda: len(self.counts) >= wanted, PATIENCE_SECONDS)
        self.call()


def writer(system):
    """The replica that holds the night, once the other knows that it does not."""

    def only():
        holders = [each for each in system.replicas["night"] if each.metric("night_leases")]
        return len(holders) == 1 and holders[0]

    return eventually(only, PATIENCE_SECONDS)


@contextmanager
def writer_caught_mid_count(system):
    """Gives the writer while it waits to store a count, inside a transaction that has checked its lease."""
    holder = writer(system)
    waiting = "SELECT FROM pg_locks WHERE relation = 'night.counts'::regclass AND NOT granted"
    with system.connection() as fetch:
        fetch("BEGIN")
        fetch("LOCK night.counts IN SHARE MODE")
        eventually(lambda: fetch(waiting), PATIENCE_SECONDS)
        yield holder


def page(system):
    with suppress(httpx.TransportError):
        address = f"http://127.0.0.1:{system['api'].ports['http_port']}/"
        return httpx.get(address, timeout=PATIENCE_SECONDS, trust_env=False).text
    return ""


def test_no_count_or_call_is_lost_or_doubled_and_the_night_never_goes_back(running):
    system, editor, run = running
    night = Night(editor, run)
    for thread in night.threads:
        thread.start()
    night.go_on()

    with writer_caught_mid_count(system) as killed:
        killed.kill()
    night.go_on()
    system.heal()

    with writer_caught_mid_count(system) as paused:
        paused.freeze()
    [other] = set(system.replicas["night"]) - {paused}
    eventually(lambda: other.metric("night_leases"), PATIENCE_SECONDS)
    paused.thaw()
    night.go_on()

    for server in (system.nats, system.postgres):
        server.crash()
        system.heal()
        night.go_on()

    for name in set(SERVICES) - {"night"}:  # the night needs only api of these, and even a new one will do
        system[name].kill()
    system["api"].start()
    night.go_on()
    eventually(lambda: night.seen and len(night.seen[-1].calls) == len(night.calls))
    night.done.set()
    for thread in night.threads:
        thread.join(PATIENCE_SECONDS)
    before = page(system)
    night.call()
    assert "<html" in before
    assert "<html" in page(system) != before

    stored = [each.count for each in editor.runs.ListCounts(pb.ListCountsRequest()).counts]
    assert all(stored.count(each) == 1 for each in night.counts)
    last = editor.forecasts.GetNight(NIGHT)
    assert [call.unit for call in last.calls] == night.calls
    assert [
        each.unit for each in editor.runs.GetNightLog(NIGHT).entries if each.action == "call"
    ] == night.calls
    assert last.estimate_on_air
    standing = {each.unit: each.count_time.seconds for each in last.counts}
    assert all(standing[each.unit] >= each.count_time.seconds for each in night.counts)
    assert last.course[-1].point_time.seconds >= night.counts[-1].count_time.seconds
    for before, after in pairwise(night.seen):
        assert before.sequence <= after.sequence
        assert before.count_time.seconds <= after.count_time.seconds
        assert before.calls == after.calls[: len(before.calls)]


@pytest.fixture
def final(running):
    """The forecast of a new rehearsal, which only the forecaster can supply."""
    system, editor, run = running
    if not system["forecaster"].running:
        system["forecaster"].start()
        eventually(system["forecaster"].ready, PATIENCE_SECONDS)
    return editor.runs.StartRehearsal(GetRunRequest(run_id=run.id)).forecast


def test_a_writer_that_has_lost_its_lease_stores_nothing(running, final):
    system, editor, _ = running
    request = pb.AddCountsRequest(rehearsal=True, counts=[count_of(final, "MI", 0, 20)])
    with system.connection() as fetch:
        fetch(
            "UPDATE night.leases SET term = gen_random_uuid(), leased_until = now() + '1 hour' WHERE rehearsal"
        )
        with pytest.raises(UnavailableError):
            editor.runs.AddCounts(request, timeout=3)
        eventually(lambda: not fetch("TABLE night.inbox"))
        fetch("UPDATE night.leases SET leased_until = now() WHERE rehearsal")
    assert editor.runs.AddCounts(request).new == 1
    editor.runs.ThawCycle(REHEARSAL)


def test_a_waiting_feed_of_counts_is_settled_while_ingest_is_down(running, final):
    system, editor, _ = running
    system["ingest"].kill()
    with web_server(lambda *_: (200, {}, timeless_counts(count_of(final, "OH", 0, 20)))) as address:
        feed = pb.NightFeed(format="file", url=address, interval_seconds=1)
        editor.runs.SetNightFeed(pb.SetNightFeedRequest(rehearsal=True, feed=feed))
        eventually(lambda: editor.runs.GetNightDesk(REHEARSAL).feeds[0].waiting)
        waiting = {"kind": "counts", "feed": "file", "rehearsal": True}
        assert editor.mappings.ProposeMapping(ProposeMappingRequest(**waiting)).first_rows
        editor.mappings.SaveMapping(SaveMappingRequest(file=File(mapping=COUNTS_MAPPING), **waiting))
        eventually(lambda: editor.runs.GetNightDesk(REHEARSAL).night.counts)
    file = File(content=timeless_counts(count_of(final, "PA", 0, 30)))
    added = editor.runs.AddCounts(pb.AddCountsRequest(rehearsal=True, file=file))
    assert (added.new, added.mapping_name) == (1, "file")
