"""A cycle's inputs as they stand, for the desk and for readers."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import cached_property
from typing import Any, TypeVar

import msgspec
import pandas as pd

from ballotcast.election.calendar import campaign_day, cutoff_of
from ballotcast.election.cycles import Cycle
from ballotcast.inputs.amendments import for_revisions
from ballotcast.inputs.attributions import only_about
from ballotcast.inputs.casts import NAMING_KINDS, UNVOUCHED, Mentions
from ballotcast.inputs.corrected import retractions_of_copies
from ballotcast.inputs.corrections import (
    Accept,
    Amend,
    AmendPart,
    AmendRow,
    Confirm,
    Correction,
    Embargo,
    Retract,
    RetractRow,
    RowCorrection,
    confirmed_names,
)
from ballotcast.inputs.doubt_verdicts import Verdicts, judge_doubts, pinned
from ballotcast.inputs.doubts import DOUBTS
from ballotcast.inputs.embargoes import with_copies_covered
from ballotcast.inputs.kinds import (
    KINDS,
    POLL_KINDS,
    POLLS,
    Kind,
    PollRows,
    Tables,
    poll_kind_named,
    table_time,
)
from ballotcast.inputs.ledger import Ledger, Revisions
from ballotcast.inputs.name_waits import NameWait, name_waits, without_minor_names, without_names
from ballotcast.inputs.revisions import latest
from ballotcast.inputs.roster import NewName, Roster

Made = TypeVar("Made")


@dataclass(frozen=True, eq=False)
class Holdings:
    cycle: Cycle
    ledger: Ledger
    corrections: tuple[Correction, ...] = ()
    row_corrections: tuple[RowCorrection, ...] = ()
    _made: dict[tuple[Any, ...], Any] = field(default_factory=dict, init=False)

    def remembered(
        self, name: Hashable, kind: Kind, cutoff: datetime | None, make: Callable[[], Made]
    ) -> Made:
        """Make a table of one kind only once for each set of its embargoes that are still to lift at the cutoff."""
        waiting = int((self.revisions(kind)["embargo_until"] > table_time(cutoff)).sum()) if cutoff else 0
        place = (kind.name, name, bool(waiting))
        made: tuple[int, Made] | None = self._made.get(place)
        if made is None or made[0] != waiting:
            self._made[place] = made = (waiting, make())
        return made[1]

    def inherit(self, earlier: "Holdings") -> None:
        """Keep what earlier holdings had made of each kind that nothing since can have changed."""
        ledger, before = self.ledger, earlier.ledger
        same_polls = ledger.revisions[POLLS.name] is before.revisions[POLLS.name]
        same_names = same_polls and self.confirmed == earlier.confirmed
        for (name, *rest), made in list(earlier._made.items()):
            kind = KINDS[name]
            same_rows = ledger.revisions[name] is before.revisions[name] and ledger.undone == before.undone
            same_rules = self.cycle == earlier.cycle and self._of(kind) == earlier._of(kind)
            # General-election polls also depend on the ratings and the nominations.
            if (
                same_rows
                and same_rules
                and kind is not POLLS
                and (kind not in POLL_KINDS or self.corrections == earlier.corrections)
                and (kind not in NAMING_KINDS or same_names)
            ):
                self._made[name, *rest] = made

    def revisions(self, kind: Kind) -> Revisions:
        """Return a kind's revisions as their sources gave them, under the desk's embargoes."""

        def make() -> Revisions:
            embargoes = [each for each in self._of(kind) if isinstance(each, Embargo)]
            rows = _embargoed(kind, self.ledger.standing(kind), embargoes)
            return _without_overtaken(kind, rows) if kind in POLL_KINDS else rows

        return self.remembered("revisions", kind, None, make)

    def retracted(self, kind: Kind) -> set[str]:
        """Return the ids of the retracted rows of a kind that is not a poll."""
        return {each.row_id for each in self._of(kind) if isinstance(each, RetractRow)}

    def amended(self, kind: Kind, rows: Revisions) -> Revisions:
        """Lay the desk's figures over rows of a kind that is not a poll."""
        amendments = [each for each in self._of(kind) if isinstance(each, AmendRow)]
        ids = pd.Series(kind.row_ids(rows) if amendments else "", rows.index, object)
        for each in amendments:
            theirs = ids == each.row_id
            rows = rows.assign(
                **{name: rows[name].mask(theirs, value) for name, value in each.figures.items()}
            )
        return rows

    def in_force(self, kind: Kind, cutoff: datetime | None = None) -> Revisions:
        """Return each row's last revision that is not retracted.

        Given a cutoff, it is the last that a Run may use: neither under embargo then, nor waiting for an editor.
        It then lacks any minor candidate whose name waits.
        """
        if not cutoff:
            return latest(kind, self._covered(kind))
        rows, waits = latest(kind, self._not_waiting(kind, cutoff), cutoff), self.name_waits(kind)
        serials = enumerate(rows["serial"].tolist() if waits else ())
        return without_minor_names(kind, rows, {row: waits[each] for row, each in serials if each in waits})

    def unquestioned(self, kind: Kind, now: datetime) -> Revisions:
        """Return each row's last revision that does not wait for an editor, even if it is under embargo."""
        return latest(kind, self._not_waiting(kind, now))

    def verdicts(self, kind: Kind, cutoff: datetime) -> Verdicts:
        """Say which of a kind's doubted revisions wait. Only a poll that is public by the cutoff can release one."""

        if kind not in POLL_KINDS:
            return Verdicts({}, {})
        return self.remembered(
            "verdicts of doubts", kind, cutoff, lambda: self._judge(poll_kind_named(kind.name), cutoff)
        )

    @property
    def confirmed(self) -> tuple[str, ...]:
        return confirmed_names(self.row_corrections)

    @cached_property
    def mentions(self) -> Mentions:
        return sum((Mentions.of(kind, self.ledger.standing(kind)) for kind in NAMING_KINDS), Mentions())

    @cached_property
    def roster(self) -> Roster:
        return self.roster_of(self.mentions)

    def roster_of(self, mentions: Mentions) -> Roster:
        return Roster(self.cycle, mentions, self.corrections, self.confirmed)

    @cached_property
    def waiting_names(self) -> Mapping[str, NewName]:
        """The names that no editor has confirmed, by their spellings. It is quick if no row could have any."""
        marked = any((self.ledger.revisions[kind.name][UNVOUCHED] != "").any() for kind in NAMING_KINDS)
        return self.roster.waiting if marked else {}

    def name_waits(self, kind: Kind) -> Mapping[int, NameWait]:
        """Find, by their serials, the revisions that have a name which waits."""

        def make() -> dict[int, NameWait]:
            rows = self.revisions(kind)
            serials = rows["serial"].tolist()
            return {serials[row]: wait for row, wait in name_waits(kind, rows, self.waiting_names).items()}

        return self.remembered("name waits", kind, None, make) if kind in NAMING_KINDS else {}

    def tables(self, cutoff: datetime | None = None) -> Tables:
        """Return every kind's table. With no cutoff it has the embargoed and waiting rows, which only the desk sees."""

        def table(kind: Kind) -> Revisions:
            return self.remembered(
                ("table", bool(cutoff)), kind, cutoff, lambda: self.amended(kind, self.in_force(kind, cutoff))
            )

        return {name: table(kind) for name, kind in KINDS.items()}

    def for_readers(self, as_of: date, now: datetime) -> tuple[Tables, list[Correction]]:
        """Return the tables and corrections with no trace of an embargoed or waiting row, not even its corrections."""
        cutoff = cutoff_of(as_of, now)
        tables = self.tables(cutoff)
        return tables, self.corrections_beside(tables, cutoff)

    def corrections_beside(self, tables: Tables, cutoff: datetime) -> list[Correction]:
        """Return the corrections that go with the tables of a cutoff."""
        kept = [
            self._without_waiting_names(self._kept_to_its_version(each, tables, cutoff))
            if isinstance(each, Amend)
            else each
            for each in only_about(self._for_revisions(tables), tables[POLLS.name])
            if not isinstance(each, Amend | Retract) or (tables[each.kind]["poll_id"] == each.poll_id).any()
        ]
        for name in sorted({each.kind for each in self.corrections if isinstance(each, Amend | Retract)}):
            kind = poll_kind_named(name)
            rows = kind.among(tables)
            shown = rows[rows["released"] <= pd.Timestamp(campaign_day(cutoff))]
            kept += retractions_of_copies(kind, shown, kind.among(self.tables()), self.corrections)
        return kept

    def _without_waiting_names(self, amend: Amend) -> Amend:
        if not (amend.shares and self.waiting_names):
            return amend
        return msgspec.structs.replace(amend, shares=without_names(amend.shares, self.waiting_names))

    def _for_revisions(self, tables: Tables) -> list[Correction]:
        parts = (each for each in self.row_corrections if isinstance(each, AmendPart) and each.kind in tables)
        return for_revisions(self.corrections, parts, tables)

    def _kept_to_its_version(self, amend: Amend, tables: Tables, cutoff: datetime) -> Amend:
        """The amendment of a waiting version must not land on the version that counts in its place."""
        kind = poll_kind_named(amend.kind)
        if amend.row_id or not (self.verdicts(kind, cutoff).waiting or self.name_waits(kind)):
            return amend
        meant, taken = (pinned(kind, kind.type(each[kind.name]), amend) for each in (self.tables(), tables))
        return amend if meant == taken else meant

    def _judge(self, kind: Kind[PollRows], cutoff: datetime) -> Verdicts:
        serials = [serial for each in self._of(kind) if isinstance(each, Accept) for serial in each.revisions]
        every, rows = self.ledger.revisions[kind.name], self._covered(kind)
        accepted = every[every["serial"].isin(serials)]

        def under_amendments_of(revisions: Revisions) -> Verdicts:
            corrections = self._for_revisions({kind.name: latest(kind, revisions)})
            return judge_doubts(kind, rows, accepted, self.cycle, corrections, cutoff)

        found = under_amendments_of(rows[~(rows["embargo_until"] > table_time(cutoff))])
        # A poll that was amended while partly under embargo has other amendments for each revision.
        split = {each.amend.poll_id for each in self._of(kind) if isinstance(each, AmendPart)}
        for serial in rows["serial"][rows["poll_id"].isin(split) & (rows[DOUBTS] != "")].tolist():
            found = found.with_verdict_on(serial, under_amendments_of(rows[rows["serial"] <= serial]))
        return found

    def _covered(self, kind: Kind) -> Revisions:
        rows = self.remembered(
            "covered", kind, None, lambda: with_copies_covered(kind, self.revisions(kind), self.corrections)
        )
        if retracted := self.retracted(kind):
            rows = rows[~pd.Series(kind.row_ids(rows), rows.index, object).isin(retracted)]
        return rows

    def _not_waiting(self, kind: Kind, cutoff: datetime) -> Revisions:
        rows, waiting = self._covered(kind), list(self.verdicts(kind, cutoff).waiting)
        waiting += [serial for serial, wait in self.name_waits(kind).items() if wait.whole]
        return rows[~rows["serial"].isin(waiting)] if waiting else rows

    def _of(self, kind: Kind) -> list[RowCorrection]:
        return [
            each for each in self.row_corrections if not isinstance(each, Confirm) and each.kind == kind.name
        ]


