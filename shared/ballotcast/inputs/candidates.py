"""Who is out of the race on a day: people who cannot be elected, and those whom the desk has struck out."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date

from ballotcast.election.cycles import Cycle, ThirdCandidate
from ballotcast.election.parties import PARTIES
from ballotcast.inputs.corrections import Correction, Identities, Strike
from ballotcast.inputs.names import surname


@dataclass(frozen=True, eq=False)
class Field:
    key: Callable[[str], str]
    """Gives one key for all of a candidate's spellings, with the desk's aliases."""
    out: dict[str, str]
    """Why each candidate is out, by key."""
    desk_names: tuple[str, ...] = ()
    """The names to which the desk's aliases lead."""

    def why_out(self, name: str) -> str:
        """Say why a candidate is out, or return "" for one who is not. A struck surname covers all who bear it."""
        key = self.key(name)
        reason = self.out.get(key) or self.out.get(f"* {surname(key)}")
        return f"{name} {reason}" if reason else ""

    def is_out(self, name: str) -> bool:
        return bool(self.why_out(name))

    def by_name(self, candidates: Iterable[ThirdCandidate]) -> dict[str, ThirdCandidate]:
        """Index candidates by key and by surname, since a file's column is often headed by that alone."""
        keyed = {self.key(each.name): each for each in candidates}
        return {surname(key): each for key, each in keyed.items()} | keyed


def field_on(day: date, cycle: Cycle, corrections: Sequence[Correction]) -> Field:
    """Find who is out on a day. A nominee can stand whatever the Cycle says, which allows a trial of anyone."""
    identities = Identities(corrections)
    key = identities.candidate
    tickets = filter(None, (cycle.ticket(party, day) for party in PARTIES))
    barred = set(map(key, cycle.ineligible)) - {key(ticket.nominee) for ticket in tickets}
    if key(cycle.president) in barred:  # the sitting president is often polled by surname
        barred.add(surname(key(cycle.president)))
    out = dict.fromkeys(barred, "cannot be elected")
    for strike in corrections:
        if isinstance(strike, Strike) and (strike.since or day) <= day:
            struck = key(strike.candidate)
            names = [f"* {struck}"] if struck == surname(struck) else [struck, surname(struck)]
            out |= dict.fromkeys(names, "is struck out by the desk")
    return Field(key, out, tuple(each.name for each in identities.aliases))
