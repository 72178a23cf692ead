"""Pollster ratings: a letter grade, FiveThirtyEight's numeric grade or a score, and a bias."""

import re

import pandas as pd

from ballotcast.election.cycles import Cycle
from ballotcast.errors import InputError
from ballotcast.inputs.kinds import NUMBER, RATINGS
from ballotcast.sources.header import Layout, squash
from ballotcast.sources.keys import reading_of
from ballotcast.sources.kinds.columns import DATED, one_spelling, release_dates
from ballotcast.sources.mapping import MappingNeededError
from ballotcast.sources.meaning.further_columns import judged_values
from ballotcast.sources.meaning.vocabulary import GENERAL_ELECTION, OFFICE, SIGN
from ballotcast.sources.numbers import number_readings
from ballotcast.sources.reading import Reading, ReadOptions
from ballotcast.sources.table import read_table

LETTERS = ("F", "D-", "D", "D+", "C-", "C", "C+", "B-", "B", "B+", "A-", "A", "A+")
BEST_NUMERIC_GRADE = 3
MOST_BIAS = 20

PLAIN = Layout(
    "pollster ratings",
    required={"pollster": ("pollster_name", "firm", "name")},
    optional={
        "score": (),
        "grade": ("numeric_grade", "538_grade", "fte_grade", "letter_grade", "rating"),
        # FiveThirtyEight's files have both. The shrunk one is the forecast of a pollster's next bias.
        "mean_reverted_bias": ("bias",),
        "released": DATED,
    },
)

_TYPOGRAPHY = str.maketrans("\u2212\u2013", "--", " *\u00b0")
"""Dashes for a minus, and the footnote marks on FiveThirtyEight's provisional grades."""
_PARTY_BIAS = re.compile(r"(?P<party>d|dem|r|rep)\.?\s*\+?\s*(?P<points>[\d.,]+)", re.I)


def read_ratings(content: bytes, cycle: Cycle, options: ReadOptions) -> Reading:
    """A row's score is used before its grade. What a row lacks is NaN."""
    values = judged_values(
        read_table(content, options.mapping, PLAIN), options, (OFFICE, GENERAL_ELECTION, SIGN)
    )
    if not {"score", "grade", "mean_reverted_bias"} & set(values.table.cells):
        raise MappingNeededError("the file has no column for grade, score or bias")
    scores = values.numbers("score", low=0, high=100)
    if scores.max() <= BEST_NUMERIC_GRADE and scores.any():
        raise InputError("no score is above 3: scores run from 0 to 100, so head numeric grades 'grade'")
    grades = values.parse("grade", score_of_grade, NUMBER, "is neither a letter grade nor from 0 to 3")
    bias_fault = f"is not a bias of up to {MOST_BIAS} points: write it like 1.5, D +1.5 or R +1.5"
    rows = pd.DataFrame(
        {
            "pollster": one_spelling(values.text("pollster", required=True), squash),
            "score": scores.fillna(grades),
            "bias": values.parse("mean_reverted_bias", dem_bias, NUMBER, bias_fault),
            "released": release_dates(values),
        }
    )
    values.reject(rows["score"].isna() & rows["bias"].isna(), "has no grade, score or bias")
    return reading_of(values, RATINGS, rows)


def score_of_grade(text: str) -> float | None:
    """Even steps from 0 to 100, for F to A+ or for 0 to 3. A provisional B/C lies midway between B and C."""
    text = text.partition(" (")[0]
    letters = text.upper().translate(_TYPOGRAPHY).split("/")
    if set(letters) <= set(LETTERS):
        return 100 * sum(map(LETTERS.index, letters)) / len(letters) / (len(LETTERS) - 1)
    grade = _number_up_to(text, BEST_NUMERIC_GRADE)
    return None if grade is None or grade < 0 else 100 * grade / BEST_NUMERIC_GRADE


def dem_bias(text: str) -> float | None:
    """Points of margin in the Democrats' favour, from 1.5, D +1.5 or R +1.5."""
    if text.lower() == "even":
        return 0.0
    found = _PARTY_BIAS.fullmatch(text)
    points = _number_up_to(found["points"] if found else text, MOST_BIAS)
    return -points if points and found and found["party"][0] in "rR" else points


def _number_up_to(text: str, most: float) -> float | None:
    return next((number for number in number_readings(text).values() if abs(number) <= most), None)
