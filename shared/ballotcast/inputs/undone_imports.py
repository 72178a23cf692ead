"""What the undoing of an import leaves."""

from datetime import datetime

from ballotcast.errors import Reason, StateError
from ballotcast.inputs.holdings import Holdings
from ballotcast.inputs.kinds import KINDS, POLL_KINDS, table_time


def check_undoing(before: Holdings, after: Holdings, import_id: int, now: datetime) -> int:
    """Refuse to undo a postponement whose first embargo has passed. Return how many of the import's rows stay."""
    for kind in POLL_KINDS:
        waiting = before.in_force(kind)
        waiting = waiting[waiting["embargo_until"] > table_time(now)]
        shown = after.in_force(kind, now)
        surfacing = shown[shown["poll_id"].isin(waiting["poll_id"]) & shown["embargo_until"].notna()]
        if len(ids := surfacing["poll_id"][~surfacing["serial"].isin(before.revisions(kind)["serial"])]):
            raise StateError(
                f"undoing import {import_id} would lift the embargo on poll {ids.iloc[0]}: retract that poll's"
                " figures or add it again instead, or lift the embargo first",
                reason=Reason.EMBARGOED,
            )
    return sum(int((after.in_force(kind)["import_id"] == import_id).sum()) for kind in KINDS.values())
