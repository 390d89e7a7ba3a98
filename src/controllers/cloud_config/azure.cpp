#include <boost/json/parser.hpp>

#include "base/text.hpp"
#include "controllers/cloud_config/conversion.hpp"

namespace davit::cloud_config {
namespace {

Result<JsonObject> readAzureConfig(const Source& source) {
  TRY(source.refuseUtf16());
  const std::string_view text = withoutByteOrderMark(source.text);
  boost::json::parser parser;
  boost::json::error_code failure;
  const std::string_view read = text.substr(0, parser.write(text, failure));
  if (failure) {
    const Position position{static_cast<int>(std::ranges::count(read, '\n') + 1),
                            static_cast<int>(read.size() - read.rfind('\n'))};
    return source.errorAt(position, "not valid JSON: " + failure.message());
  }
  Json config = parser.release();
  if (!config.is_object()) return source.error("must be a JSON object");
  return std::move(config.get_object());
}

/// Removes a setting, in whatever letter case the provider would read it, and gives its value.
Result<std::string> takeAzureSetting(JsonObject& config, std::string_view key) {
  std::string value;
  JsonObject others(config.size());
  for (auto& entry : config) {
    if (lowerCase(entry.key()) != lowerCase(key)) {
      others.emplace(entry.key(), std::move(entry.value()));
    } else if (entry.value().is_string()) {
      value = textAt(entry.value());
    } else if (!entry.value().is_null()) {
      return invalid("{} must be a string", key);
    }
  }
  config = std::move(others);
  return value;
}

Result<> setAzureCloud(JsonObject& config, const std::string& cloud, const Source& source) {
  const Strings clouds = {"AzurePublicCloud", "AzureUSGovernmentCloud", "AzureChinaCloud", "AzureGermanCloud"};
  if (!contains(clouds, cloud)) {
    return invalid("status.platformStatus.azure.cloudName of the Infrastructure must be one of {}", join(clouds, ", "));
  }
  const std::string written = TRY(takeAzureSetting(config, "cloud").during(source.name));
  if (!written.empty() && lowerCase(written) != lowerCase(cloud)) {
    return source.error(fmt::format("cloud must be {}, as the Infrastructure says, or be left out", cloud));
  }
  config["cloud"] = cloud;
  return {};
}

}  // namespace

Result<std::string> convertAzure(const Source& source, const Cluster& cluster, Remarks& /*remarks*/) {
  JsonObject config = TRY(readAzureConfig(source));
  const std::string cloud = textAt(cluster.infrastructure, "status.platformStatus.azure.cloudName");
  if (cloud != "AzureStackCloud") {
    TRY(setAzureCloud(config, cloud.empty() ? "AzurePublicCloud" : cloud, source));
    constexpr std::string_view kProbeMode = "clusterServiceLoadBalancerHealthProbeMode";
    TRY(takeAzureSetting(config, kProbeMode).during(source.name));
    config[kProbeMode] = "shared";
  }
  const std::string machineType = TRY(takeAzureSetting(config, "vmType").during(source.name));
  config["vmType"] = machineType.empty() ? "standard" : machineType;
  return toJson(config);
}

}  // namespace davit::cloud_config
