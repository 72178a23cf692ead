"""What every part of the night service works with."""

import asyncio
from contextlib import closing

from ballotcast_services.night.forecaster_client import Forecaster
from ballotcast_services.night.reckonings import Reckonings
from ballotcast_services.runtime.broker import Broker
from ballotcast_services.runtime.database import Database
from ballotcast_services.runtime.lanes import Lane
from ballotcast_services.runtime.outbox import Outbox
from ballotcast_services.runtime.service import Service

_WARM_SECONDS = 7 * 24 * 3600
"""A Run may be frozen days ahead, and the first count must not wait for a process to start."""


class Desk:
    def __init__(self, service: Service, database: Database, broker: Broker) -> None:
        def lane(name: str, **options: int) -> Lane:
            return service.resources.enter_context(closing(Lane(name, niceness=0, **options)))

        self.settings, self.database, self.broker = service.settings, database, broker
        self.outbox = Outbox(service, database, broker)
        self.forecaster = Forecaster(service.channel("forecaster"))
        self.reckonings = Reckonings(database, lane("night", job_seconds=60, idle_seconds=_WARM_SECONDS))
        self.files_lane = lane("counts", idle_seconds=_WARM_SECONDS)
        """Reads files of counts, so that a long one never holds up a call."""
        self.scripts_lane = lane("rehearsal")
        """Prepares a rehearsal's counts, which may mean a download."""
        self.counts_added = asyncio.Event()