def _embargoed(kind: Kind, rows: Revisions, embargoes: Iterable[Embargo]) -> Revisions:
    """A poll's later revisions need no covering, since an import gives each the embargo that it finds."""
    for embargo in embargoes:
        if kind in POLL_KINDS:
            made = pd.Timestamp(embargo.made.astimezone(UTC).replace(tzinfo=None))
            covered = (rows["poll_id"] == embargo.target) & ~(rows["entered"] > made)
        else:
            covered = pd.Series(kind.row_ids(rows), rows.index, object) == embargo.target
        if embargo.until <= embargo.made:
            covered &= rows["embargo_until"] > table_time(embargo.made)
        # What is lifted was still secret until the moment of lifting, whatever earlier time was typed.
        until = table_time(max(embargo.until, embargo.made))
        rows = rows.assign(embargo_until=rows["embargo_until"].mask(covered, until).dt.as_unit("s"))
    return rows


def _without_overtaken(kind: Kind, rows: Revisions) -> Revisions:
    """Drop each revision that was replaced while still under embargo, so that it is never published."""
    involved = rows[rows["poll_id"].isin(rows["poll_id"][rows["embargo_until"].notna()])]
    if involved.empty:
        return rows
    replaced = involved.groupby(list(kind.key))["entered"].shift(-1).dt.floor("s")
    return rows.drop(involved.index[involved["embargo_until"] > replaced])
