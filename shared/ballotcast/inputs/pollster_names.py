"""A pollster's two names: the one that its source gave, which people see, and the one under which it is rated."""

from collections.abc import Mapping, Sequence

import msgspec
import numpy as np
import pandas as pd

from ballotcast.election.arrays import Bools
from ballotcast.inputs.corrections import Alias, Correction, Exclude, Grade, Identities
from ballotcast.inputs.kinds import TEXT, KindRows
from ballotcast.inputs.names import pollster_key

RatedNames = Mapping[str, Sequence[str]]
"""By a source's name for a pollster, casefolded: the other names under which its polls are rated."""


def rated_names(rows: KindRows) -> "pd.Series[str]":
    """Name each row's pollster as the ratings do. Polls with one key of this name are by one pollster."""
    if "rated_as" not in rows:
        return rows["pollster"]
    return rows["rated_as"].where(rows["rated_as"] != "", rows["pollster"])


def ratings_by_source_name(rows: KindRows) -> RatedNames:
    found: dict[str, list[str]] = {}
    for name, rated in sorted(set(zip(rows["pollster"].tolist(), rated_names(rows).tolist(), strict=True))):
        if pollster_key(name) != pollster_key(rated):
            found.setdefault(name.casefold(), []).append(rated)
    return found


def under_rated_names(corrections: Sequence[Correction], rated: RatedNames) -> list[Correction]:
    """Repeat each correction that names a pollster as its source does, under the name by which it is rated."""
    found = []
    for each in corrections:
        found.append(each)
        if isinstance(each, Alias | Exclude | Grade):
            field = "spelling" if isinstance(each, Alias) else "pollster"
            names = rated.get(getattr(each, field).casefold(), ())
            found += [msgspec.structs.replace(each, **{field: name}) for name in names]
    return found


def taken_by(rows: KindRows, name: str, corrections: Sequence[Correction]) -> Bools:
    """(n,) whether each poll is by the pollster of whom this is either name."""
    rated = ratings_by_source_name(rows)
    key = Identities(under_rated_names(corrections, rated)).pollster
    meant = set(map(key, [name, *rated.get(name.casefold(), ())]))
    return np.array([key(each) in meant for each in rated_names(rows).tolist()], dtype=bool)


def shown_names(rows: KindRows, corrections: Sequence[Correction]) -> "pd.Series[str]":
    """Name each row's pollster as its source did, unless the desk has given it another name with an alias."""
    identities = Identities(under_rated_names(corrections, ratings_by_source_name(rows)))
    if not identities.aliases:
        return rows["pollster"]
    name_of = {pollster_key(alias.name): alias.name for alias in identities.aliases}
    aliased = {pollster_key(alias.spelling) for alias in identities.aliases}
    names = [
        name_of.get(identities.pollster(rated), own) if pollster_key(rated) in aliased else own
        for own, rated in zip(rows["pollster"].tolist(), rated_names(rows).tolist(), strict=True)
    ]
    return pd.Series(names, rows.index, TEXT)
