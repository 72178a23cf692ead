"""What the counts say of turnout, by which the states weigh in the popular vote."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ballotcast.election.counts import Count
from ballotcast.simulation.outlook import Outlook

_HALF_TRUSTED = 10
"""The percent counted at which a count's own total weighs as much as the last election's."""


def turnout_given_counts(outlook: Outlook, latest: Mapping[str, Count]) -> Outlook:
    """Move each unit's voters toward the total that its count implies, and grow the rest as those have grown."""
    electorate = outlook.electorate
    growth, trust = np.zeros((2, len(electorate.voters)))
    # A part's count comes after its whole's, and replaces it.
    for code in sorted(latest, key=lambda code: code in electorate.whole_of):
        if (count := latest[code]).votes and count.percent_in:
            members = electorate.averaging[electorate.index[code]] > 0
            growth[members] = np.log(100 * count.votes / count.percent_in / electorate.voters[members].sum())
            trust[members] = count.percent_in**2 / (count.percent_in**2 + _HALF_TRUSTED**2)
    if not trust.any():
        return outlook
    common = np.average(growth, weights=trust)
    voters = electorate.voters * np.exp(common + trust * (growth - common))
    return replace(outlook, electorate=replace(electorate, voters=voters))
