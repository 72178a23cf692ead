"""Election night's counts: `time,state,dem,rep,percent_in`, or shares with a total, or a row for each candidate."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import repeat

import pandas as pd

from ballotcast.election.counts import Count
from ballotcast.election.cycles import Cycle
from ballotcast.election.parties import PARTIES
from ballotcast.election.states import NATION
from ballotcast.inputs.kinds import table_time
from ballotcast.sources.header import Layout
from ballotcast.sources.joined import with_whole_times
from ballotcast.sources.keys import continued_lines, one_for_each_key
from ballotcast.sources.kinds.candidate_results import (
    BY_CANDIDATE,
    VOTES,
    nominees_party,
    side_of,
    two_party_votes,
)
from ballotcast.sources.kinds.columns import STATE
from ballotcast.sources.meaning.further_columns import judged_values
from ballotcast.sources.meaning.places import read_units
from ballotcast.sources.meaning.vocabulary import GENERAL_ELECTION, OFFICE, SOME_VOTES
from ballotcast.sources.parties import PARTY_WORDS
from ballotcast.sources.polls.names import heading_name
from ballotcast.sources.reading import NO_OPTIONS, ReadOptions, Rejection
from ballotcast.sources.table import read_table
from ballotcast.sources.values import Values

MOST_VOTES = 10**12
"""Far past any count. One that is merely too large is read, so that the screening can set it aside."""
LARGEST_STATE_VOTES = 25_000_000
"""Read as percentages, fractions would imply that even the smallest state casts more votes than this."""
MOST_PERCENT_IN = 110
"""A count can pass the vote that was expected. It is then read as complete."""

_MARKS = {"percent_in": "^[<>~ ]+", "state": r" \(EV: ?\d+\)$"}
_WORDS = {"dem": PARTY_WORDS["dem"], "rep": PARTY_WORDS["rep"], "other": ("other", "third")}
_VOTES = {
    name: [form.format(word) for form in ("{} votes", "votes {}", "{} count", "{}") for word in words]
    for name, words in _WORDS.items()
}
_SHARES = {
    f"{name}_share": [form.format(word) for form in ("{} share", "{} pct", "vote share {}") for word in words]
    for name, words in _WORDS.items()
}
_REQUIRED = {
    "state": STATE,
    "percent_in": (
        "pct in", "in", "eevp", "percent counted", "pct counted", "counted", "expected vote", "percent reported",
        "expected pct in",
    ),
}  # fmt: skip
_OPTIONAL = {
    "time": ("timestamp", "datetime", "date time", "as of", "updated", "last updated", "reported at"),
    "date": (), "timezone": ("tz", "zone"), "total_votes": ("total",), "expected_votes": (), "test": ("is test",),
    "votes_remaining": (), "confirmed": (), "count_id": (),
}  # fmt: skip
_JOINED = {
    "expected_votes": ("percent_in",),
    "votes_remaining": ("percent_in",),
    "pct": ("candidate_votes",),
    "candidate": ("simple_party",),
}
PLAIN = Layout(
    "plain counts",
    _REQUIRED | {party: _VOTES[party] for party in PARTIES},
    _OPTIONAL | {"other": _VOTES["other"]},
    joined=_JOINED,
)
IN_SHARES = Layout(
    "counts in shares",
    _REQUIRED
    | {"total_votes": ("total", "votes")}
    | {f"{party}_share": _SHARES[f"{party}_share"] for party in PARTIES},
    _OPTIONAL | {"other_share": _SHARES["other_share"]},
    joined=_JOINED,
    share=lambda heading: (
        f"{heading_name(heading)[1] or nominees_party(heading_name(heading)[0]) or 'other'}_share"
    ),
)
IN_ROWS = Layout(
    "counts with a row for each candidate",
    _REQUIRED | {"candidate_votes": VOTES, "simple_party": BY_CANDIDATE["simple_party"]},
    _OPTIONAL | BY_CANDIDATE,
    joined=_JOINED,
    side_by_side=True,
)
LAYOUTS = (PLAIN, IN_SHARES, IN_ROWS)


@dataclass(frozen=True)
class CountReading:
    counts: tuple[Count, ...]
    """In order of time and then of unit. They are not screened: totals may fall."""
    rejected: tuple[Rejection, ...]
    notes: tuple[str, ...] = ()
    timed: bool = True
    """False if the file gives no time, so that each count has that of its arrival."""


def read_counts(
    content: bytes, options: ReadOptions = NO_OPTIONS, cycle: Cycle | None = None
) -> CountReading:
    """Read a file of counts. A time that names no zone is US Eastern. The cycle gives its nominees' parties."""
    table = with_whole_times(read_table(content, options.mapping, *LAYOUTS), "time", ["date", "time"])
    bare = {
        name: table.cells[name].str.replace(_MARKS[name], "", regex=True)
        for name in _MARKS.keys() & table.cells
    }
    table = replace(table, cells=table.cells.assign(**bare))
    values = judged_values(
        table,
        replace(options, zone=NO_OPTIONS.zone),
        (OFFICE, GENERAL_ELECTION, SOME_VOTES),
        cycle.year if cycle else None,
    )
    values.reject(values.flags("test"), "is test data")
    rows = pd.DataFrame({"unit": read_units(values, required=True)})
    values.reject(rows["unit"] == NATION, "is the nation: only states and districts are used", "state", True)
    if timed := "time" in table.cells:
        rows["time"] = values.instants("time", True)
        clock = table.cells["time"].str.contains(r"\d:\d\d|\d ?[AaPp]\.?[Mm]|^\d{5}\.\d|^\d{10}")
        values.reject(~clock, "has no time of day: write it like 2028-11-07T21:30-05:00", "time")
    else:
        rows["time"] = table_time((options.arrival or datetime.now(UTC)).replace(microsecond=0))
        values.notes.append("the file gives no time, so each count has that of its arrival")
    total = _votes(values, "total_votes", table.layout is IN_SHARES)
    rows = rows.join(_votes_by_party(values, rows, total, cycle))
    counted = rows["dem"] + rows["rep"]
    values.reject((counted <= 101) & (total > 1000), "dem and rep look like shares: a mapping can say so")
    if table.layout is not PLAIN:
        values.reject(
            counted < total / 5, "the parties have too little of the total: write all shares in percent"
        )
    rows["percent_in"] = _percents_in(values, total.fillna(counted + rows["other"].fillna(0)))
    # A night's own record has these two. Its ids order the counts that a source gave for one time.
    rows["confirmed"], rows["id"] = (
        values.flags("confirmed"),
        values.numbers("count_id", False, 0, 2**53).fillna(0),
    )
    first = rows.pop("first")
    disputed = rows["percent_in"].groupby(first).transform("nunique") > 1
    values.reject(disputed, "the rows of one count differ in how much of the vote is counted")
    continued_lines(values, first.dropna().astype("int64"))
    rows = rows[first == rows.index]
    rows = one_for_each_key(values, values.sound_rows(rows), ("unit", "time", "id"), list(rows.columns))
    rows = rows.sort_values(["time", "unit", "id"]).drop(columns="id")
    counts = (
        Count(
            time.to_pydatetime().replace(tzinfo=UTC),
            unit,
            int(dem),
            int(rep),
            percent,
            int(other) if other >= 0 else None,
            bool(confirmed),
        )
        for unit, time, dem, rep, other, percent, confirmed in rows.itertuples(index=False)
    )
    return CountReading(tuple(counts), values.rejections(), tuple(values.notes), timed)


