"""A loopback HTTP server in a thread, for testing commands that run their own event loop."""

from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlsplit


@contextmanager
def serve(answer):
    """Give the server's address. `answer(path, query, headers)` returns a GET's status, headers and body."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            address = urlsplit(self.path)
            status, headers, body = answer(address.path, dict(parse_qsl(address.query)), self.headers)
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with running(HTTPServer(("127.0.0.1", 0), Handler)) as port:
        yield f"http://127.0.0.1:{port}"


@contextmanager
def running(server):
    """Serve in a thread, and give the port."""
    server.daemon_threads = True
    thread = Thread(target=server.serve_forever, args=(0.01,))
    thread.start()
    with server:
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
            thread.join()
