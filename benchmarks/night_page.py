"""The night's page under load: how far the served page and a kept folder lag behind the counts, and the desk's call.

A made-up count comes five times a second, with the estimate on the air, while readers ask for every kind of file.
"""

import itertools
import random
import statistics
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from ballotcast.client import Client
from ballotcast.election.states import STATES
from ballotcast.election.units import UNITS
from ballotcast.page import paths
from ballotcast.v1.forecast_pb2 import Forecast
from ballotcast.v1.forecast_service_pb2 import Call
from ballotcast.v1.night_pb2 import AddCountsRequest, CallUnitsRequest, ChangeNightRequest
from ballotcast.v1.run_service_pb2 import GetRunRequest, RetractCallRequest, StartRunRequest
from benchmarks.measuring import scratch, seconds, separate_services, show
from tests.chaos.cluster import Cluster
from tests.made_up_counts import count_of, every_state
from tests.system import COMMAND, environment, eventually

READERS, PROBES = 20, 12
_PROBED, _OTHERS = "OH", [state for state in STATES if state != "OH"]


@contextmanager
def _kept_folder(system: Cluster) -> Iterator[Path]:
    with scratch() as home:
        env = environment(home, api_address=system.address("api"), key=system.credentials["admin_key"])
        command = [*COMMAND, "night", "export", "--out", str(home / "site")]
        with subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL) as keeper:
            try:
                yield home / "site"
            finally:
                keeper.terminate()


def _call_seconds(admin: Client) -> float:
    def call() -> None:
        admin.runs.CallUnits(CallUnitsRequest(calls=[Call(unit="VT", party="dem")], confirmed=True))
        admin.runs.RetractCall(RetractCallRequest(unit="VT", reason="A benchmark"))

    return statistics.median(seconds(call) for _ in range(3))


def _lags(admin: Client, final: Forecast, *readers: Callable[[], str]) -> list[tuple[float, ...]]:
    """Give, for each reader, the seconds from each of one state's counts until the page has its votes."""

    def lag(read: Callable[[], str], votes: str, sent: float) -> float:
        eventually(lambda: votes in read())
        return time.perf_counter() - sent

    found = []
    with ThreadPoolExecutor(len(readers)) as threads:
        for step in range(1, PROBES + 1):
            count, sent = count_of(final, _PROBED, step, 20 + 5 * step), time.perf_counter()
            admin.runs.AddCounts(AddCountsRequest(counts=[count]))
            waiting = [threads.submit(lag, read, f"{count.dem:,}", sent) for read in readers]
            found.append([each.result() for each in waiting])
    return list(zip(*found, strict=True))


def main() -> None:
    done = threading.Event()

    def repeat(work: Callable[[], object], period: float) -> None:
        while not done.wait(max(period - seconds(work), 0)):
            pass

    with (
        separate_services(1) as system,
        system.client(admin=True) as admin,
        _kept_folder(system) as folder,
        httpx.Client(
            base_url=f"http://127.0.0.1:{system['api'].ports['http_port']}", timeout=120, trust_env=False
        ) as web,
        ThreadPoolExecutor(READERS + 1) as threads,
    ):
        final = admin.runs.FreezeRun(GetRunRequest(run_id=admin.run(StartRunRequest()).id)).forecast
        admin.runs.ChangeNight(ChangeNightRequest(estimate_on_air=True))
        admin.runs.AddCounts(AddCountsRequest(counts=every_state(final, 0, 20)))
        home = f"/cycles/{final.cycle}/"
        counts = (count_of(final, state, n, 20 + n) for n in itertools.count(1) for state in _OTHERS)
        names = sorted(paths.night_files(UNITS))
        files = itertools.cycle(random.Random(0).sample(names, len(names)))

        def send() -> None:
            admin.runs.AddCounts(AddCountsRequest(counts=[next(counts)]))

        def read() -> None:
            with suppress(httpx.TransportError):
                web.get(home + next(files))

        try:
            eventually(lambda: (folder / paths.FINAL_FORECAST).exists() and web.get(home).is_success, 300)
            jobs = [threads.submit(repeat, send, 0.2)]
            alone = _call_seconds(admin)
            jobs += [threads.submit(repeat, read, 0.5) for _ in range(READERS)]
            lags = _lags(admin, final, lambda: web.get(home).text, (folder / paths.INDEX).read_text)
            crowded = _call_seconds(admin)
        finally:
            done.set()
        for job in jobs:
            job.result()
    for what, each in zip(("the served page", "the kept folder"), lags, strict=True):
        first, last = statistics.median(each[: PROBES // 3]), statistics.median(each[-PROBES // 3 :])
        show(
            f"a count to {what}, early and late",
            f"{first:.1f} s, {last:.1f} s",
            "no backlog",
            last < first + 1,
        )
    show(
        "a call and its retraction, alone and beside readers",
        f"{alone:.2f} s, {crowded:.2f} s",
        "5 times",
        crowded <= 5 * alone,
    )
