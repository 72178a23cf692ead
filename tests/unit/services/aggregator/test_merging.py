"""The aggregator counts each Batch once, however simulators group them. The campaign is made up."""

import zlib

import pytest

from ballotcast.models.assembly import build_outlooks
from ballotcast.simulation.forecast import blank_forecast
from ballotcast.simulation.kernel import Kernel
from ballotcast.simulation.simulate import tally, tally_batches
from ballotcast.v1.values_pb2 import BatchResult
from ballotcast_services.aggregator.merger import _merge
from tests.made_up import made_up_campaign

SIMULATIONS = 1100
MODEL = "three-leg"


@pytest.fixture(scope="module")
def outlook():
    return build_outlooks(made_up_campaign().snapshot(), models=[MODEL])[MODEL]


def result(outlook, *indices):
    counts = tally_batches(Kernel(outlook), MODEL, 1, SIMULATIONS, indices)
    return BatchResult(model=MODEL, indices=indices, tally=counts.to_bytes())


def test_duplicates_and_overlapping_groups_count_once(outlook):
    first = [result(outlook, 1, 4), result(outlook, 1, 4), result(outlook, 0, 1, 2)]
    partial, merged, _ = _merge(None, b"", SIMULATIONS, blank_forecast(outlook, MODEL), first)
    assert partial.simulations == 350
    rest = [result(outlook, 4), result(outlook, 3), result(outlook, 0, 2)]
    whole, _, _ = _merge(partial.to_bytes(), merged, SIMULATIONS, blank_forecast(outlook, MODEL), rest)
    assert whole.to_bytes() == tally(outlook, MODEL, 1, SIMULATIONS).to_bytes()


def test_a_result_that_no_simulator_could_have_made_is_left_out(outlook):
    sound = result(outlook, 0).tally
    flipped = bytearray(zlib.decompress(sound))
    flipped[-4000] ^= 1
    tallies = [
        b"",
        b"nonsense",
        sound[:-200],
        zlib.compress(bytes(10**7)),
        zlib.compress(flipped),
        result(outlook, 0, 1).tally,
    ]
    results = [BatchResult(indices=[0], tally=each) for each in tallies]
    results += [BatchResult(indices=indices, tally=sound) for indices in ([], [-1], [5])]
    assert _merge(None, b"", SIMULATIONS, blank_forecast(outlook, MODEL), results) == (None, b"\0", "")
