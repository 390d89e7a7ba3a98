"""Manifests that apply cleanly and, between them, set every text field that davit reads."""

from harness import ACCOUNT, OPERATOR_NAMESPACE, REGION, control_plane, identity, manifest, merged, role_config, secret
from harness.clusters import EVERY_SETTING, new_control_plane, new_roles, provider, provider_inputs
from harness.pools import network, pool
from harness.roles import trusting
from sandbox import openshift
from sandbox.hosted import Hosted
from sandbox.ocm.sso import CLIENT_ID, CLIENT_SECRET

ROLE = f"arn:aws:iam::{ACCOUNT}:role/extra"
POLICY = "arn:aws:iam::aws:policy/IAMFullAccess"
LOGIN = secret("ocm", ocmClientID=CLIENT_ID, ocmClientSecret=CLIENT_SECRET)
CONTROLLER = {"kind": "AWSClusterControllerIdentity", "name": "default"}
ACCESS = {"identityRef": CONTROLLER, "credentialsSecretRef": {"name": "ocm"}}

# Each gives the object to vary, and then those that it needs.


def roles(_ocm):
    shared = {"sharedVPCConfig": {"routeRoleARN": ROLE, "vpcEndpointRoleArn": ROLE}, "permissionsBoundaryARN": POLICY}
    account = shared | {"path": "/team/", "trustPolicyExternalID": "external"}
    return role_config(accountRoleConfig=account, operatorRoleConfig=shared, **ACCESS), LOGIN


def roles_with_own_oidc(ocm):
    config = ocm.post("/oidc_configs", {"managed": True})
    return (role_config(oidcProviderType="Unmanaged", operatorRoleConfig={"oidcID": config["id"]}),)


def cluster(ocm):
    logs = {"groupLogIDs": ["api"], "applications": ["etcd"]}
    spec = merged(
        EVERY_SETTING | ACCESS,
        {
            "domainPrefix": "short",
            "trustPolicyExternalID": "external",
            "billingAccount": "012345678901",
            "additionalTags": {"team": "a"},
            "etcdEncryptionKMSARN": f"arn:aws:kms:{REGION}:{ACCOUNT}:key/mrk-{'0' * 32}",
            "provisionShardID": "shard",
            "controlPlaneEndpoint": {"host": "api.example.test", "port": 443},
            "network": {"machineCIDR": "10.1.0.0/16", "podCIDR": "10.64.0.0/14", "serviceCIDR": "172.20.0.0/16"},
            "defaultMachinePoolSpec": {"instanceType": "m6i.large"},
            "clusterRegistryConfig": {"registrySources": {"insecureRegistries": ["lax.example.test"]}},
            "cloudWatchlogForwarder": logs,
            "s3LogForwarder": logs | {"s3ConfigBucketPrefix": "rosa"},
        },
    )
    return new_control_plane(ocm, **spec), LOGIN


def cluster_with_external_auth(ocm):
    prefixes = {"username": {"prefixPolicy": "Prefix", "prefix": "u"}, "groups": {"prefix": "g"}}
    spec = {
        "enableExternalAuthProviders": True,
        "externalAuthProviders": [merged(provider(), {"claimMappings": prefixes})],
        "clusterRegistryConfig": {"registrySources": {"allowedRegistries": ["good.example.test"]}},
    }
    return new_control_plane(ocm, **spec), *provider_inputs("client-secret")


def cluster_with_references(_ocm):
    plane = control_plane(subnets=None, availabilityZones=None, rosaNetworkRef={"name": "net"})
    return plane, role_config(), network()


def machine_pool(ocm):
    spec = {
        "version": "4.19.0",
        "subnet": "subnet-0a1b2c3d4e5f60001",
        "availabilityZone": f"{REGION}a",
        "capacityReservationID": "cr-0a1b2c3d4e5f60001",
        "additionalSecurityGroups": ["sg-0a1b2c3d4e5f60001"],
        "additionalTags": {"team": "a"},
        "labels": {"role": "batch"},
        "taints": [{"key": "batch", "value": "only", "effect": "NoSchedule"}],
        "tuningConfigs": ["tuned"],
        "nodeDrainGracePeriod": "5m",
        "updateConfig": {"rollingUpdate": {"maxSurge": "10%", "maxUnavailable": "10%"}},
        "providerIDList": ["aws:///a"],
    }
    return pool(replicas=1, **spec), control_plane(roles=new_roles(ocm))


