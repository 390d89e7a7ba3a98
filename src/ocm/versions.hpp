#pragma once

#include "base/json.hpp"

/// OCM's names for OpenShift releases.
namespace davit::ocm {

/// Such as `openshift-v4.19.0-fast`.
std::string versionId(std::string_view number, std::string_view channelGroup);

/// The number of a Version, such as `4.19.0`. It also reads a link to one, which has only an id.
std::string versionNumber(const Json& version);

}  // namespace davit::ocm
