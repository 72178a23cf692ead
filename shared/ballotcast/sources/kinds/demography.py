"""Demography, with a column for each measure (wide) or a row for each (long)."""

import re
from dataclasses import dataclass

import pandas as pd

from ballotcast.election.cycles import Cycle
from ballotcast.errors import InputError
from ballotcast.inputs.kinds import DEMOGRAPHY, NUMBER, TEXT
from ballotcast.sources.blanks import is_blank
from ballotcast.sources.header import Layout, squash
from ballotcast.sources.keys import reading_of
from ballotcast.sources.kinds.columns import DATED, STATE, contests, release_dates
from ballotcast.sources.meaning.further_columns import judged_values
from ballotcast.sources.meaning.vocabulary import GROUP, NOT_MEASURED
from ballotcast.sources.numbers import is_under_one
from ballotcast.sources.reading import Reading, ReadOptions
from ballotcast.sources.table import read_table
from ballotcast.sources.values import Values


@dataclass(frozen=True)
class Measure:
    low: float
    high: float
    spellings: tuple[str, ...]


def _percent(*names: str) -> Measure:
    forms = ("{}", "{}_pct", "pct_{}", "{}_percent", "percent_{}", "{}_share")
    return Measure(0, 100, tuple(form.format(name) for name in names for form in forms))


PERCENTS = {
    "census_white": _percent("census_white"),
    "white": _percent("white", "non_hispanic_white"),
    "black": _percent("black"),
    "hispanic": _percent("hispanic", "latino"),
    "college": _percent("college", "bachelors"),
    "evangelical": _percent("evangelical", "white_evangelical"),
    "high_income": _percent("high_income"),
}
MEASURES = PERCENTS | {
    "population": Measure(10_000, 100_000_000, ("pop", "total_population", "total_pop")),
    "density": Measure(0.1, 1_000_000, ("population_density", "pop_density")),
    "latitude": Measure(15, 72, ("lat",)),
    "longitude": Measure(-180, -65, ("lon", "long", "lng")),
}
OLDEST_YEARS = 20
UNITS_TO_TELL_FRACTIONS = 10
"""A few states are under 1% Black, but no ten are under 1% on any measure."""

_WHEN = {"released": DATED, "year": ("census year", "data year", "vintage")}
LONG = Layout(
    "long demography",
    required={"state": STATE, "measure": ("variable", "indicator"), "value": ()},
    optional=_WHEN,
)
WIDE = Layout(
    "wide demography",
    required={"state": STATE},
    optional=_WHEN | {name: measure.spellings for name, measure in MEASURES.items()},
)
_MEASURE_SPELT = {
    squash(spelling): name for name, measure in MEASURES.items() for spelling in (name, *measure.spellings)
}


def read_demography(content: bytes, cycle: Cycle, options: ReadOptions) -> Reading:
    """Demography changes slowly, so figures without a date count from the cycle's first day."""
    values = judged_values(read_table(content, options.mapping, LONG, WIDE), options, (GROUP, NOT_MEASURED))
    places = pd.DataFrame(
        {"unit": contests(values), "released": release_dates(values, cycle.election.first_day)}
    )
    figures = _long(values) if values.table.layout is LONG else _wide(values)
    figures = _in_percent(figures[values.sound], values)
    rows = figures.melt(var_name="measure", ignore_index=False).dropna().join(places)
    return reading_of(values, DEMOGRAPHY, _of_the_latest_year(values, rows, cycle))


def _of_the_latest_year(values: Values, rows: pd.DataFrame, cycle: Cycle) -> pd.DataFrame:
    """Where a file gives several years of one figure, keep the last. A year far from the cycle is rejected."""
    years = values.parse("year", _last_year, NUMBER, "is not a year")
    values.reject(years > cycle.year, "is after the election", "year")
    values.reject(
        years < cycle.year - OLDEST_YEARS, f"is over {OLDEST_YEARS} years before the election", "year"
    )
    rows = values.sound_rows(rows).join(years.rename("year"))
    latest = rows[~(rows["year"] < rows.groupby(list(DEMOGRAPHY.key))["year"].transform("max"))]
    values.reject_lines(rows.index.difference(latest.index), "gives way to a later year", routine=True)
    return latest


def _last_year(text: str) -> int | None:
    return max(map(int, re.findall(r"(?<!\d)\d{4}(?!\d)", text)), default=None)


def _wide(values: Values) -> pd.DataFrame:
    """(lines, measures)"""
    present = {name: measure for name, measure in MEASURES.items() if name in values.table.cells}
    if not present:
        raise InputError(f"no column is a known measure: name at least one of {', '.join(MEASURES)}")
    figures = pd.DataFrame(
        {
            name: values.numbers(name, low=m.low, high=m.high, skip=_is_no_figure)
            for name, m in present.items()
        }
    )
    values.reject(figures.isna().all(axis=1), "has no figure")
    return figures


def _is_no_figure(text: str) -> bool:
    """A cell of "<1%" gives no figure to store, but the row's other measures stand."""
    return is_blank(text) or is_under_one(text)


def _long(values: Values) -> pd.DataFrame:
    """(lines, measures), with one figure on each line."""
    fault = f"is unknown: use one of {', '.join(MEASURES)}"
    names = values.parse("measure", lambda text: _MEASURE_SPELT.get(squash(text)), TEXT, fault, required=True)
    numbers = values.numbers("value", required=True)
    for name, measure in MEASURES.items():
        impossible = (names == name) & ~numbers.between(measure.low, measure.high)
        values.reject(
            impossible, f"is impossible: {name} is from {measure.low:,} to {measure.high:,}", "value"
        )
    return pd.DataFrame({name: numbers.where(names == name) for name in MEASURES})


def _in_percent(figures: pd.DataFrame, values: Values) -> pd.DataFrame:
    """Measures are judged one by one, because a file is often put together from several sources."""
    cells = values.table.cells.loc[figures.index]
    largest = figures.filter(items=list(PERCENTS)).max()
    for name in largest.index[largest <= 1]:
        written = cells[name if name in cells else "value"][figures[name].notna()]
        if written.str.contains("%").any():
            continue
        if len(written) >= UNITS_TO_TELL_FRACTIONS:
            values.notes.append(f"{name} is in fractions, and was multiplied by 100")
            figures = figures.assign(**{name: (100 * figures[name]).round(10)})
        elif largest.max() <= 1 or name not in ("black", "hispanic"):
            raise InputError(
                f"line {written.index[0]}: {name} {written.iloc[0]!r} could be a fraction or a percent: "
                "write it in percent, with a % sign if it is under 1"
            )
    return figures
