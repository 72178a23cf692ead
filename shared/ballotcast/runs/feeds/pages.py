"""Reading the pages that one fetch of a feed brought."""

from collections.abc import Sequence
from dataclasses import replace

from ballotcast.election.cycles import Cycle
from ballotcast.inputs.kinds import kind_named
from ballotcast.runs.mappings.feeds import FeedLayout, Response, read_response
from ballotcast.sources.feeds import read_pollresults
from ballotcast.sources.readers import read_input
from ballotcast.sources.reading import Reading, ReadOptions
from ballotcast.v1.input_service_pb2 import File
from ballotcast.v1.mapping_service_pb2 import SavedMapping
from ballotcast.wire.files import require_rows
from ballotcast.wire.mappings import file_mapping, mapping_notes

PAGED = "pollresults"
"""The format whose pages each name the next."""


def read_pages(
    kind: str,
    feed_format: str,
    pages: Sequence[bytes],
    layout: FeedLayout,
    saved: Sequence[SavedMapping],
    options: ReadOptions,
    cycle: Cycle,
) -> Response[Reading]:
    """Read what a feed brought through its mapping, or say why it must wait."""
    if feed_format == PAGED:
        return Response(FeedLayout(), _unless_broken(read_pollresults(pages, cycle)))

    def read(file: File) -> Reading:
        reading = read_input(kind_named(kind), pages[0], cycle, replace(options, mapping=file_mapping(file)))
        return replace(_unless_broken(reading), notes=(*mapping_notes(file), *reading.notes))

    return read_response(pages[0], layout, saved, read)


def _unless_broken(reading: Reading) -> Reading:
    """A feed whose every line is rejected is broken, and an empty one is not."""
    if reading.rejected and (reading.primaries is None or reading.primaries.rows.empty):
        require_rows(reading)
    return reading
