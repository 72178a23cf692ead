"""Timing, memory and the printed line."""

import os
import statistics
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from ballotcast_services.runtime.settings import Settings
from tests.chaos.cluster import Cluster

MEGABYTE = 10**6
_AS_SHIPPED = ("lease_seconds", "ack_seconds", "requeue_seconds", "log_level")


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def medians(*works: Callable[[], object], repeats: int) -> list[float]:
    """Each one's median wall time, after a warm-up. They take turns, so that all meet the same machine."""
    rounds = [[seconds(work) for work in works] for _ in range(repeats + 1)][1:]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def show(what: str, figure: str, target: str = "", met: bool = True) -> None:
    verdict = f"[{'met' if met else 'MISSED'}: {target}]" if target else ""
    print(f"  {what:<52}{figure:<34}{verdict}", flush=True)


@contextmanager
def scratch() -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        yield Path(folder)


@contextmanager
def separate_services(simulators: int, **settings: object) -> Iterator[Cluster]:
    """Every service as a process of its own, with the default patience."""
    with scratch() as home, closing(Cluster(home, simulators)) as system:
        for name, replicas in system.replicas.items():
            del replicas[simulators if name == "simulator" else 1 :]
        system.everyone = [replica for each in system.replicas.values() for replica in each]
        system.start({name: Settings.model_fields[name].default for name in _AS_SHIPPED} | settings)
        yield system


def with_the_archive() -> dict[str, object]:
    mirror = os.environ.get("BALLOTCAST_MIRROR")
    return {"archive": True} | ({"mirror": mirror} if mirror else {})


@contextmanager
def peak_megabytes(pid: int, *, descendants: bool = False) -> Iterator[Callable[[], float]]:
    """Resident memory, sampled 20 times a second. A family's shared pages are counted once (PSS)."""
    root, samples, done = psutil.Process(pid), [0], threading.Event()

    def sample() -> None:
        while True:
            with suppress(psutil.Error):
                family = [root, *root.children(recursive=True)] if descendants else []
                samples.append(sum(each.memory_full_info().pss for each in family) or root.memory_info().rss)
            if done.wait(0.05):
                return

    thread = threading.Thread(target=sample)
    thread.start()
    try:
        yield lambda: max(samples) / MEGABYTE
    finally:
        done.set()
        thread.join()
