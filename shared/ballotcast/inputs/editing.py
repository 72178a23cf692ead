"""The desk's changes to a Cycle's dated facts. Each is refused if it is impossible."""

from collections.abc import Mapping
from datetime import date

from msgspec.structs import replace

from ballotcast.election.cycles import PARTIES, Convention, Cycle, ThirdCandidate, Ticket
from ballotcast.errors import InputError, NotFoundError
from ballotcast.inputs.names import could_mean


def with_nominee(cycle: Cycle, ticket: Ticket) -> Cycle:
    _refuse_late(cycle, ticket.since)
    return cycle if cycle.ticket(ticket.party, ticket.since) == ticket else cycle.with_ticket(ticket)


def with_convention(cycle: Cycle, convention: Convention) -> Cycle:
    """Set a convention's dates in place of any that were announced on the same day or later."""
    if convention.start.year != cycle.year or convention.end > cycle.election_day:
        raise InputError(f"a convention is held in {cycle.year}, before the election on {cycle.election_day}")
    _refuse_late(cycle, convention.since)
    kept = (
        each for each in cycle.conventions if each.party != convention.party or each.since < convention.since
    )
    return replace(cycle, conventions=(*kept, convention))


def with_third_candidate(cycle: Cycle, name: str, since: date, changes: Mapping[str, object]) -> Cycle:
    """Add a third candidate, or change some of `ThirdCandidate`'s fields from a day.

    A change also reaches the candidate's later entries, wherever they only repeated the old value.
    """
    _refuse_late(cycle, since)
    name = _known_name(cycle, name.strip())
    entries = sorted(
        (each for each in cycle.third_candidates if each.name == name), key=lambda each: each.since
    )
    if not entries:
        tickets = filter(None, (cycle.ticket(party, since) for party in PARTIES))
        if any(could_mean(name, ticket.nominee) for ticket in tickets):
            raise InputError(
                f"{name} is a nominee, so pause publishing, and name the next nominee",
                hint="use `ballotcast cycles nominee`",
            )
        if changes.keys() == {"on_ballot", "off_ballot"}:  # a misspelt name must not become a new candidate
            raise NotFoundError(
                f"{cycle.year} has no third candidate {name!r} yet",
                hint="use `ballotcast candidates add` first",
            )
        if changes.get("withdrawn"):
            raise NotFoundError(
                f"{cycle.year} has no third candidate {name!r}, and a contender in a primary is struck out instead",
                hint="use `ballotcast candidates strike`",
            )
    earlier = [each for each in entries if each.since <= since]
    before = earlier[-1] if earlier else ThirdCandidate(name, since, home=entries[0].home if entries else "")
    if changes.get("withdrawn") and not earlier:
        raise InputError(
            f"{name} entered the race only on {entries[0].since}: check the day of the withdrawal"
        )

    def carried(entry: ThirdCandidate) -> ThirdCandidate:
        same = {field for field in changes if getattr(entry, field) == getattr(before, field)}
        if not same >= {"on_ballot", "off_ballot"}:  # the two lists are one fact
            same -= {"on_ballot", "off_ballot"}
        return replace(entry, **{field: changes[field] for field in same})

    kept = (
        carried(each) if each.name == name and each.since > since else each
        for each in cycle.third_candidates
        if (each.name, each.since) != (name, since)
    )
    every = (*kept, replace(before, since=since, **changes))
    return replace(cycle, third_candidates=tuple(sorted(every, key=lambda each: (each.since, each.name))))


def _known_name(cycle: Cycle, name: str) -> str:
    meant = sorted({each.name for each in cycle.third_candidates if could_mean(name, each.name)})
    if len(meant) > 1 and name not in meant:
        raise InputError(f"{name!r} could be {' or '.join(meant)}: give the full name")
    return meant[0] if len(meant) == 1 else name


def _refuse_late(cycle: Cycle, since: date) -> None:
    if since > cycle.election_day:
        raise InputError(f"{since} is after the election, {cycle.election_day}")
