#include "cli/families/operator_groups.hpp"
#include "cli/families/rosa.hpp"
#include "cli/family.hpp"

namespace davit::cli {

std::vector<Family> allFamilies() { return {rosaFamily(), operatorGroupsFamily()}; }

}  // namespace davit::cli
