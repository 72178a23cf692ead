"""Candidates' names in headings and in a matchup's description."""

import re

import pandas as pd

from ballotcast.election.cycles import Cycle
from ballotcast.inputs.names import could_mean
from ballotcast.sources.header import squash, words_of
from ballotcast.sources.mapping import MappingNeededError
from ballotcast.sources.meaning.labels import MEASURES, is_descriptive, is_notes, word_set
from ballotcast.sources.meaning.places import place_reader
from ballotcast.sources.meaning.vocabulary import SUBSAMPLE
from ballotcast.sources.numbers import number_readings
from ballotcast.sources.parties import name_and_party, party_named
from ballotcast.sources.polls.nobody import nobody_role
from ballotcast.sources.table import Table

_SHARE_WORDS = re.compile(r"(?i)^(?:pct|rawpoll)[ _]|[ _](?:pct|percent|share|vote|support)$|\(?%\)?")
_ORDINARY_WORDS = word_set(
    """
    actual age amount approval approve area average avg block calls candidate candidates cd cell cellphone cells city
    code completes cost count county date day days delta design disapprove district duration edge ev fav favorable
    field file flag form gap group internet issue item key label landline leaners length level line list live mail
    max mean median min minutes month name new no nominee num number online order page panel party pct percent period
    phone points poll polls pop primary prob pts question questions race rate ratio region remainder response rest
    result results round sample sd se seat series set share shift size sms stage stars state sum text tier time total
    trend type unfav unfavorable unit unknown upper value version vote voters votes wave web week win year
    """
)
_ORDINARY_ENDING = re.compile(
    r".{3,}(tions?|sions?|ity|ments?|ness|[ae]ncy|acy|ship|[dr]ence|able|ive|ics|ous)"
)


def heading_name(heading: str) -> tuple[str, str]:
    """Return the name and the party's mark in the heading of a column of shares."""
    name, party = name_and_party(_SHARE_WORDS.sub("", heading).strip())
    name = name.replace("_", " ")
    return name.title() if name.islower() else name, party


def could_be_candidate(heading: str) -> bool:
    """Say whether a heading could be a person's name, and is not a known measure or an answer such as "Unsure"."""
    name = heading_name(heading)[0]
    words = set(words_of(name))
    personal = heading.istitle() and words - MEASURES - _ORDINARY_WORDS
    measure = squash(name) in MEASURES or (words & MEASURES and not personal)
    known = measure or is_notes(heading) or nobody_role(name) or nobody_role(heading)
    return any(map(str.isalpha, name)) and not (known or party_named(name) or "+" in heading)


def reads_as_a_name(heading: str) -> bool:
    """Say whether nothing casts doubt on a heading as a person's name. Doubt only ever asks for a mapping."""
    name = re.sub(r"^Candidate (?=[A-Z]\w*$)", "A ", heading_name(heading)[0])
    words = words_of(name)
    ordinary = any(w in _ORDINARY_WORDS or w.isdigit() or _ORDINARY_ENDING.fullmatch(w) for w in words)
    phrase = len(words) > 5 or (name[:1].isupper() and name.split()[-1].islower())
    return could_be_candidate(heading) and not (
        ordinary or phrase or is_descriptive(heading) or SUBSAMPLE.is_unwanted(name)
    )


def holds_shares(cells: "pd.Series[str]") -> bool:
    """Say whether any of a column's cells could be a percentage, or a formula for one that failed."""
    texts = cells.unique().tolist()
    readings = (number for text in texts for number in number_readings(text.lstrip("<")).values())
    return any(0 <= number <= 100 for number in readings) or any(text.startswith("#") for text in texts)


def share_columns(table: Table) -> list[str]:
    """List the further columns that could hold a candidate's shares. Under a mapping there are none."""
    return [
        heading
        for heading, _, cells in (table.further() if table.roles is None else ())
        if could_be_candidate(heading) and not place_reader(heading) and holds_shares(cells)
    ]


def not_known(heading: str) -> MappingNeededError:
    return MappingNeededError(
        f"the column {heading[:60]!r} is not known, and may or may not be a candidate's"
    )


def known_name(name: str, people: list[str]) -> str | None:
    """Return the one of these people whom a full name or a surname means."""
    return next((person for person in people if could_mean(name, person)), None)


def third_candidate(cycle: Cycle, name: str) -> str | None:
    """Return the cycle's spelling of a third candidate's full name or surname."""
    return known_name(name, [candidate.name for candidate in cycle.third_candidates])
