"""Stands between davit and the real API server, ending TLS, so that a test can see requests and break watches."""

import http.client
import json
import socket
import ssl
from contextlib import closing, suppress
from dataclasses import dataclass

from sandbox.web import Handler, Request, Response, Server

HOST = "kubernetes.example.test"  # Resolves nowhere: only a client that uses the relay as its proxy gets there.
EXPIRED = {"kind": "Status", "apiVersion": "v1", "status": "Failure", "reason": "Expired", "code": 410}


@dataclass(eq=False)
class Watch:
    request: Request
    upstream: socket.socket
    muted: bool = False
    last_words: dict | None = None


class Relay(Server):
    """Speaks TLS as 127.0.0.1 and as HOST, and is an HTTP proxy for HOST too."""

    def __init__(self, kubernetes, prefix=""):
        self.kubernetes = kubernetes
        self.prefix = prefix
        self.context = kubernetes.authority.issue("relay", ["127.0.0.1", HOST]).server_context()
        self.upstream_context = ssl.create_default_context(cafile=kubernetes.authority.certificate)
        self.requests = []
        self.watches = []
        self.intercept = lambda request: None  # A Response from this goes back in place of the server's.
        super().__init__(app=None, handler=_Door)
        self.proxy_url, self.url = self.url, self.url.replace("http:", "https:") + prefix

    def watching(self, plural):
        return [watch for watch in self.watches if watch.request.path.endswith(f"/{plural}")]

    def lists(self, plural):
        gets = (each for each in self.requests if each.method == "GET" and each.path.endswith(f"/{plural}"))
        return [each for each in gets if "watch" not in each.query]

    def mute(self, plural):
        """The open watches of a resource lose their events from now on."""
        for watch in self.watching(plural):
            watch.muted = True

    def cut(self, plural):
        """Breaks their connections in mid-reply."""
        for watch in self.watching(plural):
            _hang_up(watch.upstream)

    def expire(self, plural):
        """Ends them as the API server does when their version is too old."""
        for watch in self.watching(plural):
            watch.last_words = {"type": "ERROR", "object": EXPIRED}
            _hang_up(watch.upstream)

    def server_close(self):
        for watch in list(self.watches):
            _hang_up(watch.upstream)
        super().server_close()


def _hang_up(connection):
    with suppress(OSError):
        socket.socket.shutdown(connection, socket.SHUT_RDWR)  # Beneath TLS, so that a blocked read returns.


class _Door(Handler):
    def handle(self):
        if self.connection.recv(1, socket.MSG_PEEK) == b"C":
            super().handle()
        else:
            self._serve_tls()

    def do_CONNECT(self):
        self.close_connection = True
        self.send_response(200 if self.path == f"{HOST}:443" else 403)
        self.end_headers()
        self.wfile.flush()
        self._serve_tls()

    def _serve_tls(self):
        with self.server.context.wrap_socket(self.connection, server_side=True) as secured:
            _Forwarder(secured, self.client_address, self.server)


class _Forwarder(Handler):
    def answer(self, request):
        relay = self.server
        relay.requests.append(request)
        if not request.target.startswith(f"{relay.prefix}/"):
            return Response(404)
        if intercepted := relay.intercept(request):
            return intercepted
        upstream = http.client.HTTPSConnection("127.0.0.1", relay.kubernetes.port, context=relay.upstream_context)
        with closing(upstream):
            headers = {name: value for name, value in request.headers.items() if name != "accept-encoding"}
            upstream.request(request.method, request.target.removeprefix(relay.prefix), request.body, headers)
            reply = upstream.getresponse()
            if "watch" in request.query and reply.status == 200:
                return self._stream(Watch(request, upstream.sock), reply)
            return Response(reply.status, reply.read(), {"Content-Type": reply.headers["Content-Type"]})

    def _stream(self, watch, reply):
        self.server.watches.append(watch)
        try:
            self.connection.sendall(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
            with suppress(OSError, http.client.HTTPException):
                while data := reply.read1():
                    if not watch.muted:
                        # In two pieces, because a network may cut an event anywhere.
                        self._chunk(data[: len(data) // 2 + 1])
                        self._chunk(data[len(data) // 2 + 1 :])
            if watch.last_words:
                self._chunk(json.dumps(watch.last_words).encode() + b"\n")
                self.connection.sendall(b"0\r\n\r\n")
        finally:
            self.server.watches.remove(watch)

    def _chunk(self, data):
        if data:
            self.connection.sendall(b"%x\r\n%s\r\n" % (len(data), data))
