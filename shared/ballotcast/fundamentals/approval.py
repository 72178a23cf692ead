"""The approval polls that speak of the sitting president."""

import pandas as pd

from ballotcast.inputs.kinds import Approval
from ballotcast.snapshot import Snapshot


def approval_this_term(snapshot: Snapshot) -> Approval:
    """Keep the polls since the inauguration, since the table may hold the last president's too."""
    polls = snapshot.approval
    return polls[polls["end_date"] >= pd.Timestamp(snapshot.cycle.inauguration)]
