"""Every service as its own process, against real NATS and PostgreSQL servers that a test can break."""

import asyncio
import random
import secrets
import shutil
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import asyncpg
import httpx
import nats
import psutil

from ballotcast.client import Client
from ballotcast_services.local.home import Home
from ballotcast_services.local.programs import nats_program, postgres_programs, programs_folder
from ballotcast_services.local.servers import nats_server, postgres_server
from ballotcast_services.local.sessions import in_background
from ballotcast_services.runtime.settings import SERVICES
from tests.system import COMMAND, environment, eventually

PATIENCE_SECONDS = 120
SETTINGS = {
    "automatic": False,
    "startup_seconds": PATIENCE_SECONDS,
    "lease_seconds": 2,
    "ack_seconds": 2,
    "requeue_seconds": 1,
    "log_level": "debug",
}


def spare_ports():
    """Below the range that the kernel hands out, so that nobody takes one while its owner is down."""
    for port in random.SystemRandom().sample(range(15_000, 30_000), 1000):
        with suppress(OSError):
            socket.create_server(("127.0.0.1", port)).close()
            yield port


class Replica:
    """One process of a service. It keeps its ports and its log when it is started again."""

    def __init__(self, name, log_file, ports):
        self.name, self.log_file = name, log_file
        self.ports = {kind: next(ports) for kind in ("grpc_port", "metrics_port", "http_port")}
        self.address = f"127.0.0.1:{self.ports['grpc_port']}"
        self.env = self.process = None

    def start(self, **settings):
        env = self.env | {f"BALLOTCAST_{name.upper()}": str(value) for name, value in settings.items()}
        with self.log_file.open("ab") as log:
            self.process = subprocess.Popen([*COMMAND, "serve", self.name], env=env, stdout=log, stderr=log)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    @property
    def running(self):
        return self.process.poll() is None

    @property
    def log(self):
        return self.log_file.read_text()

    def get(self, path):
        return httpx.get(
            f"http://127.0.0.1:{self.ports['metrics_port']}{path}",
            timeout=PATIENCE_SECONDS,
            trust_env=False,
            verify=False,  # there is no TLS, and loading the authorities is slow
        )

    def ready(self):
        assert self.running, self.log[-2000:]
        with suppress(httpx.TransportError):
            return self.get("/readyz").is_success
        return False

    def metric(self, name, *labels):
        """The sum of the series whose labels include these words."""
        lines = (
            line for line in self.get("/metrics").text.splitlines() if line.startswith(f"ballotcast_{name}")
        )
        return sum(float(line.split()[-1]) for line in lines if all(label in line for label in labels))


class Server:
    """NATS or PostgreSQL, always on the same port."""

    def __init__(self, lifetime, port):
        self._lifetime, self._port, self._stack = lifetime, port, ExitStack()
        self.url, self.running = "", False

    def start(self):
        before = set(psutil.Process().children())
        self.url = self._stack.enter_context(in_background(self._lifetime(self._port))).url
        [self._shell] = set(psutil.Process().children()) - before
        self.running = True

    def stop(self):
        self._stack.close()
        self.running = False

    def _signal(self, number):
        signalled = []
        for process in self._shell.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if process.name() != "sh":
                    process.send_signal(number)
                    signalled.append(process)
        return signalled

    def freeze(self):
        self._signal(signal.SIGSTOP)
        self._signal(signal.SIGSTOP)  # whatever was forked meanwhile

    def thaw(self):
        self._signal(signal.SIGCONT)

    def crash(self):
        self.freeze()
        killed = self._signal(signal.SIGKILL)
        eventually(lambda: all(map(_is_gone, killed)))
        self.stop()


def _is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


