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


def read_file_response(
    kind: str,
    content: bytes,
    layout: FeedLayout,
    saved: Sequence[SavedMapping],
    options: ReadOptions,
    cycle: Cycle,
) -> Response[Reading]:
    """Read what a feed of the format "file" brought through its mapping, or say why it must wait."""

    def read(file: File) -> Reading:
        reading = read_pages(kind, "file", [content], replace(options, mapping=file_mapping(file)), cycle)
        return replace(reading, notes=(*mapping_notes(file), *reading.notes))

    return read_response(content, layout, saved, read)


def read_pages(kind: str, layout: str, pages: Sequence[bytes], options: ReadOptions, cycle: Cycle) -> Reading:
    """A feed whose every line is rejected is broken, and an empty one is not."""
    if layout == PAGED:
        reading = read_pollresults(pages, cycle)
    else:
        reading = read_input(kind_named(kind), pages[0], cycle, options)
    if reading.rejected and (reading.primaries is None or reading.primaries.rows.empty):
        require_rows(reading)
    return reading
