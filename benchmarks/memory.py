"""Each service's peak memory: idle, at work on 2020's polls, and with 100,000 made-up polls more."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import httpx
import psutil

from ballotcast.client import Client
from ballotcast.v1 import forecast_service_pb2 as read
from ballotcast.v1 import run_service_pb2 as desk
from ballotcast.v1.night_pb2 import AddCountsRequest, ChangeNightRequest
from benchmarks.imports import made_up_polls
from benchmarks.measuring import scratch, separate_services, show, with_the_archive
from tests.chaos.cluster import Cluster
from tests.made_up_counts import at, every_state
from tests.system import environment, eventually, run_command

YEAR = 2020
MEBIBYTE = 2**20
_LAST_POLLS_CLOSE = (datetime(YEAR, 11, 4, 6, tzinfo=UTC) - at(0)) / timedelta(minutes=1)


def _resident_bytes(root: psutil.Process) -> int:
    total = 0
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total


def _peaks(system: Cluster, work: Callable[[], object]) -> dict[str, float]:
    """Give each service's peak in MiB during the work, with its child processes, sampled five times a second."""
    roots = {each.name: psutil.Process(each.process.pid) for each in system.everyone}
    peaks, done = dict.fromkeys(roots, 0.0), threading.Event()

    def sample() -> None:
        while not done.wait(0.2):
            for name, root in roots.items():
                peaks[name] = max(peaks[name], _resident_bytes(root) / MEBIBYTE)

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        work()
    finally:
        done.set()
        sampler.join()
    return peaks


def _do_every_job(admin: Client, web: httpx.Client) -> None:
    list(admin.runs.Backfill(desk.BackfillRequest(cycle=YEAR, first_day="2020-10-30")))
    run = admin.run(desk.StartRunRequest(cycle=YEAR))
    admin.runs.ReproduceRun(desk.GetRunRequest(run_id=run.id))
    for tracker in ("approval", "general", "primary"):
        admin.run(desk.StartRunRequest(cycle=YEAR, tracker=tracker))
    admin.forecasts.GetReport(read.GetForecastRequest(run_id=run.id))
    admin.forecasts.GetDraws(read.GetDrawsRequest(run_id=run.id))
    admin.scenario(["PA=rep"], run_id=run.id)
    for path in ("", "cards/PA.png", "trackers/general/"):
        web.get(f"/cycles/{YEAR}/{path}").raise_for_status()
    final = admin.runs.FreezeRun(desk.GetRunRequest(run_id=run.id)).forecast
    admin.runs.ChangeNight(ChangeNightRequest(cycle=YEAR, estimate_on_air=True))
    admin.runs.AddCounts(AddCountsRequest(cycle=YEAR, counts=every_state(final, _LAST_POLLS_CLOSE, 20)))
    eventually(lambda: admin.forecasts.GetNight(read.GetNightRequest(cycle=YEAR)).counts)


def _run_with_more_polls(system: Cluster, admin: Client) -> None:
    with scratch() as home:
        made_up_polls().to_csv(home / "polls.csv", index=False)
        env = environment(home, api_address=system.address("api"), key=system.credentials["admin_key"])
        run_command(env, "polls", "import", home / "polls.csv", "--cycle", YEAR)
    admin.run(desk.StartRunRequest(cycle=YEAR, trial=True))


def main() -> None:
    with (
        separate_services(1, **with_the_archive()) as system,
        system.client(admin=True, deadline_seconds=600) as admin,
        httpx.Client(
            base_url=f"http://127.0.0.1:{system['api'].ports['http_port']}", timeout=120, trust_env=False
        ) as web,
    ):
        idle = _peaks(system, lambda: time.sleep(2))
        busy = _peaks(system, lambda: _do_every_job(admin, web))
        crowded = _peaks(system, lambda: _run_with_more_polls(system, admin))
    for name in idle:
        figures = ", ".join(f"{each[name]:,.0f}" for each in (idle, busy, crowded))
        show(f"{name}: idle, on 2020, with more polls", f"{figures} MiB")
