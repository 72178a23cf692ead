"""An embargo on a poll also holds for its copies, which other sources give under other ids."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
import pandas as pd

from ballotcast.inputs.amendments import apply_amendments
from ballotcast.inputs.corrected import surveys_of
from ballotcast.inputs.corrections import Correction, amendments_of
from ballotcast.inputs.kinds import POLL_KINDS, Kind, poll_kind_named

AnyRows = TypeVar("AnyRows", bound=pd.DataFrame)


def with_copies_covered(kind: Kind, rows: AnyRows, corrections: Sequence[Correction]) -> AnyRows:
    """Give each copy of a poll the time at which the first of that poll's rows may be published, if that is later."""
    if kind not in POLL_KINDS or rows["embargo_until"].isna().all():
        return rows
    polls = poll_kind_named(kind.name).type(rows)
    times, ids = rows["embargo_until"], rows["poll_id"]
    first_public = times.groupby(ids).transform("min").mask(ids.isin(ids[times.isna()]))
    latest = first_public.groupby(surveys_of(kind, polls, corrections)).transform("max")
    if amendments := amendments_of(kind, corrections):  # a copy may have the figures as they are amended
        amended = apply_amendments(kind, polls, amendments)
        latest = latest.groupby(surveys_of(kind, amended, corrections)).transform("max")
    return rows.assign(embargo_until=np.fmax(times.to_numpy(), latest.to_numpy()))
