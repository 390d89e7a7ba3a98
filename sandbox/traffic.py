"""The front layer that all outside requests pass: it logs them, delays them and, on demand, breaks them."""

import threading
import time
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import Literal, Protocol, get_args
from urllib.parse import unquote_plus

from sandbox.wait import DEADLINE
from sandbox.web import App, Request, Response

Kind = Literal["fail", "drop", "cut", "hold", "stall", "alter"]
type Alteration = Callable[[Request, Callable[[Request], Response]], Response]


@dataclass
class Call:
    """One request. AWS actions read like "CreateRole", the others like "DELETE /clusters/{id}"."""

    service: str
    action: str
    is_write: bool
    request: Request = field(repr=False)
    time: float = field(default_factory=time.monotonic, repr=False)
    status: int | None = None  # Of the reply, even one that was dropped; None until there is one.

    def matches(self, service: str = "*", action: str = "*", containing: str = "") -> bool:
        """service and action are globs; containing is looked for in the decoded URL and body."""
        if not (fnmatchcase(self.service, service) and fnmatchcase(self.action, action)):
            return False
        return not containing or containing in self.text

    @property
    def text(self) -> str:
        body = self.request.body.decode(errors="replace")
        is_form = self.request.media_type == "application/x-www-form-urlencoded"
        return f"{unquote_plus(self.request.target)} {unquote_plus(body) if is_form else body}"


class Service(Protocol):
    """What a simulator gives the front layer."""

    def describe(self, request: Request) -> Call: ...

    def handle(self, request: Request) -> Response: ...

    def error(self, request: Request, status: int, code: str) -> Response:
        """An error in this service's own format. With an empty code, the usual one for the status."""


@dataclass
class Fault:
    """Strikes the next `times` matching calls (all of them if None), after letting `skip` pass."""

    kind: Kind
    service: str = "*"
    action: str = "*"
    containing: str = ""
    writes_only: bool = False
    when: Callable[[Call], bool] = field(default=lambda call: True, repr=False)  # Sees one call at a time.
    times: int | None = 1
    skip: int = 0
    status: int = 500
    code: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)
    body: str | None = None  # Replaces the service's own error body, as a gateway would.
    how: Alteration = field(default=lambda request, perform: perform(request), repr=False)
    hits: int = 0
    _struck: threading.Event = field(default_factory=threading.Event, repr=False)
    _released: threading.Event = field(default_factory=threading.Event, repr=False)

    def wait(self, timeout: float = DEADLINE) -> None:
        """Returns once the fault has struck. Unless it is fail or stall, the request has by then been performed."""
        if not self._struck.wait(timeout):
            raise AssertionError(f"no request met {self}")

    def release(self) -> None:
        """Ends the fault, and lets go of the requests and replies that it holds."""
        self._released.set()

    def claims(self, call: Call) -> bool:
        if self._released.is_set() or self.hits == self.times or (self.writes_only and not call.is_write):
            return False
        if not (call.matches(self.service, self.action, self.containing) and self.when(call)):
            return False
        if self.skip:
            self.skip -= 1
            return False
        self.hits += 1
        return True

    def strike(self, service: Service, call: Call) -> Response | None:
        if self.kind == "stall":
            self._struck.set()
            self._released.wait()
            if call.request.is_abandoned():
                return None
        if self.kind == "fail":
            response = service.error(call.request, self.status, self.code)
            if self.body is not None:
                response = Response(self.status, self.body.encode(), {"Content-Type": "text/html"})
            response.headers.update(self.headers)
        else:
            response = self.how(call.request, service.handle)
        call.status = response.status
        self._struck.set()
        if self.kind == "hold":
            self._released.wait()
        if self.kind == "cut":
            return replace(response, stream=_first_half(response.body))
        return None if self.kind == "drop" else response


def _first_half(body: bytes) -> Generator[bytes]:
    yield body[: len(body) // 2]
    raise ConnectionAbortedError


class Traffic:
    """Safe to use from any thread."""

    def __init__(self) -> None:
        self.delay = 0.0  # Seconds added to every request.
        self._lock = threading.Lock()
        self._calls: list[Call] = []
        self._faults: list[Fault] = []

    def front(self, service: Service) -> App:
        return lambda request: self._serve(service, request)

    def calls(self, service: str = "*", action: str = "*", containing: str = "") -> list[Call]:
        with self._lock:
            return [call for call in self._calls if call.matches(service, action, containing)]

    def writes(self, service: str = "*", action: str = "*", containing: str = "") -> list[Call]:
        """Logins and dry runs change nothing, and are not writes."""
        return [call for call in self.calls(service, action, containing) if call.is_write]

    def clear(self) -> None:
        """Forgets the calls so far."""
        with self._lock:
            self._calls.clear()

    def fail(self, service: str, action: str = "*", **options: object) -> Fault:
        """Replies with an error and does not perform the request. The options are Fault's fields."""
        return self.inject(kind="fail", service=service, action=action, **options)

    def drop(self, service: str, action: str = "*", **options: object) -> Fault:
        """Performs the request, then closes the connection with no reply."""
        return self.inject(kind="drop", service=service, action=action, **options)

    def cut(self, service: str, action: str = "*", **options: object) -> Fault:
        """Performs the request, and closes the connection in the middle of the reply."""
        return self.inject(kind="cut", service=service, action=action, **options)

    def stall(self, service: str, action: str = "*", **options: object) -> Fault:
        """Keeps the request back until the fault is released. If its client has gone by then, it is never performed."""
        return self.inject(kind="stall", service=service, action=action, **options)

    def hold(self, service: str, action: str = "*", **options: object) -> Fault:
        """Performs the request, and keeps the reply back until the fault is released."""
        return self.inject(kind="hold", service=service, action=action, **options)

    def alter(self, service: str, action: str = "*", **options: object) -> Fault:
        """Leaves the reply to how(request, perform), which may change the request, or lie about the outcome."""
        return self.inject(kind="alter", service=service, action=action, **options)

    def inject(self, **fields: object) -> Fault:
        fault = Fault(**fields)  # type: ignore[arg-type]
        if fault.kind not in get_args(Kind):
            raise TypeError(f"a fault is one of {', '.join(get_args(Kind))}, not {fault.kind!r}")
        with self._lock:
            self._faults.append(fault)
        return fault

    def heal(self) -> None:
        """Ends every fault."""
        with self._lock:
            for fault in self._faults:
                fault.release()
            self._faults.clear()

    def reset(self) -> None:
        self.delay = 0
        self.heal()
        self.clear()

    def _serve(self, service: Service, request: Request) -> Response | None:
        call = service.describe(request)
        with self._lock:
            if request.is_abandoned():  # From a client that was killed as it sent this; the next test must not see it.
                return None
            self._calls.append(call)
            fault = next((fault for fault in self._faults if fault.claims(call)), None)
        if fault:
            response = fault.strike(service, call)
        else:
            response = service.handle(request)
            call.status = response.status
        # The delay follows the work, so that a request from a client that has since died cannot land late.
        time.sleep(self.delay)
        return response
