"""One webhook for a backfill and one log entry for a start, though the forecaster dies or a request is repeated."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from ballotcast.errors import UnavailableError
from ballotcast.v1.log_service_pb2 import ListLogRequest
from ballotcast.v1.run_service_pb2 import BackfillRequest, StartRunRequest
from tests.chaos.newsroom import CYCLE, open_newsroom, retried, until
from tests.web_server import webhook

pytestmark = pytest.mark.chaos


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    with (
        webhook() as (address, hooks),
        open_newsroom(tmp_path_factory.mktemp("backfill"), webhook_url=address, backfill_workers=1) as room,
    ):
        room.hooks = hooks
        room.ended(room.start_run())
        yield room


def logged(newsroom, query):
    return retried(lambda: newsroom.admin.log.ListLog(ListLogRequest(cycle=CYCLE, query=query))).entries


def heard(newsroom, month):
    """The days of each `history.changed` about a month, once no event is left to send."""
    until(lambda: not newsroom.cluster.sql("TABLE forecaster.outbox"))
    days = (each["days"] for each in newsroom.hooks if each["event"] == "history.changed")
    return [each for each in days if min(each).startswith(month)]


def test_a_backfill_is_one_event_and_one_entry_however_often_it_is_sent(newsroom):
    request = BackfillRequest(cycle=CYCLE, first_day="2020-10-01", last_day="2020-10-03", validate_only=True)
    [dry] = newsroom.admin.runs.Backfill(request)
    assert not logged(newsroom, "2020-10-01")
    request.validate_only, request.outcome_etag, request.request_id = False, dry.outcome.etag, "October"
    steps, again = (list(newsroom.admin.runs.Backfill(request)) for _ in range(2))
    assert heard(newsroom, "2020-10") == [{each.run.as_of: each.run.id for each in steps}]
    [entry], outcome = logged(newsroom, "2020-10-01"), steps[0].outcome
    assert (entry.action, entry.summary) == ("recompute", outcome.summary)
    assert (len(steps), again[0].outcome) == (3, outcome)


def test_the_webhook_hears_of_a_backfill_whose_forecaster_died(newsroom):
    cluster = newsroom.cluster
    steps = newsroom.admin.runs.Backfill(
        BackfillRequest(cycle=CYCLE, first_day="2020-09-01", last_day="2020-09-30")
    )
    seen = [next(steps).run.id for _ in range(2)]
    cluster["forecaster"].kill()
    with pytest.raises(UnavailableError):
        list(steps)
    published = dict(
        cluster.sql(
            "SELECT as_of::text, id FROM forecaster.runs WHERE as_of < '2020-10-01' AND publication = 'published'"
        )
    )
    assert set(seen) <= set(published.values())
    assert len(published) < 30
    cluster.sql("UPDATE forecaster.outbox SET post_time = post_time - interval '3 minutes'")
    cluster.heal()
    assert heard(newsroom, "2020-09") == [published]
    assert len(logged(newsroom, "recompute 2020-09-30")) == 1


def test_a_start_is_logged_once_from_its_outcome_and_a_dry_run_or_a_trial_is_not(newsroom):
    def start(**fields):
        return retried(lambda: newsroom.admin.runs.StartRun(StartRunRequest(cycle=CYCLE, **fields)))

    before = logged(newsroom, "")
    start(validate_only=True), start(simulations=500)
    with ThreadPoolExecutor() as pool:
        run, *others = pool.map(lambda _: start(as_of="2020-10-10", request_id="thrice"), range(3))
    assert all((each.id, each.outcome) == (run.id, run.outcome) for each in others)
    [entry] = [each for each in logged(newsroom, "") if each not in before]
    assert (entry.action, entry.summary) == ("start run", f"{run.outcome.summary}; Run {run.id}")
    assert entry.author == run.author
