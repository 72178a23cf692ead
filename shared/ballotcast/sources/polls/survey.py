"""The columns that every poll layout has: who asked whom, where and when."""

import re
from functools import partial

import pandas as pd

from ballotcast.election.cycles import Cycle
from ballotcast.election.units import DISTRICTS
from ballotcast.inputs.ids import survey_ids
from ballotcast.inputs.kinds import FLAG, TEXT
from ballotcast.inputs.limits import MAX_SAMPLE_SIZE, MIN_SAMPLE_SIZE
from ballotcast.sources.header import squash
from ballotcast.sources.joined import DATES
from ballotcast.sources.meaning.further_columns import reject_labels
from ballotcast.sources.meaning.places import read_units
from ballotcast.sources.meaning.vocabulary import OFFICE, SUBSAMPLE
from ballotcast.sources.polls.origins import ORIGIN_COLUMNS, read_origins, remark_on
from ballotcast.sources.populations import SUBPOPULATION
from ballotcast.sources.values import Values

REQUIRED = {
    "pollster": (
        "display_name", "pollster name", "polling firm", "polling firm name", "firm name",
        "polling organization", "polling organisation",
        "polling institute", "polling company", "polling group", "poll source", "source of poll", "poll name",
        "survey house", "polling house", "survey firm",
        "conducted by", "organization", "organisation", "firm", "poll", "source",
    ),
    "state": (
        "unit", "state name", "state code", "state abbr", "state po", "location", "geography", "area", "place",
        "jurisdiction", "state or district", "state postal", "region",
    ),
    "start_date": (
        "start", "field start", "fieldwork start", "fielding start", "field start date", "fieldwork start date",
        "date start", "poll start", "survey start", "first day", "began", "begin", "begin date", "date from",
        "from", "started", "in field from",
    ),
    "end_date": (
        "end", "field end", "fieldwork end", "fielding end", "field end date", "fieldwork end date", "date end",
        "poll end", "survey end", "last day", "ended", "finish", "date to", "to", "finished", "until",
        "in field to", "in field until",
    ),
    "sample_size": (
        "n", "sample", "size", "respondents", "number of respondents", "interviews", "number of observations",
        "observations", "n size", "sample n", "sample size n",
    ),
    "population": (
        "pop", "sample type", "voter type", "population type", "sample population", "population surveyed",
        "respondent type", "voter screen", "screen", "electorate", "universe", "voters", "sample",
    ),
}  # fmt: skip
OPTIONAL = {
    "dates": DATES,
    "released": (
        "release", "release date", "released on", "date released", "published", "publish date",
        "publication date", "date published", "created_at", "createddate", "entry.date.time..et.",
    ),
    "embargo": (
        "embargo until", "embargoed until", "embargoed", "embargo time", "embargo date", "embargo et",
        "hold until",
    ),
    "embargo_hour": (),
    "timezone": ("tz",),
    **ORIGIN_COLUMNS,
    "rated_as": ("pollster_rating_name",),
    "tracking": ("tracker", "tracking poll", "is tracking"),
    "subpopulation": SUBPOPULATION,
    "question_id": ("question.iteration",),
    "sample_number": (),
}  # fmt: skip
CONTEST = {
    "cycle": (),
    "office_type": ("office",),
    "stage": ("election stage", "election type", "race type", "phase"),
    "ranked_choice_reallocated": (),
    "ranked_choice_round": (),
}

ASSUMED_POPULATION = "rv"

_NOT_A_POLL = re.compile(
    r"\b(averages?|avg|aggregat\w+|poll of polls|model( estimate)?$|forecast$|composite$"
    r"|trend ?(line|estimate)$|projection|prediction|exit polls?)\b"
    r"|^(\d{4} )?((the|final|actual|official|certified|general|presidential|election) )*"
    r"(results?|election( day)?|outcome|margin|tally|count|votes?|actual|totals?|mean|median|forecast)( \(?\d{4}\)?)?$",
    re.I,
)
_AGGREGATOR = re.compile(
    r"(270towin|realclearpoll?i(tics|ng)|rcp|fivethirtyeight|538|silverbulletin|votehub|ddhq|decisiondesk(hq)?"
    r"|racetothe(wh|whitehouse)|ballotpedia|fiftyplusone|splitticket)(com)?"
)
"""Some of these take polls of their own too, and those have a sample size."""
_DISTRICT_MARK = r"(?i)\((\d)(?:st|nd|rd) CD only\)"


