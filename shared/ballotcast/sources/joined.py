"""Columns that hold two things, as printed tables of polls have them: "Oct 1-3, 2020" and "800 LV"."""

from dataclasses import replace
from functools import cache

import pandas as pd

from ballotcast.sources.blanks import is_blank, is_empty
from ballotcast.sources.dates import has_clock, names_zone, over_new_year, read_span
from ballotcast.sources.mapping import MappingNeededError
from ballotcast.sources.reading import Rejection
from ballotcast.sources.table import Table

DATES = (
    "field dates", "fieldwork dates", "fieldwork", "poll dates", "dates administered", "date administered",
    "dates conducted", "date conducted", "survey dates", "date range", "field period", "fieldwork period",
    "polling period", "in the field", "poll date", "date", "period",
)  # fmt: skip
JOINED = {"dates": ("start_date", "end_date"), "sample_size": ("population",)}

_SIZE_AND_POPULATION = r"(?i)^(\d[\d,. ]{0,12}?|[-\u2013\u2014?*]*) ?\(?([a-z][a-z. ]{0,30})\)?$"
_ROUGHLY = r"(?i)^(?:n ?[=:]|[~\u2248>]|c\.|ca\.|approx\.?|about) ?|(?<=\d)\+| ?\(?(?:\u00b1|\+/-).*"


def split_joined(table: Table) -> Table:
    for heading in (heading for heading, role in (table.roles or {}).items() if role == "year"):
        years = table.unread.get(heading, pd.Series("", table.cells.index))
        dated = table.cells.filter(["dates", "start_date", "end_date", "released"])
        cells = {str(name): list(map(cache(with_year), days, years)) for name, days in dated.items()}
        if {"start_date", "end_date"} <= cells.keys():
            days = zip(dated["start_date"], cells["start_date"], cells["end_date"], strict=True)
            cells["start_date"] = [a if a == text else over_new_year(a, b)[0] for text, a, b in days]
        table = replace(table, cells=table.cells.assign(**cells).astype("str"))
    table = with_whole_times(table, "embargo", ["embargo", "embargo_hour"])
    return _split_sample(_split_dates(_with_ranges_found(table)))


def with_year(text: str, year: str) -> str:
    """Complete a day or a span that has no year."""
    return next(filter(read_span, (text, f"{text}, {year}", f"{text}/{year}", f"{text} {year}")), text)


def with_whole_times(table: Table, column: str, parts: list[str]) -> Table:
    """Join the columns that give a time's day, hour and `timezone`. A zone in the cell itself stands."""
    given = table.cells.filter([*parts, "timezone"])
    if set(given) <= {column} or set(given) == {"timezone"}:
        return table

    @cache
    def whole(day: str, hour: str, zone: str) -> str:
        text = hour if read_span(hour) else " ".join(cell for cell in (day, hour) if not is_empty(cell))
        if not text or is_empty(zone) or names_zone(text):
            return text
        return f"{text} {zone}" if has_clock(text) or column == "time" else f"{text} 00:00 {zone}"

    cells = given.reindex(columns=[*parts, "timezone"], fill_value="")
    times = pd.Series([whole(*row) for row in cells.to_numpy().tolist()], cells.index, "str")
    return replace(table, cells=table.cells.assign(**{column: times}))


def _with_ranges_found(table: Table) -> Table:
    """With no column for the first day, the one for the last may hold the whole range."""
    if "start_date" in table.cells or "end_date" not in table.cells:
        return table
    spans = filter(None, map(read_span, table.cells["end_date"].unique().tolist()))
    if all(first == last for first, last in spans):
        return table
    cells = table.cells.assign(dates=table.cells["end_date"]).drop(columns="end_date")
    return replace(table, cells=cells, headings={**table.headings, "dates": table.headings["end_date"]})


def _split_dates(table: Table) -> Table:
    cells = table.cells.drop(columns="dates", errors="ignore")
    if "dates" not in table.cells or "end_date" in cells or "start_date" in cells:
        return replace(table, cells=cells)
    texts, heading = table.cells["dates"], table.headings["dates"]
    spans = {text: span for text in texts.unique().tolist() if (span := read_span(text))}
    readable = texts.isin(list(spans))
    # A cycle holds four Octobers, and a poll put in the wrong one would weigh most of all.
    faults = (
        Rejection(line, f"{heading} {text[:60]!r} is not fieldwork with a year: write it like Oct 1-3, 2020")
        for line, text in zip(texts.index[~readable].tolist(), texts[~readable], strict=True)
    )
    days = {
        name: texts.map({text: span[side] for text, span in spans.items()}).astype("str")
        for side, name in enumerate(JOINED["dates"])
    }
    headings = {**table.headings, **dict.fromkeys(days, heading)}
    return replace(table, cells=cells.assign(**days), headings=headings).without(faults)


def _split_sample(table: Table) -> Table:
    cells = table.cells
    if "sample_size" not in cells or cells.empty:
        return table
    codes, distinct = cells["sample_size"].factorize()
    texts = pd.Series(distinct).str.replace(_ROUGHLY, "", regex=True)
    parts = texts.mask(texts.map(is_blank), "").str.extract(_SIZE_AND_POPULATION)
    needed = "population" in table.layout.required and table.roles is None
    if needed and "population" not in cells and parts[1].isna().all():
        raise MappingNeededError(
            "the header has no column for population, and no sample is written like 800 LV"
        )
    sizes, populations = parts[0].fillna(texts).array.take(codes), parts[1].fillna("").array.take(codes)
    if "population" in cells:
        populations = cells["population"].mask(cells["population"] == "", populations).array
    return replace(table, cells=cells.assign(sample_size=sizes, population=populations))
