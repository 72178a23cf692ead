"""Merging results into Tallies. A Tally is committed with the set of its Batches, so each counts once."""

import asyncio
from collections import defaultdict
from contextlib import suppress

from nats.aio.msg import Msg
from prometheus_client import Counter

from ballotcast import __version__
from ballotcast.errors import UnavailableError
from ballotcast.simulation.forecast import fill_forecast
from ballotcast.simulation.kernel import batch_count, batch_size
from ballotcast.simulation.tally import Tally
from ballotcast.v1.forecast_pb2 import Forecast
from ballotcast.v1.values_pb2 import BatchResult
from ballotcast.wire.electorates import electorate_of
from ballotcast_services.runtime import bitmaps
from ballotcast_services.runtime.broker import DISCARDED, Broker
from ballotcast_services.runtime.database import Database
from ballotcast_services.runtime.rpc import as_error

_RESULTS_AT_ONCE = 50

MERGED = Counter("ballotcast_batches_merged", "Batches merged into a Tally")
DUPLICATES = Counter(
    "ballotcast_batches_duplicate", "Batches that came with one already merged, or whose Run is gone"
)


def _sound_tally(result: BatchResult, simulations: int, blank: Forecast) -> Tally | None:
    """None for a result that no simulator could have made."""
    with suppress(ValueError):
        tally = Tally.from_bytes(result.tally, blank)
        if tally.simulations == sum(batch_size(index, simulations) for index in set(result.indices)):
            return tally
    return None


def _merge(
    stored: bytes | None, bitmap: bytes, simulations: int, blank: Forecast, results: list[BatchResult]
) -> tuple[Tally | None, bytes, str]:
    """The Tally and its bitmap with the new results in them, and the reason if a Batch can never succeed."""
    total = Tally.from_bytes(stored, blank) if stored else None
    merged, failure = bitmaps.unpack(bitmap, batch_count(simulations)), ""
    for result in results:
        indices = list(result.indices)
        if not (indices and 0 <= min(indices) <= max(indices) < len(merged)):
            DISCARDED.labels("results").inc()
        elif merged[indices].any():
            # A Tally cannot be taken apart. Any of its Batches that are still missing get queued again.
            DUPLICATES.inc(len(indices))
        elif result.failure:
            failure = f"batch {indices[0]} of {result.model} cannot be simulated: {result.failure}"
        elif tally := _sound_tally(result, simulations, blank):
            total, merged[indices] = total + tally if total else tally, True
            MERGED.inc(len(indices))
        else:
            DISCARDED.labels("results").inc()
    return total, bitmaps.pack(merged), failure


class Merger:
    def __init__(self, database: Database, broker: Broker) -> None:
        self._database, self._broker = database, broker

    async def merge_results(self) -> None:
        groups: defaultdict[tuple[str, str], list[tuple[BatchResult, Msg]]] = defaultdict(list)
        for result, delivery in await self._broker.take("results", BatchResult, _RESULTS_AT_ONCE):
            # A result of another release is dropped, and its Batches are queued again.
            if result.release == __version__ and result.run_id.isalnum() and result.model.isprintable():
                groups[result.run_id, result.model].append((result, delivery))
            else:
                await self._broker.discard("results", delivery)
        for (run_id, model), group in groups.items():
            deliveries = [delivery for _, delivery in group]
            try:
                await self._commit_or_fail(run_id, model, [result for result, _ in group])
            except (UnavailableError, TimeoutError):
                await self._broker.give_back(deliveries)
            else:
                await self._broker.acknowledge(deliveries)
                await self._broker.announce("tallies")

    async def _commit_or_fail(self, run_id: str, model: str, results: list[BatchResult]) -> None:
        """Only an outage or a long wait passes. Any other failure would come again with each delivery."""
        try:
            await self._commit(run_id, model, results)
        except (UnavailableError, TimeoutError):
            raise
        except Exception as failure:
            await self._database.value(
                "UPDATE aggregator.forecasts SET failure = $3 WHERE run_id = $1 AND model = $2 AND NOT finished",
                *(run_id, model, f"the batches of {model} cannot be merged: {as_error(failure)}"),
            )

    async def _commit(self, run_id: str, model: str, results: list[BatchResult]) -> None:
        own = "WHERE run_id = $1 AND model = $2"
        async with self._database.transaction() as connection:
            row = await connection.fetchrow(
                f"SELECT tally, merged, simulations, forecast FROM aggregator.forecasts {own}"
                " AND NOT finished AND failure = '' FOR UPDATE",
                run_id,
                model,
            )
            if row is None:
                DUPLICATES.inc(sum(len(result.indices) for result in results))
                return
            blank = Forecast.FromString(row["forecast"])
            tally, bitmap, failure = await asyncio.to_thread(_merge, row[0], row[1], row[2], blank, results)
            if tally is None or tally.simulations < row["simulations"]:
                change, content = "tally = $5", await asyncio.to_thread(tally.to_bytes) if tally else None
            else:
                forecast = await asyncio.to_thread(fill_forecast, blank, tally, electorate_of(blank))
                forecast.release = __version__
                change, content = "forecast = $5, tally = NULL, finished = true", forecast.SerializeToString()
            await connection.execute(
                f"UPDATE aggregator.forecasts SET merged = $3, failure = $4, {change} {own}",
                run_id,
                model,
                bitmap,
                failure.replace("\0", ""),
                content,
            )
