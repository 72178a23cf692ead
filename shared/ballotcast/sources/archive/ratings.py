"""Pollster ratings as they stood in each cycle: FiveThirtyEight's from 2014, and computed ones before."""

from datetime import date

import pandas as pd

from ballotcast.election.cycles import built_in_cycle
from ballotcast.election.offices import ElectionId, Office
from ballotcast.inputs.kinds import RATINGS, Ratings
from ballotcast.inputs.names import pollster_key
from ballotcast.inputs.pollsters import UNGRADED_SCORE
from ballotcast.sources.archive.files import Archive
from ballotcast.sources.archive.final_polls import general_election_polls
from ballotcast.sources.kinds.ratings import read_ratings
from ballotcast.sources.reading import ReadOptions

FOLDER = "fivethirtyeight/data/pollster-ratings"
PUBLISHED = {
    date(2014, 9, 30): "2014/pollster-ratings.tsv",  # only the month is known
    date(2016, 8, 5): "2016/pollster-ratings.csv",
    date(2018, 5, 31): "2018/pollster-ratings.csv",
    date(2019, 11, 5): "2019/pollster-ratings.csv",
    date(2020, 5, 19): "2020/pollster-ratings.csv",
    date(2021, 3, 26): "2021/pollster-ratings.csv",
    date(2023, 3, 10): "2023/pollster-ratings.csv",
    date(2024, 9, 13): "pollster-ratings-combined.csv",
}
PRIOR_RACES = 20
"""A pollster's record counts for half once it has polled this many races."""
NEWCOMER_EXCESS_POINTS = 0.5
SCORE_PER_POINT = 28
"""With the line above, the scale of the published tables: an A+ misses by a point less than the field."""


def archive_ratings(archive: Archive, year: int) -> Ratings:
    """In the columns of `inputs.RATINGS`: the last two tables before the cycle, and those published in it."""
    first_day = ElectionId(year).first_day
    before = [day for day in PUBLISHED if day <= first_day]
    during = [day for day in PUBLISHED if first_day < day <= date(year, 11, 8)]
    tables = [_published(archive, day) for day in (*before[-2:], *during)]
    if not before:
        record = general_election_polls(archive)
        # Each midterm's polls join the record once it is over.
        for last in Office.HOUSE.years(first_day.year, year - 1):
            released = date(last, 12, 1)
            if released < min(PUBLISHED):
                tables.append(computed_ratings(record[record["year"] <= last], released))
    return RATINGS.conform(pd.concat(tables))


def computed_ratings(polls: pd.DataFrame, released: date) -> Ratings:
    """Rate pollsters against the others in the same races, since a miss that all share says nothing of one.

    For a pollster in n races, with k = `PRIOR_RACES`:
    excess = (sum of (its absolute error - the others' mean) + k `NEWCOMER_EXCESS_POINTS`) / (n + k)
    bias = sum of (its error - the others' mean) / (n + k)
    """
    error = polls["margin"] - polls["actual_margin"]
    polls = polls.assign(key=polls["pollster"].map(pollster_key), error=error, miss=error.abs())
    own = polls.groupby(["race", "key"])[["error", "miss"]].mean()
    race = own.groupby("race")
    others = (race.transform("sum") - own) / (race.transform("count") - 1).where(lambda count: count > 0)
    record = (own - others).dropna().groupby("key")
    totals, weight = record.sum(), record.size() + PRIOR_RACES
    excess = (totals["miss"] + PRIOR_RACES * NEWCOMER_EXCESS_POINTS) / weight
    ratings = {
        "pollster": polls.groupby("key")["pollster"].min()[totals.index],
        "released": pd.Timestamp(released),
        "score": (UNGRADED_SCORE - SCORE_PER_POINT * (excess - NEWCOMER_EXCESS_POINTS)).clip(0, 100),
        "bias": totals["error"] / weight,
    }
    return RATINGS.conform(pd.DataFrame(ratings))


def _published(archive: Archive, day: date) -> pd.DataFrame:
    cycle = built_in_cycle(Office.PRESIDENT.election_from(day.year))
    return read_ratings(archive.read(f"{FOLDER}/{PUBLISHED[day]}"), cycle, ReadOptions(released=day)).rows
