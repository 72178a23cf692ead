"""The archive's polls and ratings."""

import csv
import io
from datetime import date

import pandas as pd
import pytest

from ballotcast.election.cycles import built_in_cycle
from ballotcast.election.units import AREAS
from ballotcast.inputs.impossible import impossibilities_of
from ballotcast.inputs.kinds import POLLS
from ballotcast.inputs.names import pollster_key
from ballotcast.inputs.shares import read_shares
from ballotcast.sources.archive.files import Archive
from ballotcast.sources.archive.poll_errors import past_poll_errors
from ballotcast.sources.archive.polls import ECONOMIST, archive_polls
from ballotcast.sources.archive.ratings import archive_ratings, computed_ratings
from ballotcast.sources.archive.recent_polls import LATE_POLLS_2020, POLLS_2016, POLLS_2020, archive_primaries
from tests.poll_files import lines_of, read_bytes


@pytest.fixture(scope="module")
def archive():
    return Archive.from_environment()


def test_computed_ratings_ignore_a_miss_that_every_pollster_shares():
    errors = {"Pollster A": 6, "Pollster B": 6, "Pollster C": 10}
    polls = pd.DataFrame(
        [(race, name, error, 0) for race in range(20) for name, error in errors.items()],
        columns=["race", "pollster", "margin", "actual_margin"],
    )
    ratings = computed_ratings(polls, date(2002, 12, 1))
    # Twenty races count for half. A and B beat the others' mean by 2 points, and C trails it by 4.
    assert ratings["bias"].tolist() == pytest.approx([-1, -1, 2])
    assert ratings["score"].tolist() == pytest.approx([89, 89, 5])


@pytest.mark.archive
@pytest.mark.parametrize(
    ("name", "year", "polls"),
    [
        (ECONOMIST.format(year=2008), 2008, 1311),
        (ECONOMIST.format(year=2012), 2012, 1175),
        ("TheEconomist/us-potus-model/data/all_polls.csv", 2016, 2036),
        (POLLS_2016, 2016, 4208),
        (POLLS_2020, 2020, 5656),
        (LATE_POLLS_2020, 2020, 3893),
    ],
)
def test_every_row_of_a_known_layout_is_accounted_for(archive, name, year, polls):
    content = archive.read(name)
    records = csv.reader(io.StringIO(content.decode(), newline=""))
    first_lines = [records.line_num + 1 for _ in records][:-1]
    reading = read_bytes(content, year)
    assert lines_of(reading) == first_lines
    assert len(reading.rows) == polls


@pytest.mark.archive
@pytest.mark.parametrize("year", range(2000, 2025, 4))
def test_a_cycles_polls_are_sound_and_public_only_after_their_fieldwork(archive, year):
    cycle, polls = built_in_cycle(year), archive_polls(archive, year)
    assert list(polls.columns) == list(POLLS.columns)
    assert not polls.duplicated(list(POLLS.key)).any()
    assert not any(rows.any() for rows, *_ in impossibilities_of(POLLS, polls, cycle))
    assert set(polls["unit"]) <= set(AREAS)
    assert polls["released"].between(polls["end_date"], pd.Timestamp(cycle.election_day)).all()
    assert polls["end_date"].max() >= pd.Timestamp(cycle.election_day) - pd.Timedelta(days=2)


@pytest.mark.archive
@pytest.mark.parametrize("year", [2008, 2012])
def test_a_poll_in_two_sources_enters_once(archive, year):
    polls = archive_polls(archive, year)
    # This pollster's state polls have odd sample sizes, which identify them, and both sources list them.
    theirs = polls[
        (polls["pollster"].map(pollster_key) == pollster_key("SurveyUSA")) & (polls["unit"] != "US")
    ]
    assert len(theirs) > 50
    assert not theirs.duplicated(["unit", "sample_size", "dem", "rep"])[
        theirs["end_date"] > f"{year}-10-01"
    ].any()


@pytest.mark.archive
@pytest.mark.parametrize("year", range(2000, 2029, 4))
def test_ratings_predate_the_election(archive, year):
    ratings = archive_ratings(archive, year)
    assert ratings["released"].max() < pd.Timestamp(built_in_cycle(year).election_day)
    assert ratings["score"].between(0, 100).all()
    assert len(ratings) > 50


@pytest.mark.archive
def test_past_errors_are_presidential_and_end_in_2024(archive):
    errors = past_poll_errors(archive)
    assert sorted(set(errors["year"])) == list(range(2000, 2025, 4))
    assert (errors["margin"] - errors["actual_margin"])[errors["year"] == 2020].mean() > 3
    assert 2 < (errors["margin"] - errors["actual_margin"])[errors["year"] == 2024].mean() < 4


@pytest.mark.archive
@pytest.mark.parametrize(("year", "candidate"), [(2016, "Evan McMullin"), (2024, "Robert F. Kennedy Jr.")])
def test_polls_keep_third_candidates_and_links(archive, year, candidate):
    polls = archive_polls(archive, year)
    assert polls["others"].map(read_shares).str.get(candidate).max() > 20
    assert polls["url"].str.startswith("http").mean() > 0.98


@pytest.mark.archive
def test_the_primaries_of_2020_have_both_parties(archive):
    polls = archive_primaries(archive, 2020)
    assert set(polls["party"]) == {"dem", "rep"}
    republican = polls.loc[polls["party"] == "rep", "shares"].map(read_shares)
    assert republican.str.get("Donald Trump").median() > 70
