"""Election night under load: how soon a count reaches a reader's stream, and how fast /v1/night is served.

Each state sends a made-up count of its own every 10 seconds, with the estimate on the air. The night's rate is
set beside that of the page's static file that is nearest to it in size, from the same server.
"""

import asyncio
import re
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx

from ballotcast.client import Client
from ballotcast.election.states import STATES
from ballotcast.errors import BallotcastError
from ballotcast.v1.forecast_pb2 import Forecast
from ballotcast.v1.forecast_service_pb2 import GetNightRequest
from ballotcast.v1.night_pb2 import AddCountsRequest, ChangeNightRequest
from ballotcast.v1.run_service_pb2 import GetRunRequest, StartRunRequest
from benchmarks.measuring import separate_services, show
from tests.made_up_counts import count_of, every_state
from tests.system import eventually

PERIOD_SECONDS, ROUNDS = 10, 4
CLIENTS, SECONDS = 20, 4


def _delays(admin: Client, reader: Client, final: Forecast) -> list[float]:
    """Give the seconds from each count's due time until a reader's stream has it, in the order sent."""
    script = [count_of(final, state, n, 20 + 10 * n, -2) for n in range(1, ROUNDS + 1) for state in STATES]
    arrivals: dict[tuple[str, float], float] = {}

    def listen() -> None:
        with suppress(BallotcastError):
            for night in reader.forecasts.WatchNight(GetNightRequest()):
                for each in night.counts:
                    arrivals.setdefault((each.unit, each.percent_in), time.perf_counter())

    threading.Thread(target=listen, daemon=True).start()
    due = [time.perf_counter() + 1 + place * PERIOD_SECONDS / len(STATES) for place in range(len(script))]
    with ThreadPoolExecutor(len(STATES)) as senders:
        for each, moment in zip(script, due, strict=True):
            time.sleep(max(0, moment - time.perf_counter()))
            senders.submit(admin.runs.AddCounts, AddCountsRequest(counts=[each]))
    eventually(lambda: all((each.unit, each.percent_in) in arrivals for each in script))
    return [arrivals[each.unit, each.percent_in] - moment for each, moment in zip(script, due, strict=True)]


async def _rate(port: int, path: str) -> float:
    """Count answers a second, with clients that are light enough to leave the server as the limit."""
    answers, deadline = 0, time.perf_counter() + SECONDS

    async def client() -> None:
        nonlocal answers
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while time.perf_counter() < deadline:
            writer.write(f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAccept-Encoding: gzip\r\n\r\n".encode())
            head = await reader.readuntil(b"\r\n\r\n")
            length = re.search(rb"(?i)content-length: (\d+)", head)
            assert length and head.startswith(b"HTTP/1.1 200"), head
            await reader.readexactly(int(length[1]))
            answers += 1
        writer.close()

    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    return answers / SECONDS


def _sizes(port: int) -> dict[str, int]:
    """Give the size of the night and of each static file that the front page names."""
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False) as web:
        page = web.get("/").text
        base = re.search(r"/runs/\w+/", page)
        assets = {
            f"{base[0] if base else '/'}{name}" for name in re.findall(r"assets/[\w./-]+(?:\?v=\w+)?", page)
        }
        return {path: len(web.get(path).raise_for_status().content) for path in ("/v1/night", *assets)}


def main() -> None:
    with separate_services(1) as system, system.client(admin=True) as admin, system.client() as reader:
        final = admin.runs.FreezeRun(GetRunRequest(run_id=admin.run(StartRunRequest()).id)).forecast
        admin.runs.ChangeNight(ChangeNightRequest(estimate_on_air=True))
        admin.runs.AddCounts(AddCountsRequest(counts=every_state(final, 0, 20, -2)))
        delays = _delays(admin, reader, final)
        port = system["api"].ports["http_port"]
        sizes = _sizes(port)
        size = sizes.pop("/v1/night")
        static = min(sizes, key=lambda path: abs(sizes[path] - size))
        plain, night = (asyncio.run(_rate(port, path)) for path in (static, "/v1/night"))
    first, last = (statistics.median(part) for part in (delays[: len(STATES)], delays[-len(STATES) :]))
    figure = f"{statistics.median(delays):.2f} s; slowest {max(delays):.2f} s"
    show("a count to a reader's stream", figure, "2 s", max(delays) <= 2)
    show("its median, first and last round", f"{first:.2f} s, {last:.2f} s", "no backlog", last < first + 0.5)
    show(f"a static file of {sizes[static] / 1000:.0f} kB", f"{plain:,.0f} a second")
    show(
        f"/v1/night, {size / 1000:.0f} kB",
        f"{night:,.0f}; {night / plain:.2f} of it",
        "0.5",
        night >= plain / 2,
    )