class Cluster:
    """`cluster["api"]` is a service's first replica, and `cluster.replicas["api"]` all of them."""

    def __init__(self, folder, replicas):
        """`replicas` is a number for every service, or a dictionary of those that have more than one."""
        replicas = dict.fromkeys(SERVICES, replicas) if isinstance(replicas, int) else replicas
        self.home, ports = Home(Path(folder)), spare_ports()
        chosen = environment(folder).get("BALLOTCAST_SERVERS_FOLDER")
        programs = programs_folder(folder, chosen and Path(chosen))
        self.nats = Server(
            lambda port: nats_server(self.home, nats_program(programs, print), port), next(ports)
        )
        self.postgres = Server(
            lambda port: postgres_server(self.home, postgres_programs(programs, print), port), next(ports)
        )
        self.replicas = {
            name: [
                Replica(name, self.home.log_file(f"{name}-{n}"), ports) for n in range(replicas.get(name, 1))
            ]
            for name in SERVICES
        }
        self.everyone = [replica for each in self.replicas.values() for replica in each]
        self.credentials = {name: secrets.token_hex(16) for name in ("internal_token", "admin_key")}
        self.runner = asyncio.Runner()

    def __getitem__(self, name):
        return self.replicas[name][0]

    def address(self, name):
        return "ipv4:" + ",".join(replica.address for replica in self.replicas[name])

    def start(self, settings):
        self.nats.start()
        self.postgres.start()
        shared = {"nats_url": self.nats.url, "database_url": self.postgres.url} | self.credentials
        shared |= {
            f"{name}_address": self.address(name) for name in SERVICES if name not in ("api", "simulator")
        }
        for replica in self.everyone:
            replica.env = environment(self.home.folder, **SETTINGS | shared | replica.ports | settings)
            replica.start()
        self.until_ready()

    def until_ready(self):
        for replica in self.everyone:
            eventually(replica.ready, PATIENCE_SECONDS)

    def heal(self):
        """Thaw or start whatever is frozen or down."""
        for part in (self.nats, self.postgres, *self.everyone):
            part.thaw() if part.running else part.start()
        self.until_ready()

    def close(self):
        for replica in self.everyone:
            if replica.process:
                replica.kill()
        for server in (self.nats, self.postgres):
            if server.running:
                server.thaw()
                server.stop()
        self.runner.close()

    def client(self, *, admin=False, deadline_seconds=PATIENCE_SECONDS):
        key = self.credentials["admin_key"] if admin else None
        return Client(self.address("api"), key, deadline_seconds=deadline_seconds)

    def wipe_nats(self):
        shutil.rmtree(self.home.private / "nats")

    @contextmanager
    def connection(self):
        """Gives a function from a query to its rows."""
        connection = self.runner.run(asyncpg.connect(self.postgres.url))
        try:
            yield lambda query, *arguments: self.runner.run(connection.fetch(query, *arguments))
        finally:
            connection.terminate()
            self.runner.run(asyncio.sleep(0))  # lets the socket close

    def sql(self, query, *arguments):
        with self.connection() as fetch:
            return fetch(query, *arguments)

    def jetstream(self, act):
        async def connected():
            async with await nats.connect(self.nats.url) as client:
                return await act(client.jetstream(timeout=PATIENCE_SECONDS))

        return self.runner.run(connected())

    def queue(self, name):
        """The workers' consumer: `num_pending` messages wait, and `num_ack_pending` are held."""
        return self.jetstream(lambda js: js.consumer_info(f"BALLOTCAST_{name.upper()}", "workers"))

    def messages(self, name):
        return self.jetstream(lambda js: js.stream_info(f"BALLOTCAST_{name.upper()}")).state

    def publish(self, name, payloads):
        async def send(js):
            for payload in payloads:
                await js.publish(f"ballotcast.{name}", payload)

        self.jetstream(send)

    def secrets(self):
        return [*self.credentials.values(), *map(self.home.secret, ("nats-token", "postgres-password"))]

    def logs(self):
        """By file, the servers' included."""
        return {path.name: path.read_text() for path in self.home.private.glob("*.log")}

    def terminate(self):
        """SIGTERM to every service at once. Gives each one's exit status."""
        for replica in self.everyone:
            replica.process.terminate()
        deadline = time.monotonic() + 30  # what Kubernetes allows before SIGKILL
        return {each.log_file.stem: each.process.wait(deadline - time.monotonic()) for each in self.everyone}


@contextmanager
def cluster(folder, replicas=1, **settings):
    made = Cluster(folder, replicas)
    try:
        made.start(settings)
        yield made
    finally:
        made.close()
