"""Private NATS and PostgreSQL servers: on loopback, behind generated passwords, and gone when we are."""

import asyncio
import json
import os
import pwd
import shutil
import subprocess
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import SecretStr

from ballotcast.errors import UnavailableError
from ballotcast_services.local.children import child, free_port, is_listening, until_started
from ballotcast_services.local.home import Home
from ballotcast_services.local.programs import (
    POSTGRES_MAJOR,
    nats_program,
    postgres_programs,
    programs_folder,
)
from ballotcast_services.local.supervisor import Server, kept_running
from ballotcast_services.runtime.settings import Settings


@asynccontextmanager
async def nats_server(
    home: Home, program: Path, port: int, inherited: Sequence[int] = ()
) -> AsyncIterator[Server]:
    token, log_file = home.secret("nats-token"), home.log_file("nats")
    config = {
        "listen": f"127.0.0.1:{port}",
        "authorization": {"token": token},
        "jetstream": {"store_dir": str(home.private / "nats")},
    }
    config_file = home.write_private("nats.conf", json.dumps(config, indent=1, ensure_ascii=False))
    async with child([program, "--config", config_file], log_file, "KILL", pass_fds=inherited) as process:
        await until_started(process, partial(is_listening, port), "NATS", log_file)
        yield Server(f"nats://{token}@127.0.0.1:{port}", process)


@contextmanager
def _postgres_folder(home: Home, inherited: Sequence[int]) -> Iterator[tuple[Path, Path, dict[str, Any]]]:
    """The folder as we reach it, the same as the server reaches it, and the options for starting its programs."""
    folder = home.folder / "postgres"
    folder.mkdir(mode=0o700, exist_ok=True)
    options: dict[str, Any] = {"cwd": "/", "env": {"PATH": os.defpath, "LC_ALL": "C"}, "pass_fds": inherited}
    if os.geteuid() != 0:
        yield folder, folder, options
        return
    # PostgreSQL will not run as root, and `nobody` may not be able to walk down to the folder. So it is handed
    # the folder already open.
    nobody = pwd.getpwnam("nobody")
    os.chown(folder, nobody.pw_uid, nobody.pw_gid)
    handle = os.open(folder, os.O_RDONLY)
    try:
        account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        yield folder, Path(f"/proc/self/fd/{handle}"), options | account | {"pass_fds": (*inherited, handle)}
    finally:
        os.close(handle)


def _initialise(programs: Path, folder: Path, reached: Path, password: str, options: dict[str, Any]) -> None:
    """In a folder that is renamed when complete, so that an interruption leaves nothing half made."""
    shutil.rmtree(folder / "new", ignore_errors=True)
    password_file = folder / "password"
    password_file.write_text(password, encoding="utf-8")
    password_file.chmod(0o644)
    command: list[str | Path] = [
        *(programs / "initdb", "--pgdata", reached / "new", "--pwfile", reached / "password"),
        *("--username=ballotcast", "--auth=scram-sha-256", "--encoding=UTF8", "--no-locale"),
    ]
    try:
        subprocess.run(command, capture_output=True, text=True, check=True, **options)
    except (OSError, subprocess.CalledProcessError) as error:
        cause = " ".join(str(getattr(error, "stderr", error)).split())
        raise UnavailableError(
            f"cannot create the private database with {programs}/initdb: {cause}"
        ) from error
    finally:
        password_file.unlink()
    (folder / "new").rename(folder / str(POSTGRES_MAJOR))


def _is_ready(folder: Path, port: int) -> bool:
    """PostgreSQL listens before it has recovered, which it cannot do on a full disk.

    Like pg_ctl, this reads its state from the last line of its lock file, which it renews before it listens.
    """
    with suppress(FileNotFoundError):
        lock_file = folder / str(POSTGRES_MAJOR) / "postmaster.pid"
        return is_listening(port) and lock_file.read_bytes().rstrip().endswith(b"\nready")
    return False


@asynccontextmanager
async def postgres_server(
    home: Home, programs: Path, port: int, inherited: Sequence[int] = (), *, create: bool = True
) -> AsyncIterator[Server]:
    """With `create`, an empty database is made if the folder has none."""
    password, log_file = home.secret("postgres-password"), home.log_file("postgres")
    with _postgres_folder(home, inherited) as (folder, reached, options):
        if create and not (folder / str(POSTGRES_MAJOR)).exists():
            await asyncio.to_thread(_initialise, programs, folder, reached, password, options)
        command: list[str | Path] = [
            *(programs / "postgres", "-D", reached / str(POSTGRES_MAJOR), "-p", str(port)),
            *("-h", "127.0.0.1", "-k", "", "-c", "log_min_error_statement=panic"),
        ]
        async with child(command, log_file, "INT", **options) as process:
            await until_started(process, partial(_is_ready, folder, port), "PostgreSQL", log_file)
            yield Server(
                f"postgresql://ballotcast:{password}@127.0.0.1:{port}/postgres?sslmode=disable", process
            )


def with_credentials(settings: Settings, home: Home) -> Settings:
    """The folder's own token and admin key, where none is configured."""
    made = {
        name: SecretStr(home.secret(name.replace("_", "-")))
        for name in ("internal_token", "admin_key")
        if getattr(settings, name) is None
    }
    return settings.model_copy(update=made)


@asynccontextmanager
async def private_servers(
    settings: Settings, home: Home, lock: int, tell: Callable[[str], object]
) -> AsyncIterator[Settings]:
    """Settings with a URL for both servers. One that is configured is used as it is."""
    folder, urls = programs_folder(home.folder, settings.servers_folder), {}
    async with AsyncExitStack() as servers:
        if not settings.nats_url:
            program = await asyncio.to_thread(nats_program, folder, tell)
            nats = partial(nats_server, home, program, free_port(), [lock])
            kept = kept_running("NATS", nats(), nats, tell)
            urls["nats_url"] = SecretStr(await servers.enter_async_context(kept))
        if not settings.database_url:
            programs = await asyncio.to_thread(postgres_programs, folder, tell)
            postgres = partial(postgres_server, home, programs, free_port(), [lock])
            # A restart never makes an empty database in place of one that has gone missing.
            kept = kept_running("PostgreSQL", postgres(), partial(postgres, create=False), tell)
            urls["database_url"] = SecretStr(await servers.enter_async_context(kept))
        yield settings.model_copy(update=urls)
