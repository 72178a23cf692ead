"""Whom a row's plain `dem` and `rep` shares belong to, where its other cells say."""

import re
from collections.abc import Callable

import pandas as pd

from ballotcast.election.cycles import Cycle
from ballotcast.election.parties import Party
from ballotcast.inputs.kinds import TEXT
from ballotcast.inputs.names import candidate_key, surname
from ballotcast.sources.header import squash
from ballotcast.sources.meaning.further_columns import reject_labels, reject_other_years
from ballotcast.sources.meaning.labels import is_descriptive, texts_in
from ballotcast.sources.meaning.places import reject_other_places
from ballotcast.sources.meaning.vocabulary import GENERAL_ELECTION, OFFICE, RACE
from ballotcast.sources.parties import bracketed_marks, name_and_party, party_named
from ballotcast.sources.values import Values

MAX_MATCHUP_LENGTH = 120

_VERSUS = re.compile(r" (?:vs?\.?|versus|against) ", re.I)
_SEPARATORS = (
    _VERSUS,
    *(
        re.compile(rf"(?:{mark})(?![^()]*\))")
        for mark in ("/", r" [-\u2013] |(?<=\))-", " & | and |,|_", "[-\u2013]")
    ),
)
"""In order of preference, since a hyphen can also be part of a name."""


def judge_matchups(values: Values, units: "pd.Series[str]", cycle: Cycle) -> None:
    """Reject the rows whose `matchup` is another office's, year's or place's, or is neither a pairing nor the race."""
    if "matchup" in values.table.cells:
        heading, cells = values.table.headings["matchup"], values.table.cells["matchup"]
        reject_labels(values, heading, cells, (OFFICE, GENERAL_ELECTION))
        reject_other_years(values, heading, "matchup", cells, cycle.year)
        reject_other_places(values, units, heading, cells)
        paired = [text for text in texts_in(cells) if _in_matchup(cycle, "dem", text) != ""]
        reject_labels(values, heading, cells[~cells.isin(paired)], (), [RACE])


def named_in_cells(values: Values, cycle: Cycle, party: Party) -> "pd.Series[str]":
    """Return the party's candidate from its own column, or else from a cell that spells out a matchup, or else ""."""
    column = f"{party}_candidate"
    marks = values.parse(
        column, lambda name: name_and_party(name)[1] if bracketed_marks(name) else "", TEXT, ""
    )
    values.reject(~marks.isin(["", party]), "is marked as another party's candidate", column)
    named = values.text(column)
    named = named.mask(marks != "", named[marks != ""].str.replace(r" ?\([^()]*\)", "", regex=True))
    columns: list[tuple[str, pd.Series[str], Callable[[str], bool]]]
    columns = [(values.table.headings.get("matchup", ""), values.text("matchup"), bool)]
    columns += [
        (each, cells, _has_names) for each, role, cells in values.table.further() if not is_descriptive(role)
    ]
    for heading, cells, is_matchup in columns:
        found = {text: _in_matchup(cycle, party, text) for text in filter(is_matchup, texts_in(cells))}
        unclear = (named == "") & cells.isin([text for text in found if found[text] is None])
        fault = " does not show each one's party: write it like Name (D) vs. Name (R)"
        values.reject_lines(
            cells.index[unclear], f"{heading[:60]} " + cells[unclear].str[:60].map(repr).astype("str") + fault
        )
        if any(found.values()):
            named = named.mask(named == "", cells.map(found).fillna(""))
    return named


def _in_matchup(cycle: Cycle, party: Party, matchup: str) -> str | None:
    """Return the party's candidate in "Trump vs. Sanders" or "Name (D) / Name (R)".

    Either may come first, so one must have a mark or be a nominee. The answer is None if neither does, and ""
    if the text names no matchup.
    """
    if len(matchup) > MAX_MATCHUP_LENGTH:
        return ""
    pairing = " ".join(matchup.rpartition(":")[2].split())
    versus = _VERSUS.search(pairing)
    separator = next((mark for mark in _SEPARATORS if mark.search(pairing)), _VERSUS)
    party_of = {surname(candidate_key(ticket.nominee)): ticket.party for ticket in cycle.tickets}
    names, parties = [], []
    for part in re.split(separator, pairing):
        plain = " ".join(re.sub(r"\([^()]*\)", "", part).split())
        generic = party_named(squash(plain).removeprefix("generic"))
        name, mark = (plain, "") if generic or not plain else name_and_party(plain)
        marks = [*(each for each, _ in bracketed_marks(part)), mark]
        names.append(name)
        parties.append(marks[0] or generic or party_of.get(surname(candidate_key(name))))
    if len(names) < 2 or not (versus or any(parties)):
        return ""
    if party in parties:
        return names[parties.index(party)]
    other = "rep" if party == "dem" else "dem"
    return names[parties.index(None)] if other in parties and None in parties else None


def _has_names(text: str) -> bool:
    sides = _VERSUS.split(text.rpartition(":")[2].strip())
    return len(sides) > 1 and all(side[:1].isupper() for side in sides)
