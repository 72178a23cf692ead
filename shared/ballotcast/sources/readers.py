"""One way in for every kind of input file."""

import re

from ballotcast.election.cycles import Cycle
from ballotcast.inputs.kinds import POLLS, PRIMARIES, Kind
from ballotcast.sources.feeds import read_pollresults
from ballotcast.sources.kinds import READERS
from ballotcast.sources.polls.reader import read_polls, read_primaries
from ballotcast.sources.reading import NO_OPTIONS, Reading, ReadOptions

_JSON_OBJECT = re.compile(rb"(\xef\xbb\xbf)?\s*\{")


def read_input(kind: Kind, content: bytes, cycle: Cycle, options: ReadOptions = NO_OPTIONS) -> Reading:
    """Read a file of one kind of input, in any of that kind's layouts."""
    if kind.name in READERS:
        return READERS[kind.name](content, cycle, options)
    if not options.mapping and _JSON_OBJECT.match(content):
        return read_pollresults([content], cycle, POLLS if kind is POLLS else PRIMARIES)
    return (read_polls if kind is POLLS else read_primaries)(content, cycle, options)
