"""What can be checked of a mapping that comes with no file."""

import csv
import io

from msgspec.structs import replace

from ballotcast.election.cycles import Cycle
from ballotcast.sources.mapped import mapped_header
from ballotcast.sources.mapping import FileFacts, SourceMapping
from ballotcast.sources.roles import layouts_of
from ballotcast.sources.sheets import open_sheets


def check_roles(kind: str, mapping: SourceMapping, cycle: Cycle) -> None:
    """Refuse a mapping that lacks a role or repeats one, since it could read no file."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerow(dict.fromkeys([*mapping.columns, *mapping.labels]))
    mapped_header(
        open_sheets(text.getvalue().encode()), layouts_of(kind, cycle), replace(mapping, file=FileFacts())
    )
