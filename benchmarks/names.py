"""Near misses of candidates' names: false alarms in the archive, made-up slips that are caught, and speed."""

import string
import time

import numpy as np
import pandas as pd

from ballotcast.election.cycles import built_in_cycle
from ballotcast.inputs.casts import EVERY_NAME, Mentions, with_unvouched
from ballotcast.inputs.holdings import Holdings
from ballotcast.inputs.kinds import POLLS, PRIMARIES, Kind, PollRows
from ballotcast.inputs.ledger import Ledger
from ballotcast.inputs.name_intake import take_names_in
from ballotcast.inputs.roster import Roster
from ballotcast.inputs.shares import write_shares
from ballotcast.sources.archive.files import Archive
from ballotcast.sources.archive.tables import cycle_tables
from benchmarks.measuring import show

SLIPS_OF_EACH_NAME = 20


def slip(name: str, rng: np.random.Generator) -> str:
    """Add, drop, change or swap a character anywhere in a name."""
    at, letter = int(rng.integers(len(name) - 1)), str(rng.choice(list(string.ascii_lowercase)))
    head, (this, following), tail = name[:at], name[at : at + 2], name[at + 2 :]
    slips = (this + letter + following, this, this + letter, following + this)
    return head + slips[rng.integers(len(slips))] + tail


def score(kind: Kind[PollRows], year: int) -> tuple[int, list[str], int, list[str]]:
    """Give the names, the false alarms of a first import, the slips that make another candidate, and those missed."""
    cycle, rng = built_in_cycle(year), np.random.default_rng(0)
    rows = kind.among(cycle_tables(Archive.from_environment(), year, (kind.name,)))
    first = Roster(cycle, Mentions.of(kind, with_unvouched(rows, EVERY_NAME)))
    alarms = sorted({each.text for each in first.waiting.values() if each.likely})
    stored = Mentions.of(kind, rows)
    known = Roster(cycle, stored)
    slips = {slip(name, rng): name for name in known.spellings for _ in range(SLIPS_OF_EACH_NAME)}
    slips = {typed: name for typed, name in slips.items() if not known.knows(typed)}
    missed = []
    for typed, name in slips.items():
        added = Mentions()
        added.rows[(typed,), EVERY_NAME] = 1
        new = Roster(cycle, stored + added).waiting.get(typed)
        if not new or known.key(new.likely) != known.key(name):
            missed.append(typed)
    return len(set(map(known.key, known.spellings))), alarms, len(slips), missed


def seconds_to_screen(rows: int, names: int) -> float:
    """Time the screening of a file of primary polls, in which each row has ten of many made-up names."""
    rng = np.random.default_rng(0)
    letters = rng.choice(list(string.ascii_lowercase), (names, 2, 7))
    people = [" ".join("".join(word).title() for word in name) for name in letters]
    cells = [
        write_shares({people[each]: 9 for each in cast}) for cast in rng.integers(names, size=(rows, 10))
    ]
    sent = PRIMARIES.type(pd.DataFrame({"poll_id": "", "shares": cells}))  # type: ignore[arg-type]
    holdings, start = Holdings(built_in_cycle(2028), Ledger.of({})), time.process_time()
    take_names_in({PRIMARIES: sent}, holdings, from_feed=False)
    return time.process_time() - start


def main() -> None:
    for kind, year in ((PRIMARIES, 2020), (POLLS, 2020), (POLLS, 2024)):
        names, alarms, slips, missed = score(kind, year)
        show(f"{kind.name} of {year}: false alarms", f"{len(alarms)} of {names} names {'; '.join(alarms)}")
        show("made-up slips matched to their names", f"{slips - len(missed):,} of {slips:,}")
    show("100,000 rows with 5,000 names", f"{seconds_to_screen(100_000, 5000):.1f} s")