def stack(_ocm):
    zones = {"availabilityZoneCount": None, "availabilityZones": [f"{REGION}a"]}
    return (network(stackTags={"team": "a"}, identityRef=CONTROLLER, **zones),)


def _used(subject, ocm, *more):
    selector = {"matchLabels": {"a": "b"}, "matchExpressions": [{"key": "c", "operator": "In", "values": ["d"]}]}
    allowed = {"spec": {"allowedNamespaces": {"list": ["default", "other"], "selector": selector}}}
    reference = {"kind": subject["kind"], "name": subject["metadata"]["name"]}
    return merged(subject, allowed), new_control_plane(ocm, identityRef=reference), *more


def role_identity(ocm):
    session = {"sessionName": "davit", "externalID": "external", "inlinePolicy": trusting(ROLE), "policyARNs": [POLICY]}
    return _used(identity("Role", "role", roleARN=ROLE, sourceIdentityRef=CONTROLLER, **session), ocm)


def static_identity(ocm):
    keys = secret("keys", {"namespace": OPERATOR_NAMESPACE}, AccessKeyID="AKIAKEYS", SecretAccessKey="not-checked")
    return _used(identity("Static", "keys", secretRef="keys"), ocm, keys)


def controller_identity(ocm):
    return _used(identity("Controller", "default"), ocm)


def hosted_cluster(_ocm):
    return (Hosted().cluster({"davit.dev/gcp-oidc-jwks": '{"keys": [{"kty": "RSA"}]}'}, iam=True),)


def hosted_control_plane(_ocm):
    notes = {
        "gcp-zone": "us-east1-c",
        "gcp-subnetwork": "a",
        "guest-kubeconfig-secret": "a",
        "release-version": "4.22.0",
    }
    return Hosted().control_plane({f"davit.dev/{name}": value for name, value in notes.items()}), Hosted().cluster()


def infrastructure(_ocm):
    side = {"network": "vm", "networkSubnetCidr": ["10.0.0.0/8"], "excludeNetworkSubnetCidr": ["10.1.0.0/16"]}
    vsphere = {
        "vcenters": [{"server": "vc.example.test", "datacenters": ["east"]}],
        "failureDomains": [{"server": "vc.example.test", "topology": {"datacenter": "west"}}],
        "nodeNetworking": {"internal": side, "external": side},
    }
    addresses = {"apiServerInternalIPs": ["fd00::1"], "ingressIPs": ["fd00::2"]}
    additions = {"spec": {"platformSpec": {"vsphere": vsphere}}, "status": {"platformStatus": {"vsphere": addresses}}}
    source = openshift.config_map(openshift.SOURCE, {"config": "[Global]\nsecret-name = creds\n"})
    ipv6 = merged(openshift.network(), {"spec": {"serviceNetwork": ["fd02::/112"]}})
    return merged(openshift.infrastructure(), additions), source, ipv6


def operator_group(_ocm):
    spec = {"targetNamespaces": ["a"], "selector": {"matchLabels": {"a": "b"}}, "serviceAccountName": "a"}
    notes = {"annotations": {"olm.providedAPIs": "Widget.v1.example.test"}}
    return (manifest("operators.coreos.com/v1", "OperatorGroup", "group", notes, spec=spec),)


APPLY = (("apply", "--yes"), ("status",))
RENDER = (("plan",), ("render",))
# The commands that take each one's text as far as it goes. Only the deletion of roles sends any.
COMMANDS = {
    **dict.fromkeys([roles, roles_with_own_oidc], (*APPLY, ("destroy", "--yes"))),
    **dict.fromkeys([cluster, cluster_with_external_auth, machine_pool, stack, hosted_cluster], APPLY),
    **dict.fromkeys([cluster_with_references, role_identity, static_identity, controller_identity], (("plan",),)),
    **dict.fromkeys([hosted_control_plane, infrastructure, operator_group], RENDER),
}