def _votes(values: Values, column: str, required: bool) -> "pd.Series[float]":
    votes = values.numbers(column, required, 0, MOST_VOTES, whole=True)
    values.reject(votes % 1 > 0, "is not a number of votes", column)
    return votes


def _of_total(values: Values, total: pd.Series, *columns: str) -> pd.DataFrame:
    values.reject(total.isna(), "the total of the votes is missing")
    shares = values.percents(*columns)
    values.reject(shares.sum(axis=1) > 101, "the shares sum to more than 100")
    return shares.mul(total / 100, axis=0).round()


def _votes_by_party(
    values: Values, rows: pd.DataFrame, total: pd.Series, cycle: Cycle | None
) -> pd.DataFrame:
    """Return by line `dem`, `rep`, `other`, and the `first` line of the same count."""
    table = values.table
    if table.layout is PLAIN:
        votes = pd.DataFrame({name: _votes(values, name, name != "other") for name in _WORDS})
    elif table.layout is IN_SHARES:
        shares = _of_total(
            values, total, "dem_share", "rep_share", "other_share", *table.family("other_share")[1:]
        )
        votes = shares.iloc[:, :2].set_axis(PARTIES, axis=1).assign(other=shares.iloc[:, 2:].max(axis=1))
    else:
        figures = table.family("candidate_votes") or table.family("pct")

        def read() -> pd.DataFrame:
            if figures[0] == "pct":
                return _of_total(values, total, *figures)
            return pd.DataFrame({each: _votes(values, each, len(figures) == 1) for each in figures})

        if len(figures) == 1:
            found = two_party_votes(
                values, rows["time"], rows["unit"], lambda: read()[figures[0]], repeat(cycle)
            )
            return found[[*_WORDS, "first"]]
        sides = {
            figure: [side_of(cycle, *pair) or "other" for pair in zip(*map(values.text, named), strict=True)]
            for figure, *named in table.candidates(figures[0], "candidate", "simple_party")
        }
        counted, side = read(), pd.DataFrame(sides, values.lines)
        votes = pd.DataFrame({name: counted.where(side == name).max(axis=1) for name in _WORDS})
    values.reject(
        votes[list(PARTIES)].isna().any(axis=1), "the Democrat's or the Republican's figure is missing"
    )
    return votes.assign(first=values.lines)


def _percents_in(values: Values, votes: "pd.Series[float]") -> "pd.Series[float]":
    """Early in the night a percentage can be below 1, so the votes must show that the column holds fractions."""
    if not {"percent_in", "expected_votes"} & set(values.table.cells):
        remaining = values.numbers("votes_remaining", True, -MOST_VOTES, MOST_VOTES, whole=True).clip(lower=0)
        return (100 * votes / (votes + remaining)).round(2).fillna(0)
    if "percent_in" not in values.table.cells:
        percents = (100 * votes / values.numbers("expected_votes", True, 1, MOST_VOTES, whole=True)).round(2)
        values.reject(percents > MOST_PERCENT_IN, "is far fewer than the votes counted", "expected_votes")
        return percents.clip(upper=100)
    percents = values.numbers("percent_in", True, 0, MOST_PERCENT_IN)
    signed = values.table.cells["percent_in"].str.contains("%").any()
    implied = (100 * votes / percents)[values.sound & (percents > 0)]
    if (
        not signed
        and 100 * percents[values.sound].max() <= MOST_PERCENT_IN
        and implied.median() > LARGEST_STATE_VOTES
    ):
        values.notes.append("percent_in is in fractions, and was multiplied by 100")
        percents = (100 * percents).round(10)
    return percents.clip(upper=100)
