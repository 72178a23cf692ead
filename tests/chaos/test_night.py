"""A rehearsal goes on while each service, NATS and PostgreSQL are killed in turn. The counts are made up."""

import threading
from contextlib import suppress
from itertools import count, cycle, pairwise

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

REHEARSAL = GetNightRequest(rehearsal=True)


class Rehearsal:
    """A feed that sends counts and an audience that watches, each in a thread, and an editor who calls."""

    def __init__(self, system, editor):
        self.system, self.editor, self.done = system, editor, threading.Event()
        self.counts, self.calls, self.seen = [], [], []
        """The counts and the calls that were acknowledged, and every night that the audience was shown."""
        run = editor.run(StartRunRequest(simulations=2000))
        self.final = editor.runs.StartRehearsal(GetRunRequest(run_id=run.id)).forecast
        editor.runs.ChangeNight(pb.ChangeNightRequest(rehearsal=True, estimate_on_air=True))
        self.threads = [threading.Thread(target=work, daemon=True) for work in (self._feed, self._watch)]

    def _feed(self):
        """It never sends a count twice, so one that was acknowledged and then lost would stay lost."""
        for step, state in zip(count(), cycle(STATES)):
            if self.done.wait(0.5):
                return
            new = count_of(self.final, state, step, min(20 + step / 20, 99))
            with suppress(UnavailableError):
                self.editor.runs.AddCounts(pb.AddCountsRequest(rehearsal=True, counts=[new]))
                self.counts.append(new)

    def _watch(self):
        """It takes whatever api answers, with no guard of its own against an older night."""
        while not self.done.wait(0.1):
            with suppress(BallotcastError):
                self.seen.append(self.editor.forecasts.GetNight(REHEARSAL))

    def call(self):
        unit = next(each for each in self.final.units if each.code == STATES[len(self.calls)])
        call = Call(unit=unit.code, party="dem" if unit.margin > 0 else "rep")
        request = pb.CallUnitsRequest(rehearsal=True, calls=[call], confirmed=True, request_id=call.unit)

        def made():
            with suppress(UnavailableError):
                return self.editor.runs.CallUnits(request)

        eventually(made, PATIENCE_SECONDS)
        self.calls.append(call.unit)

    def go_on(self):
        wanted = len(self.counts) + 1
        eventually(lambda: len(self.counts) >= wanted, PATIENCE_SECONDS)
        self.call()


def test_no_count_or_call_is_lost_and_the_night_never_goes_back(tmp_path):
    with cluster(tmp_path) as system, system.client(admin=True) as editor:
        night = Rehearsal(system, editor)
        for thread in night.threads:
            thread.start()
        busy = ("forecaster", "api", "aggregator")
        idle = [system[name].kill for name in SERVICES if name not in busy]
        for kills in (
            *([system[name].kill] for name in busy),
            [system.nats.crash],
            [system.postgres.crash],
            idle,
        ):
            night.go_on()
            for kill in kills:
                kill()
            if kills is not idle:  # the night must need none of those
                system.heal()
        night.go_on()
        eventually(lambda: night.seen and len(night.seen[-1].calls) == len(night.calls))
        night.done.set()
        for thread in night.threads:
            thread.join(PATIENCE_SECONDS)

        stored = [each.count for each in editor.runs.ListCounts(pb.ListCountsRequest(rehearsal=True)).counts]
        assert all(each in stored for each in night.counts)
        last = editor.runs.GetNightDesk(REHEARSAL).night
        assert [call.unit for call in last.calls] == night.calls
        standing = {each.unit: each.count_time.seconds for each in last.counts}
        assert all(standing[each.unit] >= each.count_time.seconds for each in night.counts)
    for before, after in pairwise(night.seen):
        assert before.sequence <= after.sequence
        assert before.count_time.seconds <= after.count_time.seconds
        assert before.calls == after.calls[: len(before.calls)]


def test_a_waiting_feed_of_counts_is_settled_while_ingest_is_down(tmp_path):
    with cluster(tmp_path) as system, system.client(admin=True) as editor:
        run = editor.run(StartRunRequest(simulations=2000))
        final = editor.runs.StartRehearsal(GetRunRequest(run_id=run.id)).forecast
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
