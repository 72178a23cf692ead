"""The Runs and their polls are made up."""

from datetime import UTC, datetime
from types import SimpleNamespace
from unittest.mock import AsyncMock

from ballotcast.runs.policy.catalogue import Catalogue
from ballotcast.v1 import internal_pb2
from ballotcast.v1.forecast_pb2 import Forecast, InputAge
from ballotcast.v1.run_service_pb2 import PUBLICATION_PUBLISHED, Run
from ballotcast.v1.tracker_pb2 import TrackedArea, TrackedPoll, TrackedQuestion, TrackerReport
from ballotcast.wire.trackers import pack_tracker
from ballotcast_services.api.published_gauges import NEWEST_POLL, PublishedGauges


def area(code, *days):
    return TrackedArea(code=code, polls=[TrackedPoll(end_date=day) for day in days])


async def newest_polls(runs, polls):
    headline = TrackedQuestion(areas=[area("US", "2026-08-20", "2026-07-01"), area("PA", "2026-12-01")])
    report = TrackerReport(questions=[headline, TrackedQuestion(areas=[area("US", "2026-12-15")])])
    forecast = Forecast(
        election_day="2028-11-07", inputs=[InputAge(kind="economy", latest="2027-01-01"), polls]
    )
    shelf = SimpleNamespace(
        catalogue=Catalogue(internal_pb2.Catalogue(runs=runs)),
        tracker=AsyncMock(return_value=pack_tracker(report)),
        forecast=AsyncMock(return_value=forecast),
    )
    await PublishedGauges(shelf).measure_published()
    [metric] = NEWEST_POLL.collect()
    return {
        each.labels["product"]: str(datetime.fromtimestamp(each.value, UTC).date()) for each in metric.samples
    }


async def test_each_product_has_the_day_of_the_newest_poll_behind_its_headline():
    published = {"cycle": 2028, "publication": PUBLICATION_PUBLISHED}
    forecast, tracker = (
        Run(id="a", models=["ensemble"], **published),
        Run(id="b", tracker="general", **published),
    )
    assert await newest_polls([forecast, tracker], InputAge(kind="polls", latest="2026-11-30")) == {
        "forecast": "2026-11-30",
        "general": "2026-08-20",
    }
    # The tracker is withdrawn. No poll counts in the forecast, as when the first nominee has just been named.
    assert await newest_polls([forecast], InputAge(kind="polls")) == {"forecast": "1970-01-01"}
