"""From an Outlook to its Tally: some batches of it for a simulator, or all of them in one process."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, reduce
from operator import add

from ballotcast.simulation.elections import Elections, Margins, joined
from ballotcast.simulation.forecast import blank_forecast, fill_forecast
from ballotcast.simulation.kernel import (
    DEFAULT_SEED,
    DEFAULT_SIMULATIONS,
    Kernel,
    NoiseSource,
    batch_count,
    batch_size,
)
from ballotcast.simulation.noise import BATCH_SIZE, Noise
from ballotcast.simulation.outlook import Outlook
from ballotcast.simulation.tally import Tally
from ballotcast.v1.forecast_pb2 import Forecast

_BATCHES_AT_ONCE = 25
"""Enough to spread NumPy's cost per call, and few enough to stay in the processor's cache."""

remembered_noise: NoiseSource = lru_cache(64)(Noise.draw)
"""Runs with one seed share their random numbers. Keeping a Run's worth, 80 MB, saves a fifth of each later one."""


def _chunks(
    kernel: Kernel, model: str, seed: int, simulations: int, batches: Sequence[int], noise: NoiseSource
) -> Iterator[Elections]:
    for start in range(0, len(batches), _BATCHES_AT_ONCE):
        some = batches[start : start + _BATCHES_AT_ONCE]
        drawn = kernel.draw(seed, model, some, noise)
        yield drawn[: len(drawn) - BATCH_SIZE + batch_size(some[-1], simulations)]


def tally_batches(
    kernel: Kernel,
    model: str,
    seed: int,
    simulations: int,
    batches: Sequence[int],
    noise: NoiseSource = Noise.draw,
) -> Tally:
    """Some of the batches of a Run of so many simulations, in ascending order."""
    chunks = _chunks(kernel, model, seed, simulations, batches, noise)
    return reduce(add, (Tally.of(drawn, kernel.outlook.electorate) for drawn in chunks))


def tally(
    outlook: Outlook,
    model: str,
    seed: int = DEFAULT_SEED,
    simulations: int = DEFAULT_SIMULATIONS,
    noise: NoiseSource = Noise.draw,
) -> Tally:
    return tally_batches(Kernel(outlook), model, seed, simulations, range(batch_count(simulations)), noise)


def elections(
    outlook: Outlook, model: str, seed: int = DEFAULT_SEED, simulations: int = DEFAULT_SIMULATIONS
) -> Elections:
    """The first so many of a Run's simulated elections."""
    batches = range(batch_count(simulations))
    return joined(list(_chunks(Kernel(outlook), model, seed, simulations, batches, Noise.draw)))


def draws(
    outlook: Outlook, model: str, seed: int = DEFAULT_SEED, simulations: int = DEFAULT_SIMULATIONS
) -> Margins:
    """The two parties' margins in those elections."""
    return elections(outlook, model, seed, simulations).margins


def forecast(
    outlook: Outlook, model: str, seed: int = DEFAULT_SEED, simulations: int = DEFAULT_SIMULATIONS
) -> Forecast:
    """An Outlook's numbers. `ballotcast.pipeline` adds the cycle, the day and the inputs."""
    counts = tally(outlook, model, seed, simulations)
    return fill_forecast(blank_forecast(outlook, model), counts, outlook.electorate)
