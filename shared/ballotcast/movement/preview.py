"""What polls that have not been added would do."""

import pandas as pd

from ballotcast.errors import InputError
from ballotcast.inputs.kinds import POLLS, Polls
from ballotcast.movement.explain import Side, explain
from ballotcast.movement.snapshot_difference import fresh_polls
from ballotcast.pipeline import RunSettings
from ballotcast.snapshot import Snapshot, take_snapshot
from ballotcast.v1.report_pb2 import Movement


def preview(snapshot: Snapshot, settings: RunSettings, rows: Polls, model: str) -> Movement:
    """The move from this Snapshot to one that also holds some rows of the POLLS kind.

    They count as public on the Snapshot's day, whatever their release or embargo, and replace any rows
    that they revise. Raises `InputError`, with the reason, if none of them would count.
    """
    if rows.empty:
        raise InputError("there is no poll to preview", field="polls")
    day = pd.Timestamp(snapshot.as_of)
    if (ended := rows["end_date"].max()) > day:
        raise InputError(
            f"the poll would not count on {snapshot.as_of}: its fieldwork ends later, on {ended:%Y-%m-%d}"
        )
    released = rows["released"].where(rows["released"] <= day, day)
    public = POLLS.conform(rows.assign(released=released, embargo_until=None))
    # The Snapshot's own embargoes have lifted already, so taking it again only sorts the rows in.
    tables = {**snapshot.tables, POLLS.name: POLLS.revise(snapshot[POLLS], public)}
    added = take_snapshot(snapshot.cycle, tables, snapshot.as_of, snapshot.corrections)

    if not fresh_polls(snapshot, added)["poll_id"].isin(public["poll_id"]).any():
        keys = [pd.MultiIndex.from_frame(each[list(POLLS.key)]) for each in (added[POLLS], public)]
        reasons = added.selection.left_out.reindex(added[POLLS].index[keys[0].isin(keys[1])])
        why = "it is already in the forecast" if reasons.isna().any() else "; ".join(reasons.unique()[:3])
        raise InputError(f"the poll would not count: {why}")
    return explain(Side(snapshot, settings), Side(added, settings), model)
