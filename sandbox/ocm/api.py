"""What all of OCM's endpoints share: login, routing, body checks, lists and errors."""

import copy
import json
import re
import secrets
import threading
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from http import HTTPStatus
from urllib.parse import unquote, urlencode

from sandbox import Json
from sandbox.ocm import schema, search
from sandbox.ocm.errors import Refusal, require
from sandbox.ocm.sso import Sso
from sandbox.traffic import Call
from sandbox.web import Request, Response

PREFIX = "/api/clusters_mgmt/v1"
LIST_PARAMETERS = ("page", "size", "search", "order")
SUCCESS = {"GET": 200, "POST": 201, "PATCH": 200}

# Gets the request and the value of each {id} in the route. Returning None gives 204.
type Endpoint = Callable[..., Json | None]


@dataclass(frozen=True)
class Route:
    action: str  # Such as "GET /clusters/{id}".
    pattern: re.Pattern[str]
    endpoint: Endpoint
    body: schema.Shape | None
    parameters: Collection[str]
    is_query: bool


class Api:
    def __init__(self, sso: Sso) -> None:
        self.lock = threading.RLock()  # Held around every endpoint, so the families need no locks of their own.
        self.before_each: list[Callable[[], None]] = []  # Here the families let time pass.
        self._sso = sso
        self._routes: list[Route] = []

    def route(
        self,
        action: str,
        endpoint: Endpoint,
        body: schema.Shape | None = None,
        parameters: Collection[str] = (),
        is_query: bool = False,
    ) -> None:
        """is_query marks a POST that changes nothing."""
        pattern = re.compile(action.replace(" ", f" {PREFIX}").replace("{id}", "([^/]+)"))
        self._routes.append(Route(action, pattern, endpoint, body, parameters, is_query))

    def collection(
        self,
        path: str,
        kind: str,
        source: Callable[..., Iterable[Json]],
        fields: Collection[str] = ("id",),
        parameters: Collection[str] = (),
    ) -> None:
        """Serves a paged list of what source(request, *ids) gives. Members that start with _ can only be searched."""

        def endpoint(request: Request, *ids: str) -> Json:
            return {"kind": f"{kind}List"} | _page(list(source(request, *ids)), request.query, fields)

        self.route(f"GET {path}", endpoint, parameters=(*LIST_PARAMETERS, *parameters))

    def describe(self, request: Request) -> Call:
        route, _ = self._match(request)
        dry_run = "true" in (request.query.get("dryRun"), request.query.get("dry_run"))
        is_write = request.method != "GET" and not dry_run and not (route and route.is_query)
        return Call("ocm", route.action if route else f"{request.method} {request.path}", is_write, request)

    def handle(self, request: Request) -> Response:
        try:
            problem = self._sso.problem_with(request.headers.get("authorization", ""))
            require(not problem, problem, 401)
            require(not request.body or request.media_type == "application/json", "Expected application/json", 415)
            reply = self._dispatch(request)
        except Refusal as refusal:
            return Response.json(refusal.status, refusal.body())
        return Response(204) if reply is None else Response.json(SUCCESS[request.method], reply)

    def error(self, request: Request, status: int, code: str) -> Response:
        return Response.json(status, Refusal(status, HTTPStatus(status).phrase, code=code).body())

    def get(self, path: str) -> Json:
        return self._direct("GET", path)

    def items(self, path: str, **query: str) -> list[Json]:
        return list(self._direct("GET", f"{path}?{urlencode({'size': -1} | query)}").get("items", []))

    def post(self, path: str, body: Json) -> Json:
        return self._direct("POST", path, body)

    def patch(self, path: str, body: Json) -> Json:
        return self._direct("PATCH", path, body)

    def delete(self, path: str) -> None:
        self._direct("DELETE", path)

    def _direct(self, method: str, path: str, body: Json | None = None) -> Json:
        payload = b"" if body is None else json.dumps(body).encode()
        return self._dispatch(Request(method, PREFIX + path, {}, payload)) or {}

    def _match(self, request: Request) -> tuple[Route | None, list[str]]:
        for route in self._routes:
            if match := route.pattern.fullmatch(f"{request.method} {request.path}"):
                return route, [unquote(id) for id in match.groups()]
        return None, []

    def _dispatch(self, request: Request) -> Json | None:
        route, ids = self._match(request)
        if route is None:
            raise Refusal(404, f"The requested resource '{request.path}' doesn't exist for {request.method}")
        for name in request.query:
            require(name in route.parameters, f"Unknown query parameter '{name}'")
        if route.body is None:
            require(not request.body, "This request takes no body")
        else:
            try:
                schema.check(request.json(), route.body)
            except ValueError as error:
                raise Refusal(400, f"The body is not JSON: {error}") from error
        with self.lock:
            for hook in self.before_each:
                hook()
            return copy.deepcopy(route.endpoint(request, *ids))


def new_id() -> str:
    return "".join(secrets.choice("0123456789abcdefghijklmnopqrstuv") for _ in range(32))


def identify(kind: str, collection: str, id: str = "") -> Json:
    """The members that every resource has."""
    id = id or new_id()
    return {"kind": kind, "id": id, "href": f"{PREFIX}{collection}/{id}"}


def lookup[T](things: Mapping[str, T], id: str, what: str) -> T:
    require(id in things, f"{what} '{id}' not found", 404)
    return things[id]


def flag(request: Request, name: str) -> bool:
    value = request.query.get(name, "false")
    require(value in ("true", "false"), f"Parameter '{name}' must be true or false")
    return value == "true"


def timestamp(seconds: float | None = None) -> str:
    return datetime.fromtimestamp(time.time() if seconds is None else seconds, UTC).isoformat().replace("+00:00", "Z")


def parse_timestamp(text: str) -> float:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = None
    if moment is None or moment.tzinfo is None:
        raise Refusal(400, f"'{text}' is not an RFC 3339 time")
    return moment.timestamp()


def _page(items: list[Json], query: Mapping[str, str], fields: Collection[str]) -> Json:
    if query.get("search"):
        items = list(filter(search.parse(query["search"], fields), items))
    items = _ordered(items, query.get("order", ""), fields)
    page, size = query.get("page", "1"), query.get("size", "100")
    require(re.fullmatch(r"[1-9]\d*", page) and re.fullmatch(r"-1|\d+", size), "Invalid 'page' or 'size'")
    count = len(items) if size == "-1" else int(size)
    shown = [
        {name: value for name, value in item.items() if not name.startswith("_")}
        for item in items[(int(page) - 1) * count : int(page) * count]
    ]
    return {"page": int(page), "size": len(shown), "total": len(items), "items": shown}


def _ordered(items: list[Json], order: str, fields: Collection[str]) -> list[Json]:
    if not order:
        return items[::-1]  # The order is undefined, so clients do not get the one that they would expect.
    field, _, direction = order.partition(" ")
    require(field in fields and direction.lower() in ("", "asc", "desc"), f"Invalid order '{order}'")
    return sorted(items, key=lambda item: search.values(item, field), reverse=direction.lower() == "desc")
