"""The one public service. It owns the keys, answers reads from memory, and passes the desk's calls on."""

from contextlib import closing

from ballotcast.errors import InputError
from ballotcast_services.api.access import Keys
from ballotcast_services.api.capacity import Capacity
from ballotcast_services.api.forecast_service import Reading
from ballotcast_services.api.grpc_server import serve_grpc
from ballotcast_services.api.key_service import KeyService
from ballotcast_services.api.log import Log
from ballotcast_services.api.methods import public_methods
from ballotcast_services.api.published_cache import Shelf
from ballotcast_services.api.published_gauges import PublishedGauges
from ballotcast_services.runtime.logs import log
from ballotcast_services.runtime.service import Service


async def wire(service: Service) -> None:
    settings = service.settings
    if not (settings.on_loopback or settings.admin_key):
        raise InputError(f"api will not listen on {settings.host} without keys: set BALLOTCAST_ADMIN_KEY")
    database, ingest = await service.database(essential=False), service.channel("ingest")
    keys, shelf = Keys(database, settings), Shelf(service)
    broker = await service.broker(essential=False)
    await keys.load_keys()
    capacity = service.resources.enter_context(closing(Capacity(settings.costly_calls_per_minute)))
    reading = Reading(shelf, capacity, service.stopping)
    methods = public_methods(reading, KeyService(database, keys), Log(database), shelf, ingest)
    serve_grpc(service, methods, keys, capacity.pace)
    service.checks.append(shelf.check)
    service.every(2, keys.load_keys)
    service.every(2, shelf.refresh_catalogue, service.resources.enter_context(broker.listen("runs")))
    service.every(2, shelf.refresh_nights, service.resources.enter_context(broker.listen("nights")))
    service.every(2, PublishedGauges(shelf).measure_published, shelf.refreshed)
    if settings.http:
        # A command that starts the services just for itself has no use for these, and they are slow to import.
        from ballotcast_services.api.console.routes import console_routes
        from ballotcast_services.api.http_server import http_server
        from ballotcast_services.api.json_routes import json_routes
        from ballotcast_services.api.page_routes import Pages
        from ballotcast_services.runtime.newsrooms import newsroom_of

        newsroom = newsroom_of(settings)
        pages = Pages(reading, shelf, keys, capacity, newsroom)
        service.every(10, pages.prepare_page)
        console = await console_routes(service, database, methods, keys, capacity.pace, pages, newsroom)
        routes = [*json_routes(methods.values(), keys, capacity), *pages.routes(), *console]
        service.http_port = await service.resources.enter_async_context(
            http_server(routes, settings, service.tasks)
        )
        log.info("serving HTTP", port=service.http_port)
