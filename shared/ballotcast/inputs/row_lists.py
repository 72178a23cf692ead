"""The stored rows as the desk sees them: as corrected, each with its id and whether it counts."""

from collections.abc import Collection
from datetime import datetime
from typing import NewType

import numpy as np
import pandas as pd

from ballotcast.election.calendar import default_as_of
from ballotcast.election.units import NAME_OF
from ballotcast.inputs.amendments import apply_amendments
from ballotcast.inputs.attributions import apply_attributions, attributions_in_force
from ballotcast.inputs.casts import NAMING_KINDS, shares_column
from ballotcast.inputs.corrected import with_corrections
from ballotcast.inputs.corrections import Amend, Retract, amendments_of
from ballotcast.inputs.holdings import Holdings
from ballotcast.inputs.kinds import (
    POLL_KINDS,
    POLLS,
    TEXT,
    Kind,
    KindRows,
    PollRows,
    poll_kind_named,
    table_time,
)
from ballotcast.inputs.ledger import Revisions
from ballotcast.inputs.selection import select

Listed = NewType("Listed", KindRows)
"""Rows of one kind, newest first. They have the columns of `Revisions`, as corrected, and these:

- `row_id`: see `Kind.row_ids`
- `left_out`: why the row does not count today, or ""
- `waiting`: why the row waits for an editor, or ""
- `suspect`: whether it waits for its figures
- `new_names`: the names for which it waits, as a tuple
- `credit`: that of a general-election poll that counts, and otherwise NaN
- `words`: the row's names, ids and dates in lower case, to be searched
"""
HeldBack = NewType("HeldBack", Revisions)
"""The latest revisions that doubts keep out of Snapshots, as amended, with `left_out` and `waiting` as in `Listed`.

One that is retracted, or that could not count for another reason, has no `waiting`, since it needs no editor.
"""

UNDER_EMBARGO, RETRACTED, WAITS = "under embargo", "retracted by the desk", "waits for an editor"


def listed(kind: Kind, holdings: Holdings, now: datetime) -> Listed:
    """List every row of a kind. Where a revision waits or is under embargo, it is shown in place of the public one."""
    name = ("listed", default_as_of(holdings.cycle, now))
    return holdings.remembered(name, kind, now, lambda: _listed(kind, holdings, now))


def waiting_rows(kind: Kind, holdings: Holdings, now: datetime) -> Listed:
    """List the rows that wait for an editor, which is quick if there are none."""
    polls = poll_kind_named(kind.name) if kind in POLL_KINDS else None
    if not polls or (held_back(polls, holdings, now).empty and held_for_names(polls, holdings).empty):
        columns = ("row_id", "serial", "waiting", "new_names")
        return Listed(kind.empty().assign(**dict.fromkeys(columns, ""), suspect=False))
    rows = listed(kind, holdings, now)
    return rows[rows["waiting"] != ""]


def held_back(kind: Kind[PollRows], holdings: Holdings, now: datetime) -> HeldBack:
    def make() -> HeldBack:
        doubts = holdings.verdicts(kind, now).waiting
        rows = _as_corrected(kind, holdings, doubts)
        needed = rows["left_out"] == ""
        texts = pd.Series([doubts[serial].text for serial in rows["serial"].tolist()], rows.index, TEXT)
        return HeldBack(
            rows.assign(left_out=rows["left_out"].mask(needed, WAITS), waiting=texts.where(needed, ""))
        )

    return holdings.remembered("held back", kind, now, make)


def held_for_names(kind: Kind[PollRows], holdings: Holdings) -> Revisions:
    """Give the latest revisions that have a name which waits, as amended, each with its `left_out` by corrections."""
    waits = holdings.name_waits(kind)
    return holdings.remembered("held for names", kind, None, lambda: _as_corrected(kind, holdings, waits))


def _as_corrected(kind: Kind[PollRows], holdings: Holdings, serials: Collection[int]) -> Revisions:
    if not serials:
        return holdings.revisions(kind).iloc[:0].assign(left_out="")
    current = holdings.in_force(kind)
    named = {each.poll_id for each in holdings.corrections if isinstance(each, Amend | Retract)}
    rows = current[current["serial"].isin(list(serials)) | current["poll_id"].isin(named)]
    rows = current[current["poll_id"].isin(rows["poll_id"].unique())]
    found = with_corrections(kind, rows, holdings.cycle, holdings.corrections)
    return rows.assign(**found.rows, left_out=found.reasons)[rows["serial"].isin(list(serials))]


def _listed(kind: Kind, holdings: Holdings, now: datetime) -> Listed:
    current = holdings.in_force(kind)
    pending = current["embargo_until"] > table_time(now)
    rows = (
        _polls(kind, holdings, current[pending], now)
        if kind in POLL_KINDS
        else _others(kind, holdings, current, now)
    )
    rows["left_out"] = rows["left_out"].mask(rows["embargo_until"] > table_time(now), UNDER_EMBARGO)
    order = ["end_date" if kind in POLL_KINDS else "released", *kind.key]
    rows = rows.sort_values(list(dict.fromkeys(order)), ascending=False, ignore_index=True)
    return Listed(KindRows(rows.assign(words=_words(kind, rows)).astype({"row_id": TEXT, "words": TEXT})))


