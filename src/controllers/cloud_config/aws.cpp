#include "base/text.hpp"
#include "controllers/cloud_config/gcfg.hpp"
#include "controllers/cloud_config/ini_layout.hpp"

namespace davit::cloud_config {
namespace {

constexpr const char* kAwsIngressFlag = "DisableSecurityGroupIngress";
constexpr const char* kAwsIpFamilies = "NodeIPFamilies";
constexpr const char* kAwsProbeMode = "ClusterServiceLoadBalancerHealthProbeMode";
constexpr const char* kAwsProbePort = "ClusterServiceSharedLoadBalancerHealthProbePort";
constexpr const char* kAwsGroupMode = "NLBSecurityGroupMode";

/// The values of each key in one section.
using AwsSettings = std::map<std::string, Strings>;

/// In the order in which they are written.
const Strings& awsKeys(bool isGlobal) {
  static const Strings global = {"Zone",
                                 "Region",
                                 "VPC",
                                 "SubnetID",
                                 "RouteTableID",
                                 "RoleARN",
                                 "SourceARN",
                                 "KubernetesClusterTag",
                                 "KubernetesClusterID",
                                 kAwsIngressFlag,
                                 "ElbSecurityGroup",
                                 kAwsIpFamilies,
                                 kAwsProbeMode,
                                 kAwsProbePort,
                                 "ClusterServiceSharedLoadBalancerHealthProbePath",
                                 "SupportedTopologyInstanceTypePattern",
                                 kAwsGroupMode};
  static const Strings serviceOverride = {"Service", "Region", "URL", "SigningRegion", "SigningMethod", "SigningName"};
  return isGlobal ? global : serviceOverride;
}

Result<> setAwsValue(const std::string& key, const gcfg::Entry& entry, Strings& values) {
  using Limits = std::numeric_limits<std::int32_t>;
  if (key == kAwsIngressFlag) {
    values = {TRY(gcfg::toFlag(entry)) ? "true" : "false"};
  } else if (key == kAwsProbePort) {
    values = {std::to_string(TRY(gcfg::toNumber(entry, Limits::min(), Limits::max())))};
  } else if (key != kAwsIpFamilies) {
    values = {TRY(gcfg::toText(entry))};
  } else if (entry.value) {
    values.push_back(*entry.value);
  } else {
    values.clear();  // That is what the bare name of a list means to gcfg.
  }
  return {};
}

Result<> readAwsSection(const Source& source, const gcfg::Section& section, const Strings& keys, AwsSettings& settings,
                        Remarks& remarks) {
  for (const gcfg::Entry& entry : section.entries) {
    const auto key = std::ranges::find(keys, lowerCase(entry.key), lowerCase);
    if (key == keys.end()) {
      gcfg::warnOfUnknown(source, entry, keys, remarks);
    } else if (const Result<> set = setAwsValue(*key, entry, settings[*key]); !set) {
      return gcfg::misread(source, section, entry, set.error());
    } else {
      gcfg::warnOfNoBreakSpace(source, entry, remarks);
    }
  }
  return {};
}

IniBlock awsBlock(const gcfg::Section& section, const Strings& keys, AwsSettings& settings) {
  IniBlock block{section.header()};
  for (const std::string& key : keys) {
    std::set<std::string_view> written;
    for (const std::string& value : settings[key]) {
      if (!value.empty() && written.insert(value).second) block.lines.push_back({key, gcfg::spell(value)});
    }
  }
  return block;
}

}  // namespace

Result<std::string> convertAws(const Source& source, const Cluster& cluster, Remarks& remarks) {
  AwsSettings global = {{kAwsIngressFlag, {"false"}}, {kAwsProbePort, {"0"}}};
  std::map<std::string, AwsSettings> overrides;
  for (const gcfg::Section& section : TRY(gcfg::parse(source))) {
    if (lowerCase(section.header()) == "[global]") {
      TRY(readAwsSection(source, section, awsKeys(true), global, remarks));
    } else if (lowerCase(section.name) == "serviceoverride") {
      TRY(readAwsSection(source, section, awsKeys(false), overrides[section.subsection], remarks));
    } else {
      remarks.warn(section.position.in(source.name),
                   describeUnknown("section", section.header(), {"[Global]", "[ServiceOverride]"}));
    }
  }
  if (join(global[kAwsProbeMode], "").empty()) global[kAwsProbeMode] = {"Shared"};
  if (cluster.gates.contains(kAwsSecurityGroupGate)) global[kAwsGroupMode] = {"Managed"};

  std::vector<IniBlock> blocks = {awsBlock({"Global"}, awsKeys(true), global)};
  for (auto& [id, settings] : overrides) blocks.push_back(awsBlock({"ServiceOverride", id}, awsKeys(false), settings));
  return layOutIni(blocks);
}

}  // namespace davit::cloud_config
