"""The plain file of counts. All figures are made up."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from ballotcast.election.counts import Count
from ballotcast.election.cycles import built_in_cycle
from ballotcast.errors import InputError
from ballotcast.sources.counts import read_counts
from ballotcast.sources.mapping import MappingNeededError
from ballotcast.sources.reading import ReadOptions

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


GEORGIA = Count(NINE, "GA", 880_000, 1_100_000, 40)


@pytest.mark.parametrize(
    "lines",
    [
        ["time,statePostal,dem_votes,rep_votes,expected_pct_in", "2028-11-08T02:00Z,GA,880000,1100000,40"],
        ["votes,eevp,timestamp,state,vote_share_rep,vote_share_dem", "2000000,40,2028-11-08T02:00Z,georgia,.55,.44"],
        ["time,state,total,dem_pct,rep_pct,expected_votes", "2028-11-08T02:00Z,GA,2000000,44,55,5000000"],
        ["date,time,timezone,state,dem,rep,percent_in", "2028-11-07,7:00 PM,MST,GA,880000,1100000,40"],
        ["date,time,state,dem,rep,percent_in", "2028-11-07,2028-11-08T02:00Z,GA,880000,1100000,40"],
        ["lastUpdated,state,last,party,voteCount,eevp", "2028-11-08T02:00Z,GA,Alder,Dem,800000,40",
         "2028-11-08T02:00Z,GA,Rowan,GOP,1100000,40", "2028-11-08T02:00Z,GA,Alder,WFP,80000,40",
         "2028-11-08T02:00Z,GA,Total,,1980000,40"],
        ["time,state,party,pct,total,eevp", "2028-11-08T02:00Z,GA,D,44,2000000,40",
         "2028-11-08T02:00Z,GA,R,55,2000000,40"],
    ],
)  # fmt: skip
def test_a_count_reads_the_same_in_every_shape(lines):
    reading = read(*lines)
    assert (reading.counts, reading.rejected) == ((GEORGIA,), ())


def test_rows_of_candidates_give_the_strongest_third_and_never_half_a_count():
    rows = (
        "GA,Biden,880000",
        "GA,Trump,1100000",
        "GA,Candidate C,900",
        "GA,Candidate D,70",
        "OH,Biden,5",
        "OH,Trump,x",
    )
    content = "\n".join(["state,candidate,votes,eevp", *(f"{row},40" for row in rows)]).encode()
    reading = read_counts(content, ReadOptions(arrival=NINE), built_in_cycle(2020))
    assert (reading.counts, reading.timed) == ((replace(GEORGIA, other=900),), False)
    assert [each.line for each in reading.rejected] == [6, 7]


@pytest.mark.parametrize("percent", ["100.1", "1.001"])
def test_a_count_that_passes_its_expected_total_is_complete(percent):
    assert read(HEADER, f"2028-11-07 21:00,DE,296000,200000,{percent}").counts[0].percent_in == 100


@pytest.mark.parametrize("time", ["2028-11-07 21:00", "1857261600"])
def test_a_time_under_an_unknown_heading_is_not_taken_for_the_arrival(time):
    with pytest.raises(MappingNeededError, match="'stamp'"):
        read("stamp,state,dem,rep,percent_in", f"{time},OH,100,90,9")


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        (["Alder,D,880,40", "Rowan,R,1100,40", "Birch,D,900,40"], "two candidates of one party"),
        (["Alder,D,880,44", "Rowan,R,1100,55"], "differ in how much"),
        (["Alder,D,880,", "Rowan,R,1100,40"], "percent_in is missing"),
    ],
)
def test_rows_that_make_no_one_count_are_all_listed(rows, reason):
    reading = read("state,candidate,party,votes,percent_in", *(f"GA,{row}" for row in rows))
    assert (reading.counts, [reason in each.reason for each in reading.rejected]) == ((), [True] * len(rows))


def test_a_row_of_fractions_among_percents_is_not_read_as_few_votes():
    reading = read("state,total,dem_share,rep_share,eevp", "GA,2000000,0.44,0.55,40", "AZ,2000000,54,45,40")
    assert ([each.unit for each in reading.counts], reading.rejected[0].line) == (["AZ"], 2)
