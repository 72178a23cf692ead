"""Results by candidate: a row for each, as the MIT Election Lab publishes them, or a column for each nominee."""

import re
from collections.abc import Callable, Iterable

import pandas as pd

from ballotcast.election.cycles import Cycle, built_in_cycles
from ballotcast.election.parties import PARTIES, Party
from ballotcast.inputs.kinds import TEXT
from ballotcast.inputs.names import candidate_key, could_mean, surname
from ballotcast.sources.keys import one_for_each_key
from ballotcast.sources.mapping import MappingNeededError
from ballotcast.sources.parties import bracketed_marks, party_named
from ballotcast.sources.values import Values

BY_CANDIDATE = {
    "candidate": ("candidate name", "nominee", "name", "last name", "lname", "last", "surname"),
    "first_name": ("fname", "first"),
    "simple_party": (
        "party_simplified",
        "ballot_party",
        "candidate_party",
        "party",
        "party name",
        "party_detailed",
    ),
    "ballot_line": ("party_detailed",),
    "write_in": (),
    "pct": ("percent", "share", "vote pct"),
}
VOTES = ("votes", "vote count", "votes received", "popular vote")
_CONTEST = ["when", "unit"]
RIVAL_SHARE = 0.25
"""A party's second candidate with this part of the first one's votes is in another race, or in a primary."""


def two_party_votes(
    values: Values,
    when: pd.Series,
    units: "pd.Series[str]",
    read_votes: Callable[[], pd.Series],
    cycles: Iterable[Cycle | None],
) -> pd.DataFrame:
    """Return, on every line, the `dem`, `rep` and strongest `other` votes of its year or time, and the `first` line.

    A party's nominee is the candidate with the most votes on its line, and gets those on any other line too.
    """
    if not {"candidate", "simple_party"} & set(values.table.cells):
        raise MappingNeededError(
            "the file does not say whose votes each row gives: it needs a party or a candidate"
        )
    in_a_contest = values.sound
    names = (values.text("first_name") + " " + values.text("candidate")).str.strip()
    stated = values.text("simple_party")
    rows = pd.DataFrame(
        {
            "when": when,
            "unit": units,
            "candidate": names.map(candidate_key).where(names != "", stated),
            "party": list(map(side_of, cycles, names.tolist(), stated.tolist())),
            "ballot_line": stated + values.text("ballot_line") + values.text("write_in"),
        }
    ).astype({"party": TEXT})[in_a_contest]
    rows = rows.assign(votes=read_votes())
    main = rows[rows["party"] != ""].sort_values(["votes", "candidate"], na_position="last")
    most = main.groupby([*_CONTEST, "party"])["votes"].transform("max")
    strong = main[main["votes"] > RIVAL_SHARE * most].drop_duplicates([*_CONTEST, "party", "candidate"])
    mixed = strong.loc[strong.duplicated([*_CONTEST, "party"]), _CONTEST]
    values.reject_lines(
        rows.index[pd.MultiIndex.from_frame(rows[_CONTEST]).isin(pd.MultiIndex.from_frame(mixed))],
        "two candidates of one party have many votes: keep only the presidential election's rows",
    )
    nominees = main.drop_duplicates([*_CONTEST, "party"], keep="last").set_index([*_CONTEST, "candidate"])
    sides = nominees.loc[~nominees.index.duplicated(keep=False), "party"].rename("side")
    theirs = rows.join(sides, on=[*_CONTEST, "candidate"]).dropna(subset="side")
    key = (*_CONTEST, "candidate", "ballot_line")
    counted = one_for_each_key(values, values.sound_rows(theirs), key, ["votes"])

    lost = theirs[
        ~pd.MultiIndex.from_frame(theirs[list(key)]).isin(pd.MultiIndex.from_frame(counted[list(key)]))
    ]
    totals = (
        pd.DataFrame({party: counted["votes"].where(counted["side"] == party) for party in PARTIES})
        .groupby([counted[name] for name in _CONTEST])
        .sum(min_count=1)
    )
    totals = totals.drop(index=pd.MultiIndex.from_frame(lost[_CONTEST]), errors="ignore")
    thirds = rows[(rows["party"] == "") & ~rows.index.isin(theirs.index)]
    thirds = thirds[
        ~thirds["candidate"].isin([each for each in set(thirds["candidate"]) if _is_nobody(each)])
    ]
    totals["other"] = thirds.groupby(_CONTEST)["votes"].max()
    found = pd.DataFrame({"when": when, "unit": units}).join(totals, on=_CONTEST)
    values.reject(
        found[list(PARTIES)].isna().any(axis=1), "the state lacks sound rows for a Democrat and a Republican"
    )
    return found.assign(
        first=values.lines.to_series().where(values.sound).groupby([when, units]).transform("min")
    )


def _is_nobody(key: str) -> bool:
    return bool(re.search(r"(?i)^tot|total|^all\b|^oth|^wri|blank|scatter|^(und|ove) ?votes?|^non", key))


def nominees_party(heading: str) -> Party | None:
    """Return the party of the past nominee whose votes a heading names, as "Biden votes" does."""
    return next(iter(_elections_of(heading).values()), None)


def votes_in_columns(values: Values, years: "pd.Series[int]", party: Party) -> "pd.Series[float]":
    """Read a party's votes from its own column, or else from that of the year's nominee."""
    headings = {column: values.table.headings[column] for column in values.table.family(party)}
    if not nominees_party(headings[party]):
        return values.numbers(party, required=True, low=0)
    votes = pd.DataFrame(
        {
            column: values.numbers(column, low=0).where(years.isin(list(_elections_of(heading))))
            for column, heading in headings.items()
        }
    )
    values.reject(
        votes.count(axis=1) != 1, f"needs one figure for that year's nominee: head its column {party}"
    )
    return votes.max(axis=1)


def _elections_of(heading: str) -> dict[int, Party]:
    name = re.sub(r"(?i)[ _]votes?$", "", heading)
    return {
        year: ticket.party
        for year, cycle in built_in_cycles().items()
        for party in PARTIES
        if (ticket := cycle.ticket(party, cycle.election_day)) and could_mean(name, ticket.nominee)
    }


def side_of(cycle: Cycle | None, name: str, stated: str) -> str:
    """Without a party, a candidate is known by a mark after the name, or as a nominee."""
    if stated:
        return party_named(stated) or ""
    if marks := bracketed_marks(name):
        return party_named(marks[0][0]) or ""
    for ticket in cycle.tickets if cycle else ():
        if surname(candidate_key(name)).removesuffix("jr") == surname(candidate_key(ticket.nominee)):
            return ticket.party
    return ""
