"""Plain polls from before a nomination, which are generic unless the desk says that they were about the nominee."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date

import pandas as pd
from msgspec.structs import replace

from ballotcast.election.cycles import Cycle
from ballotcast.election.parties import Party
from ballotcast.inputs.corrections import Attribute, Correction
from ballotcast.inputs.kinds import PollRows, Polls
from ballotcast.inputs.matchups import GENERIC_NAMES


def attributions_in_force(
    corrections: Iterable[Correction], cycle: Cycle, day: date = date.max
) -> list[Attribute]:
    """An attribution holds from its nominee's first day, and ends if that ticket is taken back."""
    nominees = {(each.party, each.nominee) for each in cycle.tickets if each.since <= day}
    return [
        each
        for each in corrections
        if isinstance(each, Attribute) and (each.party, each.candidate) in nominees
    ]


def known_on(corrections: Sequence[Correction], cycle: Cycle, day: date) -> tuple[Correction, ...]:
    """Leave out each attribution that does not hold yet, since it names a nominee whom that day does not know."""
    held = attributions_in_force(corrections, cycle, day)
    return tuple(each for each in corrections if not isinstance(each, Attribute) or each in held)


def plain_polls(party: Party, revisions: Polls, attributions: Iterable[Attribute]) -> Polls:
    """Keep the rows that are generic only because they were stored with no name while the party had no nominee."""
    settled = {poll_id for each in attributions if each.party == party for poll_id in each.poll_ids}
    plain = revisions["poll_id"][revisions[f"plain_{party}"] & revisions[f"open_{party}"]]
    generic = revisions[f"{party}_candidate"] == GENERIC_NAMES[party]
    return revisions[generic & revisions["poll_id"].isin(set(plain.tolist()) - settled)]


def only_about(corrections: Iterable[Correction], polls: pd.DataFrame) -> Iterator[Correction]:
    """Leave out of each attribution the ids of polls that are not among these, as an embargoed one is not."""
    for each in corrections:
        if not isinstance(each, Attribute):
            yield each
        elif ids := set(polls["poll_id"].tolist()).intersection(each.poll_ids):
            yield replace(each, poll_ids=tuple(sorted(ids)))


def apply_attributions(polls: PollRows, attributions: Iterable[Attribute]) -> PollRows:
    for each in attributions:
        names = polls[column := f"{each.party}_candidate"]
        theirs = polls["poll_id"].isin(each.poll_ids) & (names == GENERIC_NAMES[each.party])
        polls = polls.assign(**{column: names.mask(theirs, each.candidate)})
    return polls
