"""Telling from times alone which of a feed's responses cannot have stored anything."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np

from ballotcast.runs.feeds.pages import PAGED

_SLACK_SECONDS = 600
"""More than an import takes, and than two machines' clocks differ."""
_RETRY_SECONDS = 60


def may_have_stored(
    first_seen: Sequence[datetime], imports: Sequence[datetime], interval_seconds: int, layout: str
) -> list[bool]:
    """Judge each response by when it first came. `imports` are the times at which the feed stored rows.

    An import that follows a new file before the feed could be asked again is that file's. Any other import may be of
    an earlier response that came a second time, so every response before it is kept.
    """
    seen = np.array([each.timestamp() for each in first_seen])
    kept = np.zeros(len(seen), dtype=bool)
    for time in imports:
        ages = time.timestamp() - seen
        is_explained = (
            layout != PAGED and ((ages >= 0) & (ages < min(interval_seconds, _RETRY_SECONDS))).any()
        )
        kept |= (np.abs(ages) if is_explained else -ages) <= _SLACK_SECONDS
    return [bool(each) for each in kept]
