"""The plain file of counts. All figures are made up."""

from datetime import UTC, datetime

import pytest

from ballotcast.election.counts import Count
from ballotcast.errors import InputError
from ballotcast.sources.counts import read_counts

HEADER = "time,state,dem,rep,percent_in"
NINE = datetime(2028, 11, 8, 2, tzinfo=UTC)
OHIO = Count(NINE, "OH", 1_200_000, 1_300_000, 45.5)


def read(*lines):
    return read_counts("\n".join(lines).encode())


@pytest.mark.parametrize(
    "lines",
    [
        [HEADER, "2028-11-07T21:00:00-05:00,OH,1200000,1300000,45.5"],
        [HEADER, "2028-11-08T02:00Z,Ohio,1200000.0,1300000,0.455", ",,,,"],
        [f"{HEADER},notes", '2028-11-07 9:00 PM,oh,"1,200,000","1,300,000",45.5%,from the wire'],
        [
            "Counts",
            "",
            "State;Timestamp;GOP votes;Dem votes;% in",
            "OH;2028-11-07 20:00 CT;1.300.000;1.200.000;45,5",
        ],
    ],
)
def test_a_count_reads_the_same_however_it_is_saved(lines):
    reading = read(*lines)
    assert (reading.counts, reading.rejected) == ((OHIO,), ())


def test_the_first_votes_are_not_taken_for_fractions():
    assert read(HEADER, "2028-11-07 21:00,OH,12000,13000,0.5").counts[0].percent_in == 0.5


def test_counts_come_in_order_of_time_with_falling_totals_kept_and_repeats_listed():
    late, early = "2028-11-07 22:00,OH,90,90,9,7", "2028-11-07 21:00,OH,100,100,10,"
    reading = read(f"{HEADER},other", late, early, early)
    assert [(count.dem, count.other) for count in reading.counts] == [(100, None), (90, 7)]
    assert [(each.line, each.routine) for each in reading.rejected] == [(4, True)]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("2028-11-07,PA,1,1,1,", "no time of day"),
        ("21:00,PA,1,1,1,", "not a date and time"),
        ("2028-11-07 21:00,US,1,1,1,", "the nation"),
        ("2028-11-07 21:00,,1,1,1,", "state is missing"),
        ("2028-11-07 21:00,PA,-1,1,1,", "impossible"),
        ("2028-11-07 21:00,PA,48.5,50,1,", "not a number of votes"),
        ("2028-11-07 21:00,PA,1,1,140,", "impossible"),
        ("2028-11-07 21:00,PA,1,1,,", "percent_in is missing"),
        ("2028-11-07 21:00,PA,1,1,1,Senate", "not the presidency"),
        ("2028-11-07 21:00,PA,1,1,1,TEST", "not to be used"),
    ],
)
def test_a_faulty_row_is_listed_and_the_rest_stand(line, reason):
    reading = read(f"{HEADER},x", "2028-11-07 21:00,OH,1200000,1300000,45.5,", line)
    assert reading.counts == (OHIO,)
    assert reason in reading.rejected[0].reason


def test_two_different_counts_for_one_moment_are_both_rejected():
    reading = read(HEADER, "2028-11-07 21:00,OH,100,90,9", "2028-11-08T02:00Z,OH,90,100,9")
    assert (reading.counts, len(reading.rejected)) == ((), 2)


def test_a_header_alone_gives_no_counts_and_a_missing_column_is_named():
    assert read(HEADER).counts == ()
    with pytest.raises(InputError, match="no column for percent_in"):
        read("time,state,dem,rep,precincts")
