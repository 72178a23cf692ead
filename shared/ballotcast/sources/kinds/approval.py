"""Polls of the sitting president's approval, national or by state: a plain table, or the Times's feed."""

from dataclasses import replace

import pandas as pd

from ballotcast.election.cycles import Cycle
from ballotcast.errors import InputError
from ballotcast.inputs.impossible import impossibilities_of
from ballotcast.inputs.kinds import APPROVAL
from ballotcast.inputs.names import candidate_key, surname
from ballotcast.inputs.surveys import group_numbers
from ballotcast.sources.header import Layout, squash
from ballotcast.sources.joined import JOINED, split_joined
from ballotcast.sources.kinds.columns import STATE
from ballotcast.sources.meaning.further_columns import judged_values
from ballotcast.sources.meaning.labels import is_descriptive
from ballotcast.sources.meaning.vocabulary import NOT_A_POLL, SUBSAMPLE, job_approval
from ballotcast.sources.polls import survey
from ballotcast.sources.polls.reader import poll_reading
from ballotcast.sources.populations import read_populations
from ballotcast.sources.reading import Reading, ReadOptions
from ballotcast.sources.table import Table, read_table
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

ANSWERS = Layout(
    "approval with a row for each answer",
    {
        "end_date": survey.REQUIRED["end_date"],
        "answer": ("candidate", "choice", "response"),
        "pct": ("percent",),
    },
    PLAIN.optional,
    joined=JOINED,
)

_BREADTH = ("a", "rv", "v", "lv", "")


def read_approval(content: bytes, cycle: Cycle, options: ReadOptions) -> Reading:
    table = split_joined(read_table(content, options.mapping, TIMES, PLAIN, FROM_START, ANSWERS))
    table, first_lines = _with_both_shares(table) if table.layout is ANSWERS else (table, None)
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
    _refuse_average(values.sound_rows(rows))

    end = rows["end_date"]
    values.reject(
        end < pd.Timestamp(cycle.inauguration),
        f"is before the term began, on {cycle.inauguration}",
        "end_date",
    )
    values.reject(rows["released"] < end, "is before the fieldwork ended", "released")
    too_few = rows["sample_size"] < LEAST_SAMPLE_SIZE
    values.reject(too_few, f"is impossible: the least is {LEAST_SAMPLE_SIZE}", "sample_size")
    for impossible, reason, column in impossibilities_of(APPROVAL, APPROVAL.check(rows), cycle):
        values.reject(impossible, reason, about=column)
    rows = rows if first_lines is None else rows[first_lines == rows.index]
    return poll_reading(values, APPROVAL, cycle, _keep_broadest(values, rows), first_lines)


def _with_both_shares(table: Table) -> tuple[Table, "pd.Series[int]"]:
    """Give each answer's line its question's two shares, and return each one's first line."""
    cells, labels = table.cells, [each for _, role, each in table.further() if not is_descriptive(role)]
    question = group_numbers(*(cells[name] for name in cells.columns.difference(["answer", "pct"])), *labels)
    answers = cells["answer"].map(squash)
    for name in ("approve", "disapprove"):
        shares = cells["pct"].where(answers.isin(PLAIN.heading_keys[name])).groupby(question)
        cells = cells.assign(**{name: shares.transform("first").where(shares.transform("nunique") == 1, "")})
    return replace(table, cells=cells), cells.index.to_series().groupby(question).transform("min")


def _refuse_average(rows: pd.DataFrame) -> None:
    """Figures with no sample are a model's if one source's are too fine, or if nobody's come day after day."""
    unsized = rows[rows["sample_size"].isna()]
    steps = unsized.loc[unsized["pollster"] == "", "end_date"].sort_values().diff()
    fine = (unsized["approve"].round(1) != unsized["approve"]) & (len(unsized) == len(rows))
    if (fine.mean() > 0.5 and rows["pollster"].nunique() < 2) or (steps == pd.Timedelta(days=1)).sum() > max(
        len(rows) / 2, 3
    ):
        raise InputError(
            "this looks like an average, not polls: give each poll, with its pollster and sample size"
        )


def _keep_broadest(values: Values, rows: pd.DataFrame) -> pd.DataFrame:
    """Adults before voters, unlike election polls: the models are fitted on decades of polls of adults."""
    breadth = rows["population"].map(_BREADTH.index)
    poll = rows.groupby(["poll_id", "source_id", "sponsor", "sample_number"], dropna=False).ngroup()
    broadest = breadth.where(values.sound.loc[rows.index]).groupby(poll).transform("min")
    narrower = (breadth > broadest).reindex(values.lines, fill_value=False)
    values.reject(narrower, "gives way to a broader version of the same poll", "population", routine=True)
    # The embargo of a version that gives way holds for the one that is kept.
    return rows.assign(embargo_until=rows["embargo_until"].groupby(poll).transform("max"))
