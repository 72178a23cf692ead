"""An Electorate on its way to the simulators and to readers. The elections are made up."""

from dataclasses import replace

import pytest

from ballotcast.election.offices import Office
from ballotcast.simulation.forecast import blank_forecast
from ballotcast.v1 import values_pb2
from ballotcast.wire.electorates import electorate_of
from ballotcast.wire.outlooks import decode_outlook, encode_outlook
from tests.made_up_senate import senate_outlook
from tests.unit.simulation.outlooks import made_up_outlook


def with_own_hours(outlook):
    first, *rest = outlook.electorate.contests
    contests = (replace(first, closing_hours=(19.5, 21), spellings=("the first",)), *rest)
    return replace(outlook, electorate=replace(outlook.electorate, contests=contests))


@pytest.mark.parametrize(
    "outlook", [made_up_outlook(), with_own_hours(senate_outlook()), senate_outlook(None, Office.GOVERNOR)]
)
def test_the_map_arrives_whole_with_an_outlook_and_with_a_forecast(outlook):
    sent, stored = outlook.electorate, encode_outlook(outlook).SerializeToString()
    by_outlook = decode_outlook(values_pb2.Outlook.FromString(stored)).electorate
    for got in (by_outlook, electorate_of(blank_forecast(outlook, "test"))):
        assert (got.office, got.contests, got.control) == (sent.office, sent.contests, sent.control)
        assert got.averaging == pytest.approx(sent.averaging)


def test_the_presidential_map_adds_nothing_to_a_message():
    for message in (encode_outlook(made_up_outlook()), blank_forecast(made_up_outlook(), "test")):
        assert not {field.name for field, _ in message.ListFields()} & {"office", "contests", "control"}
