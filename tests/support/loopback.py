"""A small HTTP server on this machine's loopback, for a test to play an outside party."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def serving(answer, tls=None):
    """`answer(request, body)` gives a status, headers and a body. Gives the port."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, headers, body = answer(self, self.rfile.read(int(self.headers.get("Content-Length", 0))))
            self.send_response(status)
            for name, value in [*headers, ("Content-Length", len(body))]:
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


class Receiver:
    """Takes webhooks, answering with `status`."""

    def __init__(self):
        self.status, self.headers, self.received = 200, [], []

    def __call__(self, request, body):
        self.received.append((dict(request.headers), body))
        return self.status, self.headers, b"a private page"
