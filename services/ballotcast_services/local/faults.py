"""Nothing probes `up`, so it says in its terminal when it is no longer live."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from ballotcast_services.runtime.service import Service


def news_of_faults(look: Callable[[], set[str]], wait: Callable[[], bool]) -> Iterator[str]:
    """Look after each wait, until one gives True, and say what has changed.

    A fault must be seen twice running, since a process that was suspended looks stuck as it wakes.
    """
    told, seen = set[str](), set[str]()
    while not wait():
        before, seen = seen, look()
        if (lasting := before & seen) - told:
            told = lasting
            yield f"Ballotcast is stuck ({', '.join(sorted(lasting))}). Stop it, and start it again."
        elif told and not seen:
            told = set()
            yield "Ballotcast is no longer stuck."


@contextmanager
def faults_told(
    services: Sequence[Service], tell: Callable[[str], object], seconds: float = 5
) -> Iterator[None]:
    """Watch from a thread, since the event loop may be what is stuck."""
    ended = threading.Event()

    def look() -> set[str]:
        return {f"{fault} in {each.name}" for each in services for fault in each.faults()}

    def watch() -> None:
        for news in news_of_faults(look, lambda: ended.wait(seconds)):
            tell(news)

    threading.Thread(target=watch, name="faults", daemon=True).start()
    try:
        yield
    finally:
        ended.set()