def read_surveys(values: Values, cycle: Cycle) -> pd.DataFrame:
    """Return by line the columns that all kinds of poll have, but `population`, and the source's numbering."""
    pollster = values.text("pollster", required="pollster" in values.table.layout.required)
    averages = values.parse(
        "pollster", lambda name: bool(_NOT_A_POLL.search(name.replace("_", " "))), FLAG, ""
    )
    named = values.parse("pollster", lambda name: bool(_AGGREGATOR.fullmatch(squash(name))), FLAG, "")
    unsized = ~values.parse("sample_size", bool, FLAG, "")
    values.reject(averages | (named & unsized), "is an average or a result, not a poll", "pollster")
    remarks = values.parse("pollster", remark_on, TEXT, "")
    reject_labels(values, "the pollster's remark", remarks, (OFFICE, SUBSAMPLE))
    unit = read_units(values)
    end = values.dates("end_date", required=True)
    start = values.dates("start_date").fillna(end)
    # The Economist's 2012 file names the district in the pollster's column.
    if any(re.search(_DISTRICT_MARK, name) for name in pollster.unique().tolist()):
        district = unit + "-" + pollster.str.extract(_DISTRICT_MARK, expand=False)
        unit = unit.mask(district.isin(DISTRICTS), district)
        pollster = pollster.str.replace(rf"{_DISTRICT_MARK}$", "", regex=True).str.strip()
    rated_as = values.text("rated_as")
    surveys = pd.DataFrame(
        {
            # The id comes from the usual name, which every source has, and not from the name in the ratings.
            "poll_id": survey_ids(pollster, unit, start, end, cycle.election.office),
            "pollster": pollster,
            "rated_as": rated_as.where(rated_as != pollster, ""),
            "unit": unit,
            "start_date": start,
            "end_date": end,
            "released": values.dates("released").fillna(_usual_release(end, cycle)),
            "embargo_until": values.instants("embargo"),
            "sample_size": values.numbers("sample_size", low=MIN_SAMPLE_SIZE, high=MAX_SAMPLE_SIZE),
            "tracking": values.flags("tracking"),
            "question": values.text("question_id"),
            "sample_number": values.numbers("sample_number", low=1, high=99),
        }
    )
    values.reject(surveys["sample_number"] % 1 > 0, "is not a whole number", "sample_number")
    return surveys.join(read_origins(values, cycle))


def read_contest_surveys(values: Values, cycle: Cycle, populations: "pd.Series[str]") -> pd.DataFrame:
    """Read the surveys of an election poll file, and reject the rows of other years and offices."""
    for column, wanted, reason in (
        ("cycle", str(cycle.year), f"is not {cycle.year}"),
        ("office_type", "pres", "is not the presidency"),
    ):
        values.parse(column, partial(_mentions, wanted), FLAG, reason)
    later = values.flags("ranked_choice_reallocated") | (values.numbers("ranked_choice_round") > 1)
    values.reject(later, "a later round of a ranked-choice question", routine=True)
    surveys = read_surveys(values, cycle)
    if blank := surveys["poll_id"][(populations == "") & values.sound].nunique():
        polls, count = ("poll gives", "counts") if blank == 1 else ("polls give", "count")
        values.notes.append(f"{blank:,} {polls} no population, and {count} as registered voters")
    return surveys.assign(
        released=surveys["released"].mask(surveys["released"] < surveys["end_date"], surveys["end_date"]),
        population=populations.replace(["", "v"], ASSUMED_POPULATION),
    )


def read_stages(values: Values) -> "pd.Series[str]":
    """Return "general", "primary" or, where the file does not say, "" for each line."""

    def stage(text: str) -> str | None:
        if re.search(r"primar|caucus|nominat", text, re.I):
            return "primary"
        return "general" if _mentions("general", text) else None

    return values.parse("stage", stage, "str", "is not the general election or a primary")


def _usual_release(end: "pd.Series[pd.Timestamp]", cycle: Cycle) -> "pd.Series[pd.Timestamp]":
    """The day after fieldwork ends, or election day if that is sooner."""
    return (end + pd.Timedelta(days=1)).where(end < pd.Timestamp(cycle.election_day), end)


def _mentions(wanted: str, text: str) -> bool | None:
    return (wanted in squash(text) and "vice" not in text.lower()) or None
