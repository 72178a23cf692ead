"""Columns that several kinds of file share."""

from collections.abc import Callable
from datetime import date

import pandas as pd

from ballotcast.election.cycles import Cycle
from ballotcast.election.offices import Office
from ballotcast.election.states import NATION
from ballotcast.errors import InputError
from ballotcast.sources.meaning.places import read_units
from ballotcast.sources.values import Values

STATE = (
    "unit", "state_name", "state_po", "state_code", "state_abbr", "state_abbrev", "state_postal", "postal", "location",
    "geography", "jurisdiction", "abbr", "abb", "code", "place", "area", "region",
)  # fmt: skip
RELEASED = (
    "release_date", "release", "date_released", "published", "publication_date", "date_published", "created_at",
)  # fmt: skip
DATED = (*RELEASED, "as_of", "as_of_date", "date", "updated", "last_updated", "rating_date", "date_rated")
"""For kinds whose only date is their release."""
YEAR = ("election_year", "election", "cycle")


def release_dates(values: Values, otherwise: date | None = None) -> pd.Series:
    """Return each row's own release date, or else the one given for the file, or else `otherwise`.

    Today is never assumed: the same file would then bring new facts each day that it was imported.
    """
    default = values.options.released or otherwise
    if default is None and "released" not in values.table.cells:
        raise InputError(
            "the file does not say when it was published: add a released column, or give the day of release",
            field="released",
            hint="use --released",
        )
    days = values.dates("released", required=default is None)
    return days.fillna(pd.Timestamp(default)) if default else days


def one_spelling(names: "pd.Series[str]", key: Callable[[str], str]) -> "pd.Series[str]":
    """Give names with one key the same spelling, so that two rows about one name are seen to share their key."""
    return names.groupby(names.map(key)).transform("max")


def contests(values: Values) -> pd.Series:
    """Read the `state` column, for kinds that have no national figure."""
    units = read_units(values, required=True)
    values.reject(units == NATION, "is the nation: only states and districts are used", "state", routine=True)
    return units


def election_years(values: Values, cycle: Cycle) -> pd.Series:
    """Read the `year` column. A rejected row takes the cycle's year, so that dates can be made from every row."""
    years = values.numbers("year", required=True, low=1900, high=cycle.year)
    values.reject(
        years % Office.PRESIDENT.years_apart != 0, "is not the year of a presidential election", "year"
    )
    return years.where(values.sound, cycle.year).astype(int)
