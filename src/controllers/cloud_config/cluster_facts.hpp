#pragma once

#include <optional>

#include "controllers/cloud_config/conversion.hpp"
#include "kube/objects.hpp"

namespace davit::cloud_config {

/// Whether a configured release version names a release. If not, the ClusterVersion does.
bool namesRelease(std::string_view configured);
/// The release whose feature gates apply, or "unknown".
Result<std::string> readRelease(const kube::Objects& objects, const std::string& configured);

/// Unset if the FeatureGate has no list for this release. A gate in neither of its lists is off.
std::optional<Gates> gatesOf(const Json& featureGate, std::string_view release);

/// The cluster as far as files describe it: the Network and the FeatureGate may be missing, and the gates of a
/// FeatureGate with a single list need no release.
Result<Cluster> describeFromFiles(const kube::Objects& files, Json infrastructure,
                                  const std::string& configuredRelease);

}  // namespace davit::cloud_config
