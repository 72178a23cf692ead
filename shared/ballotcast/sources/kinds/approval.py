"""Polls of the sitting president's approval, national or by state: a plain table, or the Times's feed."""

from dataclasses import replace

import pandas as pd

from ballotcast.election.cycles import Cycle
from ballotcast.inputs.impossible import impossibilities_of
from ballotcast.inputs.kinds import APPROVAL
from ballotcast.inputs.names import candidate_key, surname
from ballotcast.sources.header import Layout
from ballotcast.sources.joined import JOINED, split_joined
from ballotcast.sources.kinds.columns import STATE
from ballotcast.sources.meaning.judging import judged_values
from ballotcast.sources.meaning.vocabulary import (
    NOT_A_POLL,
    SUBSAMPLE,
    job_approval,
)
from ballotcast.sources.polls import survey
from ballotcast.sources.polls.party_columns import with_sponsors_party
from ballotcast.sources.polls.reader import poll_reading
from ballotcast.sources.populations import read_populations, with_population_found
from ballotcast.sources.reading import Reading, ReadOptions
from ballotcast.sources.table import read_table
from ballotcast.sources.values import Values

LEAST_SAMPLE_SIZE = 30


def _spellings(*words: str) -> list[str]:
    return [
        form.format(word) for form in ("{}", "{} pct", "pct {}", "{} percent", "total {}") for word in words
    ]


_SURVEY = {name: spellings for name, spellings in survey.REQUIRED.items() if name != "end_date"}
PLAIN = Layout(
    "plain approval",
    required={
        "end_date": survey.REQUIRED["end_date"],
        "approve": _spellings("approve", "approval", "approving", "approves", "job approval", "yes"),
        "disapprove": _spellings("disapprove", "disapproval", "disapproving", "disapproves", "no"),
    },
    optional={
        **_SURVEY,
        "state": (*survey.REQUIRED["state"], *STATE),
        **survey.OPTIONAL,
        "president": ("politician",),
    },
    joined=JOINED,
)
TIMES = replace(
    PLAIN,
    name="New York Times approval",
    required={**PLAIN.required, "question_id": (), "politician_id": ()},
    month_first=True,
)
FROM_START = replace(
    PLAIN, required={**PLAIN.required, "start_date": _SURVEY["start_date"], "end_date": ("date",)}
)
"""Beside a first day of fieldwork, `date` is the last."""

_BREADTH = ("a", "rv", "v", "lv", "")


def read_approval(content: bytes, cycle: Cycle, options: ReadOptions) -> Reading:
    table = split_joined(with_population_found(read_table(content, TIMES, PLAIN, FROM_START)))
    table = with_sponsors_party(table, ("approve", "disapprove"), cycle.incumbent_party)
    values = judged_values(
        table,
        options,
        (SUBSAMPLE, job_approval(cycle), NOT_A_POLL),
        window=(cycle.inauguration, cycle.election_day),
    )
    sitting, named = candidate_key(cycle.president), values.text("president").map(candidate_key)
    other = ~named.isin(["", sitting, surname(sitting)])
    values.reject(other, f"is not the sitting president, {cycle.president}", "president", routine=True)
    populations = read_populations(values)
    rows = survey.read_surveys(values, cycle).join(values.percents("approve", "disapprove", required=True))
    rows = rows.assign(population=populations)

    end = rows["end_date"]
    values.reject(
        end < pd.Timestamp(cycle.inauguration),
        f"is before the term began, on {cycle.inauguration}",
        "end_date",
    )
    values.reject(rows["released"] < end, "is before the fieldwork ended", "released")
    too_few = rows["sample_size"] < LEAST_SAMPLE_SIZE
    values.reject(too_few, f"is impossible: the least is {LEAST_SAMPLE_SIZE}", "sample_size")
    for impossible, reason in impossibilities_of(APPROVAL, APPROVAL.check(rows), cycle):
        values.reject(impossible, reason)
    return poll_reading(values, APPROVAL, cycle, _keep_broadest(values, rows))


def _keep_broadest(values: Values, rows: pd.DataFrame) -> pd.DataFrame:
    """Adults before voters, unlike election polls: the models are fitted on decades of polls of adults."""
    breadth = rows["population"].map(_BREADTH.index)
    poll = rows.groupby(["poll_id", "source_id", "sponsor", "sample_number"], dropna=False).ngroup()
    broadest = breadth.where(values.sound).groupby(poll).transform("min")
    values.reject(
        breadth > broadest, "gives way to a broader version of the same poll", "population", routine=True
    )
    # The embargo of a version that gives way holds for the one that is kept.
    return rows.assign(embargo_until=rows["embargo_until"].groupby(poll).transform("max"))
