#include "cli/families/cloud_config.hpp"

#include "controllers/cloud_config/controller.hpp"
#include "kube/schema.hpp"

namespace davit::cli {

Option cloudConfigReleaseOption(std::string& release) {
  return {
      .names = "--cloud-config-release",
      .help =
          "The OpenShift release whose feature gates apply; if not given, RELEASE_VERSION, else the ClusterVersion's",
      .target = &release,
      .fromEnvironment = true};
}

Family cloudConfigFamily() {
  const auto flags = std::make_shared<cloud_config::SyncOptions>();
  const auto build = [flags](const engine::Services& services) -> Result<engine::Controllers> {
    const std::string objection = kube::formatObjection("k8s-short-name", flags->targetNamespace);
    if (!objection.empty()) return invalid("--cloud-config-namespace {}", objection);
    if (flags->releaseVersion.empty()) flags->releaseVersion = services.environment.get("RELEASE_VERSION");
    engine::Controllers controllers;
    controllers.push_back(cloud_config::makeController(services.settings.mode, services.clock, *flags));
    return controllers;
  };
  return {"cloud-config",
          {{"--cloud-config-namespace", "Where to keep the ConfigMap cloud-conf", &flags->targetNamespace},
           cloudConfigReleaseOption(flags->releaseVersion)},
          build};
}

}  // namespace davit::cli
