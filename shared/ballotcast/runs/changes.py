"""What a watcher has yet to hear: every publication and withdrawal after its place, one at a time and in order."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Self

import msgspec

from ballotcast.errors import InputError, NotFoundError
from ballotcast.runs.policy.catalogue import Catalogue
from ballotcast.runs.policy.series import Series, is_withdrawn, notice_of
from ballotcast.runs.products import FORECAST, Product, product_of
from ballotcast.v1.forecast_pb2 import Notice
from ballotcast.v1.forecast_service_pb2 import Bulletin
from ballotcast.v1.run_service_pb2 import Run
from ballotcast.wire.hashes import content_hash

Moment = tuple[int, str]
"""When a Run was published or withdrawn, in microseconds, and its id, which orders Runs that went together."""


@dataclass(frozen=True)
class Cursor:
    """A watcher's place. It travels with each change, so any replica can go on from it."""

    edition: int
    moment: Moment
    """Of the last publication or withdrawal that the watcher has heard of."""
    run_id: str
    """The Run that it shows, or "" if none."""
    remarks: str
    """A hash of the notices, the editors' notes, the pause and the freeze that it shows."""

    @property
    def text(self) -> str:
        return msgspec.msgpack.encode(self).hex()

    @classmethod
    def read(cls, text: str) -> Self:
        try:
            return msgspec.msgpack.decode(bytes.fromhex(text), type=cls)
        except (ValueError, msgspec.DecodeError):
            raise InputError("after must be the cursor of an earlier change", field="after") from None


@dataclass(frozen=True)
class Step:
    standing: Run | None
    """The Run to show after this step."""
    withdrawn: Notice | None
    earlier_day: Run | None
    """A Run that was published into the history, and did not become the latest."""
    bulletin: Bulletin
    cursor: Cursor


def _published(run: Run) -> Moment:
    return run.publish_time.ToMicroseconds(), run.id


def _withdrawn(notice: Notice) -> Moment:
    return notice.withdraw_time.ToMicroseconds(), notice.run_id


def _since(moment: Moment, series: Series, left: Series) -> Iterator[tuple[Moment, Notice | Run]]:
    """Yield the later events of the watched Series, and the withdrawals of the one that the watcher is leaving."""
    for run in takewhile(lambda run: _published(run)[0] >= moment[0], reversed(series.by_publication)):
        if _published(run) > moment:
            yield _published(run), run
    for each in (series, left):
        for notice in takewhile(lambda notice: _withdrawn(notice)[0] >= moment[0], reversed(each.withdrawn)):
            if _withdrawn(notice) > moment:
                yield _withdrawn(notice), notice


def next_step(
    catalogue: Catalogue, cycle: int, cursor: Cursor | None, product: Product = FORECAST
) -> Step | None:
    """Give the first change after the cursor, or None if the watcher is up to date.

    With no cursor, the step is to what stands now. A Run that has been withdrawn is never shown on the way.
    """
    try:
        series = catalogue.of_cycle(cycle, product)
    except NotFoundError:
        series = Series()
    bulletin = catalogue.bulletin(cycle, product)
    bulletin.run_id = bulletin.as_of = ""
    remarks = content_hash(bulletin.SerializeToString(deterministic=True))

    def step(standing: Run | None, event: Notice | Run | None, moment: Moment) -> Step:
        if standing:
            bulletin.run_id, bulletin.as_of = standing.id, standing.as_of
        return Step(
            standing,
            event if isinstance(event, Notice) else None,
            event if isinstance(event, Run) and event.id != bulletin.run_id else None,
            bulletin,
            Cursor(catalogue.edition, moment, bulletin.run_id, remarks),
        )

    if cursor is None:
        latest = max((moment for moment, _ in _since((0, ""), series, series)), default=(0, ""))
        return step(series.standing, None if series.standing else next(iter(series.notices), None), latest)
    shown = catalogue.runs.get(cursor.run_id)
    if shown and product_of(shown).office is not product.office:
        raise InputError("after is the cursor of another office's changes", field="after")
    left = catalogue.series_of(shown) if shown else series
    if events := list(_since(cursor.moment, series, left)):
        moment, event = min(events, key=lambda event: event[0])
        # Of Runs that were approved together, none but the one that came to stand is shown.
        stood = (run for run in reversed(series.shown) if _published(run)[0] <= moment[0])
        return step(next(stood, None), event, moment)
    last = step(series.standing, notice_of(shown) if shown and is_withdrawn(shown) else None, cursor.moment)
    return None if (last.cursor.run_id, remarks) == (cursor.run_id, cursor.remarks) else last
