"""Every candidate's votes in each unit, from 2000 to 2024. Only fits and scores use them."""

from typing import NewType

import pandas as pd

from ballotcast.election.states import NATION, STATES
from ballotcast.election.units import find_unit
from ballotcast.inputs.kinds import NUMBER, TEXT, WHOLE
from ballotcast.inputs.schema import Schema
from ballotcast.sources.archive.files import Archive, parsed_once

BY_CANDIDATE = "fivethirtyeight/election-results/election_results_presidential.csv"

CandidateResults = NewType("CandidateResults", pd.DataFrame)
CANDIDATE_RESULTS = Schema(
    CandidateResults,
    {
        "year": WHOLE,
        "unit": TEXT,
        "candidate": TEXT,  # "" for all the write-ins and others whom the source does not name
        "party": TEXT,  # dem or rep for the two nominees, and otherwise ""
        "votes": NUMBER,  # on all of the candidate's party lines
        "share": NUMBER,  # percent of the unit's valid votes
    },
)

_NOT_VOTES = "^(?:Blank|Void|Overvote|Undervote|Spoiled)"


@parsed_once
def results_by_candidate(archive: Archive) -> CandidateResults:
    """Return a row for each election, unit and candidate, with the nation as the sum of the states."""
    source = archive.read_csv(BY_CANDIDATE, low_memory=False)
    source = source[(source["stage"] == "general") & source["state_abbrev"].notna()]
    source = source[~source["alt_result_text"].str.contains(_NOT_VOTES, na=False)]
    # Alabama's rows for 2000 are all there twice.
    source = source.drop_duplicates(["race_id", "candidate_name", "ballot_party", "votes", "alt_result_text"])
    lines = source.assign(
        year=source["cycle"],
        unit=source["state_abbrev"].map(find_unit),
        candidate=source["candidate_name"].fillna(""),
    ).dropna(subset="unit")
    in_states = lines[lines["unit"].isin(STATES)]
    both = pd.concat([lines, in_states.assign(unit=NATION)])
    rows = both.groupby(["year", "unit", "candidate"])["votes"].sum().reset_index()

    nominees = in_states[in_states["ballot_party"].isin(["DEM", "REP"])]
    party_of = nominees.groupby(["year", "candidate"])["ballot_party"].first().str.lower()
    rows = rows.join(party_of.rename("party"), on=["year", "candidate"]).fillna({"party": ""})
    rows["share"] = 100 * rows["votes"] / rows.groupby(["year", "unit"])["votes"].transform("sum")
    return CANDIDATE_RESULTS.conform(rows)
