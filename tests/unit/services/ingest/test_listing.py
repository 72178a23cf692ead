"""The desk's list of polls when none counts. The polls are made up."""

from datetime import UTC, datetime

from ballotcast.inputs.kinds import POLLS
from ballotcast.v1.input_service_pb2 import ListPollsRequest
from ballotcast_services.ingest.poll_lists import list_polls
from tests.made_up_surveys import EMPTY, store, surveys

NOW = datetime(2027, 6, 1, 16, tzinfo=UTC)


def test_a_cycle_with_no_polls_lists_none():
    assert list_polls(EMPTY, ListPollsRequest(), NOW).total_size == 0


def test_a_cycles_only_poll_is_listed_while_it_is_under_embargo():
    holdings, _ = store(EMPTY, POLLS, surveys(POLLS), NOW, embargo=datetime(2027, 7, 1, tzinfo=UTC))
    (listed,) = list_polls(holdings, ListPollsRequest(), NOW).polls
    assert listed.left_out
    assert not listed.discount
