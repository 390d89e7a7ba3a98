"""The real API server as one more service behind the front layer. It ends TLS, so clients speak HTTP/1.1 to it."""

import http.client
import json
import queue
import re
import socket
import ssl
import threading
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from http import HTTPStatus

from sandbox import Json
from sandbox.kubernetes import Kubernetes
from sandbox.traffic import Call, Traffic
from sandbox.web import Handler, Request, Response, Server, has_hung_up

HOST = "kubernetes.example.test"  # Resolves nowhere: only a client that uses the relay as its proxy gets there.
EXPIRED = {"kind": "Status", "apiVersion": "v1", "status": "Failure", "reason": "Expired", "code": 410}
RESOURCE_PATH = re.compile(
    r"/(?:api|apis/[^/]+)/[^/]+(?:/namespaces/[^/]+)?/(?P<plural>[^/]+)(?:/(?P<name>[^/]+)(?P<part>/[^/]+)?)?"
)
REPLY_HEADERS = ("Audit-Id", "Content-Type", "Retry-After", "Warning")


@dataclass(eq=False)
class Watch:
    request: Request
    upstream: socket.socket
    muted: bool = False
    last_words: Json | None = None
    gate: threading.Lock = field(default_factory=threading.Lock)  # While a test holds it, events wait.


class Relay(Server):
    """Speaks TLS as 127.0.0.1 and as HOST, and is an HTTP proxy for HOST too. `kubeconfig` leads through it."""

    def __init__(self, kubernetes: Kubernetes, traffic: Traffic, prefix: str = "") -> None:
        self.prefix = prefix
        self.context = kubernetes.authority.issue("relay", ["127.0.0.1", HOST]).server_context()
        self.requests: list[Request] = []
        self.watches: list[Watch] = []
        # A Response from this goes back in place of the server's.
        self.intercept: Callable[[Request], Response | None] = lambda request: None
        self._port = kubernetes.port
        self._upstream_context = ssl.create_default_context(cafile=kubernetes.authority.certificate)
        self._idle: queue.LifoQueue[http.client.HTTPSConnection] = queue.LifoQueue()
        super().__init__(traffic.front(self), _Door)
        self.proxy_url = self.url
        self.url = self.url.replace("http:", "https:") + prefix
        self.kubeconfig = kubernetes.kubeconfig.with_name(f"relay-{self.server_port}.kubeconfig")
        self.kubeconfig.touch(0o600)
        self.kubeconfig.write_text(kubernetes.kubeconfig.read_text().replace(kubernetes.url, self.url))

    def environment(self) -> dict[str, str]:
        return {"KUBECONFIG": str(self.kubeconfig)}

    def describe(self, request: Request) -> Call:
        """Actions read like "PATCH rosaroleconfigs/status", "LIST secrets", "WATCH secrets" and "GET /apis"."""
        self.requests.append(request)
        path = request.path.removeprefix(self.prefix)
        target = RESOURCE_PATH.fullmatch(path)
        if not target:
            return Call("kubernetes", f"{request.method} {path}", False, request)
        verb, resource = request.method, target["plural"] + (target["part"] or "")
        if verb == "GET" and not target["name"]:
            verb = "WATCH" if "watch" in request.query else "LIST"
        changes_nothing = request.method == "GET" or "dryRun" in request.query
        is_write = not (changes_nothing or resource.endswith(("reviews", "/token")))
        return Call("kubernetes", f"{verb} {resource}", is_write, request)

    def handle(self, request: Request) -> Response:
        if not request.target.startswith(f"{self.prefix}/"):
            return Response(404)
        try:
            return self.intercept(request) or self._forward(request)
        except (OSError, http.client.HTTPException):
            return Response(502, b"The API server does not answer", {"Content-Type": "text/plain"})

    def error(self, request: Request, status: int, code: str) -> Response:
        reason = code or HTTPStatus(status).phrase.replace(" ", "")
        message = f"The sandbox refused this request with {reason}"
        return Response.json(status, EXPIRED | {"reason": reason, "code": status, "message": message})

    def watching(self, plural: str = "") -> list[Watch]:
        """The open watches of a resource, or of all."""
        wanted = (each for each in list(self.watches) if not plural or each.request.path.endswith(f"/{plural}"))
        return [each for each in wanted if not each.request.is_abandoned()]

    def lists(self, plural: str) -> list[Request]:
        gets = (each for each in self.requests if each.method == "GET" and each.path.endswith(f"/{plural}"))
        return [each for each in gets if "watch" not in each.query]

    def mute(self, plural: str = "") -> None:
        """The open watches lose their events from now on."""
        for watch in self.watching(plural):
            watch.muted = True

    def cut(self, plural: str = "") -> None:
        """Breaks their connections in mid-reply."""
        for watch in self.watching(plural):
            _hang_up(watch.upstream)

    def expire(self, plural: str = "") -> None:
        """Ends them as the API server does when their version is too old."""
        for watch in self.watching(plural):
            watch.last_words = {"type": "ERROR", "object": EXPIRED}
            _hang_up(watch.upstream)

    def server_close(self) -> None:
        for watch in list(self.watches):
            _hang_up(watch.upstream)
        while not self._idle.empty():
            self._idle.get().close()
        super().server_close()

    def _forward(self, request: Request) -> Response:
        upstream = self._connection()
        headers = {name: value for name, value in request.headers.items() if name != "accept-encoding"}
        upstream.request(request.method, request.target.removeprefix(self.prefix), request.body, headers)
        reply = upstream.getresponse()
        kept = {name: reply.headers[name] for name in REPLY_HEADERS if name in reply.headers}
        if "watch" in request.query and reply.status == 200:
            return Response(200, headers=kept, stream=self._events(Watch(request, upstream.sock), reply))
        response = Response(reply.status, reply.read(), kept)
        self._idle.put(upstream)
        return response

    def _connection(self) -> http.client.HTTPSConnection:
        try:
            kept = self._idle.get_nowait()
        except queue.Empty:
            return http.client.HTTPSConnection("127.0.0.1", self._port, context=self._upstream_context)
        if kept.sock and has_hung_up(kept.sock):
            kept.close()  # Its next request opens it again.
        return kept

    def _events(self, watch: Watch, reply: http.client.HTTPResponse) -> Generator[bytes]:
        self.watches.append(watch)
        try:
            with closing(watch.upstream), closing(reply):
                while data := reply.read1():
                    with watch.gate:
                        is_wanted = not watch.muted
                    if is_wanted:
                        # In two pieces, because a network may cut an event anywhere.
                        yield data[: len(data) // 2]
                        yield data[len(data) // 2 :]
        except (OSError, http.client.HTTPException) as error:
            if not watch.last_words:
                raise ConnectionAbortedError from error
        finally:
            self.watches.remove(watch)
        if watch.last_words:
            yield json.dumps(watch.last_words).encode() + b"\n"


def _hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        socket.socket.shutdown(connection, socket.SHUT_RDWR)  # Beneath TLS, so that a blocked read returns.


class _Door(Handler):
    server: Relay

    def handle(self) -> None:
        if self.connection.recv(1, socket.MSG_PEEK) == b"C":
            super().handle()
        else:
            self._serve_tls()

    def do_CONNECT(self) -> None:
        self.close_connection = True
        self.send_response(200 if self.path == f"{HOST}:443" else 403)
        self.end_headers()
        self.wfile.flush()
        self._serve_tls()

    def _serve_tls(self) -> None:
        with self.server.context.wrap_socket(self.connection, server_side=True) as secured:
            Handler(secured, self.client_address, self.server)
