"""A loopback HTTP server for the real clients to talk to."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    path: str
    query: dict
    headers: dict
    body: object


class Server:
    """The handler returns a body, `(status, body)` or `(status, body, content_type or headers)`.

    Text and bytes go out as HTML, and anything else as JSON.
    """

    def __init__(self, handler):
        self.requests = requests = []

        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                url = urlsplit(self.path)
                raw = self.rfile.read(int(self.headers.get("Content-Length") or 0))
                is_form = "multipart" in self.headers.get("Content-Type", "")
                sent = raw.decode(errors="replace") if is_form else json.loads(raw or "null")
                request = Request(url.path, dict(parse_qsl(url.query)), dict(self.headers), sent)
                requests.append(request)
                reply = handler(request)
                status, body, *kind = reply if isinstance(reply, tuple) else (200, reply)
                is_text = isinstance(body, str | bytes)
                payload = body if isinstance(body, bytes) else (body if is_text else json.dumps(body)).encode()
                headers = {"Content-Type": "text/html" if is_text else "application/json"}
                for given in kind:
                    headers |= given if isinstance(given, dict) else {"Content-Type": given}
                with suppress(OSError):  # the client may have timed out
                    self.send_response(status)
                    for name, value in headers.items():
                        self.send_header(name, value)
                    self.send_header("Content-Length", str(len(payload)))
                    self.end_headers()
                    self.wfile.write(payload)

            do_GET = do_POST = answer

            def log_message(self, *args):
                pass

        class Listener(ThreadingHTTPServer):
            request_queue_size = 128

        self._server = Listener(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()
