"""Which polls a tracker counts. Every choice is made from what was public when the poll came out."""

from dataclasses import dataclass
from datetime import date
from typing import NewType

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ballotcast.election.arrays import Bools, Floats
from ballotcast.election.calendar import CAMPAIGN_ZONE
from ballotcast.election.units import INDEX
from ballotcast.inputs.corrected import corrected, outdone
from ballotcast.inputs.corrections import Strike
from ballotcast.inputs.kinds import RATINGS, Kind, PollRows
from ballotcast.inputs.pollster_names import shown_names
from ballotcast.inputs.pollsters import scores_and_biases
from ballotcast.inputs.selection import ASSUMED_SAMPLE_SIZE
from ballotcast.inputs.surveys import day_numbers, first_of_each, group_numbers
from ballotcast.snapshot import Snapshot
from ballotcast.trackers.candidates import names_by_spelling
from ballotcast.trackers.days import day_of, number_of
from ballotcast.trackers.question import QuestionPolls

PublicPolls = NewType("PublicPolls", pd.DataFrame)
"""The corrected rows of one kind of poll, in the order in which they became public. They gain these columns:

- `public`: the day of release or, if that is later, the day on which an embargo lifted, counted from 1970
- `survey`: equal for the versions and the copies of one poll
- `pollster_number`, and `score`, which is the pollster's rating on the day `public`

`pollster` is the name that the source or the desk gave. Each party's candidate in a matchup has one spelling.
"""

VOTERS_FIRST = {"lv": 0, "": 0, "v": 1, "rv": 1, "a": 2}
ADULTS_FIRST = {"a": 0, "": 0, "rv": 1, "v": 1, "lv": 2}
"""With the line above, the populations in order of preference. An average describes the first."""
_SPONSORS = {"dem": 1, "rep": 2}
_UNKNOWN_SPONSOR = 3


@dataclass(frozen=True)
class Answer:
    name: str
    party: str = ""


@dataclass(frozen=True, eq=False)
class Question:
    """The president's approval, one matchup or one party's primary, with one row for each of its polls."""

    id: str
    answers: tuple[Answer, ...]
    rows: PublicPolls
    polls: QuestionPolls


def public_polls(snapshot: Snapshot, kind: Kind[PollRows]) -> PublicPolls:
    """Returns the rows that the desk's corrections leave standing, without copies that have fewer facts."""
    # A candidate who is struck out from some day on keeps the polls, and the line, until then.
    undated = [each for each in snapshot.corrections if not (isinstance(each, Strike) and each.since)]
    found = corrected(kind, snapshot.cycle, snapshot.as_of, snapshot.tables, undated)
    rows: pd.DataFrame = found.rows
    numbers = found.pollsters.pollster
    for party, side in found.sides.items():
        name_of = names_by_spelling(
            [
                *filter(None, rows.sort_values("released", kind="stable")[f"{party}_candidate"].unique()),
                *side.names,
            ],
            snapshot,
        )
        rows = rows.assign(
            **{
                f"{party}_candidate": np.array([name_of[name] for name in side.names], dtype=object)[
                    side.candidate
                ]
            }
        )
    lifted = rows["embargo_until"].dt.tz_localize("UTC").dt.tz_convert(CAMPAIGN_ZONE).dt.tz_localize(None)
    public = np.maximum(day_numbers(rows["released"]), day_numbers(lifted.fillna(rows["released"])))
    ratings, scores = snapshot[RATINGS], np.zeros(len(rows))
    rating_days = np.unique(np.append(day_numbers(ratings["released"]), 0))
    rated_on = np.maximum(np.searchsorted(rating_days, public, side="right") - 1, 0)
    for number in np.unique(rated_on):
        rated = scores_and_biases(
            found.pollsters, ratings, day_of(rating_days[number]), snapshot.corrections
        )[0]
        scores[rated_on == number] = rated[numbers[rated_on == number]]
    rows = rows.assign(
        pollster=shown_names(found.rows, snapshot.corrections),
        pollster_number=numbers,
        survey=found.surveys,
        public=public,
        score=scores,
    )
    order = ["public", "end_date", "start_date", "unit", "pollster_number", "poll_id"]
    standing = (found.reasons == "") & ~outdone(kind, found)
    return PublicPolls(rows[standing].sort_values(order, kind="stable", ignore_index=True))


def first_versions(rows: PublicPolls, populations: dict[str, int], *questions: ArrayLike) -> Bools:
    """Returns (n,) whether each row is the version that counts for its survey and its question.

    The first to be public counts. Of those that came out together, it is the one of the preferred population,
    and then the one that offers the most candidates.
    """
    candidates = rows["ballot_size"].to_numpy() if "ballot_size" in rows else np.zeros(len(rows))
    chosen = first_of_each(
        group_numbers(rows["survey"], *questions),
        rows["public"],
        rows["population"].map(populations),
        -candidates,
        rows["sample_size"].isna(),
        rows["url"] == "",
    )
    standing: Bools = chosen == np.arange(len(rows))
    return standing


def question_polls(rows: PublicPolls, shares: Floats, populations: dict[str, int]) -> QuestionPolls:
    """Returns the rows as the estimator's arrays. `shares` is (n, answers)."""
    sponsors = rows["partisan"].map(_SPONSORS).fillna(_UNKNOWN_SPONSOR * rows["sponsored"])
    return QuestionPolls(
        shares=shares,
        area=np.asarray(rows["unit"].map(INDEX), np.int64),
        start=day_numbers(rows["start_date"]),
        end=day_numbers(rows["end_date"]),
        public=rows["public"].to_numpy(),
        size=rows["sample_size"].fillna(ASSUMED_SAMPLE_SIZE).to_numpy(),
        pollster=rows["pollster_number"].to_numpy(),
        score=rows["score"].to_numpy(),
        population=np.asarray(rows["population"].map(populations), np.int64),
        sponsor=np.asarray(sponsors, np.int64),
    )


def days_until(polls: QuestionPolls, as_of: date) -> range:
    """Returns the days from the first poll's release to `as_of`."""
    return range(int(polls.public[0]), number_of(as_of) + 1)
