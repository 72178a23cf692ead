"""Finding stored rows, and showing them as the API's messages."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import partial

import pandas as pd

from ballotcast.election.calendar import default_as_of
from ballotcast.election.units import parse_unit
from ballotcast.errors import NotFoundError, Reason
from ballotcast.inputs.corrections import Identities
from ballotcast.inputs.holdings import Holdings
from ballotcast.inputs.kinds import KINDS, POLL_KINDS, POLLS, Kind, KindRows, kind_named, table_time
from ballotcast.inputs.names import candidate_key
from ballotcast.inputs.row_lists import RETRACTED, Listed, listed, matching, waiting_rows
from ballotcast.inputs.shares import read_shares
from ballotcast.sources.plain import headings, plain_cells
from ballotcast.v1 import input_service_pb2 as pb
from ballotcast.wire.hashes import content_hash

_WAITING_SHOWN = 100


def kinds_meant(name: str) -> list[Kind]:
    """Return the kind of that name or, with no name, every kind, those of polls first."""
    return [kind_named(name)] if name else list(dict.fromkeys([*POLL_KINDS, *KINDS.values()]))


def list_rows(
    holdings: Holdings, request: pb.ListRowsRequest, start: int, size: int, now: datetime
) -> pb.ListRowsResponse:
    found: list[tuple[Kind, Listed]] = []
    for kind in kinds_meant(request.kind):
        if request.embargoed and not (holdings.revisions(kind)["embargo_until"] > table_time(now)).any():
            continue
        rows = (waiting_rows if request.waiting else listed)(kind, holdings, now)
        if rows.empty:
            continue
        if request.unit:
            unit = parse_unit(request.unit)
            rows = rows[rows["unit"] == unit] if "unit" in rows else rows.iloc[:0]
        if request.import_id:
            rows = rows[rows["import_id"] == request.import_id]
        if request.embargoed:
            rows = rows[rows["embargo_until"] > table_time(now)]
        found.append((kind, matching(rows, request.query)))

    places = [(part, row) for part, (_, rows) in enumerate(found) for row in range(len(rows))]
    if request.embargoed:
        times = [rows["embargo_until"].tolist() for _, rows in found]
        places.sort(key=lambda place: times[place[0]][place[1]])
    page = places[start : start + size]
    shown: dict[tuple[int, int], pb.StoredRow] = {}
    for part, (kind, rows) in enumerate(found):
        if wanted := [row for each, row in page if each == part]:
            messages = _with_etags(kind, rows.iloc[wanted], listed(kind, holdings, now))
            shown |= {(part, row): message for row, message in zip(wanted, messages, strict=True)}
    return pb.ListRowsResponse(
        rows=[shown[place] for place in page],
        total_size=len(places),
        next_page_token=str(start + size) if start + size < len(places) else "",
    )


def waiting_status(holdings: Holdings, now: datetime) -> tuple[list[pb.StoredRow], int, int]:
    """Return the newest waiting rows, the suspect first, with how many wait and how many of those are suspect."""

    def newest(kind: Kind) -> tuple[list[pb.StoredRow], int, int]:
        rows = waiting_rows(kind, holdings, now)
        if rows.empty:
            return [], 0, 0
        first = rows.sort_values(["suspect", "import_id"], ascending=False, kind="stable").head(
            _WAITING_SHOWN
        )
        return _with_etags(kind, first, listed(kind, holdings, now)), len(rows), int(rows["suspect"].sum())

    name = ("waiting", default_as_of(holdings.cycle, now))
    found = [holdings.remembered(name, kind, now, partial(newest, kind)) for kind in POLL_KINDS]
    rows = sorted(
        (row for each, *_ in found for row in each), key=lambda row: (not row.suspect, -row.import_id)
    )
    return rows[:_WAITING_SHOWN], sum(each[1] for each in found), sum(each[2] for each in found)


def row_details(holdings: Holdings, kind_name: str, row_id: str, now: datetime) -> pb.RowDetails:
    """Find a row by its own id or its poll's. The corrections are left for the caller to add."""
    for kind in kinds_meant(kind_name):
        every = listed(kind, holdings, now)
        group = _groups(kind, every) == (row_id.partition(".")[0] if kind in POLL_KINDS else row_id)
        rows = every[group].sort_values("left_out", kind="stable")
        related = _with_etags(kind, rows, every)
        if row := next((each for each in related if row_id in (each.row_id, each.poll_id)), None):
            revisions = holdings.ledger.standing(kind)
            if kind in POLL_KINDS:
                revisions = revisions[revisions["poll_id"] == row.poll_id]
                revisions = revisions.loc[[each == row.row_id for each in kind.row_ids(revisions)]]
            else:
                revisions = revisions[revisions[list(kind.key)].eq(rows.iloc[0][list(kind.key)]).all(axis=1)]
            return pb.RowDetails(
                row=row,
                columns=headings(kind),
                revisions=_stored_rows(kind, revisions.assign(row_id=kind.row_ids(revisions))),
                versions=[each for each in related if each.row_id != row.row_id],
            )
    raise NotFoundError(
        f"the {holdings.cycle.year} cycle has no row {row_id!r}",
        reason=Reason.UNKNOWN_ROW,
        hint="see `ballotcast rows list`",
    )


