"""What the regressions need to know about who ran, for any election from 1972."""

from dataclasses import dataclass
from datetime import date
from functools import cache
from importlib.resources import files

import msgspec

from ballotcast.election.cycles import Cycle, built_in_cycles
from ballotcast.election.offices import Office, election_before
from ballotcast.election.parties import PARTIES
from ballotcast.fitted.past import Past


@dataclass(frozen=True)
class Contest:
    incumbent_sign: int
    """+1 when Democrats hold the presidency."""
    president_running: bool | None
    """None until the president's party has a nominee."""
    homes: tuple[str, ...]
    """The Democrat's home state and the Republican's, "" where there is no nominee yet."""
    running_mate_homes: tuple[str, ...]


def contest_on(cycle: Cycle, day: date) -> Contest:
    tickets = [cycle.ticket(party, day) for party in PARTIES]
    return Contest(
        cycle.incumbent_sign,
        cycle.president_is_running(day) if cycle.ticket(cycle.incumbent_party, day) else None,
        tuple(ticket.home if ticket else "" for ticket in tickets),
        tuple(ticket.running_mate_home if ticket else "" for ticket in tickets),
    )


@cache
def past_contests() -> dict[int, Contest]:
    facts = msgspec.toml.decode(files(__package__).joinpath("earlier_elections.toml").read_bytes())
    earlier = {int(year): msgspec.convert(contest, Contest) for year, contest in facts.items()}
    return earlier | {year: contest_on(each, each.election_day) for year, each in built_in_cycles().items()}


def training_years(past: Past, first: int) -> range:
    """The elections from `first` to the last that a fit may learn from."""
    return Office.PRESIDENT.years(first, max(past.cycles, default=election_before(past.year)))
