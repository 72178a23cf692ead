"""The metrics that every service has, and the port that serves them beside the probes."""

import hmac
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from wsgiref.simple_server import WSGIRequestHandler, make_server
from wsgiref.types import StartResponse, WSGIEnvironment

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics, make_wsgi_app
from prometheus_client.exposition import ThreadingWSGIServer

from ballotcast.errors import UnavailableError

disable_created_metrics()  # type: ignore[no-untyped-call]

REQUESTS = Counter("ballotcast_requests", "Calls answered", ["service", "protocol", "method", "code"])
LATENCY = Histogram(
    "ballotcast_request_duration_seconds",
    "Time to answer a call, streams apart",
    ["service", "protocol", "method"],
    buckets=(0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30),
)
READY = Gauge("ballotcast_ready", "1 while the service can do its job", ["service"])
TASK_FAILURES = Counter("ballotcast_task_failures", "Failed turns of a background task", ["service", "task"])
LOG_LINES_LOST = Counter("ballotcast_log_lines_lost", "Lines that could not be written to the log")


class _QuietHandler(WSGIRequestHandler):
    timeout = 10

    def log_message(self, *_: object, **__: object) -> None:
        pass


@contextmanager
def metrics_port(
    host: str, port: int, token: str | None, probes: dict[str, Callable[[], bool]]
) -> Iterator[int]:
    """Serve /metrics, behind the token if there is one, and each probe's path.

    It has a thread of its own, so it still answers when the event loop is stuck.
    """
    metrics = make_wsgi_app()

    def app(environ: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        path, presented = environ["PATH_INFO"], environ.get("HTTP_AUTHORIZATION", "")
        if path in probes:
            status = "200 OK" if probes[path]() else "503 Service Unavailable"
        elif path != "/metrics":
            status = "404 Not Found"
        elif token and not hmac.compare_digest(presented.encode(), f"Bearer {token}".encode()):
            status = "401 Unauthorized"
        else:
            return metrics(environ, respond)  # type: ignore[no-any-return]
        respond(status, [("Content-Type", "text/plain")])
        return [status.encode()]

    try:
        server = make_server(host, port, app, ThreadingWSGIServer, _QuietHandler)
    except OSError as error:
        raise UnavailableError(
            f"cannot listen on {host}:{port} ({error.strerror}): set BALLOTCAST_METRICS_PORT"
        ) from error
    with server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
