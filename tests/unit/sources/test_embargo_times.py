"""No way of writing an embargo lifts it early. Every poll here is made up."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from google.protobuf.timestamp_pb2 import Timestamp

from ballotcast.errors import InputError
from ballotcast.inputs.kinds import APPROVAL, POLLS
from ballotcast.sources.dates import read_instant
from ballotcast.sources.readers import read_input
from ballotcast.wire.corrections import embargo_time
from ballotcast_services.cli.options import parse_embargo
from tests.made_up_surveys import CYCLE

HEADER = "pollster,state,start_date,end_date,sample_size,population"
SURVEY = "Pollster A,US,2028-07-01,2028-07-03,800"


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("Jul 5 2028 6am MST", "13:00:00"),
        ("2028-07-05T06:00:00.0000001-04:00", "10:00:01"),
        ("2028-07-05 06:00:00.5Z", "06:00:01"),
    ],
)
def test_the_option_reads_a_time_as_a_file_does(text, utc):
    assert parse_embargo(text).ToJsonString() == f"2028-07-05T{utc}Z"


def test_mountain_time_at_a_desk_in_arizona_may_be_its_own():
    hours = (
        read_instant("Jul 5 2028 6am MT", False, ZoneInfo(f"America/{city}")).hour
        for city in ("Denver", "Phoenix")
    )
    assert list(hours) == [12, 13]


def test_the_api_rounds_up_a_nanosecond():
    assert embargo_time(Timestamp(seconds=1_800_000_000, nanos=1)) == datetime.fromtimestamp(
        1_800_000_001, UTC
    )


def test_an_embargos_hour_in_a_column_of_its_own_needs_a_mapping():
    file = f"{HEADER},dem,rep,embargo,hour\n{SURVEY},lv,48,45,2028-07-05,6"
    with pytest.raises(InputError, match="'hour' may be an embargo's"):
        read_input(POLLS, file.encode(), CYCLE)


@pytest.mark.parametrize(
    ("cells", "hour"), [("2028-07-05,PT", 7), ("2028-07-05 6am,Pacific", 13), ("2028-07-05 6am CT,PT", 11)]
)
def test_a_column_of_zones_holds_for_an_embargo_that_names_none(cells, hour):
    file = f"{HEADER},dem,rep,embargo,Time zone\n{SURVEY},lv,48,45,{cells}"
    assert read_input(POLLS, file.encode(), CYCLE).rows["embargo_until"][0].hour == hour


def test_an_approval_poll_keeps_the_embargo_of_a_version_that_gives_way():
    file = f"{HEADER},approve,disapprove,embargo\n{SURVEY},rv,44,52,2028-07-05 06:00\n{SURVEY},a,42,53,"
    [row] = read_input(APPROVAL, file.encode(), CYCLE).rows.itertuples()
    assert (row.population, str(row.embargo_until)) == ("a", "2028-07-05 10:00:00")
