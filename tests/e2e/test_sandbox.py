"""The simulators are worth testing against only while they refuse what the real services refuse."""

import http.client
import json
import math
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode, urlsplit

import bcrypt
import boto3
import pytest
from botocore.config import Config
from botocore.exceptions import ClientError

from harness import inline_roles, ocm_cluster
from sandbox.ocm.api import PREFIX
from sandbox.ocm.errors import Refusal


def send(url, method="GET", body=None, headers=None):
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc)
    connection.request(method, f"{parts.path}?{parts.query}", body, headers or {})
    response = connection.getresponse()
    return response.status, json.loads(response.read() or "null")


def call(ocm, method, path, body=None, token=None):
    headers = {"Authorization": f"Bearer {token or ocm.sso.access_token()}", "Content-Type": "application/json"}
    return send(ocm.url + PREFIX + path, method, body and json.dumps(body), headers)


@pytest.fixture
def roles(ocm):
    return inline_roles(ocm.post("/oidc_configs", {"managed": True})["id"])


def test_sso_gives_tokens_only_for_good_credentials(ocm):
    def login(**form):
        return send(ocm.token_url, "POST", urlencode(form), {"Content-Type": "application/x-www-form-urlencoded"})

    offline = {"grant_type": "refresh_token", "client_id": "cloud-services", "refresh_token": ocm.sso.offline_token()}
    assert call(ocm, "GET", "/clusters", token=login(**offline)[1]["access_token"])[0] == 200
    ocm.sso.revoke("Offline")
    assert login(**offline)[1]["error"] == "invalid_grant"
    assert login(grant_type="client_credentials", client_id="sandbox-client", client_secret="wrong")[0] == 401


def test_ocm_refuses_forged_expired_and_offline_tokens_with_errors_that_differ(ocm):
    tokens = ["a.b.c", ocm.sso.access_token(lifetime=-1), ocm.sso.offline_token()]
    replies = [call(ocm, "GET", "/clusters", token=token) for token in tokens]
    assert [status for status, _ in replies] == [401] * 3
    assert len({error["operation_id"] for _, error in replies}) == 3


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"aws": {"sts": {"roleArn": "x"}}}, "Unknown attribute 'aws.sts.roleArn'"),
        ({"nodes": {"compute": True}}, "'nodes.compute' must be of type int"),
        ({"ingresses": [{"default": True}]}, "'ingresses' must be an object"),
        ({"region": None}, "'region' is mandatory"),
        ({"version": {"id": "openshift-v4.99.0"}}, "not supported"),
        ({"version": {"channel_group": "fast"}}, "not in channel group"),
        ({"network": {"machine_cidr": "10.0.0.1/16"}}, "host bits"),
        ({"network": {"pod_cidr": "10.0.0.0/14"}}, "overlaps"),
        ({"aws": {"sts": {"oidc_config": {"id": "absent"}}}}, "not found"),
        ({"properties": {"rosa_creator_arn": "arn:aws:sts::123456789012:assumed-role/a/b"}}, "rosa_creator_arn"),
    ],
)
def test_ocm_refuses_a_bad_cluster(ocm, roles, change, reason):
    status, error = call(ocm, "POST", "/clusters", ocm_cluster("bad", roles, **change))
    assert (status, ocm.list("/clusters")) == (400, [])
    assert reason in error["reason"]


def test_a_cluster_takes_time_and_guards_its_name_its_oidc_config_and_itself(ocm, roles):
    ocm.clusters.install_seconds = ocm.clusters.uninstall_seconds = math.inf
    path = f"/clusters/{ocm.post('/clusters', ocm_cluster('one', roles))['id']}"
    assert ocm.get(path)["state"] == "validating"
    ocm.clusters.install_seconds = 0
    assert ocm.get(path)["state"] == "ready"

    ocm.patch(f"{path}/delete_protection", {"enabled": True})
    assert call(ocm, "DELETE", path)[0] == 400
    assert call(ocm, "POST", "/clusters", ocm_cluster("one", roles))[0] == 400
    ocm.patch(f"{path}/delete_protection", {"enabled": False})
    assert call(ocm, "DELETE", path)[0] == 204
    assert call(ocm, "DELETE", f"/oidc_configs/{roles['oidcID']}")[0] == 400
    ocm.clusters.uninstall_seconds = 0
    assert call(ocm, "GET", path)[0] == 404
    assert call(ocm, "DELETE", f"/oidc_configs/{roles['oidcID']}")[0] == 204


@pytest.mark.parametrize(
    ("search", "names"),
    [
        ("name = 'a' or name = 'b' AND name = 'c'", ["a"]),
        ("(name = 'a' OR name = 'b') and not name in ('a', 'it''s')", ["b"]),
        ("aws.sts.operator_iam_roles.role_arn like '%/own-%' AND hypershift.enabled = 'true'", ["a", "b"]),
        ("properties.rosa_creator_arn LIKE 'arn:%:999999999999:%'", []),
    ],
)
def test_search_is_evaluated(ocm, roles, search, names):
    for name in "ab":
        ocm.post("/clusters", ocm_cluster(name, roles))
    assert [cluster["name"] for cluster in ocm.list("/clusters", search=search, order="name")] == names


