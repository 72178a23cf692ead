"""Give what release 0.1.0 stored the figures that 0.2.0 added: the Republican's, and each poll's discount."""

import zlib

from ballotcast.v1.forecast_pb2 import Forecast
from ballotcast.v1.night_pb2 import NightState
from ballotcast.v1.values_pb2 import Workings
from ballotcast_services.runtime.database import Connection
from ballotcast_services.runtime.migrations.batches import rewrite


def complete(forecast: Forecast) -> bool:
    """Fill in what follows for the Republican in a race of two, and say whether anything was missing."""
    if forecast.HasField("rep_electoral_vote_quantiles") or not forecast.HasField("electoral_vote_quantiles"):
        return False
    total = sum(unit.electoral_votes for unit in forecast.units)
    forecast.no_majority_probability = forecast.tie_probability
    forecast.rep_electoral_votes = total - forecast.dem_electoral_votes
    levels = ("p025", "p05", "p10", "p25", "p50", "p75", "p90", "p95", "p975")
    for level, opposite in zip(levels, reversed(levels), strict=True):
        votes = total - getattr(forecast.electoral_vote_quantiles, opposite)
        setattr(forecast.rep_electoral_vote_quantiles, level, votes)
    for unit in forecast.units:
        unit.rep_win_probability = 1 - unit.dem_win_probability
    return True


def _forecast(stored: bytes) -> bytes | None:
    forecast = Forecast.FromString(stored)
    return forecast.SerializeToString() if complete(forecast) else None


def _night(stored: bytes) -> bytes | None:
    state = NightState.FromString(stored)
    return state.SerializeToString() if complete(state.forecast) else None


def _workings(stored: bytes) -> bytes | None:
    workings = Workings.FromString(zlib.decompress(stored))
    columns = {column.name: column for column in workings.polls.columns}
    if not columns or "discount" in columns:
        return None
    polls = len(columns["pollster"].values) // 4  # text is stored as 32-bit positions among its labels
    workings.polls.columns.add(name="discount", dtype="<f8", values=bytes(8 * polls))
    return zlib.compress(workings.SerializeToString(), level=1)


async def migrate(connection: Connection) -> None:
    await rewrite(connection, "aggregator.forecasts", "forecast", _forecast)
    await rewrite(connection, "forecaster.nights", "state", _night)
    await rewrite(connection, "forecaster.runs", "workings", _workings)
