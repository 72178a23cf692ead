"""The AP's default address, and its reply that nothing has changed."""

import json
from datetime import UTC, date, datetime

import pytest

from ballotcast.errors import InputError
from ballotcast.runs.night.acts.acted import Hand
from ballotcast.runs.night.acts.feeds import set_feed
from ballotcast.runs.night.intake import Intake, Occasion, from_ap_reply
from ballotcast.v1.forecast_pb2 import Forecast
from ballotcast.v1.night_pb2 import NightFeed, NightState, SetNightFeedRequest

NOW = datetime(2028, 11, 8, 2, tzinfo=UTC)
NIGHT = Occasion(date(2028, 11, 7), False, NOW)


@pytest.mark.parametrize("rehearsal", [False, True])
def test_only_a_rehearsals_default_address_asks_for_test_data(rehearsal):
    state = NightState(rehearsal=rehearsal, forecast=Forecast(cycle=2028, election_day="2028-11-07"))
    done = set_feed(state, [], SetNightFeedRequest(feed=NightFeed(format="ap")), Hand("Editor A", NOW, ""))
    assert done.feed.url.endswith("&resultsType=t") == rehearsal


def test_a_reply_with_only_the_next_request_means_no_change():
    reply = json.dumps({"nextrequest": "https://ap.invalid/next"}).encode()
    assert from_ap_reply(reply, NIGHT) == Intake([], [], [], "https://ap.invalid/next")


@pytest.mark.parametrize("reply", [{}, {"errorMessage": "No"}, {"nextrequest": "next", "races": [{}]}])
def test_any_other_reply_needs_its_elections_date(reply):
    with pytest.raises(InputError, match="electionDate"):
        from_ap_reply(json.dumps(reply).encode(), NIGHT)
