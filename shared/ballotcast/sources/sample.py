"""The bundled sample: 2016's polls, 2012's results and state populations. Credits are in sample_data/."""

from functools import cache
from importlib.resources import files

from ballotcast.election.cycles import built_in_cycle
from ballotcast.inputs.kinds import DEMOGRAPHY, POLLS, RESULTS, ElectionResults, Kind, OwnRows, Tables
from ballotcast.sources.readers import read_input

SAMPLE_YEAR = 2016


def sample_tables() -> Tables:
    return {kind.name: _sample(kind) for kind in (POLLS, RESULTS, DEMOGRAPHY)}


@cache
def sample_results() -> ElectionResults:
    return _sample(RESULTS)


def _sample(kind: Kind[OwnRows]) -> OwnRows:
    content = files(__package__).joinpath("sample_data", f"{kind.name}.csv").read_bytes()
    return kind.conform(read_input(kind, content, built_in_cycle(SAMPLE_YEAR)).rows)
