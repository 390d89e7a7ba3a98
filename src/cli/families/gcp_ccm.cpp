#include "cli/families/gcp_ccm.hpp"

#include "controllers/hosted_cluster/controller.hpp"
#include "controllers/hosted_control_plane/controller.hpp"

namespace davit::cli {
namespace {

struct GcpCcmFlags {
  hosted_cluster::Options cluster;
  hosted_control_plane::Options controlPlane;
  std::string image;
  std::string command = "/bin/gcp-cloud-controller-manager";
};

}  // namespace

Family gcpCcmFamily() {
  const auto flags = std::make_shared<GcpCcmFlags>();
  hosted_control_plane::Options& controlPlane = flags->controlPlane;
  return {
      .name = "gcp-ccm",
      .options = {{"--gcp-ccm-image", "Image of GCP's cloud controller manager, unless an annotation gives one",
                   &flags->image},
                  {"--gcp-ccm-command", "Its program in that image", &flags->command},
                  {"--token-minter-image", "Image of the token minter, unless an annotation gives one",
                   &controlPlane.minter.image},
                  {"--token-minter-command", "The program in that image that has a token-minter command, such as davit",
                   &controlPlane.minter.command},
                  {"--token-minter-plain-sidecar", "Run it as an ordinary container, for Kubernetes before 1.29",
                   &controlPlane.plainSidecar},
                  {"--release-version", "OpenShift version of hosted control planes; by default, each kube-apiserver's",
                   &controlPlane.releaseVersion},
                  {.names = "--allow-gcp-iam",
                   .help = "NAMESPACE/PROJECT pairs for which the operator may manage Google IAM; either may be *",
                   .target = &flags->cluster.iamAllowances,
                   .commaSeparated = true}},
      .build = [flags](const engine::Services& services) -> Result<engine::Controllers> {
        hosted_control_plane::Options options = flags->controlPlane;
        options.platforms = {hosted_control_plane::gcpPlatform(flags->image, flags->command)};
        engine::Controllers controllers;
        controllers.push_back(TRY(hosted_cluster::makeController(services, flags->cluster)));
        controllers.push_back(hosted_control_plane::makeController(services, std::move(options)));
        return controllers;
      }};
}

}  // namespace davit::cli
