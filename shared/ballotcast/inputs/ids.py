"""The ids of polls and rows, which are the same whatever file they came in."""

import hashlib
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from ballotcast.election.offices import Office
from ballotcast.inputs.names import pollster_key

ID_LENGTH = 12


def survey_ids(
    pollsters: "pd.Series[str]",
    units: "pd.Series[str]",
    starts: "pd.Series[pd.Timestamp]",
    ends: "pd.Series[pd.Timestamp]",
    office: Office = Office.PRESIDENT,
) -> "pd.Series[str]":
    """Hash each poll's pollster, unit and dates. Figures are left out, so a corrected poll keeps its id.

    One survey may ask about several offices, so the office is hashed too. The presidency's is not, which keeps the
    ids that are already stored.
    """
    places = [f"{office.stored}|{unit}" for unit in units.tolist()] if office.stored else units.tolist()
    days = (each.to_numpy("datetime64[D]").astype(np.int64).tolist() for each in (starts, ends))
    return pd.Series(list(map(_survey_id, pollsters.tolist(), places, *days)), pollsters.index, "str")


@lru_cache(maxsize=32_768)
def _survey_id(pollster: str, place: str, start: int, end: int) -> str:
    return hashlib.sha256(f"{pollster_key(pollster)}|{place}|{start}|{end}".encode()).hexdigest()[:ID_LENGTH]


def text_ids(*columns: "pd.Series[Any]") -> list[str]:
    """Hash each row's cells. The hash depends on their values alone, and on no library's release."""
    cells = (
        (each.to_numpy("datetime64[s]").astype(np.int64) if each.dtype.kind == "M" else each).tolist()
        for each in columns
    )
    return [
        hashlib.sha256("|".join(map(str, row)).encode()).hexdigest()[:ID_LENGTH]
        for row in zip(*cells, strict=True)
    ]
