"""The doubts with which an import's polls are stored, and which polls then wait."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime

import msgspec
import numpy as np
import pandas as pd

from ballotcast.inputs.amendments import apply_amendments
from ballotcast.inputs.corrected import originals_of, with_corrections
from ballotcast.inputs.corrections import Identities, amendments_of
from ballotcast.inputs.doubts import DOUBTS, Doubt, figures_of, read_doubts, write_doubts
from ballotcast.inputs.holdings import Holdings
from ballotcast.inputs.kinds import ElectionResults, Kind, KindRows, PollRows
from ballotcast.inputs.ledger import Imported
from ballotcast.inputs.revisions import Changes, stored_as
from ballotcast.inputs.row_lists import HeldBack, held_back
from ballotcast.inputs.surprises import find_surprises


@dataclass(frozen=True, eq=False)
class Intake:
    rows: KindRows
    """What to store, with the column of doubts."""
    doubts: dict[int, Doubt] = field(default_factory=dict)
    """By position, the incoming rows that wait, or that would if the editor had not accepted them."""
    left_out: dict[int, str] = field(default_factory=dict)
    """By position, why each incoming row that is kept out of Snapshots does not count."""
    waiting: list[int] = field(default_factory=list)
    newly_waiting: list[int] = field(default_factory=list)
    revising: frozenset[int] = frozenset()
    """The waiting rows whose earlier figures go on counting."""
    released: HeldBack | None = None
    """The stored rows that waited, and that the import's polls agree with."""


def take_in(
    kind: Kind[PollRows],
    changes: Changes,
    holdings: Holdings,
    results: ElectionResults,
    now: datetime,
    *,
    accept: bool = False,
) -> Intake:
    """Judge an import's polls. With `accept`, an editor vouches for those that would wait, stored ones included."""
    rows = kind.conform(changes.rows)
    rows = rows.assign(**{DOUBTS: pd.Series(_doubts(kind, rows, holdings, results, now), dtype="str")})
    before = held_back(kind, holdings, now)
    if before.empty and (rows[DOUBTS] == "").all():
        return Intake(rows)
    number = holdings.ledger.last_import + 1
    imported = Imported(number, {kind.name: rows}, now)
    after = replace(holdings, ledger=holdings.ledger.with_imports([imported])) if len(rows) else holdings
    verdicts = after.verdicts(kind, now)
    released = before[(before["waiting"] != "") & before["serial"].isin(list(verdicts.seconded))]

    current = after.in_force(kind)
    theirs = stored_as(kind, current[current["serial"].isin(list(verdicts.waiting))], changes.incoming)
    theirs = theirs[np.equal(figures_of(kind, theirs), figures_of(kind, changes.incoming.loc[theirs.index]))]
    held = held_back(kind, after, now).set_index("serial").loc[theirs["serial"]].set_axis(theirs.index)
    suspects = theirs[held["waiting"] != ""]
    doubts = {row: verdicts.waiting[serial] for row, serial in suspects["serial"].to_dict().items()}
    if not accept or suspects.empty:
        known = set(zip(before["poll_id"].tolist(), figures_of(kind, before), strict=True))
        ids = zip(doubts, suspects["poll_id"].tolist(), strict=True)
        fresh = [row for row, poll_id in ids if (poll_id, doubts[row].figures) not in known]
        revising = frozenset(stored_as(kind, after.in_force(kind, now), suspects).index.tolist())
        return Intake(rows, doubts, held["left_out"].to_dict(), list(doubts), fresh, revising, released)

    # An accepted row is stored again, so that undoing this import has it wait once more.
    cells = [
        write_doubts(msgspec.structs.replace(each, accepted=each == doubt) for each in read_doubts(cell))
        for cell, doubt in zip(suspects[DOUBTS].tolist(), doubts.values(), strict=True)
    ]
    own = stored_as(kind, after.revisions(kind).drop_duplicates(list(kind.key), keep="last"), suspects)
    both = pd.concat([rows, own[list(kind.columns)].assign(**{DOUBTS: cells})], ignore_index=True)
    both = both.drop_duplicates(list(kind.key), keep="last", ignore_index=True)
    return Intake(KindRows(both), doubts, held["left_out"].drop(list(doubts)).to_dict(), released=released)


def as_amended(kind: Kind[PollRows], rows: KindRows, holdings: Holdings) -> PollRows:
    """Return incoming polls as they would count, under the amendments that lie over the stored ones."""
    amendments = amendments_of(kind, holdings.corrections)
    ids = {each.poll_id for each in amendments}
    if not (theirs := rows["poll_id"].isin(ids)).any():
        return kind.type(rows)
    stored = holdings.in_force(kind)
    versions = kind.revise(stored[stored["poll_id"].isin(ids)], rows[theirs])
    amended = apply_amendments(kind, versions, amendments).tail(theirs.sum()).set_axis(rows.index[theirs])
    return kind.type(pd.concat([rows[~theirs], amended]).sort_index())


def _doubts(
    kind: Kind[PollRows], rows: PollRows, holdings: Holdings, results: ElectionResults, now: datetime
) -> list[str]:
    """Figures are judged once, when they first come. A row that repeats them keeps their doubts, or has none."""
    if rows.empty:
        return []
    cells, counting = pd.Series(None, rows.index, object), holdings.unquestioned(kind, now)
    for stored in (counting, holdings.in_force(kind)):
        before = stored_as(kind, stored, rows)
        same = np.equal(figures_of(kind, before), figures_of(kind, rows.loc[before.index]))
        cells.update(before[DOUBTS][same])

    # The source's figures are judged as well as the amended ones, since an amendment can be undone.
    fresh, amended = rows[cells.isna()], as_amended(kind, rows, holdings)
    overlaid = fresh[
        fresh["poll_id"].isin({each.poll_id for each in amendments_of(kind, holdings.corrections)})
    ]
    mixed = amended.loc[overlaid.index]
    sent = kind.type(
        pd.concat([fresh, mixed[np.not_equal(figures_of(kind, mixed), figures_of(kind, overlaid))]])
    )
    identities = Identities(holdings.corrections)
    guides = with_corrections(kind, counting, holdings.cycle, holdings.corrections)
    found = find_surprises(kind, sent, guides.rows.iloc[guides.standing], holdings.cycle, results, identities)
    doubts: defaultdict[int, list[Doubt]] = defaultdict(list)
    labels = sent.index.tolist()
    for place, doubt in (_of_copies(kind, sent, holdings, now) | found).items():
        doubts[labels[place]].append(doubt)
    cells.update(pd.Series({row: write_doubts(each) for row, each in doubts.items()}, dtype=object))
    return cells.fillna("").tolist()


def _of_copies(kind: Kind[PollRows], sent: PollRows, holdings: Holdings, now: datetime) -> dict[int, Doubt]:
    """A copy of a waiting poll waits with it, however the other polls have moved since."""
    held, waiting = held_back(kind, holdings, now), holdings.verdicts(kind, now).waiting
    originals = originals_of(kind, sent, held, holdings.corrections)
    figures, serials = figures_of(kind, sent.iloc[list(originals)]), held["serial"].tolist()
    return {
        place: msgspec.structs.replace(waiting[serials[original]], figures=own)
        for (place, original), own in zip(originals.items(), figures, strict=True)
    }
