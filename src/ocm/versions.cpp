#include "ocm/versions.hpp"

namespace davit::ocm {
namespace {

constexpr std::string_view kVersionPrefix = "openshift-v";

}  // namespace

std::string versionId(std::string_view number, std::string_view channelGroup) {
  const bool isStable = channelGroup.empty() || channelGroup == "stable";
  return fmt::format("{}{}{}{}", kVersionPrefix, number, isStable ? "" : "-", isStable ? "" : channelGroup);
}

std::string versionNumber(const Json& version) {
  if (std::string raw = textAt(version, "raw_id"); !raw.empty()) return raw;
  std::string id = textAt(version, "id");
  if (id.starts_with(kVersionPrefix)) id.erase(0, kVersionPrefix.size());
  for (const std::string_view group : {"-eus", "-fast", "-candidate", "-nightly"}) {
    if (id.ends_with(group)) return id.substr(0, id.size() - group.size());
  }
  return id;
}

}  // namespace davit::ocm
