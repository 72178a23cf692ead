"""What a poll's figures can be. Readers, amendments and the selection share these rules."""

from datetime import date

from ballotcast.election.cycles import Cycle
from ballotcast.election.offices import election_before

POPULATIONS = ("lv", "rv", "a")
"""Likely voters, registered voters and adults, the preferred first."""
MIN_SAMPLE_SIZE, MAX_SAMPLE_SIZE = 10, 5_000_000
MIN_TWO_PARTY_PERCENT = 20
MAX_TWO_PARTY_PERCENT = 101
MAX_TOTAL_PERCENT = 104
"""Several rounded shares can pass 100."""
MAX_FIELD_DAYS = 180


def fieldwork_window(cycle: Cycle) -> tuple[date, date]:
    return date(election_before(cycle.year), 11, 1), cycle.election_day
