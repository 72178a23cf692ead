"""The polls of past cycles, from the public archive. docs/data/polls.md lists the files."""

from typing import Any

import numpy as np
import pandas as pd

from ballotcast.election.cycles import Cycle, built_in_cycle
from ballotcast.election.offices import Office
from ballotcast.election.parties import PARTIES
from ballotcast.election.states import NATION
from ballotcast.inputs.ids import survey_ids
from ballotcast.inputs.kinds import POLLS, Polls
from ballotcast.inputs.names import pollster_key
from ballotcast.inputs.surveys import day_numbers
from ballotcast.sources.archive.files import Archive
from ballotcast.sources.archive.final_polls import final_polls
from ballotcast.sources.archive.recent_polls import polls_of_2016, polls_of_2020, polls_of_2024
from ballotcast.sources.polls.assembly import assemble
from ballotcast.sources.polls.reader import read_polls

NATIONAL_HISTORY = "elliottmorris/politicaldata/ext/data/us_pres_polls_history.csv"
STANFORD = "stanford-policylab/polling-errors/data/polls_auxiliary_dataset.tsv"
ECONOMIST = "TheEconomist/us-potus-model/data/all_polls_{year}.csv"

UNNAMED_POLLSTER = "Unnamed pollster"
DAY = pd.Timedelta(days=1)

_ECONOMIST_DAYS_LATE = {2008: 1, 2012: 4}
_ECONOMIST_STATE_FIELD_DAYS = 3
_ORIGIN = ("sponsor", "sponsored", "partisan")
_DEFAULTS: dict[str, Any] = {
    "embargo_until": pd.NaT, "sample_size": np.nan, "population": "lv", "other": np.nan, "ballot_size": 2,
    "dem_candidate": "", "rep_candidate": "", "sponsored": False, "tracking": False,
    "source_id": "", "question": "", "sample_number": np.nan,
}  # fmt: skip


def archive_polls(archive: Archive, year: int) -> Polls:
    """Return a cycle's general-election polls. The archive has those of 2000 to 2024."""
    if recent := {2016: polls_of_2016, 2020: polls_of_2020, 2024: polls_of_2024}.get(year):
        return POLLS.conform(recent(archive))
    if year not in Office.PRESIDENT.years(2000, 2012):
        return POLLS.empty()
    cycle = built_in_cycle(year)
    polls = _final_weeks(archive, cycle)
    if year > 2000:
        campaign = _stanford(archive, cycle) if year == 2004 else _economist(archive, cycle)
        polls = pd.concat([polls, _not_among(polls, campaign)], ignore_index=True)
    # The unnamed polls cannot be matched with named ones, so they fill only the time before those begin.
    unnamed = _national_history(archive, cycle)
    unnamed = unnamed[unnamed["end_date"] < polls.loc[polls["unit"] == NATION, "start_date"].min()]
    polls = pd.concat([polls, unnamed], ignore_index=True)
    ids = survey_ids(polls["pollster"], polls["unit"], polls["start_date"], polls["end_date"])
    return POLLS.conform(assemble(POLLS, polls.assign(poll_id=ids))[0])


def _dated(polls: pd.DataFrame, end: "pd.Series[pd.Timestamp]", cycle: Cycle) -> pd.DataFrame:
    """For sources that give one date: three days of fieldwork, public on the day after."""
    eve = pd.Timestamp(cycle.election_day) - DAY
    capped = end.mask(end > eve, eve)
    polls = polls.assign(**{name: value for name, value in _DEFAULTS.items() if name not in polls})
    return polls.assign(start_date=end - 2 * DAY, end_date=capped, released=capped + DAY)


def _final_weeks(archive: Archive, cycle: Cycle) -> pd.DataFrame:
    polls = final_polls(archive).query(f"year == {cycle.year}")
    kept = ["pollster", "unit", "sample_size", "population", "dem", "rep", *_ORIGIN, "source_id"]
    return _dated(polls[kept], polls["date"] + DAY, cycle)


