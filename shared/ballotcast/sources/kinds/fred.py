"""FRED's download of one or more series, and ALFRED's, which has their vintages as columns or as rows."""

import re

import pandas as pd

from ballotcast.election.states import NATION, STATES
from ballotcast.errors import InputError
from ballotcast.inputs.kinds import DAY
from ballotcast.sources.dates import read_date
from ballotcast.sources.values import Values

NATIONAL_IDS = {
    "GDPC1": "gdp",
    "PAYEMS": "payrolls",
    "DSPIC96": "income",
    "INDPRO": "production",
    "CPIAUCSL": "prices",
    "UMCSENT": "sentiment",
    "UNRATE": "unemployment",
    "SP500": "stocks",
}
FRED_IDS = (
    {fred_id: (series, NATION) for fred_id, series in NATIONAL_IDS.items()}
    | {f"{state}UR": ("unemployment", state) for state in STATES}
    | {f"{state}STHPI": ("house_prices", state) for state in STATES}
)
FRED_RANGES = {"prices": (1, 10_000), "payrolls": (10_000, 1_000_000)}
"""In FRED's own units. They tell the decimals in 259.127 from the thousands in 152,045."""

_HEADING = re.compile(r"(?P<id>[A-Z\d]+)(?:(?:_| \(?(?:AS OF |VINTAGE:? )?)(?P<rest>[^()]+)\)?)?")


def series_column(heading: str) -> str | None:
    """Name the column under a heading that starts with one of FRED's ids."""
    found = _HEADING.fullmatch(heading.upper())
    return "series" if found and found["id"] in FRED_IDS else None


def fred_figures(values: Values) -> pd.DataFrame:
    """Return a row for each figure on each line: its `series`, `unit`, `value` and any `vintage` in its heading."""
    columns = []
    for column in values.table.family("series"):
        heading = values.table.headings[column]
        fred_id, rest = next(_HEADING.finditer(heading.upper())).groups()
        vintage = read_date(rest, False) if rest and rest[:4].isdigit() and len(rest) > 5 else None
        if rest and not vintage:
            raise InputError(
                f"{heading[:60]!r} is a transformed series: download it from FRED in its own units"
            )
        series, unit = FRED_IDS[fred_id]
        figures = values.numbers(column, False, *FRED_RANGES.get(series, ())).dropna()
        columns.append(pd.DataFrame({"value": figures}).assign(series=series, unit=unit, vintage=vintage))
    if not columns:
        raise InputError(
            f"no column is one of FRED's {', '.join(NATIONAL_IDS)} or a state's, such as PAUR and PASTHPI: "
            "download one of those, or name the columns series, period and value"
        )
    rows = pd.concat(columns).astype({"vintage": DAY})
    values.reject(pd.Series(~values.lines.isin(rows.index)), "has no figure", routine=True)
    return rows
