"""A TCP relay. Unlike harness.relay it leaves TLS alone, so davit speaks HTTP/2 through it."""

import socket
import threading
from contextlib import suppress


class Wire:
    def __init__(self, port):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._upstream = ("127.0.0.1", port)
        self._open = []
        self._dead = set()
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for each in [self._listener, *self._open]:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()

    def go_silent(self):
        """The connections so far stay open and carry nothing more. New ones work."""
        self._dead.update(self._open)

    def _accept(self):
        with suppress(OSError):
            while True:
                near, far = self._listener.accept()[0], socket.create_connection(self._upstream)
                self._open += [near, far]
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                if source not in self._dead:
                    target.sendall(data)