def matching(rows: Listed, query: str) -> Listed:
    """Keep the rows that hold every word of a query, in any case."""
    for word in query.casefold().split():
        rows = rows[rows["words"].str.contains(word, regex=False)]
    return rows


def _polls(kind: Kind, holdings: Holdings, pending: Revisions, now: datetime) -> pd.DataFrame:
    poll_kind, tables = poll_kind_named(kind.name), holdings.tables(now)
    day = default_as_of(holdings.cycle, now)
    selection = select(poll_kind, holdings.cycle, day, tables, holdings.corrections_beside(tables, now))
    public, counted = tables[kind.name], selection.counted
    rows = public.assign(**selection.rows).assign(
        row_id=kind.row_ids(public),
        left_out=selection.left_out.reindex(public.index, fill_value=""),
        credit=counted.get("credit", np.nan),
    )
    rows.loc[counted.index, "pollster"] = counted["pollster"]
    held = held_back(poll_kind, holdings, now)
    embargoed = apply_amendments(kind, PollRows(pending), amendments_of(kind, holdings.corrections))
    if kind is POLLS:
        attributions = attributions_in_force(holdings.corrections, holdings.cycle, day)
        embargoed = apply_attributions(embargoed, attributions)
    embargoed = embargoed.assign(row_id=kind.row_ids(pending), left_out=UNDER_EMBARGO)
    current, waits = holdings.tables()[kind.name], holdings.name_waits(kind)
    named = held_for_names(poll_kind, holdings)
    whole = named.loc[[waits[serial].whole for serial in named["serial"].tolist()]]
    suspect = held["serial"][held["waiting"] != ""]
    whole = whole.assign(left_out=whole["left_out"].replace("", WAITS))
    held = HeldBack(Revisions(KindRows(pd.concat([whole, held], sort=False))))
    held = held.assign(row_id=kind.row_ids(current.loc[held.index]))
    revised = (held["left_out"] == WAITS) & held["row_id"].isin(rows["row_id"][rows["left_out"] == ""])
    held["left_out"] = held["left_out"].mask(revised, f"{WAITS}, and its earlier figures count")
    every = pd.concat([rows, embargoed, held], ignore_index=True).drop_duplicates("row_id", keep="last")
    every = every.assign(waiting=every["waiting"].fillna(""), suspect=every["serial"].isin(suspect))
    return _with_names(kind, every, named, holdings)


def _with_names(kind: Kind, rows: pd.DataFrame, named: Revisions, holdings: Holdings) -> pd.DataFrame:
    """Add the candidates' names that still wait for the desk, with the reason why each waits."""
    every = holdings.name_waits(kind)
    waits = {serial: every[serial] for serial in named["serial"][named["left_out"] == ""].tolist()}
    own = [waits.get(serial) for serial in rows["serial"].tolist()]
    rows = rows.assign(new_names=pd.Series([wait.names if wait else () for wait in own], rows.index, object))
    if kind not in NAMING_KINDS or named.empty:
        return rows
    column, cells = shares_column(kind), named.set_index("serial")[shares_column(kind)]
    texts = [
        wait.beside(figures) if wait else figures
        for figures, wait in zip(rows["waiting"].tolist(), own, strict=True)
    ]
    return rows.assign(waiting=texts, **{column: rows["serial"].map(cells).fillna(rows[column])})


def _others(kind: Kind, holdings: Holdings, current: Revisions, now: datetime) -> pd.DataFrame:
    rows, retracted = current, holdings.retracted(kind)
    if retracted:
        every = holdings.revisions(kind)
        gone = every.loc[[each in retracted for each in kind.row_ids(every)]]
        rows = Revisions(
            KindRows(pd.concat([rows, gone.drop_duplicates(list(kind.columns))], ignore_index=True))
        )
    ids, day = pd.Series(kind.row_ids(rows), rows.index, TEXT), default_as_of(holdings.cycle, now)
    reasons = np.select(
        [ids.isin(retracted), rows["released"] > pd.Timestamp(day)],
        [RETRACTED, f"not yet public on {day}"],
        "",
    )
    return holdings.amended(kind, rows).assign(row_id=ids, left_out=reasons, waiting="", credit=np.nan)


def _words(kind: Kind, rows: pd.DataFrame) -> list[str]:
    names = [name for name, dtype in kind.columns.items() if dtype == TEXT and name != "url"]
    columns = [rows[name].tolist() for name in (*names, "row_id")]
    for name in ("year", "period", "start_date", "end_date", "released"):
        if name in rows:
            cells = rows[name].to_numpy()
            columns.append((cells if name == "year" else cells.astype("datetime64[D]")).astype(str).tolist())
    if "unit" in rows:
        columns.append([NAME_OF.get(unit, "") for unit in rows["unit"].tolist()])
    return [" ".join(cells).casefold() for cells in zip(*columns, strict=True)]