def _national_history(archive: Archive, cycle: Cycle) -> pd.DataFrame:
    rows = archive.read_csv(NATIONAL_HISTORY, usecols=["year", "date", "democrat", "republican"])
    rows = rows[rows["year"] == cycle.year].drop_duplicates().dropna()
    polls = pd.DataFrame(
        {
            "pollster": UNNAMED_POLLSTER,
            "unit": NATION,
            "dem": rows["democrat"],
            "rep": rows["republican"],
            "population": "rv",
            "sample_number": rows.groupby("date").cumcount() + 1,
        }
    )
    return _dated(polls, pd.to_datetime(rows["date"]) + DAY, cycle)


def _stanford(archive: Archive, cycle: Cycle) -> pd.DataFrame:
    """Read Stanford's polls. The file's sample sizes are corrupt, so they are left unknown."""
    rows = archive.read_csv(STANFORD, sep="\t")
    rows = rows[(rows["election"] == "Pres") & (rows["year"] == cycle.year)]
    polls = pd.DataFrame(
        {
            "pollster": rows["pollName"].str.replace(r"\*|\d+/\d+-[\d/]+", "", regex=True).str.strip(),
            "unit": rows["state"],
            "dem": rows["democratic"],
            "rep": rows["republican"],
            "population": rows["populationType"].map({"RV": "rv", "A": "a"}).fillna("lv"),
            "sponsored": rows["pollName"].str.contains(r"\([DR]\b"),
            "partisan": rows["pollName"]
            .str.extract(r"\(([DR])\b")[0]
            .map({"D": "dem", "R": "rep"})
            .fillna(""),
        }
    )
    return _dated(polls, pd.to_datetime(rows["endDate"]), cycle)


def _economist(archive: Archive, cycle: Cycle) -> pd.DataFrame:
    """Its state polls end three days after a date near their release, so their fieldwork is moved back.

    `other` is a placeholder, and so is 2008's population.
    """
    rows = read_polls(archive.read(ECONOMIST.format(year=cycle.year)), cycle).rows
    kept = ["pollster", "unit", "sample_size", "dem", "rep", *_ORIGIN] + ["population"] * (cycle.year > 2008)
    national = rows["unit"] == NATION
    end = rows["start_date"] + (_ECONOMIST_STATE_FIELD_DAYS - _ECONOMIST_DAYS_LATE[cycle.year]) * DAY
    polls = _dated(rows[kept], end, cycle)
    dates = ["start_date", "end_date", "released"]
    polls.loc[national, dates] = rows.loc[national, dates]
    return polls.assign(released=np.maximum(polls["released"], rows["end_date"]))


def _not_among(known: pd.DataFrame, polls: pd.DataFrame) -> pd.DataFrame:
    """The polls that are not in `known` under another name or date. Each known poll hides at most one.

    Sources differ in dates by days, in names wholly (the sponsor for the pollster), in shares by the
    averaging of versions, and in sizes by rounding. The closer one is, the looser the rest may be.
    """
    pairs = polls.reset_index(names="row").merge(
        known.reset_index(names="twin"), on="unit", suffixes=("", "_")
    )
    days = np.abs(day_numbers(pairs["end_date"]) - day_numbers(pairs["end_date_"]))
    name = pairs["pollster"].map(pollster_key) == pairs["pollster_"].map(pollster_key)
    size = pairs["sample_size"] == pairs["sample_size_"]
    gap = pd.concat([pairs[party] - pairs[f"{party}_"] for party in PARTIES], axis=1).abs().max(axis=1)
    same = (gap <= 1) & (name | size) & (days <= 8)
    same |= (gap <= 1) & pairs["sample_size"].isna() & (days <= 3)
    same |= (gap == 0) & ~((pairs["sample_size"] / pairs["sample_size_"] - 1).abs() > 0.07) & (days <= 6)
    same |= name & (days <= np.where(size, 4, 2))
    unlikeness = gap + days / 4 - 2 * name - size
    hidden, used = set(), set()
    for row, twin in pairs.loc[unlikeness[same].sort_values(kind="stable").index, ["row", "twin"]].to_numpy():
        if row not in hidden and twin not in used:
            hidden.add(row)
            used.add(twin)
    return polls.drop(index=list(hidden))
