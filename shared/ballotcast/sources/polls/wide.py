"""Layouts with a row for each poll and a column for each candidate.

The plain file is one, and so are The Economist's, HuffPost Pollster's and FiveThirtyEight's of 2016.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from ballotcast.election.cycles import Cycle
from ballotcast.election.parties import PARTIES, Party
from ballotcast.inputs.matchups import GENERIC_NAMES
from ballotcast.inputs.shares import write_shares
from ballotcast.sources.header import Layout, squash
from ballotcast.sources.joined import JOINED
from ballotcast.sources.mapping import MappingNeededError
from ballotcast.sources.parties import OTHER_PARTY, PARTY_WORDS, bracketed_marks
from ballotcast.sources.polls import survey
from ballotcast.sources.polls.matchups import judge_matchups, named_in_cells
from ballotcast.sources.polls.names import (
    could_be_candidate,
    heading_name,
    known_name,
    reads_as_a_name,
    third_candidate,
)
from ballotcast.sources.polls.nobody import nobody_role
from ballotcast.sources.table import Table
from ballotcast.sources.values import Values

_MINOR_CANDIDATES = (
    "barr", "buchanan", "green", "hawkins", "johnson", "jorgensen", "kennedy", "libertarian", "mcmullin",
    "nader", "oliver", "stein", "west",
)  # fmt: skip
_CANDIDATE_HEADINGS = ("{} name", "{} nominee", "{} candidate", "{} cand", "candidate {}")
_NOBODY = {"someone else": "other", "undecided": "undecided"}
_PUBLISHERS = (
    ("dem", "rawpoll", "FiveThirtyEight 2016"),
    ("sample_size", "numberofobservations", "HuffPost or Economist"),
)


def wide_layout(cycle: Cycle) -> Layout:
    """A party's share is under its own name, its nominee's, or any name with the party's mark."""
    required = dict(survey.REQUIRED)
    optional = {
        **survey.OPTIONAL,
        **survey.CONTEST,
        "other": tuple(_headings("other", "others", "third party", "someone else")),
        "candidates": ("ballot_size", "number of candidates"),
        "matchup": ("race", "contest", "head to head", "pairing"),
    }
    for party in PARTIES:
        named = _nominee_headings(cycle, party)
        optional[f"{party}_candidate"] = (
            *(form.format(word) for form in _CANDIDATE_HEADINGS for word in PARTY_WORDS[party]),
            PARTY_WORDS[party][1],
        )
        required[party] = (*named, *_party_headings(party))
        for nominee in dict.fromkeys(named.values()):
            optional[f"{party} {nominee}"] = tuple(heading for heading in named if named[heading] == nominee)
    return Layout(
        "plain",
        required,
        optional,
        joined=JOINED,
        advice=" (a candidate's name can stand for a party, like Name (D))",
        recognise=partial(_family, cycle),
        share=lambda heading: _family(cycle, heading) or _NOBODY.get(nobody_role(heading), "third"),
    )


def with_publisher(table: Table) -> Table:
    """A publisher's own headings name its layout, and settle the order of its dates."""
    for column, start, name in _PUBLISHERS:
        if squash(table.headings.get(column, "")).startswith(start):
            return replace(table, layout=replace(table.layout, name=name, month_first=True))
    return table


