#include "controllers/cloud_config/vsphere.hpp"

#include "base/text.hpp"

namespace davit::cloud_config {
namespace {

Result<JsonObject> readVSphere(const Source& source, Remarks& remarks) {
  if (source.isBlank()) return source.error("is blank");
  if (source.looksLikeIni()) return vsphere::readIni(source, remarks);
  Result<JsonObject> config = vsphere::readYaml(source, remarks);
  // INI in UTF-16 ends up here, and only the INI reader can say what is wrong with it.
  return config || !contains(source.text, '\0') ? config : vsphere::readIni(source, remarks);
}

bool hasCredentials(const Json& settings) {
  return !(textAt(settings, "password") + textAt(settings, "secretName") + textAt(settings, "secretsDirectory"))
              .empty();
}

/// Fails on, or warns of, what the provider would refuse to start with.
Result<> checkUsable(const Json& config, const Source& source, Remarks& remarks) {
  bool hasServer = !textAt(config, "global.server").empty();
  bool canLogIn = hasCredentials(at(config, "global"));
  for (const auto& vcenter : objectAt(config, "vcenter")) {
    const bool namesServer = !textAt(vcenter.value(), "server").empty();
    if (!namesServer) remarks.warn(source.name, fmt::format("vcenter.{} has no server", shorten(vcenter.key(), 300)));
    hasServer = hasServer || namesServer;
    canLogIn = canLogIn || hasCredentials(vcenter.value());
  }
  if (!hasServer) return source.error("names no server; add a vCenter with one, here or in the Infrastructure");
  if (!canLogIn) remarks.warn(source.name, "the result has no credentials; name a Secret, or give a user and password");
  return {};
}

}  // namespace

Result<std::string> convertVSphere(const Source& source, const Cluster& cluster, Remarks& remarks) {
  JsonObject config = TRY(readVSphere(source, remarks));
  TRY(vsphere::applyCluster(config, cluster, remarks));
  TRY(checkUsable(config, source, remarks));
  return vsphere::write(config);
}

}  // namespace davit::cloud_config
