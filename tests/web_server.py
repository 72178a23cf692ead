"""A small web server on loopback, to stand in for a feed or a webhook."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def web_server(answer):
    """`answer(path, headers, body)` gives the status, the headers and the body. Yields the address."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, headers, body = answer(
                self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"] or 0))
            )
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET  # noqa: N815

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def webhook():
    """Yields an address, and the list of the events that have been posted to it."""
    events = []

    def answer(_, headers, body):
        events.append(json.loads(body))
        return 204, {}, b""

    with web_server(answer) as address:
        yield address, events
