"""The HTTP server in front of both services, and the faults that it can be told to show."""

import gzip
import json
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.services import commons, flickr

APIS = {"/w/api.php": commons.answer, "/services/rest/": flickr.answer}


@dataclass
class Seen:
    """A request as it arrived."""

    target: str
    query: dict
    agent: str

    @property
    def is_image(self):
        return self.target.startswith("/images/")


@dataclass
class Fault:
    """A reply to send instead of the right one."""

    status: int = 200
    body: object = b""
    headers: dict = field(default_factory=dict)
    #: "drop" closes the connection unanswered, "cut" halfway through the right reply's body,
    #: and "stall" holds it open in silence.
    breaks: str = ""


class Services(ThreadingHTTPServer):
    """Serves `shots`. `fault` is asked about each request, and returns a `Fault` or None."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.environment = {
            "POI_DENSITY_COMMONS_URL": f"{self.origin}/w/api.php",
            "POI_DENSITY_FLICKR_URL": f"{self.origin}/services/rest/",
            "FLICKR_API_KEY": flickr.KEY,
        }
        self.shots, self.seen = [], []
        self.fault = lambda seen: None
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def fail_next(self, *faults):
        queue = iter(faults)
        self.fault = lambda seen: next(queue, None)

    def handle_error(self, request, client_address):
        """Clients hang up on purpose; any other error here is the simulation's own."""
        if not isinstance(sys.exc_info()[1], ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self._serve(urlsplit(self.path).query)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        is_form = self.headers["Content-Type"] == "application/x-www-form-urlencoded"
        self._serve(body if is_form else "")

    def _serve(self, parameters):
        seen = Seen(self.path, dict(parse_qsl(parameters)), self.headers.get("User-Agent", ""))
        self.server.seen.append(seen)
        fault = self.server.fault(seen)
        breaks = fault.breaks if fault else ""
        if breaks == "stall":
            self.server.closing.wait()
        if breaks in ("drop", "stall"):
            return
        reply = fault if fault and not breaks else Fault(*self._answer(seen))
        body, headers = reply.body, dict(reply.headers)
        if isinstance(body, dict):
            body = json.dumps(body).encode()
            if "gzip" in self.headers.get("Accept-Encoding", ""):
                body, headers["Content-Encoding"] = gzip.compress(body, 1), "gzip"
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if breaks else body)

    def _answer(self, seen):
        path = urlsplit(seen.target).path
        if not seen.agent:
            return 403, b"Please set a user-agent and respect our robot policy."
        if path in APIS:
            return 200, APIS[path](self.server.shots, seen.query, self.server.origin)
        for shot in self.server.shots:
            if path.startswith(f"/images/{shot.id}/"):
                return 200, shot.image
        return 404, b"Not found"
