"""Near misses in polls that are used once and never stored, so that nobody can be asked about them."""

from collections.abc import Collection, Iterable, Sequence

from ballotcast.election.cycles import Cycle
from ballotcast.inputs.casts import EVERY_NAME, NAMING_KINDS, Mentions, with_unvouched
from ballotcast.inputs.corrections import Correction
from ballotcast.inputs.kinds import Kind, KindRows
from ballotcast.inputs.name_waits import MINOR_PERCENT, name_waits, without_minor_names
from ballotcast.inputs.roster import NewName, Roster

_NAMED = 10


def without_near_misses(
    kind: Kind,
    rows: KindRows,
    cycle: Cycle,
    corrections: Sequence[Correction] = (),
    confirmed: Collection[str] = (),
) -> tuple[KindRows, list[NewName]]:
    """Leave out what would wait for its name if an editor imported these rows, and give those names."""
    if kind not in NAMING_KINDS:
        return rows, []
    roster = Roster(cycle, Mentions.of(kind, with_unvouched(rows, EVERY_NAME)), corrections, confirmed)
    settled = set(map(roster.key, confirmed))

    def is_slip(new: NewName) -> bool:
        """A confirmed person may be the rarer of two alike, and the desk's polls that have the other are not here."""
        mine, theirs = roster.key(new.name), roster.key(new.likely)
        return bool(new.likely) and not (theirs in settled and 0 < roster.rows[theirs] <= roster.rows[mine])

    near = {name: new for name, new in roster.waiting.items() if is_slip(new)}
    waits = name_waits(kind, rows, near)
    gone = rows.index[[row for row, wait in waits.items() if wait.whole]]
    kept = without_minor_names(kind, rows, waits).drop(gone).reset_index(drop=True)
    return kept, sorted(set(near.values()), key=lambda new: new.name)


def left_out_notes(names: Iterable[NewName]) -> list[str]:
    """Say what was done about near misses."""
    notes = [
        f"{each.text}, so the name is left out, with any poll in which it has {MINOR_PERCENT}% or more"
        for each in names
    ]
    more = len(notes) - _NAMED
    return notes[:_NAMED] + [f"{more:,} more names are left out in the same way"] * (more > 0)
