"""Traffic's log, delay and faults over HTTP, for programs that run inside scripts/sandbox."""

from sandbox.traffic import Traffic
from sandbox.web import Request, Response


def control(traffic: Traffic, request: Request) -> Response:
    try:
        match request.method, request.path:
            case "GET", "/requests":
                fields = ("service", "action", "is_write", "status")
                calls = traffic.calls(**request.query)
                return Response.json(200, [{name: getattr(call, name) for name in fields} for call in calls])
            case "DELETE", "/requests":
                traffic.clear()
            case "PUT", "/delay":
                traffic.delay = max(0.0, float(request.body))
            case "POST", "/faults":
                traffic.inject(**request.json())
            case "DELETE", "/faults":
                traffic.heal()
            case _:
                return Response.json(404, {"error": "no such endpoint; docs/sandbox.md lists them"})
    except (TypeError, ValueError) as error:
        return Response.json(400, {"error": str(error)})
    return Response(204)
