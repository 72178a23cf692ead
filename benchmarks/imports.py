"""Importing 100,000 made-up poll rows into a running system, and a Run on ten times the polls."""

import tracemalloc

import numpy as np
import pandas as pd

from ballotcast.election.units import AREAS
from ballotcast.models.assembly import build_outlooks
from benchmarks.measuring import medians, peak_megabytes, scratch, seconds, show
from tests.made_up import made_up_campaign
from tests.system import up

ROWS = 100_000


def made_up_polls() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    ends = pd.Timestamp("2020-11-01") - pd.to_timedelta(rng.integers(0, 600, ROWS), "D")
    columns = {
        "pollster": [f"Pollster {number}" for number in rng.integers(0, 500, ROWS)],
        "state": rng.choice(AREAS, ROWS),
        "start_date": ends - pd.Timedelta(days=2),
        "end_date": ends,
        "sample_size": rng.integers(400, 2000, ROWS),
        "population": rng.choice(["lv", "rv"], ROWS),
        "dem": rng.integers(40, 52, ROWS),
        "rep": rng.integers(38, 48, ROWS),
    }
    return pd.DataFrame(columns)


def _models_peak_bytes(polls: int) -> int:
    snapshot = made_up_campaign(polls=polls).snapshot()
    tracemalloc.start()
    build_outlooks(snapshot)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main() -> None:
    with scratch() as home, up(home, automatic=False) as system, peak_megabytes(system.process.pid) as peak:
        made_up_polls().to_csv(home / "polls.csv", index=False)
        took = seconds(lambda: system.command("polls", "import", home / "polls.csv", "--cycle", 2020))
    show("100,000 poll rows imported", f"{took:.1f} s", "about 10", took < 11)
    show("the services' process, at its peak", f"{peak():.0f} MB", "500", peak() < 500)

    sizes = (4000, 40_000)
    few, many = medians(
        *(lambda n=n: build_outlooks(made_up_campaign(polls=n).snapshot()) for n in sizes), repeats=3
    )
    show(
        "all models on 4,000 and 40,000 polls",
        f"{few:.2f} s, {many:.2f} s; {many / few:.1f} times",
        "12",
        many <= 12 * few,
    )
    small, large = map(_models_peak_bytes, sizes)
    show(
        "their peak allocation",
        f"{small / 1e6:.0f} MB, {large / 1e6:.0f} MB; {large / small:.1f} times",
        "12",
        large <= 12 * small,
    )
