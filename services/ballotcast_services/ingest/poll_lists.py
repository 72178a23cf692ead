"""The stored polls, pairings and pollsters as the desk sees them."""

import math
from collections.abc import Iterable
from datetime import UTC, date, datetime

import pandas as pd

from ballotcast.averages.adjusted import adjusted_polls
from ballotcast.averages.outliers import DISCOUNTED_TRUST
from ballotcast.election.calendar import default_as_of
from ballotcast.election.units import parse_unit
from ballotcast.inputs.holdings import Holdings
from ballotcast.inputs.kinds import POLLS, TEXT
from ballotcast.inputs.pairings import pairings
from ballotcast.inputs.row_lists import listed
from ballotcast.snapshot import take_snapshot
from ballotcast.v1 import input_service_pb2 as pb
from ballotcast.wire.polls import encode_polls
from ballotcast.wire.pollsters import encode_pollsters
from ballotcast_services.runtime.page_tokens import page_of


def list_polls(holdings: Holdings, request: pb.ListPollsRequest, now: datetime) -> pb.ListPollsResponse:
    start, size = page_of(request, 50, 5000)
    verdicts = _todays_verdicts(holdings, now)
    polls = listed(POLLS, holdings, now).join(verdicts, on="row_id")
    polls.loc[polls["left_out"] != "", verdicts.columns] = math.nan
    if request.discounted:
        polls = polls[polls["trust"] <= DISCOUNTED_TRUST]
    if request.unit:
        polls = polls[polls["unit"] == parse_unit(request.unit)]
    own, rated = (
        polls[name].str.contains(request.pollster, case=False, regex=False)
        for name in ("pollster", "rated_as")
    )
    polls = polls[own | rated]
    page = polls.iloc[start : start + size]

    response = pb.ListPollsResponse(
        total_size=len(polls), next_page_token=str(start + size) if start + size < len(polls) else ""
    )
    for poll, left_out, row_id, embargo in zip(
        encode_polls(POLLS.type(page)), page["left_out"], page["row_id"], page["embargo_until"], strict=True
    ):
        stored = response.polls.add(poll=poll, left_out=left_out, row_id=row_id)
        if pd.notna(embargo):
            stored.embargo_time.FromDatetime(embargo.tz_localize(UTC).to_pydatetime())
    for stored, trust, expected in zip(response.polls, page["trust"], page["expected"], strict=True):
        if pd.notna(trust):
            stored.discount, stored.expected_margin = 1 - trust, expected
    return response


def add_discounts(holdings: Holdings, rows: Iterable[pb.StoredRow], now: datetime) -> None:
    """Set the discount of each row that is a general-election poll and counts."""
    if counted := [row for row in rows if row.kind == POLLS.name and not row.left_out]:
        trust = _todays_verdicts(holdings, now)["trust"].dropna()
        for row in counted:
            row.discount = 1 - trust.get(row.row_id, 1.0)


def _todays_verdicts(holdings: Holdings, now: datetime) -> pd.DataFrame:
    day = default_as_of(holdings.cycle, now)
    return holdings.remembered(("verdicts", day), POLLS, now, lambda: _verdicts(holdings, day, now))


def _verdicts(holdings: Holdings, day: date, now: datetime) -> pd.DataFrame:
    """Return each counted poll's trust and expected margin, as a Run on that day finds them, by row id."""
    tables, corrections = holdings.for_readers(day, now)
    snapshot = take_snapshot(
        holdings.cycle, tables, max(day, holdings.cycle.election.first_day), corrections, now
    )
    ids = POLLS.row_ids(snapshot[POLLS].loc[snapshot.selection.counted.index])
    return adjusted_polls(snapshot)[["trust", "expected"]].set_axis(pd.Index(ids, dtype=TEXT))


def list_pairings(holdings: Holdings, as_of: date, now: datetime) -> pb.ListPairingsResponse:
    return pb.ListPairingsResponse(
        pairings=[
            pb.Pairing(
                dem_candidate=each.dem_candidate,
                rep_candidate=each.rep_candidate,
                polls=each.polls,
                margin=None if math.isnan(each.margin) else each.margin,
                latest=each.latest.isoformat(),
            )
            for each in pairings(holdings.cycle, as_of, *holdings.for_readers(as_of, now))
        ]
    )


def list_pollsters(holdings: Holdings, query: str, now: datetime) -> pb.ListPollstersResponse:
    return pb.ListPollstersResponse(pollsters=encode_pollsters(holdings, now, query))
