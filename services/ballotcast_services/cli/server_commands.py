"""`ballotcast up` and `ballotcast serve`."""

import asyncio
import getpass
import sys
from typing import Annotated

from typer import Argument, Option

from ballotcast.errors import NotFoundError
from ballotcast_services.local.faults import faults_told
from ballotcast_services.local.home import Home
from ballotcast_services.local.sessions import DEFAULT_WORKERS, lasting_system, servers_for_one_service
from ballotcast_services.runtime import service
from ballotcast_services.runtime.logs import Lines, configure_logs, log
from ballotcast_services.runtime.settings import SERVICES, ServiceName, Settings

_TERMINAL = Lines(sys.stderr)


def _tell(text: str) -> None:
    _TERMINAL.write(f"{text}\n")


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return ""


async def _up(settings: Settings, workers: int) -> None:
    async with lasting_system(settings, workers, _tell) as system:
        services, scheme = system.services, "https" if settings.tls_cert_file else "http"
        with service.observed(settings, list(services.values()), settings.ports("api")[1]) as metrics_port:
            host = str(system.settings.api_address).rpartition(":")[0]
            page = f"Page and JSON  {scheme}://{host}:{services['api'].http_port}/\n" if settings.http else ""
            if link_for := services["api"].link_for:
                console = f"{scheme}://{host}:{services['api'].http_port}/desk/"
                if settings.on_loopback:
                    code = link_for(settings.author or _login_name())
                    console += f"enter?code={code}  (signs in once, within an hour)"
                page += f"Console        {console}\n"
            print(
                f"{page}gRPC API       {system.settings.api_address}\n"
                f"Metrics        http://{host}:{metrics_port}/metrics\n"
                f"Key and logs   {Home().private}\n"
                "Ballotcast is up. Other commands now use it. Ctrl-C stops it.",
                flush=True,
            )
            with faults_told(list(services.values()), _tell):
                await asyncio.Event().wait()


def up(
    workers: Annotated[int, Option(min=0, max=64, metavar="N", help="Simulators.")] = DEFAULT_WORKERS,
) -> None:
    """Keep every service running on this machine, with the daily Run, the feeds and the page."""
    settings = Settings.load()
    with Home().log_file("services").open("a") as log_file:
        configure_logs(settings.log_level, log_file)
        asyncio.run(service.until_signalled(_up(settings, workers)))


async def _serve(name: ServiceName, settings: Settings) -> None:
    if settings.nats_url or settings.database_url or settings.internal_token:
        return await service.serve(name, settings)
    async with servers_for_one_service(settings, log.info) as joined:
        return await service.serve(name, joined)


def serve(name: Annotated[str, Argument(metavar="SERVICE", help=", ".join(SERVICES))]) -> None:
    """Run one service until SIGTERM. With no servers configured, it uses this machine's private ones."""
    known = [each for each in SERVICES if each == name]
    if not known:
        raise NotFoundError(f"unknown service {name!r}: choose one of {', '.join(SERVICES)}")
    settings = Settings.load()
    configure_logs(settings.log_level)
    asyncio.run(service.until_signalled(_serve(known[0], settings)))
