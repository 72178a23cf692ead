"""`ballotcast night record`: a night's counts as a plain file."""

import csv
import sys
from datetime import UTC

from typer import Typer

from ballotcast.errors import StateError
from ballotcast.v1 import night_pb2 as pb
from ballotcast_services.cli.night.view_commands import Rehearsal
from ballotcast_services.cli.options import (
    AnyCycle,
    connect,
)

app = Typer()


@app.command()
def record(cycle: AnyCycle = 0, rehearsal: Rehearsal = False) -> None:
    """Print the counts as a plain file, with sources, for `scenario --counts`. Dismissed and held ones stay out."""
    request = pb.ListCountsRequest(cycle=cycle, rehearsal=rehearsal, page_size=20_000)
    stored: list[pb.StoredCount] = []
    with connect() as client:
        while request.page_token or not stored:
            page = client.runs.ListCounts(request)
            stored, request.page_token = stored + list(page.counts), page.next_page_token
            if not stored:
                raise StateError("this night has no counts yet")
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(
        ("time", "state", "dem", "rep", "percent_in", "other", "confirmed", "count_id", "source", "received")
    )
    writer.writerows(_plain_row(each) for each in stored if each.decision in ("", "accepted"))


def _plain_row(stored: pb.StoredCount) -> tuple[object, ...]:
    """The source begins with a word of ours, so that no spreadsheet takes a file's name for a formula."""
    each = stored.count
    return (
        each.count_time.ToDatetime(UTC).isoformat(),
        *(each.unit, each.dem, each.rep, each.percent_in, each.other if each.HasField("other") else ""),
        "yes" if stored.decision == "accepted" else "",
        stored.id,
        f"from {stored.source}",
        stored.receive_time.ToDatetime(UTC).isoformat(),
    )