@pytest.mark.parametrize(
    "search", ["name = a", "name = 'a", "name = 'a''", "(name = 'a'", "name = 'a' or", "nme = 'a'"]
)
def test_a_malformed_search_is_refused(ocm, search):
    with pytest.raises(Refusal, match="400"):
        ocm.list("/clusters", search=search)


def test_lists_come_in_pages(ocm):
    ids = {ocm.post("/oidc_configs", {"managed": True})["id"] for _ in range(101)}
    pages = [ocm.get(f"/oidc_configs?page={page}") for page in (1, 2)]
    assert [(page["size"], page["total"]) for page in pages] == [(100, 101), (1, 101)]
    assert {item["id"] for page in pages for item in page["items"]} == ids


def test_the_proxy_leads_to_a_clusters_oauth_server_and_nowhere_else(world, ocm, roles):
    def authorize(host, basic_auth):
        context = ssl.create_default_context(cafile=world.proxy.authority.certificate)
        connection = http.client.HTTPSConnection(urlsplit(world.proxy.url).netloc, context=context)
        connection.set_tunnel(host, 443)
        headers = {"Authorization": f"Basic {basic_auth}", "X-CSRF-Token": "1"}
        connection.request(
            "GET", "/oauth/authorize?response_type=token&client_id=openshift-challenging-client", headers=headers
        )
        return connection.getresponse()

    ocm.clusters.install_seconds = 0
    path = f"/clusters/{ocm.post('/clusters', ocm_cluster('one', roles))['id']}"
    user = {"username": "me", "hashed_password": bcrypt.hashpw(b"right", bcrypt.gensalt(4)).decode()}
    provider = {"type": "HTPasswdIdentityProvider", "name": "admins", "htpasswd": {"users": {"items": [user]}}}
    ocm.post(f"{path}/identity_providers", provider)
    host = urlsplit(ocm.get(path)["api"]["url"]).hostname.replace("api", "oauth", 1)

    assert "#access_token=" in authorize(host, "bWU6cmlnaHQ=").headers["Location"]  # me:right
    assert authorize(host, "bWU6d3Jvbmc=").status == 401  # me:wrong
    with pytest.raises(OSError, match="403"):
        authorize("elsewhere.example.test", "")


def test_faults_fail_drop_and_hold(world, ocm, traffic):
    def create():
        return call(ocm, "POST", "/oidc_configs", {"managed": True})[0]

    fault = {"kind": "fail", "service": "ocm", "action": "POST *", "status": 503, "times": 2}
    send(f"{world.environment(cluster=False)['SANDBOX_CONTROL_URL']}/faults", "POST", json.dumps(fault))
    assert [create(), create(), create()] == [503, 503, 201]

    traffic.drop("ocm", "POST /oidc_configs")
    with pytest.raises(ConnectionError):
        create()
    assert len(ocm.list("/oidc_configs")) == 2

    held = traffic.hold("ocm", "POST /oidc_configs")
    reply = ThreadPoolExecutor().submit(create)
    held.wait()
    assert len(ocm.list("/oidc_configs")) == 3
    assert not reply.done()
    held.release()
    assert reply.result() == 201
    assert len(traffic.writes("ocm")) == 5


def test_a_stalled_request_is_performed_only_if_its_client_still_waits(world, kube, relay, traffic):
    def stalled_create(name):
        stalled = traffic.stall("kubernetes", "POST configmaps")
        command = ["kubectl", "create", "configmap", name, "--namespace", kube.namespace]
        client = subprocess.Popen(command, env=world.environment() | relay.environment())
        stalled.wait()
        assert not kube.find("ConfigMap", name)
        return stalled, client

    stalled, client = stalled_create("abandoned")
    client.kill()
    client.wait()
    stalled.release()
    stalled, client = stalled_create("awaited")
    stalled.release()
    assert client.wait() == 0
    assert [call.status for call in traffic.writes("kubernetes")] == [None, 201]
    assert not kube.find("ConfigMap", "abandoned")


def test_moto_checks_signatures_on_request(aws, iam, traffic):
    def client(secret_key):
        key = aws.environment()["AWS_ACCESS_KEY_ID"]
        session = boto3.Session(key, secret_key, region_name="us-east-1")
        return session.client("iam", endpoint_url=aws.url, config=Config(proxies={}))

    aws.check_signatures = True
    client(aws.environment()["AWS_SECRET_ACCESS_KEY"]).create_role(RoleName="a", AssumeRolePolicyDocument='{"a": 1}')
    with pytest.raises(ClientError, match="SignatureDoesNotMatch"):
        client("wrong").get_role(RoleName="a")
    iam.attach_role_policy(RoleName="a", PolicyArn="arn:aws:iam::aws:policy/service-role/ROSAInstallerPolicy")
    assert [(each.action, each.is_write) for each in traffic.calls()] == [("CreateRole", True), ("GetRole", False)]
    assert [role["name"] for role in iam.snapshot()["roles"]] == ["a"]

    aws.reset()
    assert iam.is_empty()
