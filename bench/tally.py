"""Waiting on a watch, which unlike polling is prompt and takes little CPU time from what is measured."""

import http.client
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from sandbox import Json, SandboxError
from sandbox.kube import Kube

PATIENCE_SECONDS = 120  # Without any change to an object of the kind.


class Tally:
    """Sums `score` over the objects of a kind that change from now until its `with` block ends."""

    def __init__(self, kube: Kube, kind: str, score: Callable[[Json], int]) -> None:
        self._api, self._kind, self._score = kube.api, kind, score
        self._path = kube.api.resource(kind).path(None)
        self._version = kube.api.request("GET", f"{self._path}?limit=1")["metadata"]["resourceVersion"]
        self._changed = threading.Condition()
        self._scores: dict[str, int] = {}
        self._total = 0
        self._last_change = 0.0
        self._ended = False
        threading.Thread(target=self._follow, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._ended = True

    def wait_for(self, total: int, check: Callable[[], None] = lambda: None) -> None:
        """`check` is called now and then, and may raise."""
        start = time.monotonic()
        with self._changed:
            while not self._changed.wait_for(lambda: self._total >= total, 1):
                check()
                if self._ended or time.monotonic() > max(start, self._last_change) + PATIENCE_SECONDS:
                    raise SandboxError(f"the count of {self._kind} stopped at {self._total} of {total}")

    def _follow(self) -> None:
        # The server drops a watcher that falls behind, and goes away with the sandbox.
        with suppress(OSError, http.client.HTTPException):
            while not self._ended:
                for event in self._api.watch(self._path, self._version):
                    self._ended |= event["type"] == "ERROR"
                    if self._ended:
                        break
                    self._count(event["object"], event["type"] == "DELETED")
        self._ended = True

    def _count(self, found: Json, deleted: bool) -> None:
        self._version, uid = found["metadata"]["resourceVersion"], found["metadata"]["uid"]
        score = 0 if deleted else self._score(found)
        with self._changed:
            self._total += score - self._scores.get(uid, 0)
            self._scores[uid] = score
            self._last_change = time.monotonic()
            self._changed.notify()
