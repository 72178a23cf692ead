"""Reading the pages that one fetch of a feed brought."""

from collections.abc import Sequence

from ballotcast.election.cycles import Cycle
from ballotcast.inputs.kinds import kind_named
from ballotcast.sources.feeds import read_pollresults
from ballotcast.sources.readers import read_input
from ballotcast.sources.reading import Reading, ReadOptions
from ballotcast.wire.files import require_rows

PAGED = "pollresults"
"""The format whose pages each name the next."""


def read_pages(kind: str, layout: str, pages: Sequence[bytes], options: ReadOptions, cycle: Cycle) -> Reading:
    """A feed whose every line is rejected is broken, and an empty one is not."""
    if layout == PAGED:
        reading = read_pollresults(pages, cycle)
    else:
        reading = read_input(kind_named(kind), pages[0], cycle, options)
    if reading.rejected and (reading.primaries is None or reading.primaries.rows.empty):
        require_rows(reading)
    return reading