def read_wide(values: Values, surveys: pd.DataFrame, cycle: Cycle) -> pd.DataFrame:
    """Return a row for each matchup that a line has both shares for, indexed by line."""
    dems, reps, thirds = map(values.table.family, (*PARTIES, "third"))
    judge_matchups(values, surveys["unit"], cycle)
    shares = values.percents(*dems, *reps, *thirds, "other", *values.table.family("other")[1:])
    offered = [shares[columns].count(axis=1) for columns in (dems, reps)]
    for party, count in zip(PARTIES, offered, strict=True):
        values.reject(count == 0, f"{values.table.headings[party]} is missing", about=party)
    values.reject(
        (offered[0] > 1) & (offered[1] > 1), "has several candidates of each party: give each matchup a row"
    )
    others = shares[thirds] if thirds else shares[["other"]].replace(0, np.nan)
    candidates = values.numbers("candidates", low=2, high=99)
    names = [_third_name(cycle, values.table.headings[column]) for column in thirds]
    surveys = surveys.assign(
        other=shares.drop(columns=[*dems, *reps]).sum(axis=1, min_count=1),
        others=_named_shares(names, shares[thirds]),
        ballot_size=candidates.round().where(candidates.notna(), 2 + others.count(axis=1)),
    )
    matchups = (
        surveys.assign(
            dem=shares[dem],
            rep=shares[rep],
            dem_candidate=_candidates(values, cycle, "dem", dem),
            rep_candidate=_candidates(values, cycle, "rep", rep),
        ).dropna(subset=["dem", "rep"])
        for dem, rep in product(dems, reps)
    )
    return pd.concat(matchups)


def _named_shares(names: list[str], shares: pd.DataFrame) -> list[str]:
    rows = list(map(tuple, shares.fillna(-1).to_numpy().tolist()))
    cells = {
        row: write_shares({name: share for name, share in zip(names, row, strict=True) if share >= 0})
        for row in set(rows)
    }
    return [cells[row] for row in rows]


def _headings(*names: str) -> Iterator[str]:
    # FiveThirtyEight's adjpoll_ columns are absent on purpose: they were computed with hindsight.
    forms = ("{} pct", "{} percent", "{} share", "{} vote", "{} support", "pct {}", "rawpoll {}", "{}")
    return (squash(form.format(name)) for form in forms for name in names)


def _party_headings(party: Party) -> list[str]:
    return [*_headings(*PARTY_WORDS[party]), *(f"{word}candidate" for word in PARTY_WORDS[party])]


def _nominee_headings(cycle: Cycle, party: Party) -> dict[str, str]:
    return {
        heading: nominee
        for nominee in dict.fromkeys(ticket.nominee for ticket in cycle.tickets if ticket.party == party)
        for name in (nominee, nominee.removesuffix(" Jr.").split()[-1])
        for heading in _headings(name, *(f"{name} {word}" for word in PARTY_WORDS[party]))
    }


def _family(cycle: Cycle, heading: str) -> str | None:
    """Return dem, rep or third if the heading names a candidate whose side is known."""
    if not could_be_candidate(heading):
        return None
    name, party = heading_name(heading)
    if party and (bracketed_marks(heading) or reads_as_a_name(heading)):
        return "third" if party == OTHER_PARTY else party
    for ticket in cycle.tickets:
        if known_name(name, [ticket.nominee]):
            return ticket.party
    minor = squash(name) in _MINOR_CANDIDATES or third_candidate(cycle, name)
    return "third" if minor else None


def _third_name(cycle: Cycle, heading: str) -> str:
    name = heading_name(heading)[0]
    return third_candidate(cycle, name) or name


def _candidates(values: Values, cycle: Cycle, party: Party, column: str) -> "str | pd.Series[str]":
    heading = values.table.headings[column]
    if _family(cycle, heading) in set(PARTIES) - {party}:
        raise MappingNeededError(f"{heading[:60]!r} has the role {party}, but is the other party's candidate")
    if nominee := _nominee_headings(cycle, party).get(squash(heading)):
        return nominee
    # A mapping's `dem` is the plain column, whatever its heading, unless that is plainly somebody's.
    plain = values.table.roles is not None and not _family(cycle, heading)
    if plain and reads_as_a_name(heading) and f"{party}_candidate" not in values.table.cells:
        values.notes.append(
            f"{heading[:40]!r} is read as the nominee's share, since the mapping names nobody for it"
        )
    if squash(heading) not in _party_headings(party) and not plain:
        name = heading_name(heading)[0]
        nominees = [ticket.nominee for ticket in cycle.tickets if ticket.party == party]
        return GENERIC_NAMES[party] if name == "Generic" else known_name(name, nominees) or name
    return named_in_cells(values, cycle, party)
