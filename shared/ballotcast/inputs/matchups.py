"""Whom each poll asked about, and how much that matchup counts on a day."""

from collections import Counter
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from ballotcast.election.arrays import Floats, Ints
from ballotcast.election.cycles import Cycle
from ballotcast.election.parties import Party
from ballotcast.inputs.candidates import Field
from ballotcast.inputs.kinds import Nominations, PollRows
from ballotcast.inputs.names import GENERIC, surname
from ballotcast.inputs.surveys import day_numbers

GENERIC_NAMES: dict[Party, str] = {"dem": "Generic Democrat", "rep": "Generic Republican"}


@dataclass(frozen=True, eq=False)
class Side:
    """One party's candidates in a table of polls."""

    names: tuple[str, ...]
    """(c,) in alphabetical order."""
    chances: Floats
    """(c,) the weight of each one's polls, from 0 to 1."""
    candidate: Ints
    """(n,) each poll's place in `names`."""


def side_of(
    party: Party,
    polls: PollRows,
    cycle: Cycle,
    as_of: date,
    nominations: Nominations,
    field: Field,
) -> Side:
    cycle = cycle.known_on(as_of)
    codes, spellings = pd.factorize(_candidates(party, polls, cycle))
    nominees = [ticket.nominee for ticket in cycle.tickets if ticket.party == party]
    given = nominations[(nominations["party"] == party) & (nominations["released"] <= pd.Timestamp(as_of))]
    given = given.sort_values(["released", "candidate"])
    if field.out:
        given = given[~given["candidate"].map(field.is_out).astype(bool)]
    # The sitting president is meant by his or her surname, even beside a relative who has it too.
    president = [cycle.president] if party == cycle.incumbent_party and field.is_out(cycle.president) else []
    key_of = candidate_keys([*spellings, *given["candidate"]], [*president, *nominees], field)

    by_preference = sorted(key_of, key=lambda name: (len(name.split()) > 1, -len(name), name))
    name_of = {key_of[name]: name for name in by_preference}
    name_of |= {field.key(name): name for name in field.desk_names}
    name_of |= {key_of[name]: name for name in nominees} | {GENERIC: GENERIC_NAMES[party]}
    keys = sorted({key_of[name] for name in spellings}, key=name_of.__getitem__)
    if ticket := cycle.ticket(party, as_of):
        chances = [float(key == key_of[ticket.nominee]) for key in keys]
    else:
        running = [key for key in keys if not field.is_out(name_of[key])]
        stated = dict(zip(map(key_of.get, given["candidate"]), given["chance"] / 100, strict=True))
        chance_of = dict(zip(running, _open_race(running, stated), strict=True))
        chances = [chance_of.get(key, 0.0) for key in keys]
    place = {key: number for number, key in enumerate(keys)}
    places = np.array([place[key_of[name]] for name in spellings], dtype=np.int64)
    return Side(tuple(name_of[key] for key in keys), np.array(chances), places[codes])


def matchup_numbers(dem: Side, rep: Side) -> Ints:
    return dem.candidate * len(rep.names) + rep.candidate


def _candidates(party: Party, polls: PollRows, cycle: Cycle) -> np.ndarray:
    names = polls[f"{party}_candidate"].to_numpy(object)
    return np.where(names == "", nominees_at_end(party, polls, cycle), names)


def nominees_at_end(party: Party, polls: PollRows, cycle: Cycle) -> np.ndarray:
    """Say whom a plain poll means: the nominee when fieldwork ended, or the first nominee if it ended earlier."""
    tickets = sorted(
        (ticket for ticket in cycle.tickets if ticket.party == party), key=lambda ticket: ticket.since
    )
    since = np.array([ticket.since for ticket in tickets], "datetime64[D]").astype(np.int64)
    in_force = np.searchsorted(since, day_numbers(polls["end_date"]), side="right") - 1
    nominees = np.array([ticket.nominee for ticket in tickets] or [GENERIC_NAMES[party]], dtype=object)
    return nominees.take(np.maximum(in_force, 0))


def candidate_keys(names: list[str], nominees: list[str], field: Field) -> dict[str, str]:
    """Give each name its key. A bare surname means the nominee who has it, or else the only candidate who does."""
    key_of = {name: field.key(name) for name in [*names, *nominees]}
    full = {key for key in key_of.values() if key != surname(key)}
    holders = Counter(map(surname, full))
    meant = {surname(key): key for key in full if holders[surname(key)] == 1}
    meant |= {surname(key_of[name]): key_of[name] for name in nominees if key_of[name] in full}
    return {name: meant.get(key, key) for name, key in key_of.items()}


def _open_race(keys: list[str], given: dict[str | None, float]) -> list[float]:
    """Candidates without a stated chance share what is left. A generic candidate is whoever wins."""
    if not given:
        return [1.0] * len(keys)
    total = sum(given.values())
    unlisted = sum(key not in given and key != GENERIC for key in keys)
    spare = round(max(1 - total, 0), 9) / max(unlisted, 1)
    return [1.0 if key == GENERIC else given.get(key, spare) / max(total, 1) for key in keys]
