"""What each poll says of each third candidate, under one name however it is spelled."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ballotcast.election.arrays import Floats
from ballotcast.election.cycles import ThirdCandidate
from ballotcast.inputs.corrections import Identities
from ballotcast.inputs.names import surname
from ballotcast.inputs.shares import read_shares
from ballotcast.models.third_candidates.constants import MOST_CANDIDATES
from ballotcast.snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class Polled:
    name: str
    facts: ThirdCandidate | None
    """The Cycle's entry, or None for a name that only the polls have."""
    shares: Floats
    """The percent in each row of `Snapshot.polls`. It is NaN where the poll did not offer the name."""


def named_in_polls(snapshot: Snapshot) -> list[Polled]:
    """Return the third candidates whom the polls that count name, those that the Cycle knows first."""
    identities = Identities(snapshot.corrections)
    key_of = identities.candidate
    facts = {key_of(each.name): each for each in snapshot.cycle.third_candidates_on(snapshot.as_of)}
    cells = [read_shares(cell) for cell in snapshot.polls["others"].tolist()]
    spellings = Counter(name for cell in cells for name in cell)
    keys = {name: key_of(name) for name in spellings}
    full_keys = {*facts, *(key for key in keys.values() if " " in key)}
    for name, key in keys.items():
        # A column such as "kennedy" has only a surname. It means the one candidate who bears it.
        bearers = [full for full in full_keys if key in (surname(full), surname(full).removesuffix("jr"))]
        bearers = [full for full in bearers if full in facts] or bearers
        keys[name] = bearers[0] if len(bearers) == 1 else key

    names = {
        keys[name]: name for name in sorted(spellings, key=lambda name: (" " in name, spellings[name], name))
    }
    names |= {key: each.name for each in identities.aliases if (key := key_of(each.name)) in names}
    offered = Counter(keys[name] for cell in cells for name in cell)
    eligible = sorted(names.keys() - set(map(key_of, snapshot.cycle.ineligible)))
    kept = sorted(eligible, key=lambda key: (key not in facts, -offered[key]))[:MOST_CANDIDATES]
    shares = {key: np.full(len(cells), np.nan) for key in kept}
    for row, cell in enumerate(cells):
        for name, share in cell.items():
            if keys[name] in shares:
                shares[keys[name]][row] = share
    return [
        Polled(facts[key].name if key in facts else names[key], facts.get(key), shares[key]) for key in kept
    ]
