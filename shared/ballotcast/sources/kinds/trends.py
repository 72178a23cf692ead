"""Search interest by state: a Google Trends export for one term, or a plain table of several."""

import re
from datetime import date, timedelta
from itertools import islice

import pandas as pd

from ballotcast.election.cycles import Cycle
from ballotcast.election.offices import Office, election_before
from ballotcast.election.units import find_unit
from ballotcast.errors import InputError
from ballotcast.inputs.kinds import NUMBER, TRENDS
from ballotcast.sources.dates import read_date
from ballotcast.sources.header import Layout
from ballotcast.sources.keys import reading_of
from ballotcast.sources.kinds.columns import DATED, STATE, YEAR, contests, election_years, release_dates
from ballotcast.sources.meaning.further_columns import judged_values
from ballotcast.sources.numbers import UNDER_ONE, number_readings
from ballotcast.sources.reading import Reading, ReadOptions
from ballotcast.sources.releases import election_day
from ballotcast.sources.sheets import open_sheets
from ballotcast.sources.table import read_table
from ballotcast.sources.values import Values

PLAIN = Layout(
    "plain trends",
    required={"year": YEAR, "term": ("keyword", "query"), "state": STATE, "interest": ("hits", "value")},
    optional={"released": DATED},
    advice=" (or download Google Trends' interest by subregion, in English)",
)


def _term_column(heading: str) -> str | None:
    return heading if _HEADING.fullmatch(heading) else None


EXPORT = Layout("Google Trends", required={"state": ("region", "subregion")}, recognise=_term_column)
MOST_UNKNOWN_SHARE = 0.1
"""More unknown places than this show an export of another country, or in another language."""

_HEADING = re.compile(r"(?P<term>.+):\s*\((?P<days>[^()]+)\)")
_AMERICAN_DATE = re.compile(r"[1-9]\d?/[1-9]\d?/\d\d")
_LANGUAGES = {
    "Spanish": "categor\u00eda:|(sub)?regi\u00f3n",
    "French": "cat\u00e9gorie ?:|(sous-)?r\u00e9gion",
    "German": "kategorie:|unterregion",
    "Italian": "categoria: tutte|(sotto)?regione",
    "Portuguese": "categoria: todas|(sub-)?regi\u00e3o",
    "Dutch": "categorie:|(sub)?regio",
    "Polish": "kategoria:",
}
"""How an export's title or first heading begins in each language."""


def read_trends(content: bytes, cycle: Cycle, options: ReadOptions) -> Reading:
    if not options.mapping:
        _check_language(content)
    values = judged_values(read_table(content, options.mapping, PLAIN, EXPORT), options, ())
    rows = _plain(values, cycle) if values.table.layout is PLAIN else _export(values, cycle)
    return reading_of(values, TRENDS, rows)


def _check_language(content: bytes) -> None:
    """An export names the states, and writes its dates, in the language of the account that made it."""
    for sheet in open_sheets(content):
        starts = [cells[0].strip() for _, cells in islice(sheet.rows(), 3) if cells]
        for start in starts:
            named = (
                name for name, words in _LANGUAGES.items() if re.match(rf"({words})(?![^\W])", start, re.I)
            )
            foreign = re.match(r"[^\x00-\u024f]+ ?[:\uff1a]", start)
            if language := next(named, "another language" if foreign else ""):
                raise InputError(
                    f"this export is in {language}, whose state names and dates are not read: "
                    "download it again with the language set to English (add hl=en-US to the address)"
                )
        if sheet.separator:
            return


def _plain(values: Values, cycle: Cycle) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "year": election_years(values, cycle),
            "term": values.text("term", required=True).map(_term),
            "unit": contests(values),
            "interest": _interest(values, "interest"),
            "released": release_dates(values),
        }
    )


def _export(values: Values, cycle: Cycle) -> pd.DataFrame:
    headings = [found for column in values.table.headings if (found := _HEADING.fullmatch(column))]
    if not headings:
        raise InputError(
            "no column is headed like 'fox news: (8/1/20 - 10/31/20)': download Google Trends' "
            "interest by subregion, or name the columns year, term, state and interest"
        )
    heading = headings[0]
    if len(headings) > 1 or values.table.cells[heading[0]].str.contains("%").any():
        raise InputError(
            "this export compares terms, so it gives each term's share of a state's searches for them all, "
            "which cannot be compared across states: export each term alone"
        )
    last_day = _last_day(heading["days"], values.options.day_first)
    year = Office.PRESIDENT.election_from(last_day.year)
    if year not in (election_before(cycle.year), cycle.year):
        values.notes.append(f"these searches belong to the {year} cycle, which {cycle.year} does not use")
    released = last_day if last_day == election_day(year) else last_day + timedelta(days=1)
    rows = pd.DataFrame({"unit": contests(values), "interest": _interest(values, heading[0])})
    unknown = [name for name in values.table.cells["state"].tolist() if not find_unit(name)]
    if len(unknown) > MOST_UNKNOWN_SHARE * len(rows):
        raise InputError(
            f"{unknown[0][:60]!r} is not a state: export the states of the United States, "
            "with the language set to English"
        )
    for title in values.table.titles:
        if re.match(r"(?i)category: (?!all categories)", title):
            values.notes.append(f"the export counts only some of the searches ({title[:60]})")
    return rows.assign(year=year, term=_term(heading["term"]), released=pd.Timestamp(released))


def _term(text: str) -> str:
    return " ".join(text.lower().split()).strip('"').removeprefix("the ")


def _interest(values: Values, column: str) -> pd.Series:
    """A blank is a state with too few searches to measure, which is not the same as no interest."""

    def read(text: str) -> float | None:
        if text.replace(" ", "") == "<1":
            return UNDER_ONE
        return min((number for number in number_readings(text).values() if 0 <= number <= 100), default=None)

    interest = values.parse(column, read, NUMBER, "is not a number from 0 to 100")
    values.reject(interest.isna(), "too few searches for a figure", routine=True)
    return interest


def _last_day(days: str, day_first: bool | None) -> date:
    """Google writes a calendar year as 2016, and other ranges in the style of the account's language."""
    if re.fullmatch(r"20\d\d", days):
        return date(int(days), 12, 31)
    start, _, end = (part.strip() for part in days.replace("\u2013", "-").partition(" - "))
    orders = (False, True) if day_first is None else (day_first,)
    ranges = ((read_date(start, order), read_date(end, order)) for order in orders)
    ends = [last for first, last in ranges if first and last and first <= last]
    if not ends:
        raise InputError(f"cannot read the export's dates ({days[:60]}): export a custom time range")
    if len(set(ends)) > 1 and not _AMERICAN_DATE.fullmatch(end):
        raise InputError(
            f"the export's dates ({days[:60]}) do not show whether the day or the month comes first: "
            "say which",
            field="day_first",
            hint="give --day-first or --month-first",
        )
    return ends[0]
