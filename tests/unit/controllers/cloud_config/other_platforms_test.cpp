#include "converting.hpp"

namespace davit::cloud_config {
namespace {

Cluster azureCloud(std::string_view name) {
  Cluster cluster;
  slot(cluster.infrastructure, "status.platformStatus.azure.cloudName") = name;
  return cluster;
}

TEST(PassThrough, CopiesTheBytes) {
  for (const char* platform : {"GCP", "IBMCloud", "PowerVS", "Nutanix"}) {
    EXPECT_EQ(must(tryConverting(platform, "\uFEFF any\r\n[")), "\uFEFF any\r\n[");
  }
  EXPECT_EQ(findPlatform("BareMetal"), nullptr);
}

TEST(Aws, AnEmptyConfigGetsTheDefaults) {
  EXPECT_EQ(must(tryConverting("AWS", "")),
            "[Global]\n"
            "DisableSecurityGroupIngress                     = false\n"
            "ClusterServiceLoadBalancerHealthProbeMode       = Shared\n"
            "ClusterServiceSharedLoadBalancerHealthProbePort = 0\n");
}

TEST(Aws, KeysAndSectionsTakeUpstreamsOrderAndTheGateForcesManagedGroups) {
  const std::string text =
      "[serviceoverride \"2\"]\nurl = u\nService = s\n[ServiceOverride \"10\"]\nRegion = r\n[global]\n"
      "NLBSecurityGroupMode = Own\nNodeIPFamilies = ipv6\nnodeipfamilies = ipv4\nDisableSecurityGroupIngress\nzone = "
      "z\n"
      "ClusterServiceLoadBalancerHealthProbeMode = Own\nSupportedTopologyInstanceTypePattern = \"\\\\d#\"\nextra = 1";
  EXPECT_EQ(must(tryConverting("AWS", text, {.gates = {std::string(kAwsSecurityGroupGate)}})),
            "[Global]\n"
            "Zone                                            = z\n"
            "DisableSecurityGroupIngress                     = true\n"
            "NodeIPFamilies                                  = ipv6\n"
            "NodeIPFamilies                                  = ipv4\n"
            "ClusterServiceLoadBalancerHealthProbeMode       = Own\n"
            "ClusterServiceSharedLoadBalancerHealthProbePort = 0\n"
            "SupportedTopologyInstanceTypePattern            = \"\\\\d#\"\n"
            "NLBSecurityGroupMode                            = Managed\n"
            "\n[ServiceOverride \"10\"]\nRegion = r\n"
            "\n[ServiceOverride \"2\"]\nService = s\nURL     = u\n");
  EXPECT_THAT(must(tryConverting("AWS", text)), Not(HasSubstr("Managed")));
  EXPECT_THAT(remarksOn("AWS", text).warnings, ElementsAre(HasSubstr("unknown key extra")));
}

TEST(Azure, SetsTheCloudTheMachineTypeAndTheProbeMode) {
  EXPECT_EQ(
      yaml(must(tryConverting("Azure", R"({"location": "x", "ClusterServiceLoadBalancerHealthProbeMode": "own"})"))),
      yaml("{location: x, cloud: AzurePublicCloud, vmType: standard, clusterServiceLoadBalancerHealthProbeMode: "
           "shared}"));
  EXPECT_EQ(must(tryConverting("Azure", "{\n\"Cloud\": \"azurechinacloud\", \"vmType\": \"vmss\"}",
                               azureCloud("AzureChinaCloud"))),
            R"({"cloud":"AzureChinaCloud","clusterServiceLoadBalancerHealthProbeMode":"shared","vmType":"vmss"})");
}

TEST(Azure, RefusesAnotherCloudAndBadJson) {
  EXPECT_THAT(failure(tryConverting("Azure", R"({"cloud": "AzureChinaCloud"})")),
              HasSubstr("must be AzurePublicCloud"));
  EXPECT_THAT(failure(tryConverting("Azure", "{}", azureCloud("Other"))), HasSubstr("cloudName"));
  EXPECT_THAT(failure(tryConverting("Azure", "{\n  x")), StartsWith("f:2:3: not valid JSON"));
  EXPECT_THAT(failure(tryConverting("Azure", "")), HasSubstr("not valid JSON"));
}

TEST(AzureStack, GetsOnlyTheMachineType) {
  EXPECT_EQ(must(tryConverting("Azure", R"({"cloud": "own"})", azureCloud("AzureStackCloud"))),
            R"({"cloud":"own","vmType":"standard"})");
}

TEST(Aws, APastedNoBreakSpaceIsPointedOut) {
  EXPECT_THAT(remarksOn("AWS", "[Global]\nZone =\u00A0us-east-1a").warnings, ElementsAre(HasSubstr("no-break space")));
}

TEST(OpenStack, KeepsOrderCommentsAndRepeatsAndReplacesTheInTreeSettings) {
  EXPECT_EQ(must(tryConverting(
                "OpenStack",
                "#top\r\n[Global]\r\nsecret-name = \"openstack-credentials\"\ncloud = own\nregion = \"a#b\" ;why\n"
                "[BlockStorage]\nx = 1\n[Networking]\npublic-network-name = a\npublic-network-name: \"b\"\n"
                "[LoadBalancer]\nuse-octavia = true\nmax-shared-lb = 5\n")),
            "# top\n[Global]\ncloud       = openstack\n; why\nregion      = \"a#b\"\nuse-clouds  = true\n"
            "clouds-file = /etc/openstack/secret/clouds.yaml\n\n"
            "[Networking]\npublic-network-name = a\npublic-network-name = b\n\n"
            "[LoadBalancer]\nmax-shared-lb          = 5\nmanage-security-groups = true\n");
}

TEST(OpenStack, AddsBothSectionsToAnEmptyConfig) {
  EXPECT_EQ(must(tryConverting("OpenStack", "")),
            "[Global]\nuse-clouds  = true\nclouds-file = /etc/openstack/secret/clouds.yaml\ncloud       = openstack\n\n"
            "[LoadBalancer]\nmax-shared-lb          = 1\nmanage-security-groups = true\n");
}

TEST(OpenStack, ASettingInAnotherLetterCaseIsNotOverriddenByADefault) {
  EXPECT_EQ(must(tryConverting("OpenStack",
                               "[global]\nCloud = own\n[blockstorage]\nx = 1\n[loadbalancer]\nMax-Shared-LB = 5")),
            "[global]\nCloud       = openstack\nuse-clouds  = true\nclouds-file = /etc/openstack/secret/clouds.yaml\n\n"
            "[loadbalancer]\nMax-Shared-LB          = 5\nmanage-security-groups = true\n");
}

TEST(OpenStack, RefusesToDropAChoiceOfCredentials) {
  for (const std::string key : {"secret-name", "secret-namespace", "kubeconfig-path"}) {
    EXPECT_THAT(failure(tryConverting("OpenStack", "[Global]\n" + key + " = own")), HasSubstr(key + " must be"));
  }
  EXPECT_THAT(failure(tryConverting("OpenStack", "[Global]\nhunter2")),
              AllOf(StartsWith("f:2:1"), Not(HasSubstr("hunter2"))));
}

}  // namespace
}  // namespace davit::cloud_config
