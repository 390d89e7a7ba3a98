"""An HTTPS proxy that answers for the simulated hosts itself and refuses all others. It never connects anywhere."""

import ssl
from collections.abc import Callable
from pathlib import Path

from sandbox.pki import Authority
from sandbox.web import App, Handler, Request, Response, Server

REFUSAL = Response(403, b"The sandbox has no such host.\n", {"Connection": "close"})


class Proxy(Server):
    def __init__(self, directory: Path) -> None:
        self.authority = Authority(directory, "sandbox-proxy")
        self.refused: list[str] = []
        self._routes: list[tuple[Callable[[str], bool], App]] = []
        super().__init__(self._refuse, _Tunnel)

    def route(self, serves_host: Callable[[str], bool], app: App) -> None:
        self._routes.append((serves_host, app))

    def app_for(self, host: str) -> App | None:
        return next((app for serves_host, app in self._routes if serves_host(host)), None)

    def environment(self) -> dict[str, str]:
        # Plain HTTP is sent here too, only to be refused, so that a mistake cannot reach a real host.
        proxies = {"HTTPS_PROXY": self.url, "HTTP_PROXY": self.url, "NO_PROXY": "127.0.0.1,localhost"}
        lower_case = {name.lower(): value for name, value in proxies.items()}
        return proxies | lower_case | {"SSL_CERT_FILE": str(self.authority.certificate)}

    def _refuse(self, request: Request) -> Response:
        self.refused.append(request.target)
        return REFUSAL


class _Tunnel(Handler):
    server: Proxy

    def do_CONNECT(self) -> None:
        host, _, port = self.path.rpartition(":")
        app = self.server.app_for(host) if port == "443" else None
        if app is None:
            self.serve()
            return
        self.send_response(200)
        self.end_headers()
        self.wfile.flush()
        self.close_connection = True
        context = self.server.authority.issue("host", [host]).server_context()
        with context.wrap_socket(self.connection, server_side=True) as tunnel:
            _Inside(app, tunnel, self)


class _Inside(Handler):
    """Serves the requests that arrive through one tunnel."""

    def __init__(self, app: App, connection: ssl.SSLSocket, outer: Handler) -> None:
        self._app = app
        super().__init__(connection, outer.client_address, outer.server)

    def answer(self, request: Request) -> Response | None:
        return self._app(request)
