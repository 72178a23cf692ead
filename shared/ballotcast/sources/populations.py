"""Whom a poll asked. Every kind of poll leaves out subsamples, though a primary poll asks one party's voters."""

import re

import pandas as pd

from ballotcast.inputs.kinds import TEXT
from ballotcast.sources.header import squash, words_of
from ballotcast.sources.parties import party_named
from ballotcast.sources.values import Values

SUBPOPULATION = ("subsample", "subgroup")

POPULATION_OF = {
    spelling: code
    for code, spellings in {
        "lv": ("lv", "lvs", "likely", "likelyvoter", "likelyvoters"),
        "rv": ("rv", "rvs", "registered", "registeredvoter", "registeredvoters"),
        "v": ("v", "voters"),
        "a": (
            "a",
            "adult",
            "adults",
            "all",
            "alladults",
            "usadults",
            "everyone",
            "generalpublic",
            "generalpopulation",
        ),
    }.items()
    for spelling in spellings
}
WHOLE_SAMPLE = frozenset(
    (
        *POPULATION_OF.keys() - {"a", "v"}, "total", "overall", "topline", "toplines", "full", "whole",
        "fullsample", "totalsample", "wholesample", "allpolls", "allvoters", "allrespondents", "allages",
        "alllikelyvoters", "allregisteredvoters", "allamericans", "americans", "none",
    )
)  # fmt: skip
_PRIMARY_WORDS = frozenset(("primary", "caucus", "caucusgoers", "goers", "and", "leaners", "leaning"))


def read_populations(values: Values, primary: "pd.Series[bool] | bool" = False) -> "pd.Series[str]":
    """Return lv, rv, a, v for unspecified voters, or blank, and reject the lines that are subsamples."""
    populations = values.parse(
        "population", lambda text: _population(text)[0], TEXT, "is unknown: use lv, rv or a"
    )
    for column, read in (("subpopulation", _part), ("population", lambda text: _population(text)[1])):
        parts = values.parse(column, read, TEXT, "")
        values.reject((parts != "") & ~((parts == "party") & primary), "is a subsample", column, routine=True)
    return populations


def _part(text: str) -> str:
    """Return "" for the whole sample, "party" for one party's voters, and "other" for any other part."""
    if squash(text) in WHOLE_SAMPLE:
        return ""
    words = [word for word in words_of(text) if word not in WHOLE_SAMPLE]
    if words:
        return "party" if all(word in _PRIMARY_WORDS or party_named(word) for word in words) else "other"
    return "" if squash(text) else "other"


def _population(text: str) -> tuple[str | None, str]:
    """Return the population's code, or None if it is unknown, and the `_part` of it that the text names."""
    if squash(text) in POPULATION_OF:
        return POPULATION_OF[squash(text)], ""
    whole, *part = re.split(r"[-\u2013:(,]", text, maxsplit=1)
    if part and squash(whole) in POPULATION_OF:
        return POPULATION_OF[squash(whole)], _part(part[0])
    if _part(text) == "party":
        return next((POPULATION_OF[word] for word in words_of(text) if word in POPULATION_OF), "v"), "party"
    return None, ""