def corrections_over(
    row: pb.StoredRow, corrections: Iterable[pb.Correction], holdings: Holdings
) -> Iterator[pb.Correction]:
    """Yield the corrections that name a row, its poll or its pollster."""
    key = Identities(holdings.corrections).pollster
    sides = (row.cells.get(name, "") for name in ("dem_candidate", "rep_candidate"))
    cast = set(
        map(candidate_key, (*sides, *read_shares(row.cells.get("others") or row.cells.get("shares", ""))))
    )
    for correction in corrections:
        terms = getattr(correction, str(correction.WhichOneof("action")))
        if hasattr(terms, "row_id"):
            target = (terms.row_id or terms.poll_id).partition(".")[0]
            if (terms.kind or POLLS.name) == row.kind and target == (row.poll_id or row.row_id):
                yield correction
        elif correction.HasField("confirm"):
            if not cast.isdisjoint(candidate_key(each.name) for each in terms.names):
                yield correction
        elif (row.kind == POLLS.name and row.poll_id in getattr(terms, "poll_ids", ())) or (
            row.poll_id
            and getattr(terms, "pollster", "")
            and key(terms.pollster)
            in (key(row.cells.get(name) or row.cells["pollster"]) for name in ("pollster", "rated_as"))
        ):
            yield correction


def _groups(kind: Kind, rows: Listed) -> "pd.Series[str]":
    """Rows are edited together: a poll's versions, or the restatements of one figure."""
    return rows["poll_id" if kind in POLL_KINDS else "row_id"]


def _with_etags(kind: Kind, rows: Listed, every: Listed) -> list[pb.StoredRow]:
    related = every[_groups(kind, every).isin(_groups(kind, rows))]
    facts: defaultdict[str, list[str]] = defaultdict(list)
    for group, cells, reason, until in zip(
        _groups(kind, related),
        plain_cells(kind, related),
        related["left_out"],
        related["embargo_until"].tolist(),
        strict=True,
    ):
        if cells.get("rated_as") == "":
            del cells["rated_as"]  # so that a row has the etag that it had before there was such a column
        facts[group].append(repr((cells, reason.endswith(RETRACTED), until)))
    messages = _stored_rows(kind, rows)
    for message in messages:
        message.etag = content_hash("".join(sorted(facts[message.poll_id or message.row_id])).encode())
    return messages


def _stored_rows(kind: Kind, rows: pd.DataFrame) -> list[pb.StoredRow]:
    messages = []
    for cells, row in zip(plain_cells(kind, KindRows(rows)), rows.to_dict("records"), strict=True):
        embargo, entered = (
            row[name].tz_localize(UTC).to_pydatetime() if pd.notna(row[name]) else None
            for name in ("embargo_until", "entered")
        )
        messages.append(
            pb.StoredRow(
                kind=kind.name,
                row_id=row["row_id"],
                poll_id=row.get("poll_id", ""),
                cells=cells,
                left_out=row.get("left_out", ""),
                waiting=row.get("waiting", ""),
                suspect=row.get("suspect", False),
                new_names=[each.name for each in row.get("new_names", ())],
                credit=row["credit"] if row.get("credit", 0) > 0 else None,
                embargo_time=embargo,
                import_id=row["import_id"],
                import_time=entered,
            )
        )
    return messages
