"""What becomes of a feed's mapping when the feed is set again."""

from datetime import UTC, datetime

from ballotcast.runs.acts.inputs.feeds import set_feed
from ballotcast.v1.input_service_pb2 import Feed
from tests.made_up_sources import APPROVAL_MAPPING


def put(feeds, url, **terms):
    sent = Feed(name="own", cycle=2028, kind="approval", url=url, **terms)
    return set_feed(feeds, sent, "Editor A", datetime(2027, 1, 2, tzinfo=UTC))


def test_a_feed_keeps_its_mapping_at_its_address_and_is_said_to_lose_it_at_another():
    first, _ = put([], "https://feed.invalid/?key=1", mapping=APPROVAL_MAPPING)
    assert put([first], first.url, interval_seconds=5)[0].mapping == APPROVAL_MAPPING
    moved, outcome = put([first], "https://feed.invalid/?key=2")
    assert not moved.mapping
    assert any("loses its mapping" in each.after for each in outcome.effects)
