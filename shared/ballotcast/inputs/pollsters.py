"""Who took each poll, and how that pollster was rated on a day."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from ballotcast.election.arrays import Floats, Ints
from ballotcast.inputs.corrections import Correction, Exclude, Grade, Identities
from ballotcast.inputs.kinds import POLL_KINDS, RATINGS, KindRows, PollRows, Ratings, Tables
from ballotcast.inputs.names import pollster_key
from ballotcast.inputs.pollster_names import (
    RatedNames,
    identities_for,
    rated_names,
    ratings_by_source_name,
    under_rated_names,
)

UNGRADED_SCORE = 54.0
"""A provisional B/C, which is FiveThirtyEight's usual grade for a pollster with almost no record."""


@dataclass(frozen=True, eq=False)
class Pollsters:
    keys: tuple[str, ...]
    """(p,) in alphabetical order."""
    names: tuple[str, ...]
    """(p,) the name that an alias gives, or else the commonest spelling in the ratings' terms. Readers never get it."""
    pollster: Ints
    """(n,) each poll's place in `keys`."""
    rated: RatedNames


def pollsters_of(polls: PollRows, identities: Identities) -> Pollsters:
    rated = ratings_by_source_name(polls)
    identities = Identities(under_rated_names(identities.aliases, rated))
    codes, spellings = rated_names(polls).factorize(sort=True)
    written = list(map(str, spellings.tolist()))
    key_of = list(map(identities.pollster, written))
    commonest_last = np.argsort(-np.bincount(codes), kind="stable")[::-1]
    name_of = {key_of[place]: written[place] for place in commonest_last}
    keys = sorted(name_of)
    name_of |= {pollster_key(alias.name): alias.name for alias in identities.aliases}
    place_of = {key: place for place, key in enumerate(keys)}
    places = np.array([place_of[key] for key in key_of], dtype=np.int64)
    return Pollsters(tuple(keys), tuple(name_of[key] for key in keys), places[codes], rated)


def scores_and_biases(
    pollsters: Pollsters, ratings: Ratings, as_of: date, corrections: Sequence[Correction]
) -> tuple[Floats, Floats]:
    """(p,) each: the desk's grade, or else the latest published. A rating with no bias keeps the last one."""
    corrections = under_rated_names(corrections, pollsters.rated)
    identities = Identities(corrections)
    published = ratings[ratings["released"] <= pd.Timestamp(as_of)].sort_values(["released", "pollster"])
    names = published["pollster"].tolist()
    keys = list(map(identities.pollster, names))
    # A spelling that the desk has aliased takes its new name's rating, where both have one.
    own_last = np.argsort(
        [key == pollster_key(name) for key, name in zip(keys, names, strict=True)], kind="stable"
    )
    grades = [correction for correction in corrections if isinstance(correction, Grade)]

    def latest(column: str, default: float) -> Floats:
        values = published[column].to_numpy()
        known = {keys[row]: values[row] for row in own_last[~np.isnan(values[own_last])]}
        for grade in grades:
            if (value := getattr(grade, column)) is not None:
                known[identities.pollster(grade.pollster)] = value
        return np.array([known.get(key, default) for key in pollsters.keys], dtype=float)

    return latest("score", UNGRADED_SCORE), latest("bias", 0.0)


@dataclass(frozen=True)
class KnownPollster:
    name: str
    polls: int
    score: float
    bias: float
    excluded: bool
    source_names: tuple[str, ...] = ()
    """The names under which its polls came."""


def known_pollsters(tables: Tables, as_of: date, corrections: Sequence[Correction]) -> list[KnownPollster]:
    """List every pollster that has a poll or a rating, the most active first."""
    identities, ratings = Identities(corrections), RATINGS.among(tables)
    surveys = pd.concat(
        [kind.among(tables)[["pollster", "rated_as", "poll_id"]] for kind in POLL_KINDS]
    ).drop_duplicates("poll_id")
    names = pd.concat(
        [surveys, ratings[["pollster"]].drop_duplicates().assign(rated_as="")], ignore_index=True
    )
    pollsters = pollsters_of(PollRows(KindRows(names)), identities)
    counts = np.bincount(pollsters.pollster[: len(surveys)], minlength=len(pollsters.keys))
    source_names: defaultdict[str, set[str]] = defaultdict(set)
    for place, name in zip(pollsters.pollster.tolist(), surveys["pollster"].tolist(), strict=False):
        source_names[pollsters.keys[place]].add(name)
    named = [each.pollster for each in corrections if isinstance(each, Exclude) and not each.sponsored_only]
    excluded = {identities_for(name, corrections, pollsters.rated).pollster(name) for name in named}
    gone = set(map(identities.pollster, named))
    excluded |= {key for key, own in source_names.items() if gone.issuperset(map(identities.pollster, own))}
    known = [
        KnownPollster(
            name, int(count), float(score), float(bias), key in excluded, tuple(sorted(source_names[key]))
        )
        for key, name, count, score, bias in zip(
            pollsters.keys,
            pollsters.names,
            counts,
            *scores_and_biases(pollsters, ratings, as_of, corrections),
            strict=True,
        )
        if name
    ]
    return sorted(known, key=lambda each: (-each.polls, each.name))
