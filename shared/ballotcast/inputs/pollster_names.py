"""A pollster's two names: the one that its source gave, which people see, and the one under which it is rated."""

from collections.abc import Mapping, Sequence

import pandas as pd
from msgspec.structs import replace

from ballotcast.election.arrays import Bools
from ballotcast.inputs.corrections import Alias, Correction, Grade, Identities
from ballotcast.inputs.kinds import TEXT, KindRows
from ballotcast.inputs.names import pollster_key

RatedNames = Mapping[str, Sequence[str]]
"""By a source's name for a pollster, casefolded: the other names under which its polls are rated."""


def rated_names(rows: KindRows) -> "pd.Series[str]":
    """Name each row's pollster as the ratings do. Polls with one key of this name are by one pollster."""
    if "rated_as" not in rows:
        return rows["pollster"]
    return rows["rated_as"].where(rows["rated_as"] != "", rows["pollster"])


def as_rated(rows: KindRows) -> KindRows:
    """Return polls with their pollsters' names in the ratings, and with no other."""
    return rows.assign(pollster=rated_names(rows), rated_as="")


def ratings_by_source_name(rows: KindRows) -> RatedNames:
    found: dict[str, list[str]] = {}
    for name, rated in sorted(set(zip(rows["pollster"].tolist(), rated_names(rows).tolist(), strict=True))):
        if pollster_key(name) != pollster_key(rated):
            found.setdefault(name.casefold(), []).append(rated)
    return found


def under_rated_names(corrections: Sequence[Correction], rated: RatedNames) -> list[Correction]:
    """Repeat each grade or alias that names a pollster as its source does, under the name by which it is rated."""
    found: list[Correction] = []
    for each in corrections:
        found.append(each)
        if isinstance(each, Grade):
            found += [replace(each, pollster=name) for name in rated.get(each.pollster.casefold(), ())]
        elif isinstance(each, Alias):
            links = [(name, each.name) for name in rated.get(each.spelling.casefold(), ())]
            links += [(each.name, name) for name in rated.get(each.name.casefold(), ())]
            for spelling, name in links:
                # Joining two names that are already one would take the place of an earlier alias.
                if (key := Identities(found).pollster)(spelling) != key(name):
                    found.append(Alias(spelling, name))
    return found


def identities_for(name: str, corrections: Sequence[Correction], rated: RatedNames) -> Identities:
    """Give the keys by which a name picks polls. A source's name picks none of the others that share its rating."""
    return Identities(corrections if name.casefold() in rated else under_rated_names(corrections, rated))


def taken_by(rows: KindRows, name: str, corrections: Sequence[Correction]) -> Bools:
    """(n,) whether each poll came under this name or is rated under it."""
    identities = identities_for(name, corrections, ratings_by_source_name(rows))
    return _have_key(rows["pollster"], name, identities) | _have_key(rated_names(rows), name, identities)


def _have_key(names: "pd.Series[str]", name: str, identities: Identities) -> Bools:
    key = identities.pollster(name)
    return names.isin([each for each in names.unique() if identities.pollster(each) == key]).to_numpy()


def shown_names(rows: KindRows, corrections: Sequence[Correction]) -> "pd.Series[str]":
    """Name each row's pollster as its source did, unless the desk has given that very name an alias."""
    identities = Identities(corrections)
    if not identities.aliases:
        return rows["pollster"]
    name_of = {pollster_key(alias.name): alias.name for alias in identities.aliases}
    aliased = {pollster_key(alias.spelling) for alias in identities.aliases}
    names = [
        name_of.get(identities.pollster(own), own) if pollster_key(own) in aliased else own
        for own in rows["pollster"].tolist()
    ]
    return pd.Series(names, rows.index, TEXT)
