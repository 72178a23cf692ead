"""Election results, as votes or as shares."""

from dataclasses import replace
from functools import partial

import pandas as pd

from ballotcast.election.cycles import Cycle, built_in_cycles
from ballotcast.election.parties import PARTIES
from ballotcast.inputs.kinds import RESULTS
from ballotcast.sources.header import Layout
from ballotcast.sources.keys import continued_lines, reading_of
from ballotcast.sources.kinds.candidate_results import (
    BY_CANDIDATE,
    VOTES,
    nominees_party,
    two_party_votes,
    votes_in_columns,
)
from ballotcast.sources.kinds.columns import STATE, YEAR, election_years
from ballotcast.sources.meaning.further_columns import judged_values
from ballotcast.sources.meaning.places import read_units
from ballotcast.sources.meaning.vocabulary import GENERAL_ELECTION, GROUP, NOT_MEASURED, OFFICE, SOME_VOTES
from ballotcast.sources.parties import name_and_party
from ballotcast.sources.reading import Reading, ReadOptions
from ballotcast.sources.releases import result_release
from ballotcast.sources.table import read_table
from ballotcast.sources.values import Values

MOST_SHARE = 101
"""Two rounded shares can pass 100."""
LEAST_VOTES = 1000


def _spellings(*party: str) -> list[str]:
    return [f"{name}{suffix}" for suffix in ("votes", "", "share", "pct", "percent") for name in party]


PLAIN = Layout(
    "plain results",
    required={
        "year": YEAR,
        "state": STATE,
        "dem": _spellings("dem", "democrat", "democratic", "d"),
        "rep": _spellings("rep", "republican", "gop", "r"),
    },
    optional={"votes": ("two_party_votes",)},
    recognise=nominees_party,
    share=lambda heading: nominees_party(heading) or name_and_party(heading)[1] or "other",
)
IN_ROWS = Layout(
    "row for each candidate",
    {"year": YEAR, "state": STATE, "candidate_votes": (*VOTES, "pct", "percent", "share")},
    BY_CANDIDATE,
    advice=" (or give each state one row, with its votes under dem and rep)",
)


def read_results(content: bytes, cycle: Cycle, options: ReadOptions) -> Reading:
    """Read past results. Each election is in votes or in shares, as most of its rows are. It is known the day after."""
    table = read_table(content, options.mapping, PLAIN, IN_ROWS)
    values = judged_values(table, options, (OFFICE, GENERAL_ELECTION, SOME_VOTES, NOT_MEASURED, GROUP))
    years = election_years(values, cycle)
    units = read_units(values, required=True)
    if table.layout is PLAIN:
        dem, rep = (votes_in_columns(values, years, party) for party in PARTIES)
        return _reading(values, years, units, dem, rep)
    votes = two_party_votes(
        values,
        years,
        units,
        partial(values.numbers, "candidate_votes", True, 0),
        map(built_in_cycles().get, years.tolist()),
    )
    first_lines = votes["first"][values.sound].astype("int64")
    # Every line has its contest's totals, and the first of them stands for the rest.
    reading = _reading(values, years, units, votes["dem"], votes["rep"], pd.Index(first_lines.unique()))
    continued = continued_lines(values, first_lines)
    return replace(reading, rejected=values.rejections(), continued=continued)


def _reading(
    values: Values,
    years: "pd.Series[int]",
    units: "pd.Series[str]",
    dem: "pd.Series[float]",
    rep: "pd.Series[float]",
    lines: "pd.Index[int] | None" = None,
) -> Reading:
    stated_votes = values.numbers("votes", low=LEAST_VOTES)
    values.reject((dem == 0) | (rep == 0), "a party has no votes: leave out a result that is not known")

    usual_total = (dem + rep).where(values.sound).groupby(years).transform("median")
    in_votes, in_fractions = usual_total >= LEAST_VOTES, usual_total <= MOST_SHARE / 100
    if in_fractions.any():
        values.notes.append("shares are fractions, and were multiplied by 100")
    dem, rep = (column.mask(in_fractions, (100 * column).round(10)) for column in (dem, rep))
    values.reject(~in_votes & (dem + rep > MOST_SHARE), "the shares sum to more than 100")
    values.reject(~in_votes & (dem + rep < 20), "the shares sum to less than 20: write them in percent")
    values.reject(
        in_votes & ((dem + rep < LEAST_VOTES) | (dem % 1 > 0) | (rep % 1 > 0)),
        "these are not counts of votes, as the rest of that year is",
    )
    rows = pd.DataFrame(
        {
            "year": years,
            "unit": units,
            "released": result_release(years),
            "dem": dem,
            "rep": rep,
            "votes": (dem + rep).where(in_votes, stated_votes),
        }
    )
    return reading_of(values, RESULTS, rows if lines is None else rows.loc[lines])
