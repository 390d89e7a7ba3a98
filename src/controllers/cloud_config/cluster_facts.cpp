#include "controllers/cloud_config/cluster_facts.hpp"

#include "controllers/cloud_config/kinds.hpp"

namespace davit::cloud_config {
namespace {

constexpr const char* kUnknownRelease = "unknown";

}  // namespace

bool namesRelease(std::string_view configured) { return !configured.empty() && configured != "0.0.1-snapshot"; }

Result<std::string> readRelease(const kube::Objects& objects, const std::string& configured) {
  if (namesRelease(configured)) return configured;
  std::string release;
  if (const kube::ObjectPtr version = TRY(objects.get(kClusterVersion, clusterVersionKey()))) {
    release = textAt(version->json(), "status.desired.version");
    const JsonArray& history = arrayAt(version->json(), "status.history");
    if (release.empty() && !history.empty()) release = textAt(history.front(), "version");
  }
  return release.empty() ? kUnknownRelease : release;
}

std::optional<Gates> gatesOf(const Json& featureGate, std::string_view release) {
  for (const Json& list : arrayAt(featureGate, "status.featureGates")) {
    if (textAt(list, "version") != release) continue;
    Gates gates;
    for (const Json& gate : arrayAt(list, "enabled")) gates.insert(textAt(gate, "name"));
    return gates;
  }
  return std::nullopt;
}

Result<Cluster> describeFromFiles(const kube::Objects& files, Json infrastructure,
                                  const std::string& configuredRelease) {
  Cluster cluster{std::move(infrastructure)};
  if (const kube::ObjectPtr network = TRY(files.get(kNetwork, clusterKey()))) {
    cluster.serviceNetworks = stringsAt(network->json(), "spec.serviceNetwork");
  }
  const kube::ObjectPtr featureGate = TRY(files.get(kFeatureGate, clusterKey()));
  if (!featureGate) return cluster;
  std::string release = TRY(readRelease(files, configuredRelease));
  const JsonArray& lists = arrayAt(featureGate->json(), "status.featureGates");
  if (release == kUnknownRelease && lists.size() == 1) release = textAt(lists.front(), "version");
  std::optional<Gates> gates = gatesOf(featureGate->json(), release);
  if (!gates && !lists.empty()) {
    return invalid(
        "FeatureGate cluster lists no gates for release {}; name one that it has with --cloud-config-release", release);
  }
  cluster.gates = std::move(gates).value_or(Gates());
  return cluster;
}

}  // namespace davit::cloud_config
