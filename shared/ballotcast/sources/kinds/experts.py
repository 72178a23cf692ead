"""Expert ratings, in the raters' own words."""

import re

import pandas as pd

from ballotcast.election.cycles import Cycle
from ballotcast.inputs.kinds import EXPERTS, NUMBER
from ballotcast.sources.header import Layout, squash
from ballotcast.sources.keys import reading_of
from ballotcast.sources.kinds.columns import DATED, STATE, contests, one_spelling, release_dates
from ballotcast.sources.meaning.further_columns import judged_values
from ballotcast.sources.meaning.vocabulary import GENERAL_ELECTION, OFFICE
from ballotcast.sources.reading import Reading, ReadOptions
from ballotcast.sources.table import read_table

COOK, SABATO = "Cook Political Report", "Sabato's Crystal Ball"
PLAIN = Layout(
    "plain experts",
    required={
        "rater": ("expert", "forecaster", "source", "outlet", "analyst"),
        "state": STATE,
        "rating": ("category", "race rating", "current rating", "new rating"),
    },
    optional={"released": DATED},
)

_STRENGTH = {"tilt": 1, "lean": 2, "likely": 3, "solid": 4, "safe": 4}
_RATING = re.compile(
    rf"(?P<strength>{'|'.join(_STRENGTH)})(s|ly|ing)?((?P<dem>d|dem|democrat|democratic)|r|rep|republican|gop)"
)
_NOTE = re.compile(r"[(\[,;]| [-\u2013\u2014] ")
_NOTHING_BUT_A_RATING = re.compile(rf"(now|to)?(tossup|{_RATING.pattern})")
_KNOWN_RATERS = {
    "cook(political)?(report)?": COOK,
    r"(larry)?sabatos?|((larry)?sabatos?)?crystalball(\d{4})?": SABATO,
    "insideelections": "Inside Elections",
    "politico": "Politico",
}


def read_experts(content: bytes, cycle: Cycle, options: ReadOptions) -> Reading:
    values = judged_values(
        read_table(content, options.mapping, PLAIN), options, (OFFICE, GENERAL_ELECTION), cycle.year
    )
    fault = "is not a rating: write Toss-up, or Tilt, Lean, Likely or Safe and then D or R"
    raters = values.text("rater", required=True).map(rater_name)
    rows = pd.DataFrame(
        {
            "rater": one_spelling(raters, squash),
            "unit": contests(values),
            "rating": values.parse("rating", rating_of, NUMBER, fault, required=True),
            "released": release_dates(values),
        }
    )
    return reading_of(values, EXPERTS, rows)


def rating_of(text: str) -> int | None:
    """Read a rating from -4 (safe Republican) to 4, ignoring a note after it.

    Numbers are not read, because each publisher has its own codes.
    """
    first, *note = _NOTE.split(text, maxsplit=1)
    rest = "".join(note)
    # In "Lean R (Toss-up)" the second part is no note, and in "Lean (D)" it is the party.
    if _NOTHING_BUT_A_RATING.fullmatch(squash(rest)):
        return None
    return _rating(squash(text)) if _rating(squash(first)) is None else _rating(squash(first))


def _rating(words: str) -> int | None:
    words = re.sub("(flip|hold|gain|pickup)$", "", words)
    words = re.sub(rf"^(\w+?)({'|'.join(_STRENGTH)})$", r"\2\1", words)  # the party may come first
    if words in ("tossup", "puretossup"):
        return 0
    found = _RATING.fullmatch(words)
    return _STRENGTH[found["strength"]] * (1 if found["dem"] else -1) if found else None


def rater_name(text: str) -> str:
    """Give a known rater's usual name, since one rater under two names would count twice."""
    words = squash(text).removeprefix("the")
    return next((name for pattern, name in _KNOWN_RATERS.items() if re.fullmatch(pattern, words)), text)
