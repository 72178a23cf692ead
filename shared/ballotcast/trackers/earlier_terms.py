"""Earlier presidents' daily approval, as this estimator finds it in the archive's polls.

`ballotcast fit` writes it to earlier_terms.json, so that a tracker needs neither the archive nor the time.
"""

from datetime import date, timedelta
from functools import cache
from itertools import pairwise
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd

from ballotcast.election.offices import Office
from ballotcast.inputs.kinds import APPROVAL, Approval
from ballotcast.inputs.names import pollster_key
from ballotcast.inputs.pollsters import UNGRADED_SCORE
from ballotcast.inputs.surveys import day_numbers
from ballotcast.sources.archive.files import Archive
from ballotcast.sources.archive.tables import whole_table
from ballotcast.trackers.constants import APPROVAL_CONSTANTS
from ballotcast.trackers.days import number_of
from ballotcast.trackers.estimator import estimate
from ballotcast.trackers.question import QuestionPolls
from ballotcast.trackers.selection import ADULTS_FIRST, PublicPolls, question_polls
from ballotcast.v1.tracker_pb2 import EarlierTerm

FILE = Path(__file__).with_name("earlier_terms.json")
TOOK_OFFICE = {
    date(1945, 4, 12): "Harry S. Truman",
    date(1953, 1, 20): "Dwight D. Eisenhower",
    date(1961, 1, 20): "John F. Kennedy",
    date(1963, 11, 22): "Lyndon B. Johnson",
    date(1969, 1, 20): "Richard Nixon",
    date(1974, 8, 9): "Gerald Ford",
    date(1977, 1, 20): "Jimmy Carter",
    date(1981, 1, 20): "Ronald Reagan",
    date(1989, 1, 20): "George H.W. Bush",
    date(1993, 1, 20): "Bill Clinton",
    date(2001, 1, 20): "George W. Bush",
    date(2009, 1, 20): "Barack Obama",
    date(2017, 1, 20): "Donald Trump",
    date(2021, 1, 20): "Joe Biden",
    date(2025, 1, 20): "Donald Trump",
}
"""The last is still in office, and only marks the end of the one before."""


class Term(msgspec.Struct, frozen=True):
    president: str
    start: date
    days: int
    changes: list[tuple[int, float, float]]
    """Each day of the term on which the average changed, with approve and disapprove from then on."""


def terms_before(day: date) -> list[EarlierTerm]:
    """Returns the terms that began before a day, newest first."""
    return [_daily(term) for term in reversed(_stored()) if term.start < day]


@cache
def _stored() -> list[Term]:
    return msgspec.json.decode(FILE.read_bytes(), type=list[Term])


def _daily(term: Term) -> EarlierTerm:
    changes = np.array(term.changes)
    days = changes[:, 0].astype(int)
    approve, disapprove = np.repeat(changes[:, 1:], np.diff(days, append=term.days), axis=0).T.tolist()
    return EarlierTerm(
        president=term.president,
        term_start=term.start.isoformat(),
        continuing=term.start not in TOOK_OFFICE,
        first_day=int(days[0]),
        approve=approve,
        disapprove=disapprove,
    )


def presidency_polls(approval: Approval, took_office: date, left: date) -> QuestionPolls:
    """Returns one presidency's polls from the archive's whole table, which has a column `president`."""
    theirs = approval["president"] == TOOK_OFFICE[took_office]
    rows = approval[theirs & approval["start_date"].between(pd.Timestamp(took_office), pd.Timestamp(left))]
    rows = rows.assign(
        public=day_numbers(rows["released"]),
        pollster_number=pd.factorize(rows["pollster"].map(pollster_key), sort=True)[0],
        score=UNGRADED_SCORE,
    ).sort_values(["public", "end_date", "start_date", "pollster_number"])
    return question_polls(PublicPolls(rows), rows[["approve", "disapprove"]].to_numpy(), ADULTS_FIRST)


def refit_earlier_terms(archive: Archive) -> None:
    """Rewrites `FILE` from the archive's polls."""
    FILE.write_bytes(fit_earlier_terms(APPROVAL.type(whole_table(archive, APPROVAL))))


def fit_earlier_terms(approval: Approval) -> bytes:
    """Returns the content of `FILE`. A second term's average carries on from the first's."""
    terms = []
    for (took_office, president), (left, _) in pairwise(TOOK_OFFICE.items()):
        polls = presidency_polls(approval, took_office, left)
        days = range(number_of(took_office), max(number_of(left), int(polls.public[-1]) + 1))
        line = estimate(polls, [(0, 1)], days, APPROVAL_CONSTANTS).shares[:, 0].round(1)
        inaugurations = (date(year + 1, 1, 20) for year in Office.PRESIDENT.years(1948, left.year - 2))
        for start, end in pairwise([took_office, *(day for day in inaugurations if day > took_office), left]):
            shares = line[(start - took_office) // timedelta(1) : (end - took_office) // timedelta(1)]
            changed = (np.diff(shares, axis=0, prepend=np.nan) != 0).any(axis=1) & ~np.isnan(shares[:, 0])
            changes = [
                (day, float(shares[day, 0]), float(shares[day, 1]))
                for day in np.flatnonzero(changed).tolist()
            ]
            terms.append(Term(president, start, len(shares), changes))
    return b"[\n" + b",\n".join(map(msgspec.json.encode, terms)) + b"\n]\n"
