#include "cli/families/cloud_config.hpp"
#include "cli/families/gcp_ccm.hpp"
#include "cli/families/operator_groups.hpp"
#include "cli/families/rosa.hpp"
#include "cli/family.hpp"

namespace davit::cli {

std::vector<Family> allFamilies() {
  return {rosaFamily(), cloudConfigFamily(), gcpCcmFamily(), operatorGroupsFamily()};
}

}  // namespace davit::cli
