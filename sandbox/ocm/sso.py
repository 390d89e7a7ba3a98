"""Red Hat's SSO token endpoint."""

import base64
import hmac
import json
import secrets
import time

from sandbox import Json
from sandbox.traffic import Call
from sandbox.web import Request, Response

TOKEN_PATH = "/auth/realms/redhat-external/protocol/openid-connect/token"
CLIENT_ID = "sandbox-client"
CLIENT_SECRET = "sandbox-client-secret"


class Sso:
    def __init__(self) -> None:
        self.clients = {CLIENT_ID: CLIENT_SECRET}  # Service accounts; add more at will.
        self.token_lifetime = 900.0
        self._keys = {type: secrets.token_bytes(32) for type in ("Bearer", "Offline")}

    def access_token(self, lifetime: float | None = None) -> str:
        return self._sign("Bearer", int(time.time() + (self.token_lifetime if lifetime is None else lifetime)))

    def offline_token(self) -> str:
        return self._sign("Offline", 0)

    def revoke(self, type: str = "Bearer") -> None:
        """Voids every token of this type, Bearer or Offline, that has been given out."""
        self._keys[type] = secrets.token_bytes(32)

    def problem_with(self, authorization: str) -> str:
        """Why the API must refuse this Authorization header; empty if it need not."""
        scheme, _, token = authorization.partition(" ")
        if scheme != "Bearer":
            return "Request doesn't contain a bearer token in the 'Authorization' header"
        claims = self._verify(token, "Bearer")
        if claims is None:
            return "Bearer token is not valid"
        return "Bearer token is expired" if claims["exp"] <= time.time() else ""

    def describe(self, request: Request) -> Call:
        return Call("sso", request.form.get("grant_type", ""), False, request)

    def handle(self, request: Request) -> Response:
        if (request.method, request.path) != ("POST", TOKEN_PATH):
            return _refuse(404, "not_found", "Unable to find matching target resource method")
        if request.media_type != "application/x-www-form-urlencoded":
            return _refuse(400, "invalid_request", "The body must be a form")
        match request.form.get("grant_type"):
            case "client_credentials":
                return self._client_credentials(request)
            case "refresh_token":
                return self._refresh(request.form)
            case _:
                return _refuse(400, "unsupported_grant_type", "Unsupported grant_type")

    def error(self, request: Request, status: int, code: str) -> Response:
        return _refuse(status, code or ("server_error" if status >= 500 else "invalid_grant"), "Refused by the sandbox")

    def _client_credentials(self, request: Request) -> Response:
        form = request.form
        client, secret = request.basic_auth() or (form.get("client_id", ""), form.get("client_secret", ""))
        if self.clients.get(client) != secret or form.get("client_id", client) != client:
            return _refuse(401, "invalid_client", "Invalid client or Invalid client credentials")
        return self._grant({})

    def _refresh(self, form: dict[str, str]) -> Response:
        if form.get("client_id") != "cloud-services":
            return _refuse(401, "invalid_client", "Invalid client or Invalid client credentials")
        if self._verify(form.get("refresh_token", ""), "Offline") is None:
            return _refuse(400, "invalid_grant", "Invalid refresh token")
        return self._grant({"refresh_token": self.offline_token()})

    def _grant(self, more: Json) -> Response:
        token = {"access_token": self.access_token(), "token_type": "Bearer", "expires_in": int(self.token_lifetime)}
        return Response.json(200, token | more)

    def _sign(self, type: str, expiry: int) -> str:
        parts = [{"alg": "HS256", "typ": "JWT"}, {"typ": type, "exp": expiry, "jti": secrets.token_hex(8)}]
        signed = ".".join(_base64url(json.dumps(part).encode()) for part in parts)
        return f"{signed}.{self._signature(signed, type)}"

    def _verify(self, token: str, type: str) -> Json | None:
        signed, _, signature = token.rpartition(".")
        if signature != self._signature(signed, type):
            return None
        claims: Json = json.loads(base64.urlsafe_b64decode(signed.partition(".")[2] + "=="))
        return claims

    def _signature(self, signed: str, type: str) -> str:
        return _base64url(hmac.digest(self._keys[type], signed.encode(), "sha256"))


def _base64url(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def _refuse(status: int, error: str, description: str) -> Response:
    return Response.json(status, {"error": error, "error_description": description})
