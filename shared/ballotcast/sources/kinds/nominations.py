"""Each candidate's chance of being nominated."""

from dataclasses import replace

import pandas as pd

from ballotcast.election.cycles import Cycle
from ballotcast.election.states import NATION
from ballotcast.inputs.kinds import NOMINATIONS, TEXT
from ballotcast.inputs.names import candidate_key
from ballotcast.sources.header import Layout
from ballotcast.sources.keys import one_for_each_key, reading_of
from ballotcast.sources.kinds.columns import DATED, one_spelling, release_dates
from ballotcast.sources.meaning.further_columns import judged_values
from ballotcast.sources.meaning.places import read_units
from ballotcast.sources.meaning.vocabulary import OFFICE
from ballotcast.sources.parties import party_named
from ballotcast.sources.reading import Reading, ReadOptions
from ballotcast.sources.table import read_table

MOST_IN_ALL = 120
"""Betting prices sum to somewhat more than 100."""
PLAIN = Layout(
    "plain nominations",
    required={"party": (), "candidate": ("name",), "chance": ("probability", "prob", "percent", "pct")},
    optional={"released": DATED},
)
_OFFICE_SOUGHT = replace(OFFICE, unwanted=frozenset())
"""A list of candidates often says which office each holds now."""


def read_nominations(content: bytes, cycle: Cycle, options: ReadOptions) -> Reading:
    values = judged_values(
        read_table(content, options.mapping, PLAIN), options, (_OFFICE_SOUGHT,), cycle.year
    )
    values.reject(read_units(values) != NATION, "is about one state, and not the nomination")
    names = values.text("candidate", required=True)
    fault = "is neither dem nor rep"
    rows = pd.DataFrame(
        {
            "party": values.parse("party", party_named, TEXT, fault, required=True),
            "candidate": one_spelling(names, candidate_key),
            "released": release_dates(values),
            "chance": values.percents("chance", required=True)["chance"],
        }
    )
    one_for_each_key(values, values.sound_rows(rows), NOMINATIONS.key, ["chance"])
    in_all = rows["chance"].where(values.sound).groupby([rows["party"], rows["released"]]).transform("sum")
    values.reject(in_all > MOST_IN_ALL, f"the party's chances on that day sum to more than {MOST_IN_ALL}")
    return reading_of(values, NOMINATIONS, rows)
